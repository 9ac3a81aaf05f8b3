#!/usr/bin/env bats
# Simulated threads, whose every moment is known.
# shellcheck disable=SC2016

load analysis

# simulate SEED LOSSES: makes the trace "trace", and the file "truth".
simulate() {
    echo "seed $1"
    rm -rf trace
    awk -v seed="$1" -v losses="$2" -f "$BATS_TEST_DIRNAME/simulate.awk" | kernel_trace trace
}

# holds FILTER ARGUMENT...: `figures` gives [what the report says, the truth] for each state.
holds() {
    sdtkit report --format=json "${@:2}" trace 2>/dev/null | jq -e --slurpfile truth truth '
        def figures: . as $report | $truth[] as $true |
            (if $true.tid then $report.threads[] | select(.tid == $true.tid)
             else $report.spans[] | select(.name == "p:s\($true.span)") end) as $found |
            $true.time | to_entries[] |
            # If its fork is lost, the first return is taken for one from a call of the thread.
            [$found.time[.key], .value +
                (if .key == "syscall" and $report.lost > 0 then $true.time.other_kernel else 0 end)];
        def adds_up: (.time | del(.total, .scheduled, .kernel) | add) == .time.total;
        (.threads | length) > 3 and (.spans | length) == 2 and
        all(.threads[]; adds_up and .time.total == .end - .start) and
        all(.spans[]; adds_up and .time.total == .total and .max_time.total == .max) and
        ([.threads[].time.total] | add) == .kernel.time.total and
        ([.processes[].time.total] | add) == .kernel.time.total and '"$1"
}

@test "each thread's and span's time in each state is exact, and the parts sum to the whole" {
    for seed in {1..8}; do
        simulate "$seed" 0
        holds '(.threads | length) + 2 == ($truth | length) and all(figures; .[0] == .[1]) and
            ([.kernel.syscalls[].scheduled] | add) >= .kernel.time.syscall'
    done
}

@test "lost events make time unknown, and never wrong" {
    for seed in {11..18}; do
        simulate "$seed" 1
        holds '.lost > 0 and .kernel.time.unknown > 0 and .kernel.time.own_code > 0 and
            all(figures; .[0] <= .[1])'
    done
}

@test "the windows of a trace sum to the whole, and so do its threads" {
    local splits='[.threads[] | {tid, time}]'
    local sum='add | group_by(.tid) | map(map(.time | [.[]]) | transpose | map(add))'
    for seed in {21..24}; do
        simulate "$seed" $((seed % 2))
        whole=$(report_json "$splits" trace | jq -cs "$sum")
        assert_equal "$(for window in --to=${seed}us "--from=${seed}us --to=70001ns" --from=70001ns; do
            # shellcheck disable=SC2086
            report_json "$splits" $window trace
        done | jq -cs "$sum")" "$whole"
        assert_equal "$(for tids in 100,103,104 101,102,"$(seq -s, 105 120)"; do
            report_json "$splits" --tid="$tids" --event='p:*' trace
        done | jq -cs "$sum")" "$whole"
    done
}

@test "export has the report's time, calls and spans, in slices that nest" {
    for seed in {31..34}; do
        simulate "$seed" $((seed % 2))
        sdtkit export --from=10us --to=90us -o export.json trace
        assert_sound_export export.json
        assert_equal "$(jq -c 'def of(kind): .traceEvents[] | select(.cat == kind and .ph != "e");
            def sum(slices): [slices | .dur * 1000 | round] | add;
            [sum(of("state")), sum(of("state") | select(.name == "asleep")), sum(of("syscall")),
             ([of("syscall")] | length), ([of("span")] | length)]' export.json)" \
            "$(report_json '[.kernel | .time.total, .time.asleep, (.syscalls | map(.total), map(.count) | add)] +
                [[.spans[] | .count + .unended] | add]' --from=10us --to=90us trace)"
    done
}

@test "events in no sensible order still give parts that sum, and slices that nest" {
    local groups=("$ALL_GROUPS" "$ALL_GROUPS" 'sched,faults' 'syscalls,process') scopes=(tree all)
    local filters=(--from=0 --process=a '--from=500ns --to=1500ns')
    for seed in $(seq "${SEEDS:-12}"); do
        echo "seed $seed"
        rm -rf trace
        awk -v seed="$seed" -f "$BATS_TEST_DIRNAME/nonsense.awk" |
            kernel_trace trace "${groups[seed % 4]}" "${scopes[seed / 4 % 2]}"
        read -ra filter <<<"${filters[seed % 3]}"
        sdtkit report "${filter[@]}" trace >text 2>&1
        sdtkit report --format=json "${filter[@]}" trace 2>/dev/null | jq -e --arg filter "${filter[0]}" '
            .duration as $duration | (.threads | length) > 3 and all(.spans[]; .time.total == .total) and
            all(.threads[]; (.end - .start) as $life | $life <= $duration and
                (.time.total == $life or .time.total < $life and $filter == "--process=a") and
                ([.syscalls[]?.total] | add) <= .time.total and all(.syscalls[]?; .scheduled <= .total))'
        sdtkit export -o export.json "${filter[@]}" trace 2>/dev/null
        assert_sound_export export.json
    done
}
