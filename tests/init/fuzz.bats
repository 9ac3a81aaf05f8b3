#!/usr/bin/env bats
# shellcheck disable=SC1003

load ../lib/common
load ../lib/fuzz

@test "init's readers and editors survive libFuzzer under the sanitizers" {
    build_fuzzer fuzzer "$SRCDIR"/src/adopt/*.c "$SRCDIR/tests/fuzz/init-fuzzer.c"
    mkdir corpus
    cp "$SRCDIR"/{heapsort/configure.ac,heapsort/Makefile.am,src/adopt/local.am} corpus
    sed '/^# sdt /,/^$/d; s/ %{sdt_flags}//' "$SRCDIR/spec/template.spec" >corpus/spec
    printf '%s\n' 'Name: p' '%define m() \' '%files %1' %description %build '%{?a:%configure}' \
        '  --with-dtrace' %install '%if 1' %check %endif %files >corpus/plain-spec
    cat corpus/{Makefile.am,spec} >corpus/both
    run_fuzzer ./fuzzer -runs=3000 -max_len=1000 corpus
}
