#!/usr/bin/env bats
# FUZZ_SECONDS=600 makes this a long run with a new seed.

load ../lib/common

@test "init's readers and editors survive libFuzzer under the sanitizers" {
    clang -std=gnu11 -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
        -include config.h -I"$BUILDDIR" -I"$SRCDIR/src" "$SRCDIR"/src/{adopt/*,base/{buf,map,memory}}.c \
        "$SRCDIR/tests/fuzz/init-fuzzer.c" "$BUILDDIR/libinternal.a" -o fuzzer
    mkdir corpus
    cp "$SRCDIR"/{heapsort/configure.ac,heapsort/Makefile.am,src/adopt/local.am} corpus
    sed '/^# sdt /,/^$/d; s/ %{sdt_flags}//' "$SRCDIR/spec/template.spec" >corpus/spec
    cat corpus/{Makefile.am,spec} >corpus/both
    local length=(-seed=1 -runs=3000)
    [ -z "${FUZZ_SECONDS-}" ] || length=("-max_total_time=$FUZZ_SECONDS")
    ./fuzzer "${length[@]}" -max_len=1000 -timeout=20 -verbosity=0 -print_final_stats=1 corpus
}
