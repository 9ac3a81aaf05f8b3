#!/usr/bin/env bats
# The page of `sdtkit view`: labels on spans, their groups, the search for them and the flame graph.

load viewer

@test "spans show their labels, and are grouped and found by them" {
    queries
    browse labels namesSpans labels groupsSpans labels findsSpans
}

@test "the page opens on the busiest threads, or on the span that report's command is for" {
    queries
    browse labels opensOnBusiest
    sh -c "$(sdtkit report trace | grep -m 1 'sdtkit view --from=0.050')"
    browse labels opensOnSlowSpan
}

@test "the flame graph adds up the spans of a window by their stacks" {
    queries
    browse labels addsUpStacks
}

@test "--by labels spans, whose recursion counts once, and a frame holds only whole spans" {
    make-trace trace <<'END'
class app:step_start s32:number
class app:step_done
class app:session_start
class app:session_done
thread 1 1 app
0 app:step_start 1
50 app:step_start 1
100 app:step_done
200 app:session_start
300 app:step_done
400 app:step_start 2
500 app:step_done
900 app:session_done
END
    sdtkit view --by=app:step=number trace
    browse labels stacksOverlaps
}

@test "requests with a key are side by side in the flame graph, as in folded stacks" {
    printf '%s\n' 'class app:get_start s32:id @key text:path @label' 'class app:get_done s32:id @key' \
        'thread 1 1 app' '0 app:get_start 1 =/a' '100 app:get_start 2 =/b' '300 app:get_done 2' \
        '900 app:get_done 1' | make-trace trace
    sdtkit view trace
    browse labels agreesWithFolded
}
