#!/usr/bin/env bats
# configure refuses a dependency that is older than the manual allows, and ci/setup.sh installs them.

load systems

# documented NAME: the version in that row of the manual's table.
documented() {
    sed -n "s/^| $1 | \([0-9.]*\) |.*/\1/p" "$SRCDIR/doc/installing.md"
}

# What configure finds before the checks under test is found once.
configure_here() {
    cp "$BATS_FILE_TMPDIR/config.cache" .
    "$SRCDIR/configure" -q -C --no-create --no-recursion "$@"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    "$SRCDIR/configure" -q -C --no-create --no-recursion --disable-tracing
    sed -i '/^pkg_cv_/d; /^ac_cv_env_/d' config.cache
}

@test "the manual's table has the versions that configure checks" {
    assert_equal "$(sed -n 's/^| \([^|]*\) | \([0-9.]*\) |.*/\2/p' "$SRCDIR/doc/installing.md")" \
        "$(sed -n 's/^m4_define(\[OLDEST_.*\], \[\(.*\)\])$/\1/p' "$SRCDIR/build-aux/m4/oldest.m4")"
}

@test "a library that is too old is refused by name, and the oldest is accepted" {
    export PKG_CONFIG_PATH=$PWD
    sed "s/^Version:.*/Version: $(documented json-c)/" "$(pkg-config --path json-c)" >new.pc
    mv new.pc json-c.pc
    configure_here --disable-tracing
    sed -i 's/^Version:.*/Version: 0.12.1/' json-c.pc
    run -1 configure_here --disable-tracing
    assert_contains "$output" "sdtkit needs json-c $(documented json-c) or later"
}

@test "a compiler that is too old is refused" {
    run -1 configure_here CC=gcc CPPFLAGS='-U__GNUC__ -D__GNUC__=7'
    assert_contains "$output" "sdtkit needs gcc $(documented gcc) or later"
    add_tool clang-11 /bin/sh -c 'echo 11' --
    run -1 configure_here CLANG=clang-11
    assert_contains "$output" "sdtkit needs clang $(documented clang) or later"
    assert_contains "$output" --disable-tracing
}

@test "packages are installed with dnf on an image that has no awk" {
    for tool in getconf sort; do ln -s "$(command -v $tool)" "$TOOLS"; done
    add_tool id /bin/sh -c 'echo 0' --
    add_tool rpm "$(type -P false)"
    add_tool dnf "$(type -P echo)" dnf
    run -0 env -C "$SRCDIR" PATH="$TOOLS" /bin/sh -c '. ci/setup.sh && install_packages build'
    assert_contains "${lines[-1]}" "dnf -y -q install autoconf automake"
    assert_contains "${lines[-1]}" " gawk "
    assert_lacks "${lines[-1]}" " - "
}
