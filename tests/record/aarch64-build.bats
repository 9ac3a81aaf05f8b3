# The parts that only aarch64 has compile without warnings. aarch64.bats runs them.
# shellcheck disable=SC2016

load ../lib/common

# cross ARGUMENTS: compiles with the build's flags. make expands the arguments.
cross() {
    command -v aarch64-linux-gnu-gcc >/dev/null || skip_for_lack "a cross compiler"
    make -s -C "$BUILDDIR" cross \
        --eval "cross: ; aarch64-linux-gnu-gcc \$(DEFS) \$(AM_CFLAGS) -Werror -I\$(srcdir)/src $1"
}

@test "the agent links for aarch64, with nothing to relocate and no vector register in its C" {
    cross "-D_GNU_SOURCE \$(agent_flags) \$(agent_aarch64_flags) -mno-outline-atomics \
        -o $PWD/agent \$(agent_aarch64) \$(agent_code)"
    run -0 aarch64-linux-gnu-objdump -d agent
    assert_contains "$output" "<agent_hit>:"
    assert_equal "$(grep -cE '\s[qdv][0-9]+[,.]' <<<"$output")" 0
}

@test "the recorder's side compiles for aarch64" {
    mapfile -t sources < <(grep -rl --include='*.c' -i aarch64 \
        "$SRCDIR"/src/record/{patch,process})
    assert_contains "${sources[*]}" aarch64/site.c
    cross "-I. \$(AM_CPPFLAGS) -idirafter /usr/include -fsyntax-only ${sources[*]}"
}
