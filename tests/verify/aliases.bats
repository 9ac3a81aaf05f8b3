#!/usr/bin/env bats
# Tapsets that parse and name real probes, but are incomplete, out of date or out of reach.
# shellcheck disable=SC2016
load subjects

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    TAPSETS=root/usr/share/systemtap/tapset
    mkdir -p root/usr/bin "$TAPSETS"
    cp "$SUBJECTS/app.d" .
    app root/usr/bin/app
}

# generate SED-SCRIPT [OPTION]...: app.stp, from a changed provider file.
generate() {
    sed "$1" app.d >changed.d
    sdtkit gen --tapset --binary /usr/bin/app "${@:2}" -o "$TAPSETS/app.stp" changed.d
}

# pack NAME SED-SCRIPT: makes NAME.rpm of the root, with a changed spec.
pack() {
    sed "$2" "$SUBJECTS/staged.spec" >"$1.spec"
    SPEC=$1.spec make_rpm root "$1.rpm"
}

PROMISE='s/^License.*/&\nProvides: sdt-tapset(staged)/'

@test "missing-alias: a generated tapset is older than the binary" {
    generate ''
    assert_passes --root root
    generate '/done/d'
    assert_finds 1 missing-alias --root root
    assert_finds 1 missing-alias --against app.d --root root
    assert_contains "$output" "app:done is declared at app.d:4 and is in root/usr/bin/app, but has no alias"
    assert_passes --allow-missing app:done --root root
    sdtkit gen --tapset -o "$TAPSETS/app.stp" changed.d
    assert_finds 1 missing-alias --root root
    sed -i /sdtkit-source/d "$TAPSETS/app.stp"
    assert_passes --root root
}

@test "missing-alias: a provider file has gained a whole provider" {
    generate ''
    echo 'void extra(void) { DTRACE_PROBE(more, extra); }' | with_sdt extra.o -c
    app root/usr/bin/app extra.o
    echo 'provider more { probe extra(); };' >more.d
    assert_passes --against app.d --against more.d --root root
    cat more.d >>app.d
    assert_finds 1 missing-alias --against app.d --root root
}

@test "missing-alias: each target has a tapset, and the one with the site must have the alias" {
    mkdir root/usr/lib
    app root/usr/bin/app -DWITHOUT_DONE
    echo 'void finish(void) { APP_DONE(); }' | gcc -include probes.h -x c - -shared -fPIC -o root/usr/lib/libapp.so.1
    for_target() {
        sed "$3" app.d >changed.d
        sdtkit gen --tapset --binary "$1" changed.d | sed '/^probe /s/$/ ?/' >"$TAPSETS/$2"
    }
    for_target /usr/bin/app app-app.stp ''
    for_target /usr/lib/libapp.so.1 app-libapp-x86_64.stp ''
    assert_passes --against app.d --root root
    for_target /usr/lib/libapp.so.1 app-libapp-x86_64.stp '/done/d'
    run -1 sdtkit verify --root root
    assert_contains "$output" "app-libapp-x86_64.stp: error: app:done is declared"
}

@test "a provider may be spread over two provider files and two tapsets" {
    generate '/start\|step/d' && mv "$TAPSETS"/{app,rest}.stp
    generate '/done/d'
    assert_passes --against app.d --root root
}

@test "swapped-arguments: a tapset is older or newer than the declaration" {
    generate 's/(long position, const char \*text)/(const char *text, long position)/'
    assert_finds 1 swapped-arguments --root root
    assert_contains "$output" 'the alias app_step takes position from $arg2, but it is declared as argument 1'
    sed -i 's/int count/int next, int limit/' app.d
    PROVIDER=app.d app root/usr/bin/app -DSTART_ARGUMENTS=argc,argc
    generate ''
    assert_passes --against app.d --root root
    generate 's/int next, int limit/int limit, int next/'
    assert_finds 1 swapped-arguments --against app.d --root root
}

@test "swapped-arguments: a string may read its length too, and an author may reuse one name" {
    step() {
        echo "$1 probe a = process(\"/usr/bin/app\").provider(\"app\").mark(\"step\") { $2 }" >"$TAPSETS/app.stp"
    }
    generated=(--allow-missing 'app:[sd][to][an]*' --root root) banner='/* sdtkit-source: 1 1 */'
    step "$banner" 'position = $arg1; text = user_string_n($arg2, $arg1, "?");'
    assert_passes "${generated[@]}"
    step "$banner" 'text = $arg1 > 0 ? user_string_n($arg2, $arg1) : "" position = $arg1'
    assert_passes "${generated[@]}"
    step "$banner" 'text = user_string_n($arg1, $arg2, "?"); position = $arg2;'
    assert_finds 1 swapped-arguments "${generated[@]}"
    step '' 'position = strlen(user_string($arg2))'
    assert_passes --root root
    step '' 'position = $arg2 text = user_string($arg1)'
    assert_finds 1 swapped-arguments --root root
}

@test "stale-declaration: a generated tapset lacks a variable, or reads another type" {
    for change in 's/int count//' 's/int count/int total/' 's/int count/char *count/' 's/const char/void/'; do
        generate "$change"
        assert_warns stale-declaration --root root
    done
    assert_contains "$output" "the alias app_step does not read a string for the argument text"
}

@test "a tapset from release 0.1.0 passes" {
    cp "$SUBJECTS/app-0.1.0.stp" "$TAPSETS/app.stp"
    assert_passes --against app.d --root root
}

@test "the names that we leave to SystemTap are all those that it has" {
    { stap_without_kernel --dump-probe-types && stap_without_kernel --dump-probe-aliases; } 2>/dev/null |
        grep -o '^[a-z0-9_]*' | sort -u >names
    # Packages of other projects add aliases of their own to the library.
    grep -rlE 'process\("(/[^"]*lib|node")' "$(dirname "$(command -v stap)")/../share/systemtap/tapset" |
        xargs -r grep -ohP '^probe \K\w+' | sort -u >foreign
    comm -23 names foreign | sed 's/.*/probe a = &.x { }/' >"$TAPSETS/app.stp"
    grep -q syscall "$TAPSETS/app.stp" && grep -q timer "$TAPSETS/app.stp" || fail "stap listed no names"
    assert_passes --root root
}

@test "lost-tapset: an RPM that provides a tapset has lost it to %exclude, or it is in another package" {
    generate ''
    pack whole "$PROMISE"
    assert_passes whole.rpm
    pack excluded "$PROMISE; \$a %exclude /usr/share/systemtap"
    assert_finds 1 lost-tapset excluded.rpm
    assert_contains "$output" "excluded.rpm: error: the package provides sdt-tapset(staged), but"
    pack devel '$a %exclude /usr/bin'
    assert_passes excluded.rpm devel.rpm
    assert_passes --exclude '*.stp' whole.rpm
    pack never '$a %exclude /usr/share/systemtap'
    assert_passes never.rpm
}

@test "lost-tapset: only a tapset with an alias for the probes keeps the promise" {
    echo 'probe tick = timer.s(1) { }' >"$TAPSETS/other.stp"
    pack unrelated "$PROMISE"
    assert_finds 1 lost-tapset unrelated.rpm
    echo 'probe a = process("/usr/bin/app").mark("done") { }' >"$TAPSETS/other.stp"
    pack by-hand "$PROMISE"
    assert_passes by-hand.rpm
}

@test "lost-tapset: the tapset directory is packaged, but empty" {
    generate ''
    pack empty '$a %exclude /usr/share/systemtap/tapset/app.stp'
    rm "$TAPSETS/app.stp"
    make_deb root empty.deb
    for input in empty.rpm empty.deb; do
        assert_finds 1 lost-tapset $input
        assert_contains "$output" "/usr/share/systemtap/tapset: error: the tapset directory is empty"
    done
    app root/usr/bin/app -DSDTKIT_PROBES=0
    make_deb root off.deb
    assert_passes --none off.deb
    assert_finds 1 no-probes off.deb
}

@test "lost-tapset: a %ghost, even beside a tapset that works" {
    generate '' && cp "$TAPSETS"/{app,second}.stp
    pack ghost '$a %ghost /usr/share/systemtap/tapset/second.stp'
    assert_finds 1 lost-tapset ghost.rpm
    assert_contains "$output" "ghost.rpm:/usr/share/systemtap/tapset/second.stp: error: the tapset is a %ghost"
    pack real '$a %exclude /usr/bin'
    assert_passes ghost.rpm real.rpm
}

@test "a generated tapset in the wrong directory: lost in a package, and a warning when staged" {
    generate '' && mv "$TAPSETS/app.stp" . && rm -r root/usr/share
    for directory in share/systemtap/tapsets share/systemtap share/app/tapset share/doc/app \
        local/share/systemtap/tapset; do
        install -D app.stp "root/usr/$directory/app.stp"
        assert_warns tapset-directory --root root
        make_rpm root misplaced.rpm
        assert_finds 1 lost-tapset misplaced.rpm
        assert_contains "$output" "is in a directory that stap does not search"
        mkdir -p "$TAPSETS" && ln -s "/usr/$directory/app.stp" "$TAPSETS"
        assert_passes --root root
        rm -rf root/usr/{share,local}
    done
}

@test "the directories below stap's own that we take as searched are those that it searches" {
    generate '' && mv "$TAPSETS/app.stp" .
    for below in . linux "$(uname -m | sed s/aarch64/arm64/)" PATH/usr/bin app linux/app; do
        rm -rf "${TAPSETS:?}"/* && install -D app.stp "$TAPSETS/$below/app.stp"
        echo 'probe found = begin { }' >"$TAPSETS/$below/found.stp"
        if stap_without_kernel -w -p2 -I "$TAPSETS" -e 'probe found { exit() }' >/dev/null 2>&1; then
            assert_passes --root root
        else
            assert_warns tapset-directory --root root
            unsearched+=" $below"
        fi
    done
    assert_equal "$unsearched" " app linux/app"
}

@test "an install under another prefix may have its tapset anywhere" {
    for prefix in /usr/local /opt/app /usr/lib/app; do
        rm -rf moved && install -D root/usr/bin/app "moved$prefix/bin/app"
        sdtkit gen --tapset --binary $prefix/bin/app app.d |
            install -D /dev/stdin "moved$prefix/share/systemtap/tapset/app.stp"
        tar -C moved -cf moved.tar .
        assert_passes --root moved
        assert_passes moved.tar
    done
}

@test "a path through /etc/alternatives cannot be checked, and is not called broken" {
    echo 'probe a = process("/usr/bin/tool").mark("done") { }' >"$TAPSETS/app.stp"
    ln -s /etc/alternatives/tool root/usr/bin/tool
    assert_warns tapset-unchecked --root root
    assert_contains "$output" "names /usr/bin/tool, which leads to /etc/alternatives"
    mkdir -p root/etc/alternatives && ln -s /usr/bin/app root/etc/alternatives/tool
    assert_passes --root root
    ln -sf /usr/bin/gone root/etc/alternatives/tool
    assert_finds 1 tapset-path --root root
    rm -r root/etc root/usr/bin/tool && touch root/usr/bin/tool
    pack ghost '$a %ghost /usr/bin/tool'
    assert_finds 1 tapset-path ghost.rpm
    pack managed '$a %ghost /usr/bin/tool\n%post\nupdate-alternatives --install /usr/bin/tool tool /usr/bin/app 1'
    assert_warns tapset-unchecked managed.rpm
}
