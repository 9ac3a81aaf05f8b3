# The library, built with each sanitizer, under threads that do everything at once.
load ../lib/common
load library

# stress SANITIZERS
stress() {
    local sources flags=(-O1 -g -pthread -fsanitize="$1" -fno-sanitize-recover=all -D_GNU_SOURCE "${INCLUDES[@]}")
    mapfile -t sources < <(library_sources)
    gcc "${flags[@]}" -shared -fPIC -fvisibility=hidden -o libsdtkit.so "${sources[@]}"
    gcc "${flags[@]}" -shared -fPIC -o plugin.so "$SUBJECTS/plugin.c" "$PWD/libsdtkit.so"
    gcc "${flags[@]}" -o stress "$SUBJECTS/stress.c" "$PWD/libsdtkit.so"
    assert_stress_passes
}

# ThreadSanitizer cannot start where addresses are very random.
assert_stress_passes() {
    local fired
    fired=$(setarch -R ./stress)
    assert_equal "$(sdtkit report --format=json trace | jq .count)" "$fired"
    setarch -R ./stress restart
    sdtkit report trace >/dev/null
}

@test "counts are exact under AddressSanitizer and UBSan" {
    stress address,undefined
}

@test "counts are exact under ThreadSanitizer" {
    stress thread
}

@test "a program with ThreadSanitizer gets no false report from the plain library" {
    build plugin.so -fsanitize=thread -shared -fPIC "$SUBJECTS/plugin.c"
    build stress -fsanitize=thread "$SUBJECTS/stress.c"
    assert_stress_passes
}
