#!/usr/bin/env bats

load trace

# script_of TICKS:NAME...: a script in which provider p has these probes, without arguments.
script_of() {
    local event
    for event; do
        printf 'class p:%s\n%s p:%s\n' "${event#*:}" "${event%%:*}" "${event#*:}"
    done
}

spans() {
    report_json '[.spans[] | [.name, .count, .total, .self, .unended, .unbegun]]' "$@"
}

@test "the text has counts, rates, spans, their nesting and a histogram" {
    {
        printf '%s\n' 'property command sort%20-n' 'class p:silent' 'end 2000000'
        script_of 0:input_start 1000:resize_start 1100:resize_done 5000:resize_start 5700:resize_done \
            1000000:input_done 1500000:output_start
    } | record trace
    run -0 sdtkit report --full trace
    assert_equal "$output" "\
command   sort -n
start     2023-11-14T22:13:20Z
duration  2.00 ms
events    7 from 1 thread in 1 process; 0 lost

SLOWEST p:resize
  700 ns in app 1/1
    sdtkit view --from=0.000005000 --to=0.000005700 trace
  100 ns in app 1/1
    sdtkit view --from=0.000001000 --to=0.000001100 trace

SPAN      COUNT    TOTAL      MIN     MEAN      P50      P90      P99      MAX
p:input       1  1.00 ms  1.00 ms  1.00 ms  1.00 ms  1.00 ms  1.00 ms  1.00 ms
p:resize      2   800 ns   100 ns   400 ns   100 ns   700 ns   700 ns   700 ns

NESTING     COUNT    TOTAL    SELF
p:input         1  1.00 ms  999 us
  p:resize      2   800 ns  800 ns

EVENT           COUNT  PER SECOND
p:resize_done       2        1000
p:resize_start      2        1000
p:input_done        1         500
p:input_start       1         500
p:output_start      1         500
(1 probe did not fire)

HISTOGRAM p:resize
    64 ns ..  128 ns          1  ########################################
   128 ns ..  256 ns          0
   256 ns ..  512 ns          0
   512 ns .. 1.02 us          1  ########################################"
}

@test "the text of a large trace fits two screens, with the answer first, and options show the rest" {
    awk 'BEGIN {
        for (i = 0; i < 40; i++)
            printf "class p:s%d_start%s\nclass p:s%d_done\nclass p:lone%d\n", i, i == 30 ? " text:sql @label" : "", i, i
        for (i = 0; i < 200; i++) long = long "%c3%a9"
        for (thread = 1; thread <= 30; thread++) {
            print "thread 1", thread, "app"
            for (i = 0; i < 40; i++) print i, "p:s" i "_start", i == 30 ? "=q" thread long : ""
            for (i = 39; i >= 0; i--) print 100 + thread - i, "p:s" i "_done\n" 100 + thread - i, "p:lone" i
            for (i = 0; i < 30; i++) print 200, "p:s" i "_start"
        } }' | make-trace trace
    run -0 sdtkit report trace
    assert_equal "${lines[3]}" 'SLOWEST p:s30'
    [ "$(wc -l <<<"$output")" -le 100 ]
    assert_equal "$(grep -c '^(and 30 more; see --full)$' <<<"$output")" 2
    assert_contains "$output" $'é...\n'
    assert_lacks "$output" '\x'
    run -0 sdtkit report --full trace
    for part in 'HISTOGRAM p:s39' p:lone39 NESTING 'SPAN BY THREAD' 'NEVER ENDED p:s29'; do
        assert_contains "$output" "$part"
    done
    assert_lacks "$output" é...
    assert_equal "$(sdtkit report --slowest=1 trace | grep -c ^SLOWEST)" 40
}

@test "probes pair by their last word, as real providers spell it" {
    script_of 1:gc__start 2:gc__done 3:function__entry 5:function__return 6:mark-begin 9:mark-end \
        10:entry 14:return 20:restart 30:redone 40:gc__entry 45:gc__return | record trace
    assert_equal "$(report_json '[.spans[] | [.name, .total]]' trace)" \
        '[["p:gc__entry",5],["p",4],["p:mark",3],["p:function",2],["p:gc",1]]'
}

@test "classes that differ only in their fields are one probe" {
    printf '%s\n' 'class p:a_start s32:n' '1 p:a_start 1' 'class p:a_done' '3 p:a_done' \
        'class p:a_start s64:n' '5 p:a_start 1' '9 p:a_done' | record trace
    assert_equal "$(report_json '[.events[].count]' trace) $(spans trace)" '[2,2] [["p:a",2,6,6,0,0]]'
}

@test "recursion pairs innermost first, and its time counts once" {
    script_of 0:f_entry 10:g_entry 20:f_entry 30:f_return 60:g_return 100:f_return | record trace
    assert_equal "$(spans trace)" '[["p:f",2,100,60,0,0],["p:g",1,50,40,0,0]]'
    assert_equal "$(report_json '.spans[0] | [.min, .mean, .max]' trace)" '[10,55,100]'
    assert_equal "$(report_json '.nesting' trace)" \
        '[{"name":"p:f","count":2,"total":100,"self":60,"children":[{"name":"p:g","count":1,"total":50,"self":40,"children":[]}]}]'
}

@test "spans of different pairs may overlap" {
    script_of 0:a_start 10:b_start 30:a_done 70:b_done | record trace
    assert_equal "$(spans trace)" '[["p:b",1,60,60,0,0],["p:a",1,30,10,0,0]]'
}

@test "unmatched probes are counted, and spoil no other span" {
    script_of 0:a_done 10:a_start 20:a_start 25:a_done 30:a_start 37:a_done | record trace
    assert_equal "$(spans trace)" '[["p:a",2,12,12,1,1]]'
    assert_contains "$(sdtkit report trace)" "UNMATCHED  NO END  NO BEGINNING
p:a             1             1"
}

@test "each thread pairs its own probes" {
    {
        echo thread 1 1 main && script_of 0:a_start 100:a_done
        echo thread 1 257 worker && script_of 10:a_start 40:a_done 50:a_start 110:a_done
        echo thread 2 1 other && script_of 20:a_done
    } | record trace
    assert_equal "$(report_json '[.threads[] | [.process, .count, .spans[0].count, .spans[0].max]]' trace)" \
        '[["worker",4,2,60],["main",2,1,100],["other",1,0,null]]'
    assert_equal "$(spans trace) $(spans --tid=257 trace)" '[["p:a",3,190,190,0,1]] [["p:a",2,90,90,0,0]]'
    run -0 sdtkit report --threads=1 trace
    assert_contains "$output" "7 from 3 threads in 2 processes"
    assert_contains "$output" "(and 2 more; see --threads)"
    assert_contains "$output" "worker 1/257
  p:a               2  90 ns  30 ns  45 ns  30 ns  60 ns  60 ns  60 ns"
    assert_contains "$(sdtkit report --threads=all trace)" "other 2/1"
}

@test "no span is measured across a loss" {
    {
        echo thread 1 1 app && script_of 0:a_start && echo lost 50 2 && script_of 100:a_done 200:a_start 300:a_done
        echo thread 1 2 app && script_of 0:a_start 70:a_done
        printf '%s\n' 'thread 0 0 %00 0' 'lost 250 5'
    } | record trace
    assert_equal "$(spans trace) $(spans --event='p:*' trace)" '[["p:a",1,70,70,2,2]] [["p:a",1,70,70,2,2]]'
    assert_equal "$(report_json '[.count, .lost, [.threads[].lost]]' trace)" '[6,7,[2,0]]'
}

@test "--pair names pairs that the words do not show" {
    script_of 0:txn_start 5:txn_commit 10:txn_start 30:txn_abort 40:tick 47:tick 50:tick | record trace
    assert_equal "$(spans trace)" '[]'
    assert_equal "$(spans --pair=p:txn_start,p:txn_commit --pair=p:txn_start,p:txn_abort --pair=p:tick,p:tick trace)" \
        '[["p:txn",2,25,25,0,0],["p:tick",2,10,10,1,1]]'
    run -2 sdtkit report --pair=p:txn_start,p:typo trace
    assert_contains "$output" "cannot pair 'p:typo'"
    run -2 sdtkit report --pair=p:txn_start,p:tick --pair=p:txn_abort,p:tick trace
    run -2 sdtkit report --pair=p:tick trace
    run -2 sdtkit report --threads=many trace
}

@test "--pair adds an end to the automatic pair" {
    script_of 0:txn_start 5:txn_done 10:txn_start 30:txn_abort | record trace
    assert_equal "$(spans --pair=p:txn_start,p:txn_abort trace)" '[["p:txn",2,25,25,0,0]]'
    assert_equal "$(spans --pair=p:txn_start,p:txn_done --pair=p:txn_start,p:txn_abort trace)" \
        '[["p:txn",2,25,25,0,0]]'
    assert_equal "$(spans --pair=p:txn_start,p:txn_abort --event='*t' trace)" '[["p:txn",1,20,20,1,0]]'
}

@test "--pair leaves the automatic pairs of its probes as they are" {
    script_of 0:parse_start 5:parse_done 10:run_start 30:run_done 100:parse_start 101:parse_done | record trace
    assert_equal "$(spans --pair=p:parse_start,p:run_done trace)" \
        '[["p:parse_start",1,30,5,1,0],["p:run",1,20,20,0,0],["p:parse",2,6,6,0,0]]'
    assert_equal "$(spans --pair=p:parse_start,p:parse_start trace)" \
        '[["p:parse_start",1,100,75,1,1],["p:run",1,20,20,0,0],["p:parse",2,6,6,0,0]]'
}

@test "the manual's check of latency passes only on requests that were timed and fast" {
    awk '/^Fail if one request/ { found = 1 } found && /^```/ { fences++; next } fences == 1' \
        "$SRCDIR/doc/sdtkit-report.1.scd" >check.sh
    # requests TICKS:NAME... <MORE-SCRIPT
    requests() {
        { script_of "$@" | sed 's/p:/app:/' && cat; } | make-trace --replace trace
    }
    requests 0:request_start 5000000:request_done </dev/null
    run -0 sh check.sh
    echo junk >trace/events-9
    run -2 sh check.sh
    for events in '0:request_start 5000001:request_done' '0:other_start 1:other_done' \
        '0:request_done 1:request_start'; do
        # shellcheck disable=SC2086
        requests $events </dev/null
        run -1 sh check.sh
    done
    for mishap in 'lost 9 1' $'flush\nabandon'; do
        requests 0:request_start 5:request_done <<<"$mishap"
        run -1 sh check.sh
    done
    rm -r trace
    run -2 sh check.sh
}

@test "rates are of the window" {
    { script_of 100:a 200:a 300:a 900:a && echo end 1000; } | record trace
    assert_equal "$(report_json '[.duration, .count, .rate]' --from=100ns --to=600ns trace)" '[500,3,6000000]'
    assert_equal "$(report_json '[.duration, .count, .rate]' --from=500ns --to=9 trace)" '[500,1,2000000]'
    assert_equal "$(report_json '[.duration, .count, .rate]' --from=9 trace)" '[0,0,0]'
}

@test "percentiles are exact for 1000 spans, and within 0.4% for more" {
    for size in 1000 30000; do
        awk -v size=$size 'BEGIN { srand(size); print "class p:a_start\nclass p:a_done"
            for (i = 0; i < size; i++) {
                print "thread 1", 1 + (rand() < 0.02) + (rand() < 0.5), "app"
                printf "%.0f p:a_start\n", now
                printf "%.0f p:a_done\n", now += duration = int(2 ^ (rand() * 30))
                print duration >("durations" size) } }' | make-trace "trace$size"
        sdtkit report --format=json "trace$size" | jq -e --slurpfile all "durations$size" '
            ($all | sort) as $all | ($all | length) as $size | .spans[0] |
            def near(part): $all[$size * part / 1000 - 1] as $exact |
                (. - $exact | fabs) <= (if $size > 1000 then 0.004 * $exact else 0 end);
            [.count, .min, .max, .total] == [$size, $all[0], $all[-1], ($all | add)] and
            .mean == .total / $size and (.p50 | near(500)) and (.p90 | near(900)) and
            (.p99 | near(990)) and (.p999 | near(999)) and (.histogram | map(.count) | add) == $size and
            all(.histogram[]; . as $bar |
                .count == ($all | map(select(. >= $bar.from and . < $bar.below)) | length))'
    done
}

@test "nesting that is too deep to show is still timed" {
    # shellcheck disable=SC2046
    script_of $(seq 40 | sed 's/.*/&:s&_begin/') $(seq 40 -1 1 | sed 's/.*/99:s&_end/') | record trace
    assert_equal "$(report_json '[(.spans | length), .not_in_nesting]' trace)" '[40,8]'
}

@test "beginnings that never end are all counted" {
    awk 'BEGIN { print "class p:a_start\nclass p:a_done"
        for (i = 0; i < 300000; i++) print i, "p:a_start"; print i + 6, "p:a_done" }' | make-trace trace
    assert_equal "$(spans trace)" '[["p:a",1,7,7,299999,0]]'
}

@test "an empty trace has an empty report" {
    record trace </dev/null
    assert_contains "$(sdtkit report trace)" "events    0 from 0 threads in 0 processes; 0 lost"
    assert_equal "$(report_json '[.count, .events, .spans, .threads]' trace)" '[0,[],[],[]]'
}

@test "memory does not grow with the number of events" {
    make-trace small <<<'load 2 200000'
    make-trace large <<<'load 2 5000000'
    export ASAN_OPTIONS=quarantine_size_mb=0
    for command in dump report; do
        env time -f %M -o small.kb sdtkit $command small >/dev/null
        env time -f %M -o large.kb sdtkit $command large >/dev/null
        [ "$(<large.kb)" -lt $(($(<small.kb) + 3000)) ]
    done
}
