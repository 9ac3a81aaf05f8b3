#!/usr/bin/env bats

load trace
load ../lib/fuzz

# seed NAME <SCRIPT
seed() {
    make-trace "$1"
    for file in "$1"/metadata "$1"/events-*; do
        head -c 10000 "$file"
        printf '|FILE|'
    done >"corpus/$1"
}

@test "the reader, dump, report, export and the writer survive libFuzzer under the sanitizers" {
    build_fuzzer fuzzer "$SRCDIR"/src/{trace,trace/text,analyse/*}/*.c "$SRCDIR/tests/fuzz/trace-fuzzer.c"
    mkdir corpus
    seed everything <"$BATS_TEST_DIRNAME/everything.script"
    seed spans <<<'load 3 600'
    seed requests <<<$'property slow_probes load:query_done=uprobe\nload-requests 2 400 10'
    seed abandoned <<<$'load 2 40\nlost 9000 1\nload 2 40\nabandon'
    for losses in 0 1; do
        {
            echo "kernel syscalls,faults,irqs,softirqs,sched,process $([ $losses = 0 ] && echo tree || echo all) bpf"
            { echo 0 100 exec app && awk -v seed=11 -v losses=$losses -f "$SRCDIR/tests/analysis/simulate.awk"; } |
                sed -n 1,300p | awk -f "$SRCDIR/tests/analysis/script.awk"
        } | seed "kernel-$losses"
    done
    run_fuzzer ./fuzzer -runs=8000 -max_len=20000 corpus
}
