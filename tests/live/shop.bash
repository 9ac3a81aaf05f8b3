# A program that takes steps, for the tests of live recordings. Load it after common and trace.

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    sdtkit gen --header -o shop.h "$SRCDIR/tests/live/shop.d"
    gcc -O2 -pthread -I. -o shop "$SRCDIR/tests/live/shop.c"
    export PATH=$BATS_FILE_TMPDIR:$PATH
}

# Ends any `shop wait stop`.
teardown() {
    touch stop
    wait
}

# A flood is slow by breakpoint.
need_fast_path() {
    need_x86_64
}

# report JQ-FILTER [OPTION]...
report() {
    sdtkit report --format=json "${@:2}" trace 2>/dev/null | jq -c "$1"
}

need_to_attach() {
    [ "$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0)" = 0 ] ||
        skip_for_lack "Yama's permission to attach"
}
