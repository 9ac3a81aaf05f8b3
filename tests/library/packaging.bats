# The library as it is installed.
load ../lib/common
load ../lib/trace
load library

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make -s -C "$BUILDDIR" DESTDIR="$PWD/root" install-exec-local install-library_includeHEADERS install-library_sdtHEADERS \
        install-library_pkgconfigDATA install-library_archiveDATA
    PKG_CONFIG_LIBDIR=$(dirname "$(find "$PWD/root" -name libsdtkit.pc)")
    export PKG_CONFIG_LIBDIR PKG_CONFIG_SYSROOT_DIR=$PWD/root LIBDIR=${PKG_CONFIG_LIBDIR%/*}
}

# example [--static]
example() {
    local flags
    read -ra flags <<<"$(pkg-config "$@" --cflags --libs libsdtkit)"
    gcc -O2 "${STRICT[@]}" "${SANITIZERS[@]}" "$@" -o shop "$SRCDIR/examples/libsdtkit/shop.c" "${flags[@]}"
    assert_equal "$(LD_LIBRARY_PATH=$LIBDIR ./shop trace)" "took 750 cents"
    assert_equal "$(events trace)" "shop:open(3 customers are waiting)
shop:sale(item=tea, cents=250)
shop:sale(item=cake, cents=400)
shop:sale(item=bun, cents=100)"
}

@test "the example builds with pkg-config" {
    example
    assert_contains "$(readelf -d shop)" "[libsdtkit.so.0]"
}

@test "the example builds as a static program" {
    need_no_sanitizers
    example --static
}

@test "both libraries export the same names, all versioned and documented" {
    shared=$(nm -D --defined-only "$LIBDIR/libsdtkit.so" | awk '$2 != "A" && $3 !~ /asan/ { print $3 }' | sort)
    static=$(nm -g --defined-only "$LIBDIR/libsdtkit.a" | awk '$3 && $3 !~ /asan|^DW\./ { print $3 "@@SDTKIT_0.1" }' | sort)
    assert_equal "$shared" "$static"
    while IFS=@ read -r name _; do
        grep -q "$name(" "$SRCDIR"/doc/*.3.scd || fail "no manual page has $name"
    done < <(grep -v _@ <<<"$shared")
}

@test "the library needs only libc, and has no way to print, exit or start a thread" {
    need_no_sanitizers
    assert_equal "$(readelf -d "$LIBDIR/libsdtkit.so" | grep NEEDED | grep -cvE 'libc\.so|ld-linux|ld64|libgcc_s')" 0
    nm -Du "$LIBDIR/libsdtkit.so" >needs
    grep -q malloc needs
    run -1 grep -E ' (_?exit|abort|f?printf|f?puts|fwrite|write|perror|pthread_create)@' needs
}
