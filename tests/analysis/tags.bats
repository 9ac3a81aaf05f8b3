#!/usr/bin/env bats
# @key, @label and @aborts, on their way from a provider file to a trace.

load analysis

# declare_probes DECLARATIONS: makes p.d and p.h.
declare_probes() {
    printf 'provider p {\n%b\n};\n' "$1" >p.d
    sdtkit gen --header -o p.h p.d
}

@test "@key and @label go into the note of version 2, and out of the description" {
    declare_probes '/* A job. @key id. @label name */\nprobe a(int id, char *name);\nprobe b(int id);'
    assert_contains "$(cat p.h)" ';@key id;@label name'
    assert_lacks "$(sdtkit gen --tapset --binary /bin/true p.d)" '@key'
}

@test "a @key or @label that names no argument, or is repeated, is an error" {
    for comment in '@key di' '@label di' '@key id. @key name'; do
        run -2 declare_probes "/* $comment */\nprobe a(int id, char *name);"
        assert_contains "$output" "p.d:3:"
    done
    declare_probes '/* @key unused */\nprobe a(int key);'
    assert_lacks "$(cat p.h)" ';@key'
}

@test "the tags travel from the provider file, through the binary, into the trace" {
    declare_probes '/* @key id. @label name */\nprobe job_start(char *name, int id);\nprobe job_done(int id);'
    gcc -O2 -x c - <<<'#include "p.h"
        int main(void) { P_JOB_START("tea", 1); P_JOB_START("milk", 2); P_JOB_DONE(1); P_JOB_DONE(2); }'
    assert_contains "$(sdtkit gen --declarations a.out)" $'@key id\n     * @label name'
    sdtkit record -o trace -- ./a.out
    assert_readers_agree trace
    assert_equal "$(sed -n 's/^ *sdtkit_\(key\|label\)_[0-9]* = /\1 /p' trace/metadata | xargs)" 'key id; label name;'
}

@test "@aborts travels too, and the report tells an aborted span from one that never ended" {
    declare_probes 'probe job_start();\nprobe job_done();\n/* Oh dear. @aborts. */\nprobe fail();'
    gcc -O2 -x c - <<<'#include "p.h"
        int main(void) { P_JOB_START(); P_FAIL(); P_JOB_START(); P_JOB_DONE(); }'
    assert_contains "$(sdtkit gen --declarations a.out)" '* @aborts'
    sdtkit record -o trace -- ./a.out
    assert_readers_agree trace
    assert_equal "$(report_json '.spans[0] | [.count, .aborted, .unended]' trace)" '[1,1,0]'
}

@test "record --against gives the tags to a binary that has no note" {
    declare_probes '/* @key id */\nprobe job_start(int id);\nprobe job_done(int id);'
    gcc -O2 -x c - <<<'#include "p.h"
        int main(void) { P_JOB_START(1); P_JOB_DONE(1); }'
    objcopy -R .note.sdtkit a.out
    sdtkit record --against p.d -o trace -- ./a.out
    assert_contains "$(grep sdtkit_key trace/metadata)" '"id"'
}
