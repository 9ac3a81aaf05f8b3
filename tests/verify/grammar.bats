#!/usr/bin/env bats
# verify and `stap -p1` must reject the same tapsets. GRAMMAR_SEED=N tries other mutations.
load subjects
load ../lib/debian

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O1 -include config.h -I"$BUILDDIR" -I"$SRCDIR/src" -o mutate "$BATS_TEST_DIRNAME/mutate-tapset.c" \
        "$SRCDIR"/src/{verify/tapset-lexer,base/buf,base/memory}.c
    LIBRARY=$(realpath "$(dirname "$(command -v stap)")/../share/systemtap/tapset")
    export LIBRARY
}

setup() {
    cd "$BATS_TEST_TMPDIR" && mkdir tapset
}

# copy_scripts DIRECTORY: into tapset/, side by side. mutate COUNT FILE...: the same, but changed.
copy_scripts() {
    local file name
    while read -r file; do
        name=${file#"$1"/}
        cp "$file" "tapset/copy-${name//\//-}"
    done < <(find "$1" -name '*.stp' -type f)
}

mutate() {
    "$BATS_FILE_TMPDIR/mutate" "${GRAMMAR_SEED:-1}" "$1" tapset "${@:2}"
}

# The kernel that verify assumes: the newest, with every option on.
make_newest_kernel() {
    stand_in_kernel kernel
    echo 99.0 >kernel/include/config/kernel.release
    grep -rhoE 'CONFIG_\w+' tapset "$LIBRARY" | sort -u | sed -E 's/$/=y/; s/(_HZ|_CPUS)=y/\1=9999/' >kernel/.config
}

# One run of stap reads all of tapset/ as a library, and with -v it shows every error.
rejected_by_stap() {
    make_newest_kernel
    SYSTEMTAP_DIR=$PWD/cache stap -v -r "$PWD/kernel" -a x86_64 -p1 -I tapset -e 'probe never { }' >/dev/null 2>stap.log || true
    grep -q '^Pass 1: parsed' stap.log || fail "stap did not finish:" "$(tail stap.log)"
    grep -aE '^\s*(saw|at|in expansion of macro):' stap.log | grep -aoE ' tapset/[^ :]+\.stp' | tr -d ' ' | sort -u
}

# A macro that no file defines is only a warning to verify, since another package may have it.
rejected_by_verify() {
    # In batches, since thousands of copies of the same aliases are past verify's limit on steps.
    printf '%s\n' tapset/*.stp |
        xargs -n 300 sdtkit verify "$LIBRARY"/*.stpm "$LIBRARY"/linux/*.stpm >verify.log 2>&1 || true
    grep -aE '\[tapset-(syntax|unchecked)\]$' verify.log | cut -d: -f1 | sort -u
}

# assert_agreement LEAST-ACCEPTED LEAST-REJECTED
assert_agreement() {
    local total rejected
    rejected_by_verify >by-verify
    # A macro that calls itself, which verify refuses, would crash stap.
    sed -n 's/:.* macros are nested deeper than the limit .*//p' verify.log | xargs rm -f
    rejected_by_stap >by-stap
    diff by-stap by-verify >differences || fail "rejected only by stap (<) or only by verify (>):" "$(cat differences)" \
        "$(grep -aFf <(sed -n 's/^[<>] //p' differences) stap.log verify.log | grep -aE ' at |syntax|unchecked' | head -40)"
    total=$(find tapset -name '*.stp' | wc -l) rejected=$(wc -l <by-stap)
    echo "# $total files, of which both reject $rejected" >&3
    ((total - rejected >= $1 && rejected >= $2))
}

@test "SystemTap's library, for every architecture and runtime" {
    copy_scripts "$LIBRARY"
    cp "$SUBJECTS/language.stp" tapset
    assert_agreement 400 0
    assert_lacks "$(cat by-stap)" language.stp
}

@test "mutations of SystemTap's library" {
    local scripts
    mapfile -t scripts < <(find "$LIBRARY" -name '*.stp' -type f -size +0 | LC_ALL=C sort)
    mutate 10 "${scripts[@]}"
    assert_agreement 200 1000
}

@test "mutations of a script that has every construct" {
    mutate 4000 "$SUBJECTS/language.stp"
    assert_agreement 400 2000
}

@test "SystemTap's examples, and mutations of them" {
    local package scripts
    need_dpkg
    package=$(debian_package systemtap-doc) || skip_for_download systemtap-doc
    dpkg-deb -x "$package" doc
    copy_scripts doc
    mapfile -t scripts < <(printf '%s\n' tapset/*.stp | LC_ALL=C sort)
    mutate 5 "${scripts[@]}"
    assert_agreement 200 400
}
