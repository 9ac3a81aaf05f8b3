# Loaded by every test file. BUILDDIR names the build under test; `make check` sets it.

bats_require_minimum_version 1.5.0

SRCDIR=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILDDIR=${BUILDDIR:-$SRCDIR/build}
export SRCDIR BUILDDIR PATH=$BUILDDIR:$PATH LC_ALL=C.UTF-8

# shellcheck source=tests/lib/stand-in-kernel.bash
. "$SRCDIR/tests/lib/stand-in-kernel.bash"

# Builds that the tests run must not inherit the jobs, variables or depth of `make check`.
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES TESTS TEST_LOGS TEST_SUITE_LOG CC CFLAGS CPPFLAGS \
    LDFLAGS

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    skip_if_file_skipped
}

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
    [ "$1" = "$2" ] || fail "expected:" "$2" "got:" "$1"
}

# assert_contains TEXT PART
assert_contains() {
    [[ $1 == *"$2"* ]] || fail "expected to find:" "$2" "in:" "$1"
}

# assert_lacks TEXT PART
assert_lacks() {
    [[ $1 != *"$2"* ]] || fail "did not expect to find:" "$2" "in:" "$1"
}

# wait_until COMMAND...
wait_until() {
    local _
    for _ in $(seq 1500); do
        "$@" && return
        sleep 0.02
    done
    fail "timed out waiting for: $*"
}

# Bats 1.8 cannot skip from setup_file. There this fails, so that `|| return 0` can follow it, and
# setup then skips each test.
skip_because() {
    [ -z "$BATS_TEST_NAME" ] || skip "$1"
    export FILE_SKIP=$1
    return 1
}

# A file that skips from setup_file and has its own setup must call this there.
skip_if_file_skipped() {
    [ -z "${FILE_SKIP-}" ] || skip "$FILE_SKIP"
}

# These two are the only reasons to skip that ci/test accepts. The condition must not come from
# sdtkit, or a regression would become a skip.
skip_for_lack() {
    skip_because "this machine lacks $1"
}

skip_for_download() {
    skip_because "cannot download $1"
}

need_x86_64() {
    [ "$(uname -m)" = x86_64 ] || skip_for_lack "an x86-64 processor"
}

need_dpkg() {
    command -v dpkg >/dev/null || skip_for_lack "Debian's package tools"
}

# For `make check` in a tree that was configured with --disable-tracing, which ci/test never does.
need_tracing() {
    grep -qx 'S\["TRACING_TRUE"\]=""' "$BUILDDIR/config.status" || skip "configured with --disable-tracing"
}

make_variable() {
    sed -n "s/^$1 = //p" "$BUILDDIR/Makefile"
}

# A libsdtkit that was built with sanitizers needs programs that have them too.
sanitizer_flags() {
    make_variable CFLAGS | grep -o -- '-f[a-z-]*sanitize[^ ]*' | xargs
}

need_bpftrace() {
    bpftrace -e 'BEGIN { exit(); }' >/dev/null 2>&1 ||
        skip_for_lack "permission to load BPF programs"
}

# Runs stap on a stand-in for a kernel tree, which is enough for -L and -p2.
stap_without_kernel() {
    local tree=$BATS_FILE_TMPDIR/kernel-tree
    [ -d "$tree" ] || stand_in_kernel "$tree"
    SYSTEMTAP_DIR=$BATS_FILE_TMPDIR/systemtap stap -r "$tree" "$@"
}
