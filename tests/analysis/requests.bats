#!/usr/bin/env bats
# Spans with arguments: keys, labels, and the slowest.
# shellcheck disable=SC2016

load analysis

# requests FIELDS AWK: makes "trace". The program calls start() and end() with a thread, a time and
# the fields' values, in any order of time.
requests() {
    {
        printf 'class p:job_%s %s\n' start "$1" 'done' "${END_FIELDS-$1}"
        awk 'function start(tid, time, values) { print time, tid, "p:job_start", values }
            function end(tid, time, values) { print time, tid, "p:job_done", values }
            BEGIN { '"$2"' }' | sort -sn |
            awk '$2 != tid { tid = $2; print "thread 1", tid, "app" } { $2 = ""; print }
                NR % 2000 == 0 { print "flush" }'
    } | make-trace --replace trace
}

job() {
    report_json ".spans[0] | $1" "${@:2}" trace 2>/dev/null | tr -d '"'
}

TIMES='[.count, .min, .max, .total, .unended, .unbegun, .key]'
LOOP='for (i = 0; i < 100; i++) { start(1, 10 * i, "7 " i); end(1, 10 * i + 45, "7 " i) }'

@test "overlapping spans are matched by the argument that identifies them, and the report says which" {
    requests 's32:server s32:id' "$LOOP"
    assert_equal "$(job "$TIMES + [.key_source]")" '[100,45,45,1035,0,0,id,inferred]'
    assert_contains "$(sdtkit report trace)" 'p:job is matched by its argument id'
    # A window that starts in mid-flight has ends without beginnings.
    assert_equal "$(job "$TIMES" --from=101ns)" '[89,45,45,925,0,5,id]'
}

@test "@key and --key name the key, also where the probes call it differently" {
    END_FIELDS='s32:request s32:status' requests 's32:kind s32:id' \
        'start(1, 0, "0 1"); start(1, 10, "0 2"); end(1, 30, "1 9"); end(1, 70, "2 9")'
    assert_equal "$(job "$TIMES" --key=p:job=id,request)" '[2,30,60,70,0,0,id,request]'
    for wrong in p:job=id p:job=di,request p:jbo=id id; do
        run -2 sdtkit report --key=$wrong trace
    done
    END_FIELDS=text:id requests 'text:id @key' 'start(1, 0, "=a"); start(1, 10, "=b"); end(1, 30, "=a"); end(1, 70, "=c")'
    assert_equal "$(job "$TIMES + [.key_source]")" '[1,30,30,30,1,1,id,tag]'
    assert_equal "$(job "$TIMES" --key=p:job=none)" '[2,20,70,70,0,0,null]'
}

@test "an overlap is found late in a long trace, and in a long stream" {
    requests s32:id 'for (i = 0; i < 17000; i++) { start(1, 10 * i, i); end(1, 10 * i + (i == 16900 ? 12 : 5), i) }'
    assert_equal "$(job '[.count, .min, .max, .key]')" '[17000,5,12,id]'
    requests s32:id 'for (i = 0; i < 17000; i++) { start(1, 10 * i, i % 500); end(1, 10 * i + 3005, i % 500) }'
    assert_equal "$(job '[.count, .min, .max, .key]')" '[17000,3005,3005,id]'
}

@test "spans that end in another thread count for the thread that began them" {
    requests pointer:job 'for (i = 0; i < 20; i++) { start(1, 10 * i, i); end(2 + i % 2, 10 * i + 25, i) }'
    assert_equal "$(job "$TIMES")" '[20,25,25,215,0,0,job]'
    assert_equal "$(job '.slowest[1] | [.tid, .end_tid]')" '[1,3]'
    assert_equal "$(report_json '[.threads[] | .spans[0].count]' trace)" '[20,0,0]'
}

@test "a key is matched within its process, own thread first, and not across a loss" {
    printf '%s\n' 'class p:job_start s32:id @key' 'class p:job_done s32:id' \
        'thread 1 1 a' '0 p:job_start 1' '30 p:job_done 1' '100 p:job_start 2' \
        'thread 1 2 a' '10 p:job_start 1' '80 p:job_done 1' 'lost 120 2' '130 p:job_done 2' \
        'thread 3 3 b' '110 p:job_done 2' | make-trace trace
    assert_equal "$(job "$TIMES")" '[2,30,70,100,1,2,id]'
    # The loss is from a shared buffer, and thread 2 first appears after it.
    printf '%s\n' 'class p:job_start s32:id @key' 'class p:job_done s32:id' 'thread 1 1 a' '0 p:job_start 1' \
        'thread 0 0 %00 0' 'lost 10 5' 'thread 1 2 a' '30 p:job_done 1' | make-trace --replace trace
    assert_equal "$(job '[.count, .unended, .unbegun]')" '[0,1,1]'
}

@test "a span outlives the thread that began it, and its time is in no one thread's states" {
    printf '%s\n' "kernel $ALL_GROUPS tree bpf" 'class p:job_start s32:id @key' 'class p:job_done s32:id' \
        'thread 1 2 app' '10 p:job_start 1' 'thread 1 1 app' '90 p:job_done 1' 'cpu 0' \
        '5 kernel:switch_in 1 2 0' '20 kernel:switch_out 1 2 5 0' | make-trace trace
    assert_equal "$(analysed '.spans[0] | [.count, .total, (.time | states)]' trace)" '[1,80,{unknown:80}]'
}

@test "recursion nests, with a key or without, and arguments that match by chance change nothing" {
    local recursion='for (i = 0; i < 50; i++) for (depth = 0; depth < 3; depth++) {
        start(1, 100 * i + 10 * depth, FIRST); end(1, 100 * i + 90 - 10 * depth, LAST) }'
    for values in 'depth depth' '7 7' 'depth (i+depth*depth)%2' 'i i+1'; do
        program=${recursion/FIRST/${values% *}}
        requests s32:n "${program/LAST/${values#* }}"
        assert_equal "$(job "$TIMES + [.doubt]")" '[150,50,90,4500,0,0,null,null]'
    done
    program=${recursion/FIRST/depth % 2}
    requests 's32:n @key' "${program/LAST/depth % 2}"
    assert_equal "$(job "$TIMES")" '[150,50,90,4500,0,0,n]'
    requests s32:size 'for (i = 0; i < 200; i++) { start(1, 10 * i, i % 10); end(1, 10 * i + 5, i % 10 + 1) }'
    assert_equal "$(job "$TIMES + [.doubt]")" '[200,5,5,1000,0,0,null,null]'
}

@test "where the pairing is in doubt, there are no percentiles, and a warning says what to pass" {
    requests s32:fd 'for (i = 0; i < 100; i++) { start(1, 10 * i, i % 3); end(1, 10 * i + 75, i % 3) }'
    assert_equal "$(job '[.count, .min, .p50, .max, .histogram, .slowest]')" '[100,null,null,null,[],[]]'
    for command in 'report --full' export 'view --no-open'; do
        # shellcheck disable=SC2086
        run -0 --separate-stderr sdtkit $command trace
        # shellcheck disable=SC2154
        assert_contains "$stderr" 'pass --key=p:job=fd if'
        assert_lacks "$output" HISTOGRAM
    done
    assert_equal "$(job '[.doubt, .p50 > 0]' --key=p:job=fd)" '[null,true]'
    requests '' 'for (i = 0; i < 20; i++) { start(1, 10 * i); end(2, 10 * i + 5) }'
    assert_contains "$(job .doubt)" 'seem to end in other threads'
}

@test "random overlapping spans have their true times, and totals count each moment once" {
    for seed in 1 2 3; do
        requests 's32:id s32:kind @label' 'srand('$seed'); for (i = 0; i < 300; i++) {
            from = int(rand() * 9000); to = from + 1 + int(rand() ^ 4 * 300); kind = i % 3
            start(1, from, i " " kind)
            if (i % 10 == 0) continue
            end(1 + i % 2, to, i " " kind); sum += to - from
            for (t = from; t < to; t++) { all += !seen[t]++; part[kind] += !seen[kind, t]++ } }
            printf "[270,%d,%d,30,[%d,%d,%d]]\n", sum, all, part[0], part[1], part[2] >"truth"'
        assert_equal "$(job '[.count, (.mean * .count | round), .total, .unended,
            (.groups | sort_by(.label) | map(.total))]')" "$(<truth)"
        sdtkit export -o trace.json trace
        assert_sound_export trace.json
    done
}

@test "export shows the spans that the report finds, with their labels and arguments" {
    requests 's32:server @label s32:id' "$LOOP"
    assert_equal "$(sdtkit export trace | jq -c '[.traceEvents[] | select(.cat == "span")] |
        [(map(select(.ph == "X").dur) + (map(select(.id2)) | group_by(.id2) | map(.[1].ts - .[0].ts)) |
            map(. * 1000 | round) | [length, unique]), .[0].name, .[0].args.began]')" \
        '[[100,[45]],"p:job 7",{"server":7,"id":0}]'
}

queries() {
    END_FIELDS=s32:rows requests 'text:sql @label' 'start(1, 0, "=outer"); start(1, 10, "=it%27s%1b")
        start(1, 20, "=outer"); end(1, 25, 1); end(1, 40, 1); end(1, 100, 2); start(1, 200, "=stuck")
        start(2, 1200, "=late")'
}

@test "spans are grouped by label, or by any argument of either probe" {
    queries
    assert_equal "$(job '.groups | map([.label[:4], .count, .total, .self, .max])')" \
        "[[oute,2,100,75,100],[it's,1,30,25,30]]"
    assert_equal "$(job '.groups | map([.label, .count])' --by=p:job=rows)" '[[2,1],[1,2]]'
    assert_equal "$(job .groups --by=p:job=none)" '[]'
    run -2 sdtkit report --by=p:job=sq trace
    assert_contains "$output" 'hint: p:job_start has sql'
    run -0 sdtkit report --labels=1 trace
    assert_contains "$output" "2  100 ns  75 ns  5 ns  100 ns  100 ns  outer
(and 1 more; see --labels)"
    assert_lacks "$output" $'\e'
}

@test "the slowest spans and those that never ended are listed, with a command that shows them" {
    queries
    assert_equal "$(job '.slowest | map([.duration, .start, .pid, .tid, .args, .end_args])' --slowest=1)" \
        '[[100,0,1,1,{sql:outer},{rows:2}]]'
    assert_equal "$(job '.oldest_unended | map([.label, .age])')" '[[stuck,1000],[late,0]]'
    assert_contains "$(sdtkit report trace)" 'NEVER ENDED p:job
  no end within 1.00 us in app 1/1
    began sql=stuck'
    requests 's32:server s32:id' "$LOOP"
    mv trace "it's"
    command=$(sdtkit report --slowest=1 "it's" | grep 'sdtkit view')
    assert_equal "$(sh -c "${command/view/report --format=json}" | jq -c '.spans[0] | [.count, .max]')" '[1,45]'
    sh -c "$command --no-open"
    [ -s "it's.html" ]
}

@test "a slow span names the span inside it that took the most time" {
    printf '%s\n' 'class p:query_start text:sql @label' 'class p:lock_start s32:id' 'class p:'{plan,txn}_start \
        'class p:'{query,lock,plan,txn}_done \
        '0 p:query_start =nested' '1 p:lock_start 1' '5 p:lock_done' '10 p:plan_start' '20 p:lock_start 2' \
        '420 p:lock_done' '430 p:plan_done' '440 p:lock_start 3' '450 p:lock_done' '500 p:query_done' \
        '600 p:query_start =outlived' '610 p:txn_start' '620 p:lock_start 4' '820 p:lock_done' '900 p:query_done' \
        '910 p:txn_done' '1000 p:query_start =busy' '1001 p:lock_start 5' '1002 p:lock_done' '1200 p:query_done' |
        make-trace trace
    assert_equal "$(job '.slowest | map([.label, (.inside | .name, .self, .start, .args.id)])')" \
        '[[nested,p:lock,400,20,2],[outlived,p:lock,200,620,4],[busy,p:lock,1,1001,5]]'
    assert_equal "$(sdtkit report trace | grep spent)" \
        $'    spent 400 ns in p:lock(id=2)\n    spent 200 ns in p:lock(id=4)'
    assert_contains "$(sdtkit report --by=p:lock=id --slowest=1 trace)" $'\n    spent 400 ns in p:lock 2\n'
    assert_contains "$(sdtkit report --by=p:lock=id trace)" ' --by=p:lock=id trace'
    # A request that merely overlaps another is no part of it.
    requests 's32:id @key' 'start(1, 0, 1); start(1, 10, 2); end(1, 90, 2); end(1, 100, 1)'
    assert_equal "$(job '.slowest | map(.inside)')" '[null,null]'
}

calls() {
    END_FIELDS=s32:result requests 'text:name @label' 'start(1, 0, "=main"); start(1, 10, "=a;b%0a"); end(1, 20, 1)
        start(1, 20, "=work"); start(1, 25, "=a;b%0a"); end(1, 30, 1); end(1, 90, 2); start(1, 90, "=a;b%0a")
        end(1, 92, 1); end(1, 100, 3); start(1, 110, "=stuck")'
}

@test "labels that nest, as functions do, are ranked by their self time" {
    calls
    run -0 sdtkit report trace
    assert_contains "${lines[3]}" 'p:job BY name, most self time first'
    assert_equal "${lines[4]##* } ${lines[5]##* }" 'work main'
}

@test "folded stacks have each span's self time, and requests that overlap are side by side" {
    calls
    assert_equal "$(sdtkit export --format=folded trace)" 'app;p:job main 18
app;p:job main;p:job a,b\x0a 12
app;p:job main;p:job work 65
app;p:job main;p:job work;p:job a,b\x0a 5'
    assert_equal "$(sdtkit export --format=folded --by=p:job=result trace | sort)" 'app;p:job 3 18
app;p:job;p:job 1 12
app;p:job;p:job 2 65
app;p:job;p:job;p:job 1 5'
    requests 's32:server @label s32:id' "$LOOP"
    assert_equal "$(sdtkit export --format=folded trace)" 'app;p:job 7 1035'
    run -2 sdtkit export --format=text trace
}

@test "a span whose end was skipped holds no later span, and the report bounds its time" {
    END_FIELDS='' requests 'text:sql @label' 'start(1, 0, "=failed"); start(1, 30, "=next"); end(1, 50); start(1, 60, "=hung")'
    assert_equal "$(sdtkit export --format=folded trace)" 'app;p:job next 20'
    assert_equal "$(job '.oldest_unended | map([.label, .superseded_after])')" '[[failed,30],[hung,null]]'
    assert_contains "$(sdtkit report trace)" $'sql=failed\n    its thread began another after 30 ns'
    printf '%s\n' 'class p:a_start' 'class p:a_done' 'class p:b_start' 'class p:b_done' 'thread 1 1 app' \
        '0 p:a_start' '10 p:b_start' '100 p:a_done' | make-trace --replace trace
    assert_equal "$(sdtkit export --format=folded trace)" 'app;p:a 100'
}

@test "@aborts marks its own thread's and provider's spans that have no key, and they may yet end" {
    printf 'class %s\n' p:a_start p:a_done p:b_start p:b_done q:c_start q:c_done 'p:k_start s32:id @key' \
        'p:k_done s32:id' p:open p:close 'p:fail @aborts' >script
    printf '%s\n' 'thread 1 1 app' '1 p:open' '2 q:c_start' '3 p:k_start 7' '10 p:a_start' '20 p:b_start' \
        '40 p:fail' '50 p:fail' '100 p:a_start' '110 p:fail' '130 p:a_done' \
        'thread 1 2 app' '5 p:a_start' '200 p:close' >>script
    make-trace trace <script
    figures='[.spans[] | [.name, .count, .total, .aborted, .unended, (.longest_aborted | map(.duration))]] | sort'
    assert_equal "$(report_json "$figures" --pair p:open,p:close trace | tr -d '"')" \
        '[[p:a,1,30,1,1,[30]],[p:b,0,0,1,0,[20]],[p:k,0,0,0,1,[]],[p:open,0,0,0,1,[]],[q:c,0,0,0,1,[]]]'
    assert_contains "$(sdtkit report trace)" $'1 ABORTED p:a\n  aborted after 30 ns in app 1/1'
    assert_equal "$(sdtkit export --format=folded trace)" 'app;p:a 30'
    assert_equal "$(sdtkit export trace | grep -c '"end":"aborted"')" 2
    run -1 sdtkit report --require='p:a.unended <= 1' trace
    assert_contains "$output" "it is 2"
}

@test "an unreadable label is not the empty one" {
    END_FIELDS='' requests 'text:sql @label' 'start(1, 0, "="); end(1, 20); start(1, 30, "?"); end(1, 40)'
    assert_equal "$(job '.groups | map(.total)')" '[20,10]'
}

@test "folded stacks lose no time to very many labels, or to a deep recursion" {
    END_FIELDS='' requests 's32:n @label' 'start(1, 0, -1); end(1, 500000)
        for (i = 1; i <= 40000; i++) { start(1, 10 * i, i); end(1, 10 * i + 3) }
        for (i = 0; i < 300; i++) { start(1, 450000 + i, 0); end(1, 460000 - i) }'
    sdtkit export --format=folded -o stacks trace
    assert_equal "$(awk '{ sum += $NF } /^app;p:job -1;p:job [1-9][0-9]* 3$/ { leaves++ }
        END { print sum, leaves, NF - 2 }' stacks)" '500000 40000 256'
}

@test "csv has a row for each span, and a spreadsheet takes none of its text for a formula or a number" {
    END_FIELDS=s32:result requests 'text:name @label' 'start(1, 0, "==1+cmd(%22x%22,1)"); start(1, 10, "=007")
        end(1, 30, -1); end(1, 100, 2); start(2, 110, "=a%0ab"); start(2, 120, "=%27"); end(2, 150, 0)'
    run -0 sdtkit export --format=csv trace
    assert_equal "$output" "$(
        cat <<'END'
span,label,start,duration,self,age,process,pid,tid,end_tid,args,end_args
"p:job","'007",10,20,20,,"app",1,1,1,"name=007","result=-1"
"p:job","'=1+cmd(""x"",1)",0,100,80,,"app",1,1,1,"name==1+cmd(""x"",1)","result=2"
"p:job","''",120,30,30,,"app",1,2,2,"name='","result=0"
"p:job","a\x0ab",110,,,40,"app",1,2,,"name=a\x0ab",""
END
    )"
    assert_contains "$(sdtkit export --format=csv --by=p:job=result trace)" $'\n"p:job",-1,10,'
    run -2 --separate-stderr sdtkit export --format=csv --by=p:job=typo trace
    assert_equal "$output" ''
    printf '%s\n' '0 1 probe a_start' '10 1 out io' '30 0 wakes 1' '35 1 in' '50 1 probe a_done' | kernel_trace states
    assert_equal "$(sdtkit export --format=csv states | cut -d, -f4,13,20,21)" $'duration,own_code,cpu_wait,io_wait\n50,25,5,20'
}

@test "among very many labels, those with much time keep a group, and every span is counted" {
    END_FIELDS='' requests 's32:n @label' 'for (i = 0; i < 12000; i++) {
        label = i > 6000 && i % 4 == 0 ? -1 : i; start(1, 1000 * i, label); end(1, 1000 * i + (i == 9001 ? 900 : 10)) }'
    assert_equal "$(job '.groups | [length <= 2049, (map(.count) | add), (map(.total) | add), .[0].label,
        .[0].total + .[0].uncounted >= 14990, .[1].label, .[-1].label]')" '[true,12000,120890,-1,true,9001,null]'
}

@test "--require exits with 1 if a condition fails, and with 2 if it is malformed" {
    requests 's32:server s32:id' "$LOOP"
    run -0 sdtkit report --require='p:job.p99 <= 45ns' --require='p:job.count>99' --require='p:job.total < 1.1us' trace
    run -1 sdtkit report --require='p:job.p999 < 45ns' --require='p:job.count >= 100' trace
    assert_contains "$output" "'p:job.p999 < 45ns' fails: it is 45 ns"
    run -1 sdtkit report --require='p:jo.max < 1s' trace
    for wrong in 'p:job.p99 < 5' 'p:job.p98 < 5ms' 'p:job < 5ms' 'p:job.max' 'p:job.count < 5ms' 'p:job.max < +5%'; do
        run -2 sdtkit report --require="$wrong" trace
    done
    requests s32:fd 'for (i = 0; i < 100; i++) { start(1, 10 * i, i % 3); end(1, 10 * i + 75, i % 3) }'
    run -1 sdtkit report --require='p:job.max < 1s' trace
}

@test "--baseline compares two runs, and a condition never passes on a baseline without spans" {
    requests '' 'start(1, 0); end(1, 100)'
    mv trace before
    requests '' 'start(1, 0); end(1, 110)'
    run -0 sdtkit report --baseline=before --require='p:job.p99 <= +10%' trace
    assert_contains "$output" '  p99         100 ns  110 ns  +10.0%'
    run -1 sdtkit report --baseline=before --require='p:job.p99 < +9.5%' trace
    assert_contains "$output" 'it is 110 ns, and was 100 ns'
    run -0 sdtkit report --baseline=trace --require='p:job.p99 < -9%' before
    make-trace --replace before </dev/null
    run -1 sdtkit report --baseline=before --require='p:job.p99 > -50%' trace
    run -2 sdtkit report --baseline=missing trace
}
