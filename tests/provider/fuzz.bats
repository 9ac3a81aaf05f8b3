#!/usr/bin/env bats

load provider
load ../lib/fuzz

@test "the parser and the emitters survive libFuzzer under the sanitizers" {
    build_fuzzer fuzzer "$SRCDIR"/src/{provider,emit}/*.c "$SRCDIR/tests/fuzz/provider-fuzzer.c"
    mkdir corpus
    cp "$DATA"/*.d corpus
    printf 'a:b?;i4 n int;s t char *\0' >corpus/note
    printf 'a:b;i4 n int;s t char *;@length t n;@key n\0' >corpus/tagged-note
    run_fuzzer ./fuzzer -runs=30000 -max_len=2000 corpus
}
