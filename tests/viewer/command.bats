#!/usr/bin/env bats
# `sdtkit view` itself: where it writes, what the file holds and when it is opened.

load viewer

# A desktop whose browser stays open until the test ends, and notes what it was given.
fake_desktop() {
    mkdir bin
    cat >bin/xdg-open <<END
#!/bin/sh
printf '%s\n' "\$@" >'$PWD/opening' && mv '$PWD/opening' '$PWD/opened'
while [ -e '$PWD/opened' ]; do sleep 0.1; done
END
    chmod +x bin/xdg-open
    PATH=$PWD/bin:$PATH
}

assert_opened() {
    for _ in {1..600}; do
        [ ! -e opened ] || break
        sleep 0.05
    done
    assert_equal "$(cat opened)" "$1"
    rm opened
}

@test "the page goes beside the trace, is the same each time, and holds report's own JSON" {
    scripted story
    run -0 --separate-stderr sdtkit view trace/
    assert_equal "$output" trace.html
    assert_equal "$(block report)" "$(sdtkit report --format=json trace)"
    sdtkit view -o /dev/stdout trace/ | cmp - trace.html
    (cd trace && sdtkit view .)
    assert_equal "$(block about | jq -r .name)" .
}

@test "only its owner can read the page, even where it replaces a public file" {
    scripted story
    umask 0
    sdtkit view trace
    assert_equal "$(stat -c %a trace.html)" 600
    chmod 666 trace.html
    sdtkit view trace
    assert_equal "$(stat -c %a trace.html)" 600
}

@test "a page that cannot be written leaves the old one, and nothing else" {
    scripted story
    mkdir out
    echo old >out/page.html
    run -2 bash -c 'trap "" XFSZ; ulimit -f 8; sdtkit view -o out/page.html trace'
    assert_contains "$output" "out/page.html: error: cannot write"
    assert_equal "$(ls out) $(cat out/page.html)" "page.html old"
}

@test "the page may not replace a file of the trace" {
    scripted story
    run -2 sdtkit view -o trace/metadata trace
    assert_contains "$output" "trace/metadata: error: "
    sdtkit dump trace >/dev/null
}

@test "the page is opened only with a display, and the browser is not waited for" {
    scripted story
    fake_desktop
    strace -f -o calls -e trace=execve env ASAN_OPTIONS=detect_leaks=0 sh -c \
        'sdtkit view trace; DISPLAY=:9 sdtkit view --no-open trace; DISPLAY=:9 sdtkit view -o /dev/null trace'
    assert_contains "$(cat calls)" sdtkit-tracing
    assert_lacks "$(cat calls)" xdg-open
    DISPLAY=:9 run -0 sdtkit view -o '-a b.html' trace 3>&-
    assert_opened "$(pwd -P)/-a b.html"
    WAYLAND_DISPLAY=wayland-9 run -0 sdtkit view trace 3>&-
    assert_opened "$(pwd -P)/trace.html"
}

@test "without xdg-open, the page is still written" {
    scripted story
    run -0 env DISPLAY=:9 PATH=/nonexistent "$BUILDDIR/sdtkit" view trace
    assert_contains "$output" "trace.html: warning: cannot run xdg-open"
    [ -s trace.html ]
}

@test "no text of a trace is in the page's markup" {
    scripted hostile
    sdtkit view trace
    make-trace empty </dev/null
    sdtkit view empty
    cmp <(sed 's|\(id="data-[a-z]*">\)[A-Za-z0-9+/=]*|\1|' trace.html) \
        <(sed 's|\(id="data-[a-z]*">\)[A-Za-z0-9+/=]*|\1|' empty.html)
}

@test "a filter keeps other processes' names out of the page" {
    scripted story
    sdtkit view --pid=200 trace
    assert_equal "$(block about | jq -c '[.processes[].name, .arguments]')" '["stock",["--pid=200","trace"]]'
    assert_lacks "$(block descriptions)" Closing
}

@test "a trace that is larger than a page is never cut in silence" {
    make-trace trace <<<'load 1 5000'
    run -0 --separate-stderr sdtkit view --max-events=5000 trace
    # shellcheck disable=SC2154
    assert_equal "$stderr" ""
    run -0 --separate-stderr sdtkit view --max-events=4999 trace
    assert_contains "$stderr" "the first 4999 events"
    assert_contains "$stderr" "--from=$(sdtkit dump trace | tail -n 1 | cut -d ' ' -f 1)"
    assert_equal "$(block descriptions | wc -l)" 4999
    assert_equal "$(block about | jq '.overview.probe | add')" 5000
}

@test "long strings fill a page before many events do" {
    {
        printf '%s\n' 'class app:long format=%25999d s32:number' 'thread 1 1 app'
        seq 140000 | sed 's/.*/& app:long 1/; 0~10000a flush'
    } | make-trace trace
    run -0 sdtkit view trace
    assert_contains "$output" "only the first 134218 events"
}

@test "the page's tree of processes is the report's, also where a filter leaves out a parent" {
    printf '%s\n' 'kernel sched,process tree bpf' 'cpu 0' '10 kernel:fork 1 1 2 2' '20 kernel:switch_in 4 4 0' \
        '30 kernel:fork 2 2 3 3' '40 kernel:switch_in 3 3 0' | make-trace trace
    sdtkit view --pid=1,3,4 trace
    for name in about report; do
        assert_equal "$(block $name | jq -c '[.processes[] | [.pid, .depth]]')" '[[1,0],[3,1],[4,0]]'
    done
}

@test "--pair makes spans of any two probes" {
    scripted story
    sdtkit view --pair=shop:order_done,shop:note trace
    assert_equal "$(block about | jq -r '.arguments[0]')" --pair=shop:order_done,shop:note
    assert_equal "$(block report)" "$(sdtkit report --format=json --pair=shop:order_done,shop:note trace)"
}

@test "a damaged trace fails, and its page says so" {
    make-trace trace <<<'load 1 50000'
    for file in trace/*; do
        [ "$file" = trace/metadata ] || truncate -s -100 "$file"
    done
    run -2 sdtkit view trace
    assert_contains "$(block about | jq -r '.warnings[]')" "the trace is damaged"
}

@test "bad usage writes nothing" {
    scripted story
    for arguments in '' absent 'trace trace' '--format=json trace' '--max-events=0 trace' \
        '--max-events=1x trace' '--max-events=20000001 trace' '--pair=a:b,c:d trace'; do
        # shellcheck disable=SC2086
        run -2 sdtkit view $arguments
    done
    assert_equal "$(ls -d ./*.html 2>/dev/null)" ""
}
