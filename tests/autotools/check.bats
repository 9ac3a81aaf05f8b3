#!/usr/bin/env bats
# sdtkit.sh checks by name where there is no sdtkit. It must give the verdicts of `sdtkit verify`.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/autotools
load ../lib/heapsort

# Stages "single", a program, and "suite", whose two providers span programs and libraries.
setup_file() {
    mkdir "$BATS_FILE_TMPDIR"/{single,suite}
    cd "$BATS_FILE_TMPDIR/single" && copy_heapsort .
    ./configure -q --enable-systemtap --prefix=/usr && make -s install DESTDIR="$PWD/stage"
    sed /HEAPSORT_OUTPUT_DONE/d heapsort.c | gcc -DSDTKIT_PROBES -I. -xc - -o lacks-one
    gcc heapsort.c -o off
    cd ../suite && make_libtool_package
    ./configure -q --enable-systemtap --enable-extra --prefix=/usr --libdir=/usr/lib
    make -s -j2 install DESTDIR="$PWD/stage"
}

# verdicts PACKAGE 1|0 CHANGE: prints the script's and verify's, once CHANGE has run in /usr.
verdicts() {
    local root=$BATS_TEST_TMPDIR/root package=$BATS_FILE_TMPDIR/$1 file against=() by_name=passes
    rm -rf "$root" && cp -a "$package/stage" "$root"
    (cd "$root/usr" && package=$package tapsets=$TAPSETS sh -ec "$3") || return
    for file in "$package"/{,lib/,src/}*.d; do
        [ -f "$file" ] || continue
        against+=(--against "$file")
        sh "$SRCDIR/m4/sdtkit.sh" check "$file" "$2" "$root" "/usr/$TAPSETS" >&2 || by_name=fails
    done
    [ "$2" = 1 ] || against=(--none)
    sdtkit verify --root "$root" "${against[@]}" >&2 && echo $by_name passes || echo $by_name fails
}

# assert_table <ROWS: each is VERDICT PACKAGE 1|0 CHANGE.
assert_table() {
    local verdict package switch change
    while read -r verdict package switch change; do
        echo "$package: $change"
        assert_equal "$(verdicts "$package" "$switch" "$change")" "$verdict $verdict"
    done
}

@test "both pass a sound install" {
    assert_table <<'END'
passes single 1 true
passes single 1 strip bin/heapsort
passes single 1 mv bin/heapsort bin/real; ln -s real bin/heapsort
passes single 1 mv bin/heapsort bin/real; ln -s /usr/bin/real bin/heapsort
passes suite 1 true
passes suite 1 rm lib/*.a lib/*.la lib/suite/*.a
passes suite 1 rm lib/suite/plugin.* $tapsets/core-plugin-*
END
}

@test "both fail an install that has lost a probe, or whose aliases are dead" {
    assert_table <<'END'
fails single 1 cp $package/lacks-one bin/heapsort
fails single 1 cp $package/off bin/heapsort
fails single 1 strip -R .note.stapsdt bin/heapsort
fails single 1 mkdir sbin; mv bin/heapsort sbin
fails single 1 mv bin/heapsort bin/real; echo 'exec /usr/bin/real' >bin/heapsort
fails single 1 cp bin/heapsort bin/copy; cp $package/lacks-one bin/heapsort
fails single 1 sed -i s,/usr/bin,/usr/local/bin, $tapsets/heapsort.stp
fails single 1 sed -i '/^probe heapsort_output_done/,/^}/d' $tapsets/heapsort.stp
fails suite 1 cp /bin/true libexec/cxx/two
fails suite 1 cp sbin/extra lib/suite/plugin.so
fails suite 1 strip -R .note.stapsdt lib/libcore-2.0.so.3.0.1
fails suite 1 cp lib/suite/plugin.so lib/libcore-2.0.so.3.0.1
fails suite 1 mv bin/one bin/uno
fails suite 1 mv lib/suite/plugin.so lib/moved.so
END
}

@test "with probes off, both pass only what the toolchain links in" {
    {
        cat <<'END'
passes single 0 rm -r share; cp $package/off bin/heapsort
fails single 0 rm -r share
fails single 0 cp $package/off bin/heapsort
END
        for provider in libstdcxx libgcc libc libm libpthread rtld libother; do
            printf '#include <sys/sdt.h>\nint main(void) { STAP_PROBE(%s, p); }\n' $provider |
                gcc -xc - -o $provider
            [ $provider = libother ] && verdict=fails || verdict=passes
            echo "$verdict single 0 rm -r share; cp $PWD/$provider bin/heapsort"
        done
    } >table
    assert_table <table
}

@test "the script, which is told that there must be a tapset, fails without one, its root or readelf" {
    assert_equal "$(verdicts single 1 'rm -r share')" 'fails passes'
    run -1 sh "$SRCDIR/m4/sdtkit.sh" check "$SRCDIR/heapsort/probes.d" 0 empty "/usr/$TAPSETS"
    mkdir empty
    hide_sdtkit_and_dtrace
    rm "$PATH/readelf"
    run ! sh "$SRCDIR/m4/sdtkit.sh" check "$SRCDIR/heapsort/probes.d" 0 empty "/usr/$TAPSETS"
}
