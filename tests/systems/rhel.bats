#!/usr/bin/env bats
# Stand-ins for RHEL 8, 9 and 10. Each has that release's glibc and kernel headers, and the nearest
# gcc, make and libraries that conda-forge has. The programs also run on that glibc.

load systems

# borrow_module NAME VERSION LIBRARY: describes a library in ./borrowed to pkg-config.
borrow_module() {
    printf '%s\n' "includedir=$PWD/borrowed/include" "Name: $1" "Description: $1" "Version: $2" \
        "Libs: -l$3" >"borrowed/$1.pc"
}

# conda-forge has no libbpf or Zydis, so those are this machine's. Its librpm needs newer libraries
# than these systems have, so it lives apart.
borrow_libraries() {
    conda_packages rpm-tools=4.20
    mkdir -p borrowed/include/sys borrowed/lib
    ln -s "$CONDA_DIR"/include/{rpm,popt.h} /usr/include/{bpf,Zydis,Zycore} borrowed/include
    ln -s "$(gcc -M -include sys/sdt.h -xc /dev/null | grep -o '/[^ ]*/sys/sdt.h')" borrowed/include/sys
    ln -s "$(dirname "$(readlink borrowed/include/sys/sdt.h)")/sdt-config.h" borrowed/include/sys
    for library in libbpf libZydis libZycore; do
        ln -s "$(gcc -print-file-name=$library.so)"* borrowed/lib
    done
    ln -s "$CONDA_DIR"/lib/librpm.so borrowed/lib
    RPM_LIBRARIES=$CONDA_DIR/lib
    borrow_module rpm 4.20 rpm
    borrow_module libbpf "$(pkg-config --modversion libbpf)" bpf
}

# use_system PACKAGE=VERSION...
use_system() {
    need_x86_64
    borrow_libraries
    conda_packages "$@"
    SYSROOT=$CONDA_DIR/x86_64-conda-linux-gnu/sysroot
    add_compiler "$CONDA_DIR/bin/x86_64-conda-linux-gnu-gcc" \
        -isystem "$CONDA_DIR/include" -isystem "$PWD/borrowed/include" \
        -L"$CONDA_DIR/lib" -L"$PWD/borrowed/lib" -Wl,--allow-shlib-undefined \
        -Wl,--dynamic-linker="$SYSROOT/lib64/ld-linux-x86-64.so.2",--disable-new-dtags \
        -Wl,-rpath,"$SYSROOT/lib64:$CONDA_DIR/lib:$PWD/borrowed/lib:$RPM_LIBRARIES"
    add_binutils "$CONDA_DIR"
    add_tool make "$CONDA_DIR/bin/make"
    export PKG_CONFIG_LIBDIR=$PWD/borrowed:$CONDA_DIR/lib/pkgconfig
}

# assert_runs_on_glibc VERSION
assert_runs_on_glibc() {
    echo 'int main(void) { puts(gnu_get_libc_version()); }' |
        cc -include stdio.h -include gnu/libc-version.h -xc - -o version
    assert_equal "$(./version)" "$1"
}

assert_everything_works() {
    build_here CFLAGS=-O0
    assert_no_warnings make.log
    assert_packaging_works
    assert_tracing_works package/usr/bin/heapsort
    assert_library_works usr/include "$PWD/usr/lib"
}

@test "RHEL 8 builds the packaging half, and configure refuses tracing" {
    use_system gcc_impl_linux-64=8 sysroot_linux-64=2.28 make=4.2.1 json-c=0.13 libarchive=3.3.3 \
        elfutils=0.176 zstd=1.4 xz=5.2 zlib
    assert_runs_on_glibc 2.28
    mkdir refused
    run -1 env -C refused "$SRCDIR/configure" -q
    assert_contains "$output" --disable-tracing
    build_here --disable-tracing CFLAGS=-O0
    assert_no_warnings make.log
    assert_packaging_works
}

@test "RHEL 9 builds everything, and traces" {
    use_system gcc_impl_linux-64=11 sysroot_linux-64=2.34 make=4.3 json-c=0.15 libarchive=3.5 \
        elfutils zstd xz zlib
    assert_runs_on_glibc 2.34
    assert_everything_works
}

@test "RHEL 10 builds everything, and traces" {
    use_system gcc_impl_linux-64=14 sysroot_linux-64=2.39 make=4.4.1 json-c=0.18 libarchive=3.7 \
        elfutils zstd xz zlib
    assert_runs_on_glibc 2.39
    assert_everything_works
}
