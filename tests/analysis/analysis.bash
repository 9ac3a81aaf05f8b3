load ../trace/trace

ALL_GROUPS=syscalls,faults,irqs,softirqs,sched,process

# kernel_trace TRACE [GROUPS [SCOPE [SOURCE]]] <SCRIPT: script.awk has the language of the script.
kernel_trace() {
    {
        echo "kernel ${2:-$ALL_GROUPS} ${3:-tree} ${4:-bpf}"
        awk -f "$BATS_TEST_DIRNAME/script.awk"
    } | make-trace "$1"
}

# analysed FILTER ARGUMENT...: as report_json; `states` keeps the states of a split that took time.
analysed() {
    report_json 'def states: del(.total, .scheduled, .kernel) | with_entries(select(.value > 0));
        def calls: [.syscalls[] | [.name, .count, .errors, .total, .scheduled]]; '"$1" "${@:2}" |
        tr -d '"'
}

# assert_sound_export FILE: what the format demands, and what a viewer needs to show every slice.
assert_sound_export() {
    node "$BATS_TEST_DIRNAME/check-export.js" "$1"
}
