# sdtkit's tracing program for another processor. Needs debian.bash.

# unpack_packages ARCHITECTURE PACKAGE...: into the current directory.
unpack_packages() {
    local architecture=$1 name deb
    shift
    for name; do
        deb=$(debian_package "$name" "$architecture") && dpkg -x "$deb" . || return
    done
}

# kernel_package METAPACKAGE ARCHITECTURE: prints the name of the package that has the kernel.
kernel_package() {
    local deb
    deb=$(debian_package "$1" "$2") && dpkg -f "$deb" Depends | cut -d' ' -f1
}

unpack_cross_libraries() {
    unpack_packages "$1" libelf1 zlib1g libbpf1 libdw1 liblzma5 libbz2-1.0 || return
    find lib usr/lib -maxdepth 2 -name '*.so*' -exec cp -P -t . {} +
    rm -r lib usr
    ln -s libelf.so.1 libelf.so
    ln -s libz.so.1 libz.so
}

# prepare_cross ARCHITECTURE: sets CROSS_LIBRARIES to a directory. Fails if a download does.
prepare_cross() {
    export CROSS_LIBRARIES=$SDTKIT_CACHE/cross/libraries-$1
    cached "$CROSS_LIBRARIES" unpack_cross_libraries "$1"
}

# cross_build PROCESSOR: sets CROSS_BUILD to a directory that has sdtkit-tracing. Each source tree
# keeps its own between runs.
cross_build() {
    export CROSS_BUILD
    CROSS_BUILD=$SDTKIT_CACHE/cross/$1-$(cksum <<<"$SRCDIR" | cut -d' ' -f1)
    mkdir -p "$CROSS_BUILD"
    (
        flock 7
        cd "$CROSS_BUILD" || exit
        # The libraries that read packages are loaded on first use, so the host's headers will do.
        [ -e Makefile ] || "$SRCDIR/configure" -q --no-recursion --host="$1-linux-gnu" \
            CFLAGS='-O1 -Werror' CPPFLAGS="-idirafter /usr/include" \
            LDFLAGS="-L$CROSS_LIBRARIES -Wl,-rpath-link,$CROSS_LIBRARIES" \
            sdtkit_cv_soname_LIB{RPM,ARCHIVE,LZMA,ZSTD,JSON}=absent \
            sdtkit_cv_soname_LIBBPF=libbpf.so.1 sdtkit_cv_soname_LIBDW=libdw.so.1 || exit
        make -s -j2 sdtkit-tracing libsdtkit.a V=0 >/dev/null
    ) 7>"$CROSS_BUILD.lock"
}
