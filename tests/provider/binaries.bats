#!/usr/bin/env bats
# gen on binaries and packages, and doc/existing-probes.md as it is printed.

load provider
load ../verify/subjects

# example LANGUAGE
example() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/ { /^\`\`\`/d; p; }" "$SRCDIR/doc/existing-probes.md"
}

make_shop() {
    gcc -O2 -g "$@" "$SUBJECTS/call-sites.c" -o shop
}

# probes INPUT: the lines of --declarations that declare a probe.
probes() {
    sdtkit gen --declarations "$1" | sed -n 's/^    probe //p'
}

@test "the page's commands work, and its gate fails when a probe goes or changes" {
    make_shop
    example sh | sh -e
    assert_contains "$(cat probes.d)" "$(example d)"
    assert_lacks "$(sdtkit gen --doc shop)" "- C:"
    sed '/shop, sum/d' "$SUBJECTS/call-sites.c" | gcc -O2 -x c - -o shop
    assert_finds 1 'missing-probe script-probe' --against probes.d --script shop.bt shop
    sed 's/int till/long till/' "$SUBJECTS/call-sites.c" | gcc -O2 -x c - -o shop
    run -1 sdtkit diff probes.d shop
}

@test "the page's lines install the script and the manual page with each build system" {
    make_shop
    example sh | sh -e
    echo 'AC_INIT([shop], [1]) AM_INIT_AUTOMAKE([foreign]) AM_CONDITIONAL([ENABLE_SYSTEMTAP], [true])
        AC_CONFIG_FILES([Makefile]) AC_OUTPUT' | sed 's/) /)\n/g' >configure.ac
    example make >Makefile.am
    autoreconf -i && ./configure --prefix=/usr && make install DESTDIR="$PWD/by-automake"
    { echo "project('shop')" && example meson; } >meson.build
    meson setup --prefix=/usr meson-build && meson install -C meson-build --destdir "$PWD/by-meson"
    { echo 'project(shop NONE)' && example cmake; } >CMakeLists.txt
    cmake -B cmake-build && cmake --install cmake-build --prefix "$PWD/by-cmake/usr"
    for root in by-*; do
        cmp shop-probes.7 "$root/usr/share/man/man7/shop-probes.7"
        install -D shop "$root/usr/bin/shop"
        assert_passes --root "$root"
        assert_contains "$output" "1 script"
    done
}

@test "sites that disagree, expressions and stripped binaries get only widths" {
    make_shop
    assert_contains "$(probes shop)" "either(uint64_t arg1);"
    assert_contains "$(probes shop)" "sum(int32_t arg1, int32_t arg2);"
    strip shop
    assert_contains "$(probes shop)" "sale(uint64_t arg1, uint64_t arg2, uint64_t arg3, int32_t arg4);"
    with_sdt odd -g <<<'int main(int string, char **argv) { DTRACE_PROBE1(app, a, 0); DTRACE_PROBE2(app, a, (short)string, 1);
        DTRACE_PROBE2(app, b, string, string * 0.5); }'
    sdtkit gen --declarations -o odd.d odd
    assert_contains "$(cat odd.d)" $'Some sites have 2 arguments.\n     */\n    probe a(int16_t arg1);'
    assert_equal "$(probes odd.d)" "$(probes odd)"
}

@test "an installed debug file is found by its build-id" {
    unshare -rm true || skip_for_lack "a mount namespace"
    [ -d /usr/lib/debug ] || skip_for_lack /usr/lib/debug
    make_shop -O0 -Wl,--build-id=0x1234abcd
    mkdir -p debug/.build-id/12
    eu-strip -f debug/.build-id/12/34abcd.debug shop
    assert_contains "$(unshare -rm sh -c 'mount --bind debug /usr/lib/debug && sdtkit gen --declarations shop')" \
        "$(example d)"
}

@test "a binary's note comes back as a provider file with the same note" {
    cat >app.d <<'END'
typedef unsigned short port;
typedef char *label;
provider app {
    /* @length item count */
    probe a(const char *item, size_t count, port where, label name, bool ok);
    /* @optional */
    probe b(double ratio, struct point *at, void (*done)(int), mystery_t what);
    probe c();
};
END
    printf '#include "app.h"\nint main(void) { APP_A("x", 1, 2, "y", 1); APP_C(); }\n' >app.c
    sdtkit gen --header -o app.h app.d && gcc app.c -o first
    sdtkit gen --declarations -o again.d first
    objcopy --dump-section .note.sdtkit=first.note first
    for input in again.d first; do
        sdtkit gen --header -o app.h $input && gcc "${STRICT[@]}" app.c -o second
        objcopy --dump-section .note.sdtkit=second.note second
        cmp first.note second.note
    done
    sdtkit gen --tracepoints first | diff - <(sdtkit gen --tracepoints app.d) | grep -c '^<' | grep -x 1
}

@test "a type in a note cannot add text to what is generated" {
    header_for app 'probe a(some_long_type_name *p);'
    printf '#include "app.h"\nint main(void) { APP_A((void *)0); }\n' >app.c
    gcc app.c
    LC_ALL=C sed 's|some_long_type_name|int a, const char b|' a.out >edited
    assert_equal "$(probes edited)" "a(const void *p);"
}

@test "for a package, each probe names the installed binaries that have it" {
    stage root
    rm root/usr/share/systemtap/tapset/app.stp root/usr/bin/same-app
    make_deb root app.deb
    make_rpm root app.rpm
    for input in app.deb app.rpm root/; do
        sdtkit gen --tapset -o app.stp $input
        sdtkit gen --bpftrace -o app.bt $input
        assert_contains "$(cat app.stp)" 'probe lib_work = process("/usr/lib/libwork.so.1.0").provider("lib").mark("work")'
        assert_contains "$(cat app.bt)" $'\n\nusdt:/usr/bin/app:app:start\n'
        assert_passes --tapset app.stp --script app.bt $input
    done
    assert_contains "$(sdtkit gen --tapset --binary /opt/app app.deb)" 'probe lib_work = process("/opt/app")'
}

@test "hyphenated names are declared with underscores, and work in stap and bpftrace" {
    # shellcheck disable=SC2016
    echo 'int main(void) { __asm__(STAP_PROBE_ASM(app, all-done, -4@$7)); }' | with_sdt app
    sdtkit gen --declarations -o app.d app
    assert_equal "$(probes app.d)" "all__done(int32_t arg1);"
    mkdir tapsets
    sdtkit gen --tapset -o tapsets/app.stp app
    stap_without_kernel -p2 -I tapsets -e 'probe app_all__done { println(probestr) }'
    assert_passes --against app.d --tapset tapsets/app.stp app
    # From the provider file, the tapset has the other spelling.
    sdtkit gen --tapset --binary app -o tapsets/app.stp app.d
    run ! stap_without_kernel -p2 -I tapsets -e 'probe app_all__done { println(probestr) }'
    assert_finds 1 tapset-mark --against app.d --tapset tapsets/app.stp app
    need_bpftrace
    sdtkit gen --bpftrace -o app.bt app
    assert_equal "$(bpftrace_lines app.bt -c ./app)" 'all__done(arg1=7)'
}

@test "a binary without probes, a damaged one and a name that cannot be declared are errors" {
    echo 'int main(void) { }' | with_sdt bare
    run -2 sdtkit gen --declarations -o out.d bare
    assert_contains "$output" "bare: error: has no probes"
    head -c 100 bare >short
    run -2 sdtkit gen --tapset -o out.d short
    assert_contains "$output" "short: error: "
    echo 'int main(void) { __asm__(STAP_PROBE_ASM(app, a.b, )); }' | with_sdt dotted
    run -2 sdtkit gen --doc -o out.d dotted
    assert_contains "$output" "app:a.b has a name that cannot be declared"
    [ ! -e out.d ]
}

@test "gen on a provider file loads no library late" {
    assert_lacks "$(LD_DEBUG=files sdtkit gen --declarations "$SUBJECTS/app.d" 2>&1)" "dynamically loaded"
    make_shop
    assert_contains "$(LD_DEBUG=files sdtkit gen --declarations shop 2>&1)" "dynamically loaded"
}

@test "the manual page shows comments as text, and groff has no complaint" {
    cat >app.d <<'END'
provider app {
    /*
     * .so /etc/passwd
     * 'bp \fBplain\fR "naïve" a-b
     *
     * @optional
     * @param next .how far
     */
    probe page(int next, void (*done)(int));
    probe bare();
};
END
    sdtkit gen --man --binary /usr/bin/app -o app.7 app.d
    groff -man -ww -Tutf8 -P-cbou app.7 2>warnings | tr -s ' \n' ' ' >text
    assert_equal "$(cat warnings)" ""
    for part in ".so /etc/passwd 'bp \\fBplain\\fR \"naïve\" a-b" "Some builds lack" usdt:/usr/bin/app:app:bare \
        "next (int) In bpftrace, arg0. In SystemTap, next_. .how far"; do
        assert_contains "$(cat text)" "$part"
    done
}

@test "--bpftrace=0.24 reads every argument, and the default script says how to get that" {
    make_values
    gcc -O2 values.c
    assert_contains "$(sdtkit gen --bpftrace values.d)" "// Argument 7, arg7, needs sdtkit gen --bpftrace=0.24."
    assert_equal "$(sdtkit gen --bpftrace=0.9 values.d)" "$(sdtkit gen --bpftrace values.d)"
    run -2 sdtkit gen --bpftrace=new values.d
    sdtkit gen --bpftrace=0.24 --binary a.out -o all.bt values.d
    assert_lacks "$(cat all.bt)" '=?'
    # shellcheck disable=SC2016
    assert_contains "$(cat all.bt)" '$arg12 = (int64)arg11;'
    assert_passes --script all.bt a.out
    assert_contains "$(sdtkit gen --bpftrace=0.24 --binary /a --binary /b values.d)" 'missing_probes = "warn"'
    need_bpftrace
    if printf '%s\n' 'bpftrace v0.24' "$(bpftrace --version)" | sort -CV; then
        bpftrace_lines all.bt -c ./a.out | hide_addresses | diff "$DATA/values.txt" -
    fi
}
