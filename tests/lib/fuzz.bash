# FUZZ_SECONDS=600 turns a fuzzer's short, seeded run into a long one with a new seed.

# build_fuzzer OUTPUT SOURCE-OR-FLAG...: what these and src/base lack comes from the build, without sanitizers.
build_fuzzer() {
    local output=$1 libraries
    shift
    read -ra libraries <<<"$(make_variable SCAN_CFLAGS)"
    clang -std=gnu11 -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
        -include config.h -I"$BUILDDIR" -I"$SRCDIR/src" -DBINDIR='"/bin"' -DPKGLIBEXECDIR='"/libexec"' \
        "${libraries[@]}" "$SRCDIR"/src/base/*.c "$@" "$BUILDDIR/libinternal.a" -o "$output"
}

# run_fuzzer PROGRAM SHORT-LENGTH ARGUMENT...: the length is -runs=N or -max_total_time=SECONDS.
run_fuzzer() {
    local program=$1 length=(-seed=1 "$2")
    shift 2
    [ -z "${FUZZ_SECONDS-}" ] || length=("-max_total_time=$FUZZ_SECONDS")
    "$program" "${length[@]}" -timeout=20 -artifact_prefix="$BUILDDIR/fuzz-" "$@" 2>fuzz.log ||
        fail "$(tail -n 60 fuzz.log)"
    echo "# $(tail -n 1 fuzz.log)" >&3
}
