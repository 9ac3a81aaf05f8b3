# For tests that build sdtkit as another system would. They put that system's tools in ./bin, which
# comes first on the PATH.

load ../lib/common
load ../lib/conda
load ../lib/debian
load ../lib/heapsort
load ../lib/rpm

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    TOOLS=$PWD/bin
    mkdir "$TOOLS"
    PATH=$TOOLS:$PATH
}

# add_tool NAME PROGRAM [ARGUMENT]...
add_tool() {
    local name=$1
    shift
    printf '#!/bin/bash\nexec %s "$@"\n' "$(printf '%q ' "$@")" >"$TOOLS/$name"
    chmod +x "$TOOLS/$name"
    hash -r
}

# add_compiler PROGRAM [ARGUMENT]...: a distribution's compiler asks for a build-id by itself.
add_compiler() {
    add_tool gcc "$@" -Wl,--build-id
    add_tool cc "$TOOLS/gcc"
}

# add_binutils PREFIX
add_binutils() {
    for tool in ar nm objcopy ranlib readelf strip; do
        add_tool $tool "$1/bin/x86_64-conda-linux-gnu-$tool"
    done
}

# The newest compilers use this machine's headers and libraries, so that what they build runs here.
use_newest_gcc() {
    need_x86_64
    local multiarch
    multiarch=$(gcc -print-multiarch)
    conda_packages gcc_impl_linux-64=16
    add_compiler "$CONDA_DIR/bin/x86_64-conda-linux-gnu-gcc" --sysroot=/ -B"/usr/lib/$multiarch" \
        -idirafter "/usr/include/$multiarch" -Wl,-rpath-link,"/usr/lib/$multiarch"
    add_binutils "$CONDA_DIR"
    assert_contains "$(gcc -dumpfullversion)" 16.
}

use_newest_clang() {
    need_x86_64
    conda_packages clang=23
    add_tool clang "$CONDA_DIR/bin/clang" --no-default-config --target=x86_64-linux-gnu --sysroot=/
    assert_contains "$(clang -dumpversion)" 23.
}

# copy_source DIRECTORY
copy_source() {
    mkdir "$1"
    tar -C "$SRCDIR" --exclude=./{.git,build,node_modules,rpms} --exclude=autom4te.cache -c . | tar -C "$1" -x
}

# build_here [CONFIGURE-ARGUMENT]...: builds and installs sdtkit, and puts it first on the PATH.
build_here() {
    mkdir build
    (cd build && "$SRCDIR/configure" -q --disable-dependency-tracking --prefix="$PWD/../usr" "$@")
    make -s -C build -j"$(nproc)" install >make.log 2>&1 || fail "$(<make.log)"
    PATH=$PWD/usr/bin:$PATH
}

assert_no_warnings() {
    assert_equal "$(grep -E ':[0-9]+: warning: ' "$1")" ""
}

# Builds heapsort's packages with the tools on the PATH, and checks them with the sdtkit there.
# shellcheck disable=SC2154
assert_packaging_works() {
    make_tarball .
    build_rpm . "$HEAPSORT_SPEC" --with sdtkit "$@"
    assert_probes_on heapsort.rpm
    mkdir package
    rpm2cpio heapsort.rpm | cpio --quiet -id -D package
    sdtkit list --format=json heapsort.rpm >probes.json
    sdtkit verify --strict --baseline probes.json --root package
    for suffix in gz xz zst; do
        tar -C package -caf heapsort.tar.$suffix usr
        sdtkit verify --strict --baseline probes.json heapsort.tar.$suffix
    done
    sed -i s/input_done/input_over/ probes.json
    run -1 sdtkit verify --baseline probes.json heapsort.rpm
    assert_contains "$output" heapsort:input_over
}

# assert_tracing_works HEAPSORT
assert_tracing_works() {
    sdtkit cover --against "$SRCDIR/heapsort/probes.d" -- "$1" <<<"3 2 1"
    run -1 sdtkit cover --against "$SRCDIR/heapsort/probes.d" -- "$1" <<<1
    assert_contains "$output" heapsort:heap_place
    sdtkit record --kernel -o trace -- "$1" <<<"3 2 1"
    run -0 sdtkit dump trace
    assert_contains "$output" "heapsort:input_done(count=3)"
    assert_contains "$(sdtkit report trace)" heapsort:input
}

# assert_library_works INCLUDE-DIRECTORY LIBRARY-DIRECTORY
assert_library_works() {
    cc -I"$1" "$SRCDIR"/examples/libsdtkit/*.c -L"$2" -Wl,-rpath,"$2" -lsdtkit -o shared
    sdtkit cover -- ./shared
    cc -I"$1" "$SRCDIR"/examples/libsdtkit/*.c "$2/libsdtkit.a" -pthread -o static
    sdtkit cover -- ./static
}
