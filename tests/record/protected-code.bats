# A kernel that lets only a process's current tracer write its code, as Linux 7.1 does by default.
# protected-code.sh runs in the guest.

load ../lib/common
load ../lib/debian
load ../lib/guest
load subjects

setup_file() {
    need_x86_64 || return 0
    prepare_newer_guest || skip_for_download "a kernel" || return 0
    build_subjects
    cd "$BIN" || return
    sdtkit gen --tracepoints -o counted.h "$SUBJECTS/counted.d"
    build_with_library counted "$SUBJECTS/counted.c"
    build uprobed uprobed.c

    mkdir -p root/opt
    cp -r "$BUILDDIR"/sdtkit{,-tracing} app app-short app-static counted uprobed plugins short root/opt
    guest_add_libraries "$PWD/root" root/opt/{sdtkit,sdtkit-tracing,app,counted}
    sdtkit list --format=json app-static | jq 'select(.name == "constructor").address' >root/site
    sdtkit list --format=json short/libplugin.so |
        jq 'select(.name == "called").address' >root/plugin-site
    GUEST_PARAMETERS=proc_mem.force_override=ptrace \
        guest_run "$PWD/root" <"$BATS_TEST_DIRNAME/protected-code.sh" >said
    cat said
}

# said STEP: what that step of the script printed.
said() {
    sed -n "s/^$1: //p" "$BIN/said"
}

@test "the guest's kernel refuses to write code for a process that is not the tracer" {
    assert_equal "$(said stranger)" "refused"
}

@test "record stays in process, through exec and dlopen, with long and short sites" {
    assert_contains "$(said long)" "12 events in trace, 0 lost"
    assert_contains "$(said short)" "12 events in trace, 0 lost"
    assert_contains "$(said static)" "6 events in trace, 0 lost"
    for step in long short static; do
        assert_lacks "$(said $step)" "by breakpoint"
        assert_lacks "$(said $step)" warning
    done
}

@test "a process that is recorded in process does not stay under ptrace" {
    assert_equal "$(said tracer)" 0
}

@test "cover sees the probes of a program and its plugin, and disarms a site that has fired" {
    assert_contains "$(said cover)" "passed: 0 errors, 0 warnings; 8 probes, 7 probes fired"
    assert_equal "$(said recorded-nop) $(said covered-nop)" "c0 84"
}

@test "breakpoints are removed when the recorder leaves or is killed" {
    assert_contains "$(said attached)" "by breakpoint"
    assert_equal "$(said armed) $(said left) $(said killed)" "cc 90 90"
    assert_equal "$(said survivor)" "enabled 00"
}

@test "libsdtkit's sleds are armed from inside, and from outside" {
    assert_contains "$(said sleds)" "15 events in trace, 0 lost"
    assert_contains "$(said attached-sleds)" "cache:open"
}

@test "this kernel lets a later uprobe take a jump's hits, and the summary says so" {
    assert_equal "$(said uprobe | head -n 1)" 100
    assert_contains "$(said uprobe)" "another tracer, or the program, changed its code later"
    assert_contains "$(said uprobe)" "1 event in trace"
}
