#!/usr/bin/env bats

load analysis

# exported FILTER ARGUMENT...: the filter takes each event.
exported() {
    sdtkit export -o export.json "${@:2}" && assert_sound_export export.json &&
        jq -c ".traceEvents[] | $1" export.json | tr -d '"'
}

@test "a thread has its spans, calls and instants, its states, and arrows from who woke it" {
    kernel_trace trace <<'END'
0 1 exec app
0 1 forks 1/2
0 1 rename 2 worker
1000 1 probe load_start
2000 1 call read
2500 1 out asleep
3000 1/2@1 in
4001 1/2 wakes 1
4500 1/2 wakes 99
5000 1 in
6000 1 return read -4
7000 1 probe load_done
END
    assert_equal "$(exported 'select(.ph == "M") | [.name, .tid, .args.name]' trace)" "\
[process_name,1,app]
[thread_name,1,app]
[thread_name,1000000001,app 1 state]
[thread_name,2,worker]
[thread_name,1000000002,worker 2 state]"
    assert_equal "$(exported 'select(.ph == "X" and .tid < 3) | [.tid, .name, .ts, .dur, .args // .bind_id]' trace)" "\
[2,wakes,4.001,0,0x1]
[1,is woken,4.001,0,0x1]
[1,read,2,4,{address:0x1000,caller:main+0x10,result:-4,error:EINTR}]
[1,p:load,1,6,{own_code:2000,syscall:1500,cpu_wait:999,asleep:1501}]"
    assert_equal "$(exported 'select(.cat == "state" and .tid == 1000000001) | [.name, .ts, .args.in]' trace)" "\
[in its own code,0,null]
[in system calls,2,read]
[asleep,2.5,read]
[waiting for a CPU,4.001,read]
[in system calls,5,read]
[in its own code,6,null]"
    assert_equal "$(exported 'select(.ph == "i") | .name' trace | xargs)" \
        'kernel:exec kernel:fork kernel:rename p:load_start kernel:wakeup p:load_done'
    assert_equal "$(exported 'select(.cat == "syscall") | [.ts, .dur, .args]' --from=3us --to=5us trace)" '[3,2,{}]'
}

@test "spans that cut across each other or a call, or never end, are kept" {
    kernel_trace trace <<'END'
0 1 probe a_start
1000 1 probe b_start
2000 1 probe a_done
3000 1 probe b_done
4000 1 probe a_start
5000 1 call read
6000 1 probe a_done
7000 1 return read
8000 1 probe b_start
end 9000
END
    assert_equal "$(exported 'select(.cat == "span") | [.ph, .name, .ts, .args.end]' trace | xargs)" \
        '[b,p:a,0,null] [e,p:a,2,null] [X,p:b,1,null] [b,p:a,4,null] [e,p:a,6,null] [b,p:b,8,not recorded] [e,p:b,9,null]'
}

@test "ids that are used again are kept apart" {
    kernel_trace trace <<'END'
0 1 exec sh
10 1 forks 2
20 2@1 in
30 2 exec first
40 2 exit
50 2 out dead
60 1 forks 2
70 2@1 in
80 2 exec second
90 2 exit
95 2 out dead
96 1 forks 1/2
END
    assert_equal "$(exported 'select(.name == "process_name") | .args.name' trace)" $'sh\nfirst\nsecond 2'
}

@test "a trace of probes keeps each event, its text and its losses" {
    make-trace trace <"$SRCDIR/tests/trace/everything.script"
    run -0 --separate-stderr sdtkit export -o export.json trace
    assert_sound_export export.json
    assert_equal "$(jq -c '.traceEvents[] | select(.ph == "i") | [.name, (.args | del(.["as text"]) | (.d // empty) |= tonumber)]' export.json)" \
        "$(sdtkit dump --format=json trace | jq -c '[.event, .args]')"
    assert_equal "$(jq .otherData.lost export.json)" "$(report_json .lost trace)"
    # shellcheck disable=SC2154
    assert_contains "$stderr" "$(jq -er '.otherData.warnings[0]' export.json)"
    sdtkit export trace | cmp - export.json

    printf '%s\n' 'thread 1 1 a%22%0a%ff' 'class p:%22%1b format=%25s! text:s' '1 p:%22%1b =%22%5c%00' |
        make-trace odd
    assert_equal "$(exported 'select(.ph == "i") | .args["as text"] | explode' odd)" '[34,92,33]'
    make-trace empty </dev/null
    assert_equal "$(exported . empty)" ''
}

@test "an integer that Perfetto would take for a negative one is a string" {
    printf '%s\n' 'thread 1 1 app' 'class p:wide u64:fits u64:large s64:least' \
        '1 p:wide 9223372036854775807 9223372036854775808 -9223372036854775808' | make-trace trace
    assert_contains "$(sdtkit export trace)" \
        '{"fits":9223372036854775807,"large":"9223372036854775808","least":-9223372036854775808}'
}

@test "the file is private, and is replaced whole or not at all" {
    make-trace trace <<<'load 2 20000'
    mkdir out
    echo old >out/file
    run -2 sdtkit export -o out/file --pair=a,b trace
    run -2 bash -c 'trap "" XFSZ; ulimit -f 100; sdtkit export -o out/file trace'
    assert_contains "$output" "out/file: error: cannot write: File too large"
    run -153 bash -c 'ulimit -c 0 -f 100; sdtkit export -o out/file trace'
    assert_equal "$(ls out) $(<out/file)" "file old"
    ln -s out/file link
    sdtkit export -o link trace
    assert_equal "$(ls out) $(stat -c %a out/file)" "file 600"
    assert_sound_export link
    run -2 sdtkit export -o /dev/full trace
    run -2 bash -c 'sdtkit export trace >/dev/full'
    run -2 sdtkit export -o absent/file trace
    run -2 sdtkit export -o trace/metadata trace
    assert_equal "$(report_json .count trace)" 20000
}
