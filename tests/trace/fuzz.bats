#!/usr/bin/env bats

load trace
load ../lib/fuzz

# seed NAME <SCRIPT
seed() {
    make-trace "$1"
    for file in "$1"/metadata "$1"/events-*; do
        head -c 4000 "$file"
        printf '|FILE|'
    done >"corpus/$1"
}

@test "the reader, dump, report and the writer survive libFuzzer under the sanitizers" {
    build_fuzzer fuzzer "$SRCDIR"/src/{trace,analyse}/*.c "$SRCDIR/tests/fuzz/trace-fuzzer.c"
    mkdir corpus
    seed everything <"$BATS_TEST_DIRNAME/everything.script"
    seed spans <<<'load 3 600'
    seed abandoned <<<$'load 2 40\nlost 9000 1\nload 2 40\nabandon'
    run_fuzzer ./fuzzer -runs=20000 -max_len=12000 corpus
}
