#!/usr/bin/env bats
# The page of `sdtkit view`: getting from one place to another, and back.

load viewer

@test "the address keeps the view, and Back undoes a jump" {
    queries
    browse navigation keepsViewInAddress
}

@test "Esc empties a search box, and ends its search" {
    queries
    browse navigation escapesSearches
}

@test "Events lists the selected span's events, whatever was searched for before" {
    queries
    browse navigation listsEventsOfSpan
}

@test "a probe in the raw trace leads to its span, in sight and with its duration" {
    awk 'BEGIN {
        print "class app:job_start s32:id @key @label\nclass app:job_done s32:id @key"
        print "class app:level_start\nclass app:level_done"
        for (id = 10; id < 30; id++) {
            print "thread 1", id, "app\n" 1000 * id, "app:job_start", id
            for (i = 1; i <= 22; i++) print 1000 * id + i, (i <= 11 ? "app:level_start" : "app:level_done")
        }
        print "thread 1 30 app"
        for (id = 10; id < 30; id++) print 1000 * id + 900, "app:job_done", id
    }' | make-trace trace
    sdtkit view trace
    browse navigation leadsFromEventToSpan
}

@test "at 960 and 390 pixels, names are whole and no controls overlap" {
    story
    browse navigation fitsNarrowWindows
}

@test "a wait for a CPU says who held that CPU" {
    make-trace trace <<'END'
kernel syscalls,sched,process all bpf
cpu 0
0 kernel:snapshot 1 1 0 0 =victim =victim
0 kernel:snapshot 2 2 0 0 =thief =thief
0 kernel:snapshot 3 3 0 0 =bystander =bystander
0 kernel:switch_in 1 1 0
100 kernel:switch_out 1 1 0 2
100 kernel:switch_in 2 2 1
300 kernel:switch_out 2 2 0 1
300 kernel:switch_in 1 1 2
500 kernel:switch_out 1 1 0 2
500 kernel:switch_in 2 2 1
cpu 1
0 kernel:switch_in 3 3 0
750 kernel:switch_out 3 3 1 0
800 kernel:switch_in 1 1 0
end 1000
END
    sdtkit view trace
    browse navigation namesHolderOfCpu
}

@test "a jump past the end of a cut page gives the command for that window" {
    {
        grep -v '^#\|^end' "$VIEWER_TESTS/queries.script"
        printf '%s\n' 'kernel sched,process tree bpf' 'cpu 0' '75000000 kernel:fork 1 1 4 4' \
            '76000000 kernel:switch_in 4 4 0' '77000000 kernel:exec 4 4 4 =late =/bin/late' \
            '80000000 kernel:exit 4 4 0' '80000000 kernel:switch_out 4 4 5 0' 'end 100000000'
    } | make-trace trace
    sdtkit view --max-events=4 trace
    browse navigation offersWindowPastCut
}

@test "+ zooms on the selection, and keys select a stretch" {
    queries
    browse navigation zoomsOnSelection
}

@test "the page works in Firefox" {
    use_firefox
    queries
    browse navigation escapesSearches labels addsUpStacks
}
