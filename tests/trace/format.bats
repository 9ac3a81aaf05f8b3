#!/usr/bin/env bats
# What the writer leaves on disk, as babeltrace2 and our own reader find it.

load trace

@test "random traces read back as they were written, in order of time" {
    for seed in 1 2 3 4; do
        awk -v seed=$seed -v expected=expected -f "$BATS_TEST_DIRNAME/random.awk" | record "trace$seed"
        sdtkit dump --clock=ticks "trace$seed" >actual
        sort -c -s -n -k1,1 actual
        diff <(sort -s -k2,2 expected) <(sort -s -k2,2 actual)
    done
}

@test "the comparison with babeltrace2 notices a wrong value, time, thread, state or event" {
    record trace <"$BATS_TEST_DIRNAME/everything.script"
    sdtkit() { command sdtkit "$@" | sed "$change"; }
    for change in 's/551615/551614/' 's/"time":5,/"time":6,/' 's/"tid":11/"tid":12/' 's/null/""/' \
        's/,"cut":[^]]*]//' '/app:tick/d' 's/1\.5/1.6/' 's/worker/other/' 's/caf/cof/'; do
        run ! assert_readers_agree trace
        assert_contains "$output" "differ"
    done
}

@test "a trace stored by the first release still reads" {
    mkdir trace
    cp "$BATS_TEST_DIRNAME/format-1/metadata" trace
    for file in "$BATS_TEST_DIRNAME"/format-1/*.hex; do
        name=$(basename "$file" .hex)
        basenc --base16 -d "$file" >"trace/$name"
    done
    assert_readers_agree trace
    sdtkit dump --format=json trace | diff "$BATS_TEST_DIRNAME/format-1/dump.json" -
}

@test "an event with two ints takes less than 12 bytes, with all overhead" {
    make-trace trace <<<'load 2 200000'
    [ "$(cat trace/* | wc -c)" -lt $((200000 * 111 / 10)) ]
}

@test "events go on in order across packets and files" {
    make-trace trace <<<'load 2 300000'
    [ -e trace/events-3 ]
    assert_counts_up trace
    assert_equal "$(babeltrace2 trace -c sink.utils.counter -p step=+0 | awk '/Event messages/ { print $1 }')" 300000
    awk 'BEGIN { print "class a:b s32:n"; for (i = 0; i < 60000; i++) print 7, "a:b", i }' | make-trace ties
    assert_counts_up ties
}

@test "classes beyond those of each short header are told apart" {
    awk 'BEGIN { for (i = 1; i <= 16500; i++) print "class p:e" i
        n = split("1 63 64 65 255 256 257 16383 16384 16385", ids)
        for (i = 1; i <= n; i++) print i, "p:e" ids[i] }' | record trace
    assert_equal "$(sdtkit dump trace | sed 's/.*:e//' | xargs)" "1 63 64 65 255 256 257 16383 16384 16385"
}

@test "thousands of short-lived threads share one file" {
    awk 'BEGIN { print "class a:b s32:n"
        for (i = 1; i <= 3000; i++) print "thread", i, i, "job\n" i * 10, "a:b", i "\nflush" }' | record trace
    assert_equal "$(echo trace/*)" "trace/events-0 trace/metadata"
    assert_equal "$(report_json '.threads | length' trace)" 3000
}

@test "more threads at once than file descriptors" {
    awk 'BEGIN { print "class a:b s32:n"
        for (round = 0; round < 2; round++)
            for (i = 1; i <= 300; i++)
                print "thread 1", i, "job\n" round * 9000 + i, "a:b", 2 * round "\n" \
                    round * 9000 + 5000 + i, "a:b", 2 * round + 1 "\nflush" }' >script
    (ulimit -n 100 && make-trace trace <script && assert_counts_up trace)
    assert_equal "$(report_json .count trace)" 1200
    assert_readers_agree trace
}

@test "events whose time goes back are put in order" {
    printf '%s\n' 'class a:b s32:n' '500 a:b 1' '100 a:b 0' '600 a:b 2' | record trace
    assert_counts_up trace
}

@test "odd names of events and fields are valid CTF" {
    record trace <<'END'
class a%22%5c%0a%e9%1b:*/b u8:struct u8:u8 u8:Bool u8:_x u8:x u8:timestamp u8:id u8:pid
1 a%22%5c%0a%e9%1b:*/b 1 2 3 4 5 6 7 8
END
    assert_equal "$(sdtkit dump trace)" \
        '0.000000001 app 1/1 a"\\x0a\xe9\x1b:*/b(struct=1, u8=2, Bool=3, _x=4, x=5, timestamp=6, id=7, pid=8)'
    run -2 make-trace twice <<<'class a:b u8:x u16:x'
    assert_contains "$output" "cannot record 'a:b': two fields have the same name"
    run -2 make-trace odd <<<'class a:b u8:x;'
    assert_contains "$output" "not an identifier"
}

@test "a later frequency applies to the whole trace, and both readers give the same time of day" {
    printf '%s\n' 'class a:b' '3000000000 a:b' flush 'frequency 2400000000' '6000000000 a:b' | record trace
    assert_equal "$(sdtkit dump trace | cut -d' ' -f1 | xargs)" "1.250000000 2.500000000"
    assert_equal "$(sdtkit dump --clock=wall trace | cut -dZ -f1 | tr T ' ')" \
        "$(babeltrace2 --clock-date --clock-gmt trace | cut -c2-30)"
}

@test "both readers give the same time of day on a clock that has run for weeks" {
    printf '%s\n' 'frequency 2500000000' 'class a:b' '5000001234567890 a:b' |
        START_TICKS=5000000987654320 record trace
    assert_equal "$(sdtkit dump --clock=wall trace)" "2023-11-14T22:13:20.098765428Z app 1/1 a:b"
    assert_contains "$(babeltrace2 --clock-date --clock-gmt trace)" "[2023-11-14 22:13:20.09876542"
}

@test "a trace is private, and replaces only a trace, when asked" {
    (umask 0 && printf '%s\n' 'class a:old' '1 a:old' | make-trace trace)
    assert_equal "$(stat -c %a trace trace/* | xargs)" "700 600 600"
    run -2 make-trace trace </dev/null
    assert_contains "$output" "trace: error: this trace already exists"
    assert_contains "$(sdtkit dump trace)" a:old

    echo mine >trace/notes
    run -2 make-trace --replace trace </dev/null
    assert_contains "$output" "not part of a trace"
    assert_contains "$(sdtkit dump trace)" a:old
    mkdir other
    mv trace/notes other/metadata
    run -2 make-trace --replace other </dev/null
    run -2 make-trace --replace other/metadata </dev/null
    assert_equal "$(cat other/metadata)" mine

    make-trace --replace trace </dev/null
    assert_equal "$(ls -A trace)" metadata
    assert_readers_agree trace
}

@test "a trace that is being recorded reads, and cannot be replaced" {
    mkfifo script
    make-trace trace <script 3>&- &
    exec 5>script
    printf '%s\n' 'class a:b' '1 a:b' flush >&5
    wait_for_event trace a:b
    assert_readers_agree trace
    run -2 make-trace --replace trace </dev/null
    assert_contains "$output" "another process is recording"
    exec 5>&-
    wait $!
    assert_equal "$(sdtkit dump trace 2>&1)" "0.000000001 app 1/1 a:b"
}

@test "the trace reads whichever write the recorder is killed at" {
    printf '%s\n' 'class a:b s32:n' '1 a:b 0' flush 'class a:c s32:n' '2 a:c 1' flush \
        'thread 1 2 app' '1 a:b 0' '5 a:b 1' >script
    strace -o /dev/null true || skip_for_lack "permission to ptrace"
    local call nth kills=0
    for call in pwrite64 ftruncate renameat; do
        for ((nth = 2; ; nth++)); do
            ASAN_OPTIONS=detect_leaks=0 run strace -o /dev/null -e "inject=/^$call:signal=KILL:when=$nth" \
                make-trace "$call$nth" <script
            assert_readers_agree "$call$nth"
            [ "$status" = 137 ] || break
            assert_contains "$(sdtkit dump "$call$nth" 2>&1)" "warning: the trace is incomplete"
            kills=$((kills + 1))
        done
        assert_equal "$status $(report_json '[.count, .complete]' "$call$nth")" "0 [4,true]"
    done
    [ $kills -ge 20 ]
}

@test "the trace reads after SIGKILL in the midst of writing" {
    for round in 1 2 3; do
        make-trace "trace$round" <<<'load 2 50000000' 3>&- &
        until [ -e "trace$round/events-$((round + 1))" ]; do kill -0 $!; done
        kill -KILL $!
        wait $! || true
        assert_equal "$(babeltrace2 "trace$round" -c sink.utils.counter -p step=+0 |
            awk '/Event messages/ { print $1 }')" "$(report_json .count "trace$round")"
        assert_counts_up "trace$round"
    done
}

@test "the trace so far reads after the disk fills" {
    mkdir disk
    unshare -rm mount -t tmpfs none disk || skip_for_lack "permission to mount a tmpfs in a namespace"
    run -0 unshare -rm sh -c 'mount -t tmpfs -o size=600k none disk &&
        ! echo load 2 1000000 | make-trace disk/trace && cp -r disk/trace .'
    assert_contains "$output" "cannot write: No space left on device"
    assert_readers_agree trace
    assert_counts_up trace
    assert_equal "$(report_json '[.count, .complete]' trace)" "[40000,false]"
}

@test "the trace so far reads after a limit on file size stops the writer" {
    run -2 bash -c 'ulimit -f 2000 && make-trace trace' <<<'load 1 1000000'
    assert_contains "$output" "File too large"
    assert_equal "$(report_json '[.count > 200000, .complete]' trace)" "[true,false]"
    babeltrace2 -o dummy trace
}

@test "a reader is not upset by classes and packets that come after it starts" {
    mkfifo script lines
    make-trace trace <script 3>&- &
    local writer=$!
    exec 5>script
    printf '%s\n' 'load 1 60000' 'lost 90000000 1' >&5
    wait_for_event trace sdtkit:lost
    sdtkit dump trace >lines 3>&- 5>&- &
    exec 6<lines
    read -r <&6
    printf '%s\n' 'class a:new' '90000001 a:new' flush >&5
    wait_for_event trace a:new
    assert_equal "$(wc -l <&6)" 60000
    wait $!
    exec 5>&-
    wait "$writer"
}
