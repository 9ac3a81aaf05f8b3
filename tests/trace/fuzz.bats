#!/usr/bin/env bats
# FUZZ_SECONDS=600 makes this a long run with a new seed.

load trace

# seed NAME <SCRIPT
seed() {
    make-trace "$1"
    for file in "$1"/metadata "$1"/events-*; do
        head -c 4000 "$file"
        printf '|FILE|'
    done >"corpus/$1"
}

@test "the reader, dump, report and the writer survive libFuzzer under the sanitizers" {
    clang -std=gnu11 -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
        -include config.h -I"$BUILDDIR" -I"$SRCDIR/src" "$SRCDIR"/src/{trace,analyse}/*.c \
        "$SRCDIR"/src/base/*.c \
        "$BUILDDIR/templates.c" "$SRCDIR/tests/fuzz/trace-fuzzer.c" -o fuzzer
    mkdir corpus
    seed everything <"$BATS_TEST_DIRNAME/everything.script"
    seed spans <<<'load 3 600'
    seed abandoned <<<$'load 2 40\nlost 9000 1\nload 2 40\nabandon'
    local length=(-seed=1 -runs=20000)
    [ -z "${FUZZ_SECONDS-}" ] || length=("-max_total_time=$FUZZ_SECONDS")
    ./fuzzer "${length[@]}" -max_len=12000 -timeout=20 -verbosity=0 -print_final_stats=1 corpus
}
