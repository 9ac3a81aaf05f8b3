#!/usr/bin/env bats
# What a newcomer meets first: help, suggestions, colour and completion.

load ../lib/common

commands() {
    local command
    for command in $(sdtkit --help | sed -n '/^Examples/q; s/^  \([a-z]*\) .*/\1/p'); do
        if sdtkit "$command" --help >/dev/null 2>&1; then echo "$command"; fi
    done
}

on_terminal() {
    script -qec "$1" /dev/null </dev/null
}

# completed LINE: types the line and a tab into an interactive bash, and prints what it becomes.
completed() {
    printf '%s\n' '. /usr/share/bash-completion/bash_completion' ". '$SRCDIR/completion/sdtkit'" \
        "$1"$'\t\001echo \047result:\005\047' exit |
        INPUTRC=/dev/null HISTFILE=$BATS_TEST_TMPDIR/history TERM=dumb script -qec 'bash --norc -i' /dev/null |
        tr -d '\r' | sed -n 's/^result://p'
}

@test "each command's help has examples, and its manual page has each of its options" {
    (($(commands | wc -l) >= 5))
    for command in $(commands); do
        run -0 sdtkit help "$command"
        assert_equal "$output" "$(sdtkit "$command" --help)"
        assert_contains "${output#*$'\nExamples:\n'}" "  sdtkit $command "
        assert_contains "$output" $'\nExamples:\n'
        assert_equal "$(awk 'length > 100' <<<"$output")" ""
        grep -o -e '--[a-z][a-z-]*' <<<"${output%$'\nExamples:\n'*}" | while read -r option; do
            grep -qF -e "$option" "$SRCDIR/doc/sdtkit-$command.1.scd" || fail "sdtkit-$command(1) lacks $option"
        done
        grep -qF "*sdtkit-$command*(1)" "$SRCDIR/doc/sdtkit.1.scd"
    done
    assert_contains "$(sdtkit-dtrace --help)" $'\nExamples:\n  sdtkit-dtrace '
}

@test "a mistyped command gets a suggestion, and only a likely one" {
    for pair in verfy:verify verfiy:verify VERIFY:verify ver:verify lsit:list recrod:record \
        reprot:report covr:cover inti:init --list:list difff:diff; do
        run -2 sdtkit "${pair%:*}"
        assert_equal "$output" "sdtkit: error: unknown command '${pair%:*}'
  hint: did you mean 'sdtkit ${pair#*:}'?"
    done
    for word in frobnicate x '' -- make colect "$(printf 'e%.0s' {1..5000})"; do
        run -2 sdtkit "$word"
        assert_contains "$output" "hint: see 'sdtkit --help'"
    done
}

@test "colour goes to a terminal, and to no pipe, file or report" {
    export TERM=xterm
    unset NO_COLOR
    cp /bin/true plain
    run -1 on_terminal 'sdtkit verify --report text:report plain'
    assert_contains "$output" $'\e[1;31merror\e[m: '
    assert_contains "$output" $'\e[1;31mFAILED\e[m: '
    local coloured=$output
    run -1 sdtkit verify plain
    assert_equal "$(sed 's/\x1b\[[0-9;]*m//g; s/\r//' <<<"$coloured")" "$output"
    assert_equal "$(cat report)" "$output"
    assert_contains "$(on_terminal 'sdtkit verify --none plain')" $'\e[1;32mpassed\e[m: '
    assert_contains "$(on_terminal 'sdtkit list absent >out')" $'\e[1mabsent\e[m: \e[1;31merror'
    for command in 'NO_COLOR=1 sdtkit verify plain' 'TERM=dumb sdtkit verify plain' \
        'sdtkit verify plain | cat' 'sdtkit verify --format=junit plain'; do
        run on_terminal "$command"
        assert_contains "$output" FAILED
        assert_lacks "$output" $'\e'
    done
}

@test "bash completes commands, options, their values and files" {
    mkdir trace
    touch probes.d probes.h tracer
    assert_equal "$(completed 'sdtkit ver')" 'sdtkit verify '
    assert_equal "$(completed 'sdtkit verify --al')" 'sdtkit verify --allow-missing '
    assert_equal "$(completed 'sdtkit verify --against pro')" 'sdtkit verify --against probes.d '
    assert_equal "$(completed 'sdtkit verify --format=sa')" 'sdtkit verify --format=sarif '
    assert_equal "$(completed 'sdtkit verify --ignore missing-pr')" 'sdtkit verify --ignore missing-probe '
    assert_equal "$(completed 'sdtkit verify --exclude tracer')" 'sdtkit verify --exclude tracer'
    assert_equal "$(completed 'sdtkit verify --none tracer')" 'sdtkit verify --none tracer '
    assert_equal "$(completed 'sdtkit list --format st')" 'sdtkit list --format stap '
    assert_equal "$(completed 'sdtkit gen --tapset pro')" 'sdtkit gen --tapset probes.d '
    assert_equal "$(completed 'sdtkit report tra')" 'sdtkit report trace/'
    assert_equal "$(completed 'sdtkit cover --against=probes.d -- sdtkit-dtr')" \
        'sdtkit cover --against=probes.d -- sdtkit-dtrace '
}
