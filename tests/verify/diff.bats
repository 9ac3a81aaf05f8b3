#!/usr/bin/env bats
load subjects

# variant OUTPUT SED-SCRIPT [FLAG]...: the program, built from a changed provider file.
variant() {
    sed "$2" "$SUBJECTS/app.d" >variant.d
    PROVIDER=variant.d "${BUILD:-app}" "$1" "${@:3}"
}

# assert_diff STATUS TEXT OLD NEW: also with a baseline in place of either side.
assert_diff() {
    sdtkit list --format=json "$3" >old.json
    sdtkit list --format=json "$4" >new.json
    for sides in "old.json $4" "$3 new.json" "$3 $4"; do
        # shellcheck disable=SC2086
        run "-$1" sdtkit diff $sides
        assert_contains "$output" "$2"
    done
}

@test "addresses, registers, site counts, compilers and headers are no change" {
    classic_app old -O0
    echo 'void again(void) { DTRACE_PROBE1(app, start, 5LL); }' | with_sdt again.o -c
    COMPILER=clang app new again.o
    assert_diff 0 "passed: 0 errors, 0 warnings; 3 compared, 0 added" old new
    assert_diff 0 "0 errors, 0 warnings" new old
}

@test "a removed probe fails, and an added one passes" {
    app whole && app part -DWITHOUT_DONE
    assert_diff 1 "error: app:done was removed [removed-probe]" whole part
    assert_diff 0 "note: app:done was added [added-probe]" part whole
    run -0 sdtkit diff --allow-missing 'app:d*' whole part
    app off -DSDTKIT_PROBES=0
    run -1 sdtkit diff whole off
}

@test "nothing to compare is never a pass" {
    app whole && app off -DSDTKIT_PROBES=0
    for new in whole off; do
        run -1 sdtkit diff off $new
        assert_contains "$output" "[nothing-to-compare]"
    done
    run -0 sdtkit diff --ignore nothing-to-compare off whole
    mkdir empty trace
    echo '/* CTF 1.8 */' >trace/metadata && tar -cf trace.tar trace
    for sides in "trace trace" "trace.tar whole" "whole trace" "empty empty"; do
        # shellcheck disable=SC2086
        run -2 sdtkit diff --allow-missing '*' --ignore nothing-to-compare $sides
        assert_contains "$output" "holds no binary"
        assert_lacks "$output" passed
    done
}

@test "an argument added at the end passes, but not one added in front or one removed" {
    app old && variant new 's/int count/&, int limit/' -DSTART_ARGUMENTS=argc,argc
    assert_diff 0 "note: app:start had 1 argument, and now has 2 [added-argument]" old new
    run -0 sdtkit diff --strict old new
    assert_diff 1 "app:start had 2 arguments, and now has 1 [changed-arguments]" new old
    variant new 's/int count/int limit, &/' -DSTART_ARGUMENTS=argc,argc
    assert_diff 1 "was count, which has moved" old new
    classic_app old && BUILD=classic_app variant new 's/int count/long limit, &/' '-DSTART_ARGUMENTS=(long)argc,argc'
    assert_diff 1 "was 4-byte signed, and is now 8-byte signed" old new
}

@test "--ignore takes each rule that --list-rules and the manual have, and no other" {
    app whole && app part -DWITHOUT_DONE
    run -0 sdtkit diff --ignore removed-probe whole part
    assert_contains "$output" "1 ignored"
    run -2 sdtkit diff --ignore no-build-id whole whole
    run -0 sdtkit diff --list-rules
    assert_equal "$(cut -d' ' -f1 <<<"$output")" \
        "$(sed -n '/^# RULES/,/^# EXIT/s/^\*\(.*\)\*$/\1/p' "$SRCDIR/doc/sdtkit-diff.1.scd")"
}

@test "verify --baseline compares too, and leaves out what --exclude names on both sides" {
    stage old && stage new -DWITHOUT_DONE && rm -r {old,new}/usr/share
    sdtkit list --format=json old >old.json
    assert_passes --baseline old.json old
    assert_finds 1 removed-probe --ignore missing-probe --baseline old.json new
    assert_passes --ignore missing-probe --ignore removed-probe --baseline old.json new
    assert_passes --exclude '*/lib/*' --baseline old.json old
    assert_finds 2 unreadable-input --baseline absent.json old
    run -2 sdtkit verify --baseline old.json --report json:old.json old
}

@test "another width or sign fails, with or without declarations" {
    app old && variant new 's/int count/long long count/'
    assert_diff 1 "argument 1 of app:start was 'int', and is now 'long long'" old new
    app old -DSTART_ARGUMENTS=1 && variant new 's/int count/unsigned count/' -DSTART_ARGUMENTS=1
    assert_diff 1 "[changed-arguments]" old new
    classic_app old && classic_app new '-DSTART_ARGUMENTS=(short)argc'
    assert_diff 1 "was 4-byte signed, and is now 2-byte signed" old new
    classic_app new -DSTART_ARGUMENTS=0LL
    assert_diff 0 "0 errors" old new
}

@test "a string that becomes a pointer fails, and another spelling of a type passes" {
    app old && variant new 's/const char/const void/'
    assert_diff 1 "argument 2 of app:step was 'const char *', and is now 'const void *'" old new
    variant new 's/int count/int32_t count/'
    assert_diff 0 "0 errors, 0 warnings" old new
}

@test "swapped arguments fail, and a renamed one is a warning" {
    variant old 's/int count/int low, int high/' -DSTART_ARGUMENTS=argc,argc
    variant new 's/int count/int high, int low/' -DSTART_ARGUMENTS=argc,argc
    assert_diff 1 "was low, which has moved" old new
    variant new 's/int count/int low, int top/' -DSTART_ARGUMENTS=argc,argc
    assert_diff 0 "was named high, and is now top [renamed-argument]" old new
    run -1 sdtkit diff --strict old new
}

@test "a package, a tree and a baseline compare, and files may move" {
    stage old && make_rpm old old.rpm
    stage new && mv new/usr/lib new/usr/lib64
    assert_diff 0 "4 compared" old.rpm new
    rm new/usr/lib64/*
    assert_diff 1 "lib:work was removed" old.rpm new
}

@test "a static twin does not hide a removal, and toolchain probes do not count" {
    mkdir old new
    echo 'void f(void) { DTRACE_PROBE(libstdcxx, throw); }' | with_sdt toolchain.o -c
    app old/libapp.so -shared -fPIC toolchain.o
    app new/libapp.so -shared -fPIC -DWITHOUT_DONE
    app app.o -c && ar rc new/libapp.a app.o
    assert_diff 1 "1 error," old new
}

@test "a baseline from another architecture is compared without widths" {
    command -v i686-linux-gnu-gcc || skip_for_lack "a cross compiler"
    app native && COMPILER=i686-linux-gnu-gcc app foreign
    assert_diff 0 "0 errors" native foreign
    COMPILER=i686-linux-gnu-gcc app foreign -DWITHOUT_DONE
    assert_diff 1 "app:done was removed" native foreign
}

@test "a baseline may be reformatted, trimmed, piped, or saved on Windows" {
    app whole && app part -DWITHOUT_DONE
    sdtkit list --format=json whole >plain.json
    jq -S '{provider, name, args}' plain.json >pretty.json
    jq -s . plain.json >array.json
    { printf '\xef\xbb\xbf\r\n' && sed 's/$/\r/' plain.json; } >windows.json
    for baseline in pretty.json array.json windows.json; do
        run -0 sdtkit diff $baseline whole
        assert_contains "$output" "3 compared, 0 added"
        run -1 sdtkit diff $baseline part
    done
    run -1 sdtkit diff <(cat plain.json) part
    variant wide 's/int count/long long count/'
    run -1 sdtkit diff pretty.json wide
}

@test "an empty, cut or foreign baseline is exit 2, and its line is named" {
    app new
    sdtkit list --format=json new | head -c -20 >cut.json
    run -2 sdtkit diff cut.json new
    assert_contains "$output" "cut.json:3:1: error: truncated or malformed JSON"
    sdtkit verify --format=json new >report.json
    : >empty.json
    echo '[]' >array.json
    for baseline in report.json empty.json array.json absent.json; do
        run -2 sdtkit diff $baseline new
        run -2 sdtkit diff new $baseline
    done
    run -2 sdtkit diff <(true) new
}

@test "an old release among the new packages does not hide a lost probe" {
    stage old && stage new -DWITHOUT_DONE && stage same -O1
    mkdir lost kept
    make_deb old lost/old.deb && make_deb new lost/new.deb && make_deb same lost/same.deb
    cp lost/{old,same}.deb kept
    run -1 sdtkit diff old lost
    assert_contains "$output" "app:done is only in another build of this file"
    assert_contains "$output" "lost/new.deb:/usr/bin/"
    sdtkit diff --allow-missing app:done old lost
    sdtkit diff old kept
    sdtkit diff new lost
    for folder in lost kept; do
        sdtkit list --format=json $folder | jq -cs 'sort_by(.name)[]' >$folder.json
    done
    run -1 sdtkit diff old lost.json
    assert_contains "$output" "app:done is only in another build of this file"
    sdtkit diff old kept.json
    assert_finds 1 missing-probe lost
    assert_contains "$output" "lost/new.deb:/usr/bin/"
    assert_finds 1 missing-probe --against "$SUBJECTS/app.d" --ignore undeclared-probe --root old --root new
    assert_passes kept
}

@test "an old release among the new packages does not hide changed arguments" {
    sed 's/start(int/start(long long/' "$SUBJECTS/app.d" >wider.d
    stage old && PROVIDER=wider.d stage new
    mkdir both && make_deb old both/1.deb && make_deb new both/2.deb && make_deb old both/3.deb
    run -1 sdtkit diff old both
    assert_contains "$output" "both/2.deb:/usr/bin/"
    assert_contains "$output" "argument 1 of app:start was 'int', and is now 'long long'"
}

@test "an old release that never declared a probe is no fault, unless the probe is asked for" {
    sed 's/probe done();//' "$SUBJECTS/app.d" >older.d
    PROVIDER=older.d stage old -DWITHOUT_DONE && stage new
    assert_passes --root old --root new
    assert_finds 1 missing-probe --against "$SUBJECTS/app.d" --ignore undeclared-probe --root old --root new
}

@test "a release may have probes for only some architectures, but may not lose them for one" {
    command -v aarch64-linux-gnu-gcc >/dev/null || skip_for_lack "a cross compiler"
    need_x86_64
    mkdir -p {x86,arm,bare}/usr/bin some all
    app x86/usr/bin/app
    COMPILER=aarch64-linux-gnu-gcc app arm/usr/bin/app
    echo 'int main(void) { return 0; }' | aarch64-linux-gnu-gcc -x c - -o bare/usr/bin/app
    make_deb x86 all/x86.deb && make_deb arm all/arm.deb
    make_deb x86 some/x86.deb && make_deb bare some/arm.deb
    sdtkit diff some some
    run -1 sdtkit diff all some
    assert_contains "$output" "some/arm.deb:/usr/bin/app"
}

@test "of several builds, each file is compared with its own past" {
    mkdir -p root/usr/bin both
    echo 'int main(int n) { DTRACE_PROBE1(app, step, n); }' | with_sdt root/usr/bin/one
    echo 'int main(int n) { DTRACE_PROBE2(app, step, n, n); }' | with_sdt root/usr/bin/two
    make_deb root both/1.deb && make_deb root both/2.deb
    assert_diff 0 "passed" both/1.deb both
    cp root/usr/bin/{one,two} && make_deb root both/3.deb
    assert_diff 1 "had 2 arguments, and now has 1" both/1.deb both
}
