load ../lib/common
load ../lib/trace

PATH=$BUILDDIR/tests/trace:$PATH

# record TRACE <SCRIPT: make-trace.c has the language of the script.
record() {
    make-trace "$1" && assert_readers_agree "$1"
}

# report_json FILTER ARGUMENT...
report_json() {
    sdtkit report --format=json "${@:2}" | jq -c "$1"
}

# poke FILE OFFSET BYTES: BYTES is a printf format.
poke() {
    # shellcheck disable=SC2059
    printf "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# assert_counts_up TRACE: each thread of a `load` has its first events, and no gap.
assert_counts_up() {
    sdtkit dump "$1" 2>/dev/null |
        awk -F'[ =,]' '$5 != next_of[$3]++ { print "out of turn: " $0; exit 1 } END { exit !NR }'
}

# wait_for_event TRACE NAME
wait_for_event() {
    for _ in {1..400}; do
        [ -z "$(sdtkit dump --event="$2" "$1" 2>/dev/null)" ] || return 0
        sleep 0.05
    done
    fail "$2 did not reach $1"
}
