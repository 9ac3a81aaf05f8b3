#!/usr/bin/env bats
load subjects

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$SUBJECTS/app.d" .
    app broken -DWITHOUT_DONE -Wl,--build-id=none
}

xpath() {
    xmllint --xpath "$1" report
}

@test "text: findings and the summary on stdout, unreadable inputs on stderr" {
    run -1 --separate-stderr sdtkit verify --against app.d broken
    assert_equal "${lines[-1]}" "sdtkit verify: FAILED: 1 error, 1 warning; 2 probes, 2 sites, 1 binary, 0 tapsets"
    # shellcheck disable=SC2154
    assert_equal "$stderr" ""
    run -2 --separate-stderr sdtkit verify broken absent
    assert_contains "$stderr" "absent: error: cannot open: No such file or directory"
    assert_contains "${lines[-1]}" INCOMPLETE
}

@test "JSON has the verdict, the counts and each finding" {
    run -1 sdtkit verify --format=json --against app.d broken
    assert_equal "$(jq -c '[.result, .summary.errors, .summary.warnings, .summary.probes]' <<<"$output")" '["failed",1,1,2]'
    assert_equal "$(jq -c '.findings[0] | [.rule, .severity, .file, .probe, .declaration.line, has("hint")]' <<<"$output")" \
        '["missing-probe","error","broken","app:done",4,true]'
}

@test "JUnit has a case for each probe, and fails those with errors" {
    sdtkit verify --format=junit --against app.d broken >report || true
    assert_equal "$(xpath 'string(//testcase[failure]/@name)')" app:done
    assert_equal "$(xpath 'count(//testcase[starts-with(@name, "app:")])')" 3
    assert_equal "$(xpath 'count(//testcase) = //testsuite/@tests and count(//failure) = //testsuite/@failures')" true
    assert_contains "$(xpath 'string(//testcase[@name="broken"]/system-out)')" "[no-build-id]"
}

@test "SARIF puts a result at the probe's declaration" {
    run -1 sdtkit verify --format=sarif --against app.d broken
    assert_equal "$(jq -c '.runs[0].results[0] | [.ruleId, .level, (.locations[0].physicalLocation |
        .artifactLocation.uri, .region.startLine)]' <<<"$output")" '["missing-probe","error","app.d",4]'
    assert_equal "$(jq '.runs[0] | [.results[].ruleId] == [.tool.driver.rules[].id]' <<<"$output")" true
}

@test "every SARIF result has a location, even one about the inputs as a whole" {
    app off -DSDTKIT_PROBES=0 && cp off other
    uris() {
        sdtkit "$@" --format=sarif | jq -c '[.runs[0].results[].locations[0].physicalLocation.artifactLocation.uri] | unique'
    }
    assert_equal "$(uris verify off other)" '["off"]'
    assert_equal "$(uris verify --baseline broken off other)" '["off"]'
    mkdir empty && cd empty
    assert_equal "$(uris verify ./)" '["."]'
}

@test "--report writes further formats from the same run, and a failed write is exit 2" {
    run -1 sdtkit verify --report junit:report --report=sarif:a:b --report text:plain broken
    assert_equal "$(cat plain)" "$output"
    assert_equal "$(cat report)" "$(sdtkit verify --format=junit broken)"
    assert_equal "$(cat a:b)" "$(sdtkit verify --format=sarif broken)"
    run -0 sdtkit diff --report json:report broken broken
    assert_equal "$(jq -r .result report)" passed
    run -2 sdtkit diff --report json:absent/report broken broken
    run -2 sdtkit verify --report report broken
}

@test "no report of an unreadable input looks like a pass" {
    for command in "verify absent" "diff broken absent"; do
        # shellcheck disable=SC2086
        report() { sdtkit $command --format="$1" 2>/dev/null >report || true; }
        report json && assert_equal "$(jq -r .result report)" incomplete
        report sarif && assert_equal "$(jq '.runs[0].invocations[0].executionSuccessful' report)" false
        report junit && assert_equal "$(xpath 'count(//testcase/error)')" 1
    done
}

@test "names from a binary stay text in every format" {
    name=$'<a href="x">&\e[2J\n]]>\\\xff\xe2\x80\xae{0}' file=$'odd \e[1m\n<&"%20#\xfe'
    echo 'int main(void) { DTRACE_PROBE(app, PLACE_FOR_A_NAME_OF_THIS_SIZE_OR_LESS); }' | with_sdt "$file"
    printf '%-37s' "$name" | LC_ALL=C head -c 37 |
        dd of="$file" bs=1 seek="$(grep -boa PLACE_FOR "$file" | cut -d: -f1)" conv=notrunc status=none
    for command in "verify --against app.d --format="{text,json,junit,sarif} "list --format="{table,stap,json,names} \
        "diff broken --format="{text,json,junit,sarif}; do
        # shellcheck disable=SC2086
        sdtkit $command "$file" >report || [ $? = 1 ]
        grep -q 'href' report
        iconv -f UTF-8 -t UTF-8 report >/dev/null
        run -1 env LC_ALL=C grep -aP '[\x00-\x1f]|\xe2\x80\xae|^\]\]' report
        case $command in
        *json | *sarif) jq -e . report >/dev/null ;;
        *junit) assert_equal "$(xpath 'count(//a)')" 0 ;;
        esac
    done
    sdtkit list --format=json "$file" >baseline.json
    assert_contains "$(jq -r .name baseline.json)" $'<a href="x">&\e[2J\n]]>'
    run -0 sdtkit diff baseline.json "$file"
}
