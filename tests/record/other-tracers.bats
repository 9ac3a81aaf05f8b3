# record and cover beside another tracer's uprobe. Most tracers put it on a site's first byte, and
# from Linux 7.3 libbpf puts it on the long nop that follows.
# shellcheck disable=SC2154

load ../lib/common
load ../lib/trace
load subjects

setup_file() {
    need_x86_64 || return 0
    sdtkit gen --header -o "$BATS_FILE_TMPDIR/plugin.h" "$SUBJECTS/plugin.d"
    build current.so plugin.c -shared -fPIC
    # A site from release 0.1.0 has one long nop, which both tracers want.
    sed -i 's/".byte 0x0f, 0x1f, 0x84, 0, 0x73[^"]*"/""/' "$BATS_FILE_TMPDIR/plugin.h"
    build long.so plugin.c -shared -fPIC
    build short.so plugin.c -shared -fPIC -DSDTKIT_USE_SYS_SDT_H
    build uprobed uprobed.c
    export PATH=$BATS_FILE_TMPDIR:$PATH BIN=$BATS_FILE_TMPDIR
}

# uprobe_at PLUGIN DISTANCE: sets $subject to a command whose uprobe is that far into a site.
uprobe_at() {
    local address
    address=$(sdtkit list --format=json "$BIN/$1" | jq 'select(.name == "called").address')
    subject=(uprobed "$BIN/$1" $((address + $2)))
}

# Older kernels refuse a uprobe on the long nop, for its prefix.
need_uprobe_at() {
    uprobe_at "$@"
    "${subject[@]}" load attach || [ $? != 77 ] || skip_for_lack "a way to set a uprobe there"
}

assert_both_saw_every_hit() {
    assert_equal "$output $(count plugin:called)" "100 100"
    assert_lacks "$stderr" warning
}

OVERWRITTEN="was not fully watched: another tracer, or the program, changed its code later"

@test "both see every hit, in either order, on a site's first byte and on libbpf's nop" {
    for place in "long.so 0" "current.so 0" "current.so 1"; do
        # shellcheck disable=SC2086
        need_uprobe_at $place
        for order in "attach load" "load attach"; do
            echo "$place: $order"
            # shellcheck disable=SC2086
            record "${subject[@]}" $order fire count
            assert_both_saw_every_hit
            assert_lacks "$stderr" breakpoint
        done
    done
}

@test "both see every hit if an old site's only long nop has a uprobe first" {
    need_uprobe_at long.so 1
    record "${subject[@]}" attach load fire count
    assert_both_saw_every_hit
    assert_contains "$stderr" "1 of 2 sites took the slower way, by breakpoint: plugin:called"
    run -0 sdtkit cover "${subject[@]}" attach load fire
}

@test "with --breakpoints, both see every hit if an old site's long nop gets a uprobe later" {
    need_uprobe_at long.so 1
    record --breakpoints "${subject[@]}" load attach fire count
    assert_both_saw_every_hit
}

# Which of the two loses depends on the kernel.
@test "a later uprobe on a jump is named, whichever tracer misses hits" {
    for place in "short.so 0" "long.so 1"; do
        # shellcheck disable=SC2086
        need_uprobe_at $place
        record --duration 0.5 "${subject[@]}" load attach-all fire sleep
        if [ "$(count plugin:called)" = 100 ]; then
            assert_contains "$stderr" "was patched before another tracer attached to it"
        else
            assert_contains "$stderr" "$OVERWRITTEN"
        fi
        assert_lacks "$stderr" plugin:loaded
    done
}

@test "an overwritten jump is named, though dlclose or exec takes its code away at once" {
    for place in "long.so 1" "short.so 0"; do
        # shellcheck disable=SC2086
        uprobe_at $place
        for ending in unload exec; do
            record "${subject[@]}" load restore fire $ending
            assert_contains "$stderr" "$OVERWRITTEN"
            assert_lacks "$stderr" plugin:loaded
        done
    done
    assert_contains "$(sdtkit report trace 2>&1)" "$OVERWRITTEN"
    run -1 sdtkit cover "${subject[@]}" load restore fire unload
    assert_contains "$output" "$OVERWRITTEN"
}

@test "it is named too while the process runs" {
    uprobe_at long.so 1
    sdtkit record -o trace "${subject[@]}" load restore fire sleep sleep sleep die 2>log || [ $? = 137 ]
    assert_contains "$(cat log)" "$OVERWRITTEN"
}
