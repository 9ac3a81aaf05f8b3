# For tests that make traces. Load it after common.

TRACE_LIB=$(dirname "${BASH_SOURCE[0]}")

# events [[DUMP-OPTION]... TRACE]: its events, without their times and threads.
events() {
    sdtkit dump "${@:-trace}" | cut -d' ' -f4-
}

# canonical_events babeltrace|dump TRACE: that reader's output on stdin, in a form common to both.
# Each thread's events stay in order; the readers differ in how they break ties between threads.
canonical_events() {
    LC_ALL=C awk -v reader="$1" -v metadata="$2/metadata" -f "$TRACE_LIB/canonical-events.awk" |
        LC_ALL=C sort -s -k1,2
}

# assert_readers_agree TRACE: babeltrace2 and `sdtkit dump` read it without error, and find the same
# times, threads, process names, events, values and number of lost events.
assert_readers_agree() {
    local trace=$1 work
    work=$(mktemp -d "$BATS_TEST_TMPDIR/readers.XXXXXX")
    babeltrace2 --clock-cycles --no-delta --fields=emf "$trace" >"$work/babeltrace" \
        2>"$work/babeltrace.log" ||
        fail "babeltrace2 cannot read $trace:" "$(tail -n 30 "$work/babeltrace.log")" || return
    sdtkit dump --format=json --clock=ticks "$trace" >"$work/dump" 2>"$work/dump.log" ||
        fail "sdtkit dump cannot read $trace:" "$(cat "$work/dump.log")" || return
    canonical_events babeltrace "$trace" <"$work/babeltrace" >"$work/theirs"
    canonical_events dump "$trace" <"$work/dump" >"$work/ours"
    assert_equal "$(wc -l <"$work/ours")" "$(wc -l <"$work/dump")" || return
    cmp -s "$work/theirs" "$work/ours" ||
        fail "babeltrace2 (<) and sdtkit dump (>) differ on $trace:" \
            "$(diff -a "$work/theirs" "$work/ours" | head -n 20)" || return
    assert_equal "$(awk '/ lost while recording$/ { n = $(NF - 5) } END { printf "%.0f", n }' "$work/dump.log")" \
        "$(awk '/^WARNING: Tracer discarded/ { n += $4 } END { printf "%.0f", n }' "$work/babeltrace.log")" ||
        return
    rm -r "$work"
}
