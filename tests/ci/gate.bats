#!/usr/bin/env bats
# ci/probe-gate, and the GitHub Action and GitLab template that call it.

load ../lib/common
load ../lib/heapsort
load ../lib/rpm
load ../lib/yaml

# "good" has all nine probes, "off" has none, and "fewer" has dropped one from probes.d too.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make_tarball good
    build_rpm good "$HEAPSORT_SPEC"
    make_tarball off
    build_rpm off "$HEAPSORT_SPEC" --without sdt
    copy_heapsort source
    cd source || return
    sed -i '/output_done\|HEAPSORT_OUTPUT_DONE/d' probes.d heapsort.c
    ./configure -q --enable-systemtap --prefix=/usr
    make -s install DESTDIR="$BATS_FILE_TMPDIR/fewer"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR/good/heapsort.rpm" good.rpm
    cp "$BATS_FILE_TMPDIR/off/heapsort.rpm" off.rpm
    tar -C "$BATS_FILE_TMPDIR/fewer" -czf fewer.tar.gz usr
    cp "$SRCDIR/heapsort/probes.d" .
}

gate() {
    "$SRCDIR/ci/probe-gate" "$@"
}

@test "a good package passes, and leaves three reports" {
    mv good.rpm 'a package.rpm'
    run -0 gate --strict --against probes.d 'a package.rpm' --reports 'the reports'
    assert_equal "$(xmllint --xpath 'count(//failure)' 'the reports/junit.xml')" 0
    jq -e '.runs[0].results == []' 'the reports/probes.sarif'
    jq -se 'map(.name) | unique | length == 9' 'the reports/probes.json'
}

@test "a missing probe fails, and is in the log and the reports" {
    run -1 gate --against probes.d fewer.tar.gz
    assert_contains "$output" heapsort:output_done
    assert_contains "$(xmllint --xpath //failure sdt-reports/junit.xml)" heapsort:output_done
    jq -e '.runs[0].results[0].ruleId == "missing-probe"' sdt-reports/probes.sarif
}

@test "an sdt 0 package fails, unless --none asks for one" {
    run -1 gate off.rpm
    run -0 gate --none off.rpm
    run -1 gate --none good.rpm
}

@test "a probe dropped since the baseline fails, and one added passes" {
    gate fewer.tar.gz && mv sdt-reports/probes.json fewer.json
    gate --baseline fewer.json good.rpm && mv sdt-reports/probes.json good.json
    for baseline in good.json good.rpm; do
        run -1 gate --baseline $baseline fewer.tar.gz
        assert_contains "$output" heapsort:output_done
        assert_contains "$(xmllint --xpath //failure sdt-reports/junit.xml)" heapsort:output_done
        jq -e '.runs[0].results[0].ruleId == "removed-probe"' sdt-reports/probes.sarif
    done
    run -0 gate --ignore removed-probe --baseline good.json fewer.tar.gz
}

@test "the value of an option is never taken for a package" {
    mkdir include tree && tar -C tree -xf fewer.tar.gz
    printf '\177ELF cut short' >tree/usr/bin/junk
    for options in "--ignore no-build-id" "--format json" "--report text:log" "--exclude junk" \
        "--against-with probes.d -C -I include -D X" "-Iinclude --strict --"; do
        # shellcheck disable=SC2086
        run -0 gate $options good.rpm
        jq -se 'map(.name) | unique | length == 9' sdt-reports/probes.json
        # shellcheck disable=SC2086
        run -2 gate $options
        assert_contains "$output" "no package was named"
    done
    run -0 gate --exclude '*/junk' --root tree
    jq -se 'map(.name) | unique | length == 8' sdt-reports/probes.json
}

@test "--cover fails if a shipped probe never fires, or the command fails" {
    rpm2cpio good.rpm | cpio --quiet -id
    run -0 gate --against probes.d --cover 'echo 3 2 1 | usr/bin/heapsort' good.rpm
    run -1 gate --against probes.d --cover 'echo 3 2 1 | usr/bin/heapsort; false' good.rpm
    run -1 gate --against probes.d --cover 'echo 1 | usr/bin/heapsort' good.rpm
    assert_contains "$(xmllint --xpath //failure sdt-reports/junit-cover.xml)" heapsort:heap_place
    run -0 gate --allow-missing '*:heap_place' --cover 'echo 1 | usr/bin/heapsort' good.rpm
}

@test "nothing to check is never a pass, and leaves no earlier report" {
    gate good.rpm
    run -2 gate --strict
    run -2 gate good.rpm --against
    run -2 gate good.rpm --baseline sdt-reports/probes.json
    [ -s sdt-reports/probes.json ]
    run -2 gate good.rpm --baseline absent.json
    assert_contains "$(xmllint --xpath //error sdt-reports/junit.xml)" absent.json
    run -1 gate good.rpm --baseline off.rpm
    run -2 gate dist/*.rpm
    [ ! -e sdt-reports/probes.json ]
}

@test "the GitHub Action runs the gate, and takes its inputs as text" {
    local action=$SRCDIR/ci/action
    yaml "$action/action.yml" '.runs.steps[] | select(.id == "gate").run' >step
    # with NAME=VALUE...: gives the step its environment as a runner would.
    with() {
        local environment
        mapfile -t environment < <(yaml "$action/action.yml" . | jq -r '
            ((.inputs | map_values(.default)) + ($ARGS.positional | map(capture("(?<key>[^=]*)=(?<value>.*)")) | from_entries)) as $given
            | .runs.steps[] | select(.id == "gate").env | to_entries[] | "\(.key)=\($given[.value | capture("inputs.(?<name>\\w+)").name])"' --args "$@")
        env GITHUB_ACTION_PATH="$action" RUNNER_TEMP="$PWD" "${environment[@]}" sh -e step
    }
    run -0 with 'packages=g*.rpm' 'options=--strict --against probes.d'
    [ -s sdt-reports/junit.xml ]
    run -1 with packages=fewer.tar.gz baseline=good.rpm
    run ! with packages=good.rpm 'cover=exit 3'
    # shellcheck disable=SC2016
    run -2 with 'packages=$(touch ran)'
    [ ! -e ran ]
}

@test "the GitLab template clones sdtkit and runs the gate" {
    local template=$SRCDIR/ci/gitlab.yml defaults
    git init -q -b main repository
    cp -r "$SRCDIR/ci" repository
    git -C repository add ci
    git -C repository -c user.name=test -c user.email=test@example.invalid commit -qm Start
    yaml "$template" '.".sdtkit-gate".script[]' >job
    mapfile -t defaults < <(yaml "$template" '.".sdtkit-gate".variables | to_entries[] | "\(.key)=\(.value)"')
    job() {
        env "${defaults[@]}" TMPDIR="$PWD" SDTKIT_REPOSITORY="file://$PWD/repository" "$@" sh -e job
    }
    run -0 job SDT_PACKAGES='g*.rpm'
    assert_equal "$(compgen -G "$(yaml "$template" '.".sdtkit-gate".artifacts.reports.junit')")" \
        sdt-reports/junit.xml
    run -1 job SDT_PACKAGES=fewer.tar.gz SDT_OPTIONS='--against probes.d'
}
