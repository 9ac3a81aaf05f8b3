#!/usr/bin/env bats
# Every test of the page of `sdtkit view`, again in Firefox.

load viewer

in_firefox() {
    use_firefox
    need_node
    bats --tap --print-output-on-failure "$VIEWER_TESTS/$1.bats"
}

@test "the page's views work in Firefox" {
    in_firefox page
}

@test "labels and the flame graph work in Firefox" {
    in_firefox labels
}

@test "navigation works in Firefox" {
    in_firefox navigation
}

@test "large pages work in Firefox" {
    in_firefox stress
}
