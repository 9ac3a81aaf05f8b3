#!/usr/bin/env bats
# Two real projects that build quickly. world.bats has the others.
# shellcheck disable=SC2016,SC2317

load real

@test "libyaml: a libtool library with no macro directory" {
    fetch_project libyaml
    # Without Doxygen, `make dist` has no pages to copy.
    prepare_project() { sed -i '/doc\/html .*distdir/d' include/Makefile.am; }
    adopt yaml src/api.c '^yaml_parser_initialize'
    assert_contains "$(cat "$SRCDIR/doc/adopting.md")" "$(printf '$ sdtkit init\n' && cat ../init.out)"
    check_adopted_project
}

@test "attr: included fragments" {
    fetch_project attr
    adopt attr libattr/libattr.c '^attr_get[(]' --target libattr.la
    check_adopted_project
}
