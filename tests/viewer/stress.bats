#!/usr/bin/env bats
# The page of `sdtkit view` under load: many events, many threads and many clicks.

load viewer

@test "5000 threads can be scrolled, filtered and folded" {
    load_of 5000 50000
    browse graph showsManyThreads
}

@test "random keys and clicks raise no error" {
    story
    browse content survivesRandomUse
}

@test "a million events are all there" {
    load_of 4 1000000
    browse content holdsAMillion
}
