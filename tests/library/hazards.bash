# Runs the cases of subjects/hazards.c. Load it after library.

setup_file() {
    cd "$BATS_FILE_TMPDIR" && build hazards "$SUBJECTS/hazards.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

hazard() {
    timeout 60 "$BATS_FILE_TMPDIR/hazards" "$1"
}

# assert_event_count LEAST [MOST]: and the trace is not damaged.
assert_event_count() {
    local count
    count=$(sdtkit report --format=json trace 2>warnings | jq .count)
    assert_equal "$(cat warnings)" ""
    ((count >= $1 && count <= ${2:-$1})) || fail "there are $count events, not $*"
}
