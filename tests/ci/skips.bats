#!/usr/bin/env bats
# How ci/test counts a test that skips.

load ../lib/common

# results_of BODY: runs one test as `make check` does, and prints how it is counted.
results_of() {
    printf 'load %q\n@test "subject" {\n%s\n}\n' "$SRCDIR/tests/lib/common" "$1" >subject.bats
    env -i PATH="$PATH" sh "$SRCDIR/build-aux/tap-driver.sh" --test-name subject.bats \
        --log-file subject.log --trs-file subject.trs -- "$BATS_ROOT/bin/bats" --tap --timing subject.bats >/dev/null
    "$SRCDIR/ci/test-results" .
}

@test "a test may skip for a lack of the machine, or a failed download" {
    assert_equal "$(results_of 'skip_for_lack root')" skipped
    assert_equal "$(results_of 'skip_for_download "a kernel"')" skipped
}

@test "any other skip is a failure, and is named" {
    run -0 --separate-stderr results_of 'skip "sdtkit found no probe"'
    assert_equal "$output" failed
    assert_contains "${stderr-}" "sdtkit found no probe"
    assert_equal "$(results_of skip)" failed
}

@test "a pass and a failure count as themselves" {
    assert_equal "$(results_of true)" passed
    assert_equal "$(results_of false | sort -u)" failed
}
