#!/usr/bin/env bats
# The page of `sdtkit view`, in Chromium. Each test also fails on any message in the console, and on
# any request but that for the page.

load viewer

@test "selecting a span says where its time went" {
    story
    browse graph explainsSpan
}

@test "a wait names its system call, and leads to the thread that ended it" {
    story
    browse graph followsWakeup
}

@test "the mouse zooms and pans" {
    story
    browse graph movesByMouse
}

@test "the keyboard zooms, pans and selects" {
    story
    browse graph movesByKeyboard
}

@test "a stretch of time is summed for one thread or for all" {
    story
    browse graph measuresStretch
}

@test "the three views share the selection" {
    story
    browse graph linksViews
}

@test "the graph is dark or light, sharp at double density, and has each state's colour" {
    story
    browse graph followsTheme
}

@test "states that share a pixel keep their proportions" {
    awk 'BEGIN {
        print "kernel syscalls,sched tree bpf\ncpu 0\n0 kernel:switch_in 1 1 0"
        for (t = 0; t < 24000000; t += 400)
            print t + 300, "kernel:syscall_entry_read 1 1 0 =f\n" t + 400, "kernel:syscall_exit_read 1 1 0"
    }' | make-trace trace
    sdtkit view trace
    browse graph keepsProportions
}

@test "without kernel events, a span's time is split among the spans inside it" {
    make-trace trace <<'END'
class app:outer_start
class app:outer_done
class app:inner_start
class app:inner_done
thread 1 1 app
100 app:outer_start
200 app:inner_start
300 app:inner_done
400 app:inner_start
600 app:inner_done
700 app:outer_done
800 app:inner_start
1000 app:outer_done
END
    sdtkit view trace
    browse graph showsProbesAlone
}

@test "a span's own time is the report's, though the spans inside it overlap" {
    {
        printf 'class app:%s\n' {outer,first,second}_{start,done}
        printf '%s\n' 'thread 1 1 app' '0 app:outer_start' '200 app:first_start' '300 app:second_start' \
            '400 app:first_done' '900 app:second_done' '1000 app:outer_done'
    } | make-trace trace
    assert_equal "$(sdtkit report --format=json trace | jq '.spans[] | select(.name == "app:outer").self')" 300
    sdtkit view trace
    browse graph splitsAmongOverlaps
}

@test "deep recursion is folded, and says so" {
    {
        printf '%s\n' 'class app:level_start' 'class app:level_done' 'thread 1 1 app'
        seq -f '%g app:level_start' 5000
        seq -f '%g app:level_done' 5001 10000
    } | make-trace trace
    sdtkit view trace
    browse graph unfoldsDeepSpans
}

@test "processes that never ran are folded, until one is chosen" {
    make-trace trace <<'END'
kernel syscalls,sched,process all bpf
cpu 0
0 kernel:snapshot 7 7 1 0 =busy =busy
0 kernel:snapshot 8 8 1 1 =sleeper =sleeper
0 kernel:switch_in 7 7 0
end 1000
END
    sdtkit view trace
    browse graph foldsSleepers
}

@test "rounding at the edge of a column, or of the overview, does no harm" {
    [ -z "${FIREFOX-}" ] || skip_for_lack "a way to drag past the edge of Firefox's window"
    make-trace trace <<'END'
kernel syscalls,sched,process all bpf
cpu 0
0 kernel:snapshot 7 7 1 1 =app =app
0 kernel:snapshot 7 8 1 1 =app =app
513 kernel:switch_in 7 7 0
end 1710
END
    sdtkit view trace
    browse graph survivesRounding
}

@test "a span that is chosen elsewhere is unfolded" {
    {
        printf 'class app:%s\n' {level,core}_{start,done}
        echo 'thread 1 1 app'
        seq -f '%g app:level_start' 100
        printf '%s\n' '200 app:core_start' '800 app:core_done'
        seq -f '%g app:level_done' 901 1000
    } | make-trace trace
    sdtkit view trace
    browse graph unfoldsChosenSpan
}

@test "a span that outlasts the page is split only as far as the page goes" {
    make-trace trace <<'END'
class app:outer_start
class app:outer_done
class app:inner_start
class app:inner_done
thread 1 1 app
0 app:outer_start
100 app:inner_start
400 app:inner_done
400 app:inner_start
900 app:inner_done
1000 app:outer_done
END
    sdtkit view --max-events 2 trace
    browse graph splitsCutSpan
}

@test "the raw trace keeps its place, and the keys work after a click on its box" {
    load_of 1 1000
    browse content keepsPlace
}

@test "the figures are those of report" {
    story
    browse content agreesWithReport
}

@test "the figures are those of report for heapsort with kernel events" {
    need_bpftrace
    seq 2000 | sdtkit record --kernel -o trace -- "$BUILDDIR/heapsort/heapsort" >/dev/null
    sdtkit view trace
    browse content agreesWithReport
}

@test "under the graph, recursion counts once and a span without an end not at all, as in report" {
    make-trace trace <<'END'
class app:outer_start
class app:outer_done
class app:inner_start
class app:inner_done
thread 1 1 app
50 app:outer_start
100 app:outer_start
200 app:inner_start
300 app:outer_start
400 app:outer_done
500 app:inner_done
700 app:outer_done
700 app:outer_start
800 app:outer_done
thread 1 2 app
150 app:outer_start
250 app:outer_done
end 1000
END
    sdtkit view trace
    browse content sumsSpansAsReportDoes
}

@test "a stretch of a dense trace has the figures of report --from --to" {
    printf '%s\n' 'kernel syscalls,faults,irqs,sched tree bpf' 'load-kernel 3 50000' | make-trace trace
    sdtkit view trace
    browse content sumsAsReportDoes
}

@test "what was not recorded is unknown, not 0" {
    make-trace trace <<'END'
kernel faults,sched,process tree perf
property kernel_missing system%20calls%20need%20root
cpu 0
0 kernel:switch_in 1 1 0
600 kernel:switch_out 1 1 6 0
end 1000
END
    sdtkit view trace
    browse content saysWhatIsUnknown
}

@test "the raw trace has each line of dump" {
    story
    browse content agreesWithDump
}

@test "the raw trace is searched and filtered" {
    story
    browse content searches
}

@test "a histogram has the report's buckets, and a bar leads to its longest span" {
    load_of 1 5000
    browse content leadsFromHistogram
}

@test "names and strings stay text, and 64-bit values stay exact" {
    scripted hostile
    sdtkit view trace
    browse content keepsTextAndNumbers
}

@test "the page's policy lets it load nothing" {
    story
    browse content forbidsLoading
}

@test "losses and an unfinished recording are stated in every view" {
    printf '%s\n' 'class a:b' 'thread 1 1 app' '10 a:b' 'lost 50 12' '90 a:b' flush abandon | make-trace trace
    sdtkit view trace
    browse content showsLosses
}

@test "a page of a part of a trace says which" {
    scripted story
    sdtkit view --pid=200 --from=31ms trace
    browse content namesFilters
}

@test "an empty trace says that it is empty" {
    make-trace trace </dev/null
    sdtkit view trace
    browse content showsNothing
}

@test "the commands that a cut page offers reach every event, and any window" {
    make-trace "it's a trace" <<<'load 1 5000'
    sdtkit view --max-events=2000 -o trace.html "it's a trace"
    browse content offersWindows
}

@test "requests that overlap and end in another thread are side by side, with the report's totals" {
    awk 'BEGIN { print "class app:job_start s32:id\nclass app:job_done s32:id\nthread 1 1 app"
        for (i = 0; i < 10; i++) print 100 * i, "app:job_start", i
        print "thread 1 2 app"
        for (i = 0; i < 10; i++) print 100 * i + 450, "app:job_done", i }' | make-trace trace
    sdtkit view trace
    browse content sumsSpansAsReportDoes
    browse graph showsOverlappingRequests
}

@test "the recorder's own cost is named" {
    make-trace trace <<'END'
kernel syscalls,sched,process tree bpf
property slow_probes app:job_start=uprobe
class app:job_start
class app:job_done
thread 1 1 app
0 app:job_start
2000 app:job_done
cpu 0
0 kernel:switch_in 1 1 0
1000 kernel:switch_out 1 1 7 0
1500 kernel:wakeup 0 0 1 1
1500 kernel:switch_in 1 1 0
end 2000
END
    sdtkit view trace
    browse content namesRecorder
}

@test "a flight recorder's page opens on its trigger, and shows the gaps" {
    make-trace trace <<'END'
class sdtkit:gap u64:events
class sdtkit:resume
class sdtkit:trigger text:condition text:detail
class app:job_start
class app:job_done
thread 1 1 app
9100 app:job_start
9500 app:job_done
20000 app:job_start
thread 0 0 sdtkit
0 sdtkit:gap 5
9000 sdtkit:resume
9500 sdtkit:trigger =app:job%20>%20100ns =400ns
10000 sdtkit:gap 5
19000 sdtkit:resume
end 21000
END
    sdtkit view trace
    browse content showsGaps
}
