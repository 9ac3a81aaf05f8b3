# What the tests of libsdtkit share. Load it after common.

SUBJECTS=$SRCDIR/tests/library/subjects
export SDTKIT=$BUILDDIR/sdtkit

read -ra SANITIZERS <<<"$(sanitizer_flags)"
INCLUDES=(-I"$SRCDIR/include" -I"$SUBJECTS")
STRICT=(-Wall -Wextra -Wpedantic -Wshadow -Wformat=2 -Werror)

# build OUTPUT ARGUMENT...: compiles with $COMPILER, and links the shared library.
build() {
    "${COMPILER:-gcc}" -O2 -pthread -D_GNU_SOURCE "${STRICT[@]}" "${SANITIZERS[@]}" "${INCLUDES[@]}" \
        -Wl,--build-id -o "$@" -L"$BUILDDIR" -Wl,-rpath,"$BUILDDIR" -lsdtkit
}

# compile ARGUMENT... <SOURCE
compile() {
    "${COMPILER:-gcc}" -O2 "${INCLUDES[@]}" -c -o compiled.o "$@" -
}

# library_sources: what to compile to get the library with other flags, or for another processor.
library_sources() {
    printf '%s\n' "$SRCDIR"/src/library/*.c "$SRCDIR"/src/runtime/{buffers,call,memory}.c \
        "$SRCDIR/src/trace/format.c" -I"$SRCDIR/src" -I"$SRCDIR/include" -D_GNU_SOURCE '-DBINDIR=""'
}

# counts TRACE: "COUNT EVENT" for each event.
counts() {
    sdtkit dump "$1" | awk '{ sub(/\(.*/, "", $4); n[$4]++ } END { for (e in n) print n[e], e }' | sort -k2
}

need_sleds() {
    need_x86_64
}

need_no_sanitizers() {
    [ "${#SANITIZERS[@]}" = 0 ] || skip "this build has sanitizers"
}

# What `values` fires, as dump prints it.
expected_values() {
    cat <<'END'
app:bare
app:step(number=1, text=one)
app:widths(a=-1, b=255, c=-3, d=65535, e=-5, f=4294967295, g=-7, h=18446744073709551615, i=0x10, j=0.500000, k=1, l=<unreadable>)
app:plain(100% plain)
app:note(-1 ff   "q" 2.50 -9 0x20 z|ab |\x09ok)
app:raw(abc 0x30)
END
}
