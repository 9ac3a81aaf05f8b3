#!/usr/bin/env bats
# The spec template's checks, where a provider spans several programs and libraries.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/autotools
load ../lib/rpm

setup_file() {
    cd "$BATS_FILE_TMPDIR" && stage_libtool_package
}

@test "probes may be spread over binaries and subpackages, and a binary may be left out or linked to" {
    assert_checks_pass :
    assert_checks_pass 'rm usr/lib/suite/plugin.so'
    assert_checks_pass 'mv usr/bin/one usr/bin/uno; ln -s /usr/bin/uno usr/bin/one'
}

@test "a program or library that has lost all its probes fails, though others have them" {
    assert_checks_fail /usr/libexec/cxx/two 'cp /bin/true usr/libexec/cxx/two'
    assert_checks_fail /usr/lib/suite/plugin.so 'cp usr/sbin/extra usr/lib/suite/plugin.so'
    assert_checks_fail /usr/bin/ 'cp /bin/true usr/bin/uno; ln -sf /usr/bin/uno usr/bin/one'
}

@test "an optional probe that the build leaves out excuses a program with none, but not a strip" {
    assert_checks_pass 'cp /bin/true usr/sbin/extra'
    assert_contains "$output" "[bare-target]"
    assert_checks_pass 'cp usr/lib/suite/plugin.so usr/sbin/extra'
    assert_checks_fail /usr/libexec/cxx/two 'rm usr/sbin/extra; strip -R .note.stapsdt usr/libexec/cxx/two'
}
