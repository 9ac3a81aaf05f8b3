# The worked example as a test subject.

# What heapsort's probes report for the input "3 2 1".
# shellcheck disable=SC2034
HEAPSORT_EVENTS='input_start
buffer_resize_start
buffer_resize_done
input_done(count=3)
heap_build_start
heap_place(position=1, value=3)
heap_build_done
output_start(count=3)
output_done'

# copy_heapsort DIRECTORY: the package as its tarball has it.
copy_heapsort() {
    mkdir -p "$1"
    cp -pr "$SRCDIR"/heapsort/{LICENSE,Makefile.{am,in},aclocal.m4,build-aux,configure{,.ac}} \
        "$SRCDIR"/heapsort/{heapsort.c,m4,sdtkit.sh,probes.{d,h,stp.in},{fires,sorts}.test} "$1"
    chmod -R u+w "$1"
}

# install_heapsort PREFIX: builds with probes on.
install_heapsort() {
    copy_heapsort "$1/source"
    (cd "$1/source" && ./configure -q --enable-systemtap --prefix="$1" && make -s install) >&2
}
