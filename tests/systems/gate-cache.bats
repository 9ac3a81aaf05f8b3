#!/usr/bin/env bats
# The gate where sdtkit is not installed, and the workflow in doc/ci.md.

load systems
load ../lib/yaml

# step FILE FILTER: runs that step's commands as a runner would, without this build of sdtkit.
step() {
    yaml "$1" "$2" >"$BATS_TEST_TMPDIR/step"
    PATH=$TOOLS:/usr/bin:/bin sh -e "$BATS_TEST_TMPDIR/step"
}

action_step() {
    step "$GITHUB_ACTION_PATH/action.yml" ".runs.steps[] | select(.id == \"$1\").run"
}

output_of_build_step() {
    rm -f "$GITHUB_OUTPUT"
    action_step build
    sed -n "s/^$1=//p" "$GITHUB_OUTPUT"
}

@test "the manual's workflow passes, and a warm run needs no compiler and no library" {
    [ ! -e /usr/bin/sdtkit ] || skip_for_lack "a /usr/bin without sdtkit"
    copy_source 'sdtkit source'
    export GITHUB_ACTION_PATH="$PWD/sdtkit source/ci/action" GITHUB_OUTPUT=$PWD/outputs RUNNER_TEMP=$PWD/temp
    # shellcheck disable=SC2016
    sed -n '/^name: probes$/,/^```$/ { /^```/d; p; }' "$SRCDIR/doc/ci.md" >workflow.yml
    SDT_PACKAGES=$(yaml workflow.yml '.jobs[].steps[].with.packages // empty')
    SDT_OPTIONS=$(yaml workflow.yml '.jobs[].steps[].with.options // empty')
    SDT_REPORTS=$(yaml "$GITHUB_ACTION_PATH/action.yml" .inputs.reports.default)
    export SDT_PACKAGES SDT_OPTIONS SDT_REPORTS

    copy_heapsort project
    cp "$HEAPSORT_SPEC" project
    cd project
    add_tool rpmbuild "$(command -v rpmbuild)" --nodeps -D "_topdir $PWD/top"
    step ../workflow.yml '.jobs[].steps[] | select(.name == "Build the RPMs").run'
    local cached
    cached=$(output_of_build_step path)
    SDT_COVER='' CFLAGS=-O0 action_step gate
    [ -s "$(yaml ../workflow.yml '.jobs[].steps[].with.sarif_file // empty')" ]
    assert_equal "$(echo "$RUNNER_TEMP"/sdtkit-gate/*)" "$cached"

    # The next run has another directory, and only what the cache holds.
    mv "$RUNNER_TEMP" "$RUNNER_TEMP-2"
    RUNNER_TEMP+=-2
    for tool in cc gcc make apt-get dnf; do add_tool $tool false; done
    mv sdt-reports/probes.json .
    SDT_BASELINE=probes.json action_step gate
    cached=$(output_of_build_step path)
    LD_DEBUG=libs run -0 "$cached/bin/sdtkit" verify --baseline probes.json dist/*/*.rpm
    assert_contains "$output" "calling init: $cached/bin/../lib/librpm.so"
    assert_equal "$(grep 'calling init:' <<<"$output" | grep -Ev "$cached|/(ld-|lib(c|m|dl|pthread)\.so)")" ""

    # Neither another source nor a run with --cover may take this build.
    [ "$(SDT_COVER=true output_of_build_step path)" != "$cached" ]
    echo >>"$GITHUB_ACTION_PATH/../../src/cli/verify.c"
    run -2 action_step gate
    assert_contains "$output" "cannot build sdtkit"
    [ ! -e "$(output_of_build_step path)" ]
}
