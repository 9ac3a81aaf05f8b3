#!/usr/bin/env bats

load trace

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    make-trace trace <"$BATS_TEST_DIRNAME/everything.script"
}

# times OPTION...
times() {
    sdtkit dump --clock=ticks "$@" trace 2>/dev/null | cut -d' ' -f1 | xargs
}

@test "text has a line for each event, which ends as probestr does" {
    assert_readers_agree trace
    run -0 --separate-stderr sdtkit dump trace
    assert_equal "$output" "\
0.000000005 app 10/10 app:numbers(a=255, b=65535, c=4294967295, d=18446744073709551615, e=-128, f=-32768, g=-2147483648, h=-9223372036854775808, p=0xdeadbeef, real=1.500000)
0.000001000 worker 10/11 app:log(sort took 12)
0.000001000 app 10/10 app:numbers(a=0, b=0, c=0, d=0, e=127, f=32767, g=2147483647, h=9223372036854775807, p=0x0, real=-0.100000)
0.000001500 - 10/11 [1] kernel:switch(next=7)
0.000002000 worker 10/11 sdtkit:lost(count=3)
0.000003000 worker 10/11 app:tick
0.000100000 app 10/10 app:open(path=/etc/café, flags=2, mode=)
0.009000000 app 10/10 app:open(path=<unreadable>, flags=0, mode=rw<cut>)
6.000000000 app 10/10 app:tick"
    # shellcheck disable=SC2154
    assert_equal "$stderr" "trace: warning: 3 events were lost while recording"
}

@test "JSON has an object for each event" {
    sdtkit dump --format=json trace >events
    diff "$BATS_TEST_DIRNAME/format-1/dump.json" events
    assert_equal "$(jq -c 'select(.event == "app:open") | [.time, .pid, .tid, .args.path, .cut]' events)" \
        '[100000,10,10,"/etc/café",null]
[9000000,10,10,null,["mode"]]'
}

@test "text from a trace cannot break a line, a terminal or JSON" {
    record odd <<'END'
class a:b text:s f64:x
thread 1 1 %1b[2J%22
1 a:b =%0a%1b[31m%22%5c%ff%e2%80%ae nan
2 a:b =%25s%25n -inf
END
    assert_equal "$(sdtkit dump odd)" '0.000000001 \x1b[2J" 1/1 a:b(s=\x0a\x1b[31m"\\xff\xe2\x80\xae, x=nan)
0.000000002 \x1b[2J" 1/1 a:b(s=%s%n, x=-inf)'
    assert_equal "$(sdtkit dump --format=json odd | jq -c '[.args[]]')" \
        '["\n\u001b[31m\"\\\\xff\\xe2\\x80\\xae","nan"]
["%s%n","-inf"]'
    assert_lacks "$(sdtkit report odd)" $'\e'
}

@test "--from and --to are inclusive, exact, and take units" {
    assert_equal "$(times --from=0.000001 --to=0.000002000)" "1000 1000 1500 2000"
    assert_equal "$(times --from=1001ns --to=1.999us)" 1500
    assert_equal "$(times --from .009)" "9000000 6000000000"
    assert_equal "$(times --from '9.000001 ms' --to 6s)" 6000000000
    assert_equal "$(times --from 7)" ""
}

@test "a window of a large trace is what the whole has there" {
    make-trace large <<<'load 3 300000'
    sdtkit dump large | awk '$1 >= 0.0075 && $1 <= 0.0091' >expected
    [ -s expected ]
    sdtkit dump --from=7.5ms --to=9.1ms large | cmp expected -
}

@test "filters by process, thread and event combine" {
    assert_equal "$(times --tid=11)" "1000 1500 2000 3000"
    assert_equal "$(times --pid=9,10 --tid=10 --tid=3 --event='app:[to]*')" "100000 9000000 6000000000"
    assert_equal "$(times --pid=11)" ""
    assert_equal "$(times --process='w*')" "1000 2000 3000"
    assert_equal "$(times --event='kernel:*' --event='*:log')" "1000 1500"
}

@test "a filter hides neither a loss nor its own typo" {
    run -0 sdtkit dump --event=app:log --event=tick trace
    assert_contains "$output" "3 events were lost"
    assert_contains "$output" "no provider:probe in this trace matches 'tick'"
}

@test "bad options are refused" {
    for option in --from=1h --from=-1 --from= --from=. --to=1,5 --to=99999999999 --pid=1x '--pid=1,' \
        --tid=4294967296 --format=xml --clock=sun --unknown; do
        run -2 sdtkit dump "$option" trace
        assert_contains "$output" "see 'sdtkit dump --help'"
    done
    run -2 sdtkit dump --from=2 --to=1 trace
    run -2 sdtkit dump
    run -2 sdtkit dump trace trace
    run -0 sdtkit dump --help
    run -2 bash -c 'sdtkit dump trace >/dev/full'
    assert_contains "$output" "cannot write to standard output"
}

@test "what is not our trace is refused by name" {
    run -2 sdtkit dump absent
    assert_contains "$output" "absent: error: cannot open the trace: No such file"
    run -2 sdtkit dump trace/metadata
    assert_contains "$output" "a trace is the directory"
    mkdir other
    run -2 sdtkit report other
    assert_contains "$output" "other/metadata: error: cannot open"
    mkfifo other/metadata
    run -2 sdtkit dump other
    assert_contains "$output" "not a regular file"
    rm other/metadata
    printf '/* CTF 1.8 */\ntrace { major = 1; };\n' >other/metadata
    run -2 sdtkit dump other
    assert_contains "$output" "not the metadata of an sdtkit trace"
}

@test "a later format is refused, and later entries in env are passed over" {
    sdtkit dump trace >expected
    sed -i 's/^    tracer_name/    sdtkit_new = 1; sdtkit_newer = "x";\n&/; s/$/\r/; 1s/^/\xef\xbb\xbf/' trace/metadata
    echo notes >trace/README
    sdtkit dump trace | cmp expected -
    sed -i 's/sdtkit_format = 1/sdtkit_format = 2/' trace/metadata
    run -2 sdtkit dump trace
    assert_contains "$output" "this trace has format 2"
}

@test "a fault in the metadata has a line and a column" {
    cp trace/metadata good
    sed 's/byte_order = le/byte_order = be/' good >trace/metadata
    run -2 sdtkit dump trace
    assert_equal "$output" "trace/metadata:$(grep -n byte_order good | cut -d: -f1):18: error: expected 'le'"
    sed 's/freq = [0-9]*/freq = 0/' good >trace/metadata
    run -2 sdtkit dump trace
    assert_contains "$output" "frequency is 0"
    head -n -6 good >trace/metadata
    run -2 sdtkit dump trace
    assert_contains "$output" "at byte 72, an event has a class that is not declared"
}

@test "damage fails the command, after all that can still be read" {
    make-trace large <<<'load 2 100000'
    cp -r large cut
    truncate -s 300000 cut/events-0
    run -2 --separate-stderr bash -c 'set -o pipefail; sdtkit dump cut | wc -l'
    assert_equal "$output" 70000
    assert_equal "$stderr" "cut/events-0: error: at byte 220072, the file ends inside a packet"

    cp -r large scribbled
    poke scribbled/events-1 220072 junk
    run -2 sdtkit report scribbled
    assert_contains "$output" "events    70000 "
    assert_contains "$output" "scribbled/events-1: error: at byte 220072, no packet starts here"
}

@test "a missing file, or one cut between packets, is noticed" {
    make-trace large <<<'load 2 100000'
    truncate -s 220072 large/events-0
    run -2 sdtkit report large
    assert_contains "$output" "written with 6 packets, but has 4"
    rm trace/events-1
    run -2 sdtkit dump trace
    assert_contains "$output" "was it copied whole?"
}
