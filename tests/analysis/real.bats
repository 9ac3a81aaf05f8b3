#!/usr/bin/env bats
# Real recordings, against the kernel's own accounts and strace. On a busy machine any thread may
# wait long for a CPU, so no test bounds that wait, or the time that a phase takes.
# shellcheck disable=SC2016

load analysis

setup_file() {
    gcc -O2 -pthread -o "$BATS_FILE_TMPDIR/workload" "$BATS_TEST_DIRNAME/workload.c"
    export PATH=$BATS_FILE_TMPDIR:$PATH
}

record_kernel() {
    [ -e "$BATS_FILE_TMPDIR/has-bpf" ] || need_bpftrace
    touch "$BATS_FILE_TMPDIR/has-bpf"
    sdtkit record -f -o trace --kernel -- "$@"
}

# phase_holds FILTER: of the span's split, with the span as $span. It must also match the accounts,
# which may have the time from a wake-up to the switch as scheduled. They also have the few faults
# of the agent as it notes a new mapping, which the trace leaves out.
phase_holds() {
    local window
    sdtkit report --format=json trace | jq '.spans[0]' >span
    window=$(jq -r '"--from=\(.max_start)ns --to=\(.max_start + .max)ns"' span)
    # shellcheck disable=SC2086
    report_json .kernel $window --tid="$(jq .tid accounts)" trace >thread
    jq -c .time span && cat accounts thread
    jq -es '. as [$span, $thread, {$inside, $outside}] | $span.time |
        def about(low; high): . >= low * 0.8 - 3e6 and . <= high * 1.25 + 3e6;
        def matches(state): .unknown as $doubt |
            .[state] | about($inside[state] - $doubt; $outside[state]);
        . == $thread.time and .unknown <= .total / 10 and
        .scheduled >= $inside.scheduled * 0.8 - 3e6 - .unknown - $inside.waits * 1e5 and
        $inside.faults - 6 <= $thread.faults and $thread.faults <= $outside.faults and
        all("waits", "preemptions"; $inside[.] <= $thread[.] and $thread[.] <= $outside[.]) and
        '"$1" span thread accounts
}

# phase NAME FILTER
phase() {
    record_kernel workload "$1" >accounts && phase_holds "$2"
}

@test "a loop runs its own code, for as long as getrusage says" {
    phase spin '.own_code > 0.85 * .scheduled and .asleep + .io_wait == 0 and matches("scheduled")'
}

@test "large reads of /dev/zero are in the kernel" {
    phase copy '.syscall > 0.7 * .scheduled and $inside.user < $inside.scheduled / 2 and
        $span.syscalls[0].name == "read"'
}

@test "sleep is asleep" {
    phase nap '.asleep > 20e6 and .asleep + .cpu_wait + .waiting + .unknown > 90e6 and .io_wait == 0 and
        ($span.syscalls[] | select(.name == "clock_nanosleep") | .count == 5 and .total >= 100e6)'
}

@test "new pages take faults, and a fault that is caught ends" {
    phase touch '$thread.faults >= 5000 and .fault > .syscall'
    phase recover '.own_code > 0.8 * .scheduled and .running == 0'
}

@test "two threads on one CPU wait for it, as long as the scheduler says" {
    phase contend '.cpu_wait + .unknown > 100e6 and ($inside.cpu_wait == 0 or matches("cpu_wait"))'
}

@test "direct reads wait for I/O" {
    dd if=/dev/urandom of=data bs=1M count=13 oflag=direct status=none &&
        [[ $(df --output=source . | tail -n 1) == /dev/* ]] || skip_for_lack "a disk under $PWD"
    phase direct '.io_wait > 0 and .asleep == 0 and $span.syscalls[0].name == "pread64"'
}

@test "two threads that pass a byte wake each other" {
    phase rally '.io_wait == 0 and ($span.syscalls[] | select(.name == "write") | .count == 500)'
    sdtkit export -o export.json trace
    assert_sound_export export.json
    jq -e --slurpfile thread thread --slurpfile accounts accounts '[.traceEvents[] |
        select(.flow_in and .tid == $accounts[0].tid)] | length >= $thread[0].waits' export.json
}

@test "a thread that calls exec lives on in its process" {
    record_kernel workload replace
    assert_equal "$(analysed '[(.processes[] | .name, .status), (.threads | map(.name) | sort)]' trace)" \
        '[true,0,[true,workload]]'
}

@test "each system call's count and errors are strace's" {
    mkdir -p tree/{a,b,c}/{1..20}
    local command=(sh -c 'ls -lR tree absent >/dev/null 2>&1; cat tree/a 2>/dev/null; exit 0')
    record_kernel "${command[@]}"
    strace -fc -U name,calls,errors -o counts "${command[@]}"

    # strace counts a call when it returns.
    assert_equal "$(report_json '.kernel.syscalls[] | select(.name != "exit_group") |
        "\(.name) \(.count) \(.errors)"' trace | tr -d '"' | sort)" \
        "$(awk '$2 ~ /^[0-9]+$/ && $1 != "total" { print $1, $2, $3 + 0 }' counts | sort)"
}

@test "the default trace says how its probes were recorded, from which the report takes their cost" {
    printf '#include <sys/sdt.h>\n#include <unistd.h>\nint main(void) { STAP_PROBE(p, nap_start); usleep(50000); STAP_PROBE(p, nap_done);
        STAP_PROBE(p, empty_start); STAP_PROBE(p, empty_done); }' | gcc -O2 -xc -o costs -
    # probe_cost SPAN: in nanoseconds
    probe_cost() {
        sdtkit report --format=json | jq ".spans[] | select(.name == \"$1\") | .probe_share * .total | round"
    }
    run -0 sdtkit record --breakpoints ./costs
    assert_equal "$(probe_cost p:nap)" 60000
    [ "$(probe_cost p:empty)" -gt 100 ]
    assert_lacks "$(sdtkit report)" '% of p:nap'
    run -2 sdtkit record ./costs
    run -0 sdtkit record -f ./costs
    [[ $output == *breakpoint* ]] || assert_equal "$(probe_cost p:nap)" 20
}

@test "bzip2 on 10 MB runs its own code" {
    seq 1400000 | head -c 10000000 >numbers
    record_kernel bzip2 numbers
    analysed '.processes[0].time' trace
    sdtkit report --format=json trace | jq -e '.processes[0].time | .own_code > 0.85 * .scheduled'
}

@test "without root, running and waiting still match the kernel's accounts" {
    [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] || skip_for_lack "perf events for ordinary users"
    local without=(env)
    [ "$(id -u)" != 0 ] || without=(setpriv --bounding-set=-all --inh-caps=-all)
    "${without[@]}" sdtkit record -f -o trace --kernel -- workload spin >accounts
    assert_equal "$(analysed .kernel.source trace)" perf
    phase_holds '.own_code == null and .waiting == 0 and matches("scheduled")'
    "${without[@]}" sdtkit record -f -o trace --kernel -- workload nap >accounts
    phase_holds '.asleep == null and .waiting > 20e6 and .waiting + .cpu_wait > 90e6'
}
