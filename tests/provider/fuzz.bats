#!/usr/bin/env bats
# FUZZ_SECONDS=600 makes this a long run with a new seed.

load provider

@test "the parser and the emitters survive libFuzzer under the sanitizers" {
    clang -std=gnu11 -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
        -include config.h -I"$BUILDDIR" -I"$SRCDIR/src" "$SRCDIR"/src/{provider,emit}/*.c \
        "$SRCDIR"/src/base/*.c \
        "$BUILDDIR/templates.c" "$SRCDIR/tests/fuzz/provider-fuzzer.c" -o fuzzer
    mkdir corpus
    cp "$DATA"/*.d corpus
    printf 'a:b?;i4 n int;s t char *\0' >corpus/note
    local length=(-seed=1 -runs=30000)
    [ -z "${FUZZ_SECONDS-}" ] || length=("-max_total_time=$FUZZ_SECONDS")
    ./fuzzer "${length[@]}" -max_len=2000 -timeout=20 -verbosity=0 -print_final_stats=1 corpus
}
