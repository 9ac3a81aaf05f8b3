# Programs to trace, and ways to read what they did. Load it after common and trace.

SUBJECTS=$SRCDIR/tests/record/subjects

# build OUTPUT SOURCE [FLAG]...: compiles a subject into the directory that the file's tests share.
build() {
    local output=$BATS_FILE_TMPDIR/$1 source=$SUBJECTS/$2 compiler=${COMPILER:-gcc}
    shift 2
    mkdir -p "$(dirname "$output")"
    "$compiler" -O2 -pthread -I"$BATS_FILE_TMPDIR" -o "$output" "$source" "$@"
}

# build_with_library OUTPUT SOURCE
build_with_library() {
    local sanitizers
    read -ra sanitizers <<<"$(sanitizer_flags)"
    gcc -O2 "${sanitizers[@]}" -I"$BIN" -I"$SRCDIR/include" -o "$BIN/$1" "$2" "$BUILDDIR/libsdtkit.a"
}

# app has our header's sites; app-short and its plugin have the one-byte sites of <sys/sdt.h>.
build_subjects() {
    local name
    for name in app plugin; do
        sdtkit gen --header -o "$BATS_FILE_TMPDIR/$name.h" "$SUBJECTS/$name.d"
    done
    build plugins/libplugin.so plugin.c -shared -fPIC
    build short/libplugin.so plugin.c -shared -fPIC -DSDTKIT_USE_SYS_SDT_H
    build app app.c -Wl,--enable-new-dtags,-rpath,\$ORIGIN/plugins
    build app-short app.c -DSDTKIT_USE_SYS_SDT_H -Wl,--enable-new-dtags,-rpath,\$ORIGIN/short
    build app-static app.c -static 2>/dev/null
    export PATH=$BATS_FILE_TMPDIR:$PATH BIN=$BATS_FILE_TMPDIR
}

need_to_attach() {
    [ "$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0)" = 0 ] ||
        skip_for_lack "Yama's permission to attach"
}

# record ARGUMENT...: must succeed, and leaves ./trace, $output and $stderr.
record() {
    run -0 --separate-stderr timeout 120 sdtkit record -f -o trace "$@"
}

# count EVENT [TRACE]
count() {
    sdtkit report --format=json "${2:-trace}" 2>/dev/null |
        jq --arg name "$1" '[.events[] | select(.name == $name) | .count] | add // 0'
}

# label_count SPAN LABEL: how many of the trace's spans have that label.
label_count() {
    sdtkit report --format=json trace | jq --arg name "$1" --arg wanted "$2" \
        '.spans[] | select(.name == $name) | .groups[] | select(.label == $wanted) | .count'
}

# Each thread's ticks must count up from 0, so none is missing, repeated or out of order.
assert_ticks_in_order() {
    sdtkit dump --event app:tick trace | awk -F'[ =,)]+' '
        $5 != 0 && $5 != next_tick[$3] || $7 != -$5 { print "out of order: " $0; exit 1 }
        { next_tick[$3] = $5 + 1 }'
}

has_events() {
    [ -n "$(sdtkit dump trace 2>/dev/null | head -n 3 | tail -n +3)" ]
}

# Moves to a directory that holds sdtkit and the subjects, and sets $as_user to a prefix that runs a
# command there without privileges.
become_ordinary() {
    ORDINARY=$(mktemp -d)
    cp -r "$BUILDDIR/sdtkit" "$BUILDDIR/sdtkit-tracing" "$BIN"/app* "$BIN/plugins" "$ORDINARY"
    chmod -R a+rwX "$ORDINARY"
    cd "$ORDINARY" || return
    PATH=$ORDINARY:$PATH
    as_user=(env)
    # shellcheck disable=SC2034
    [ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
}

teardown() {
    # Ends any `app wait`.
    touch stop
    [ -z "${ORDINARY-}" ] || { sleep 0.1 && rm -rf "$ORDINARY"; }
}
