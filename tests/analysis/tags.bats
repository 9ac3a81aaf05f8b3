#!/usr/bin/env bats
# @key and @label, on their way from a provider file to a trace.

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
