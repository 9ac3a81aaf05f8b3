# A program to trace, and ways to read the kernel's events. Load it after common and trace.

load ../record/subjects

build_subject() {
    sdtkit gen --header -o "$BATS_FILE_TMPDIR/subject.h" "$SRCDIR/tests/kernel/subject.d"
    SUBJECTS=$SRCDIR/tests/kernel build app-subject subject.c -fomit-frame-pointer
    mkdir "$BATS_FILE_TMPDIR/plugins"
    export PATH=$BATS_FILE_TMPDIR:$PATH BIN=$BATS_FILE_TMPDIR
}

# This asks another program, so that a fault of ours cannot pass for a lack of the machine's.
need_bpf() {
    [ -e /sys/kernel/btf/vmlinux ] || skip_for_lack "the kernel's BTF"
    [ -e "$BATS_FILE_TMPDIR/has-bpf" ] || need_bpftrace
    touch "$BATS_FILE_TMPDIR/has-bpf"
}

# matching PATTERN: prints how many of the trace's lines match.
matching() {
    sdtkit dump "${TRACE:-trace}" 2>/dev/null | { grep -Ec -- "$1" || true; }
}

# assert_events NUMBER|some PATTERN
assert_events() {
    local found
    found=$(matching "$2")
    [[ $1 == "$found" || ($1 == some && $found -gt 0) ]] || fail "expected $1, not $found, of: $2"
}

property() {
    sed -n "s/^[[:space:]]*$1 = \"\(.*\)\";\$/\1/p" "${TRACE:-trace}/metadata"
}

# Each thread must switch in and out by turns, and leave the calls and interrupts that it enters.
assert_events_pair_up() {
    sdtkit dump --format=json "${TRACE:-trace}" | jq -r '[.tid, .event] | @tsv' | awk '
        function check(holds) { if (!holds) { print "unpaired at event " NR ": " $0; exit 1 } }
        $1 == 0 || $1 == 4294967295 || NF < 2 { next }
        $2 ~ /:switch_/ { check(last[$1] != $2); last[$1] = $2 }
        $2 ~ /:(fork|wakeup)$/ { next }
        sub(/.*:syscall_entry_/, "", $2) { check(call[$1] == "" && last[$1] !~ /out/); call[$1] = $2 }
        sub(/.*:syscall_exit_/, "", $2) { check(call[$1] == $2 || !seen[$1]); call[$1] = ""; seen[$1] = 1 }
        $2 ~ /:(soft)?irq_entry/ { depth[$1]++; entered[$1] = 1 }
        $2 ~ /:(soft)?irq_exit/ && entered[$1] { check(depth[$1]--) }'
}

# Each getppid must lie between the two probes that `app-subject probes` fires around it.
assert_true_order() {
    sdtkit dump "${TRACE:-trace}" | awk -v rounds="$1" '
        BEGIN { split("subject:before syscall_entry_getppid syscall_exit_getppid subject:after", step) }
        !/ subject:|app-subject .*_getppid/ { next }
        !index($0, step[n++ % 4 + 1]) { print "out of order: " $0; exit 1 }
        END { exit n != 4 * rounds }'
}

# record_starved ARGUMENT...: the recorder is stopped between the subject's `await 1` and `await 2`.
record_starved() {
    rm -f ready-* go-*
    "${as_user[@]:-env}" sdtkit record -f -o trace --kernel-buffer-size 128K "$@" 2>log 3>&- &
    local guardian=$! worker
    wait_until test -e ready-1
    worker=$(pgrep -P $guardian)
    kill -STOP "$worker"
    touch go-1
    wait_until test -e ready-2
    touch go-2
    wait_until is_zombie "$(pgrep -P "$worker")"
    kill -CONT "$worker"
    wait $guardian
}

is_zombie() {
    grep -q '^State:.Z' "/proc/$1/status"
}

lost() {
    sdtkit dump trace 2>/dev/null | awk -F'[=)]' '/sdtkit:lost/ { n += $2 } END { print n + 0 }'
}
