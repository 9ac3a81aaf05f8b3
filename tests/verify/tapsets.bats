#!/usr/bin/env bats
# shellcheck disable=SC2016
load subjects

setup_file() {
    cd "$BATS_FILE_TMPDIR" && stage root
    echo 'int work(int); int main(int n) { return work(n); }' |
        gcc -x c - -x none root/usr/lib/libwork.so.1 -Wl,-rpath,"$PWD/root/usr/lib" -o root/usr/bin/user
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -a "$BATS_FILE_TMPDIR/root" .
    TAPSETS=root/usr/share/systemtap/tapset
    rm "$TAPSETS/app.stp"
}

# tapset TEXT: ships it as the only tapset.
tapset() {
    printf '%s\n' "$1" >"$TAPSETS/test.stp"
}

# assert_judged RULE TEXT: we find RULE, or nothing if it is "sound", and stap agrees about alias a.
assert_judged() {
    local rule=$1 usr=$BATS_FILE_TMPDIR/root/usr verdict=0
    tapset "${2//USR/$usr}"
    stap_without_kernel -p2 -u -I "$TAPSETS" -e 'probe a { }' >stap.log 2>&1 || verdict=1
    if [ "$rule" = sound ]; then
        [ $verdict = 0 ] || fail "stap refuses: $2" "$(cat stap.log)"
        assert_passes "$usr/bin" "$usr/lib" "$TAPSETS"
    else
        [ $verdict = 1 ] || fail "stap accepts: $2"
        assert_finds 1 "$rule" --strict "$usr/bin" "$usr/lib" "$TAPSETS"
    fi
}

@test "paths, providers and marks are judged as stap judges them" {
    assert_judged sound 'probe a = process("USR/lib/libwork.so.1").provider("lib").mark("work") { }'
    assert_judged tapset-path 'probe a = process("USR/lib/libwork.so").mark("work") { }'
    assert_judged tapset-provider 'probe a = process("USR/bin/app").provider("lib").mark("done") { }'
    assert_judged tapset-mark 'probe a = process("USR/bin/app").mark("work") { }'
    assert_contains "$output" "test.stp:1:11: error: the alias a names the mark work"
    assert_contains "$output" "libwork.so.1.0 has the probe"
    assert_judged tapset-variable 'probe a = process("${exec_prefix}/bin/app").mark("done") { }'
}

@test "globs, braces and libraries are judged as stap judges them" {
    assert_judged sound 'probe a = process("USR/l*/libwork.so*").mark("w?r*") { }'
    assert_judged tapset-path 'probe a = process("USR/{bin,sbin}/app").mark("done") { }'
    assert_judged sound 'probe a = process("USR/bin/app").{mark("done"),mark("start")} { }'
    assert_judged tapset-mark 'probe a = process("USR/bin/app").{mark("done"),mark("stop")} { }'
    assert_judged tapset-path 'probe a = process("USR/s*/app").mark("done") { }'
    assert_judged sound 'probe a = process("USR/bin/user").library("libwork.so.1").mark("work") { }'
    assert_judged tapset-path 'probe a = process("USR/bin/user").library("libnone.so.1").mark("work") { }'
}

@test "optional and sufficient points are judged as stap judges them" {
    assert_judged sound 'probe a = process("/none").mark("done") ?, process("USR/bin/app").mark("done") ? { }'
    assert_judged tapset-path 'probe a = process("/none").mark("done"), process("USR/bin/app").mark("done") { }'
    assert_judged sound 'probe a = process("USR/bin/app").mark("done") !, process("/none").mark("done") { }'
    assert_judged tapset-path 'probe a = process("/none").mark("done") ? { }'
    assert_judged tapset-optional 'probe a = process("USR/bin/app").mark("stop") ? { }'
}

@test "arguments are judged as stap judges them" {
    assert_judged sound 'probe a = process("USR/bin/app").mark("step") { x = $arg2; y = "$arg3" /* $arg4 */ }'
    assert_judged tapset-argument 'probe a = process("USR/bin/app").mark("step") { x = $arg3 }'
    assert_contains "$output" 'the alias a reads $arg3, but app:step has 2 arguments'
    assert_judged tapset-argument 'probe a = process("USR/bin/app").mark("st*") { x = $arg2 }'
    assert_judged sound 'probe a = process("USR/bin/app").mark("done") { x = @choose_defined($arg1, 0) }'
    assert_judged tapset-argument 'probe b = process("USR/bin/app").mark("start") { } probe a = b { x = $arg2 }'
}

@test "\$arg0, and aliases of aliases that do not exist, are judged as stap judges them" {
    done='process("USR/bin/app").mark("done")'
    assert_judged tapset-argument 'probe a = process("USR/bin/app").mark("step") { x = $arg0 }'
    assert_contains "$output" 'the alias a reads $arg0'
    assert_judged sound 'probe a = process("USR/bin/app").mark("step") { x = @choose_defined($arg0, 1) }'
    assert_judged tapset-alias "probe app.done = $done { } probe a = app.dnoe { }"
    assert_contains "$output" "the alias a names the alias app.dnoe, which no tapset defines"
    assert_judged tapset-alias 'probe b = c { } probe a = b { }'
    assert_contains "$output" "1 error,"
    assert_judged tapset-alias 'probe b = a { } probe a = b { }'
    assert_judged sound "probe app.done = $done { } probe a = app.d* { }"
    assert_judged tapset-alias "probe app.done = $done { } probe a = app.s* { }"
    assert_judged sound "probe a = b ?, $done { }"
    assert_judged tapset-optional 'probe a = b ? { }'
    assert_judged sound 'probe a = timer.s(1), oneshot { }'
}

@test "macros, conditions and suffixes are judged as stap judges them" {
    assert_judged sound '@define at(name) %( process("USR" "/bin/app").mark(@name) %) probe a = @at("done") { }'
    assert_judged tapset-mark '@define at(name) %( process("USR/bin/app").mark(@name) %) probe a = @at("stop") { }'
    assert_judged sound 'probe a = process(%( arch == "ia64" %? "/none" %: "USR/bin/app" %)).mark("done") { }'
    assert_judged tapset-path 'probe a = process(%( systemtap_v >= "2.0" %? "/none" %: "USR/bin/app" %)).mark("done") { }'
    assert_judged sound 'probe b = process("USR/bin/app") { } probe a = b.mark("done") { }'
    assert_judged tapset-mark 'probe b = process("USR/bin/app") { } probe a = b.mark("stop") { }'
    assert_judged tapset-unchecked 'probe a = process(@binary).mark("done") { }'
    assert_judged tapset-syntax 'probe a = process("USR/bin/app").mark("done") { if (1) { }'
}

@test "macros come from .stpm files in the set" {
    echo '@define binary %( "/usr/bin/app" %)' >"$TAPSETS/z.stpm"
    tapset 'probe a = process(@binary).mark("done") { }'
    assert_passes --root root
    echo '@define binary %( "/usr/bin/other" %)' >"$TAPSETS/z.stpm"
    assert_finds 1 tapset-path --root root
}

@test "each spelling of an unexpanded variable is an error, even in an optional point" {
    for path in '${prefix}/bin/app' '$(bindir)/app' '$bindir/app' '@bindir@/app' '%{_bindir}/app' @SDTKIT_BINARY@; do
        tapset "probe a = process(\"$path\").function(\"main\") ? { }"
        assert_finds 1 tapset-variable --root root
    done
}

@test "a program is found through PATH, and /bin is /usr/bin" {
    tapset 'probe a = process("app").mark("done"), process("/bin/app").mark("done"), process.mark("work") { }'
    assert_passes --root root
    mkdir root/usr/libexec && mv root/usr/bin/app root/usr/libexec
    assert_finds 1 tapset-path --root root
    assert_contains "$output" "2 errors"
}

@test "paths resolve inside the root, and never on this machine" {
    tapset "probe a = process(\"$BATS_FILE_TMPDIR/root/usr/bin/app\").mark(\"done\") { }"
    assert_finds 1 tapset-path --root root
    assert_finds 1 tapset-path root
    ln -s "$BATS_FILE_TMPDIR/root/usr/bin/app" root/usr/bin/outside
    tapset 'probe a = process("/usr/bin/outside").mark("done") { }'
    assert_finds 1 tapset-path --root root
}

@test "links to directories, absolute links and .. are followed, and a loop is named" {
    ln -s /usr/lib root/usr/lib64
    ln -s ../lib64/./libwork.so.1 root/usr/bin/indirect
    tapset 'probe a = process("/../usr/bin/indirect").mark("work") { }'
    assert_passes --root root
    assert_passes root
    ln -s two root/usr/bin/one && ln -s one root/usr/bin/two
    tapset 'probe a = process("/usr/bin/one").mark("work") { }'
    assert_finds 1 tapset-path --root root
    assert_contains "$output" "loop of links"
}

@test "a link that lives in another package resolves when both are named" {
    tapset 'probe a = process("/usr/lib/libwork.so").mark("work") { }'
    mkdir -p devel/usr/lib && ln -s libwork.so.1 devel/usr/lib/libwork.so
    make_rpm root runtime.rpm && make_deb devel devel.deb
    assert_finds 1 tapset-path runtime.rpm
    assert_passes runtime.rpm devel.deb
}

@test "a wrapper script or a debug file is not the binary" {
    echo '#!/bin/sh' >root/usr/bin/wrapper
    objcopy --only-keep-debug root/usr/bin/app root/usr/bin/symbols
    for name in wrapper symbols; do
        tapset "probe a = process(\"/usr/bin/$name\").mark(\"done\") { }"
        assert_finds 1 tapset-path --root root
        assert_contains "$output" "not a program or a shared library"
    done
}

@test "an alias may be absent where its probe may, or where another tapset defines it" {
    tapset 'probe a = process("/usr/bin/app").mark("work") ? { }'
    assert_warns tapset-optional --root root
    assert_passes --root root --allow-missing app:work
    echo 'probe a = process("/usr/lib/libwork.so.1").mark("work") ? { }' >"$TAPSETS/library.stp"
    assert_passes --root root
}

@test "tapsets are found wherever they are; scripts, examples and CAD models are left alone" {
    dead='process("/none").mark("done") { }'
    mkdir -p root/usr/share/{app,doc/app}
    echo "probe $dead" >root/usr/share/app/script.stp
    echo "probe a = $dead" >root/usr/share/doc/app/example.stp
    printf "ISO-10303-21;\nHEADER; FILE_NAME('\"');\n" >root/usr/share/app/model.stp
    assert_passes --root root
    assert_finds 1 tapset-path --root root --tapset root/usr/share/app/script.stp
    echo "probe a = $dead" >root/usr/share/app/aliases.stp
    assert_finds 1 tapset-path --root root
    rm root/usr/share/app/aliases.stp
    ln -s ../../app/script.stp "$TAPSETS"
    assert_finds 1 tapset-path --root root
}

@test "--tapset checks the generated tapset against an installed binary" {
    ln -s root/usr/bin installed
    sdtkit gen --tapset --binary "$PWD/installed/app" -o generated "$SUBJECTS/app.d"
    assert_passes --tapset generated installed/app
    assert_contains "$output" "1 tapset"
    sdtkit gen --tapset --binary /usr/bin/app -o generated "$SUBJECTS/app.d"
    assert_finds 1 tapset-path --tapset=generated installed/app
    assert_passes --tapset generated --root root
}

@test "an empty tapset, as a failed generator leaves, is a warning" {
    : >"$TAPSETS/test.stp"
    assert_warns tapset-empty --root root
}

@test "CRLF and accents change nothing" {
    printf '# caf\xe9\r\nprobe a =\r\n\tprocess ( "/usr/bin/app" ) . mark("stop") { x = "\xc3\xa9" }\r\n' \
        >"$TAPSETS/test.stp"
    assert_finds 1 tapset-mark --root root
    assert_contains "$output" "test.stp:3:2: "
}

@test "SystemTap's own library parses without a fault" {
    run sdtkit verify --root root "$(dirname "$(command -v stap)")/../share/systemtap/tapset"
    [[ ${lines[-1]} =~ \ [0-9]{3,}\ tapsets$ ]]
    assert_lacks "$output" "[tapset-syntax]"
    assert_lacks "$output" "[tapset-unchecked]"
    assert_lacks "$output" "[unreadable-input]"
}

@test "macro, brace and alias bombs are refused at once" {
    bomb='@define m0 %( a a a a a a a a %)' braces=a chain='probe p0 = process("/usr/bin/app").mark("done") { }'
    for i in $(seq 15); do
        use="@m$((i - 1)) " base="p$((i - 1))"
        bomb+=" @define m$i %( $use$use$use$use %)" braces+='.{a,b,c,d}'
        chain+=" probe p$i = $base, $base, $base, $base { }"
    done
    for text in "$bomb @m15" '@define m %( @m %) @m' "probe $braces { }" "$chain"; do
        tapset "$text"
        run -2 timeout 20 sdtkit verify --root root
        assert_contains "$output" "limit"
    done
}

@test "a binary in sdtkit's own tapset that has lost all its probes is named once" {
    sdtkit gen --tapset --travel -o template "$SUBJECTS/app.d"
    sed -E 's|process\("@SDTKIT_BINARY@"\)(.*)|process("/usr/bin/app")\1 ?, process("/usr/bin/user")\1 ?|' \
        template >"$TAPSETS/app.stp"
    assert_finds 1 tapset-provider --root root
    assert_contains "$output" "1 error, 0 warnings"
    assert_passes --root root --allow-missing 'app:*'
    assert_finds 1 tapset-provider --root root --allow-missing app:done
    sed -n '/mark("done")/ { s/done/debug/g; s/$/ { }/p; }' "$TAPSETS/app.stp" >debug
    cat debug >>"$TAPSETS/app.stp"
    assert_warns bare-target --root root --allow-missing app:debug
    sed -i '/sdtkit-source/d; /mark("debug")/d' "$TAPSETS/app.stp"
    assert_passes --root root
}

@test "a binary in sdtkit's own tapset needs only one of its providers" {
    echo 'provider lib { probe work(int n); };' | cat "$SUBJECTS/app.d" - >both.d
    sdtkit gen --tapset --travel -o template both.d
    sed -E 's|process\("@SDTKIT_BINARY@"\)(.*)|process("/usr/bin/app")\1 ?, process("/usr/lib/libwork.so.1")\1 ?|' \
        template >"$TAPSETS/app.stp"
    assert_passes --root root
}
