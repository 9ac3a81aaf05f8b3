#!/usr/bin/env bats
# The quick part of other systems' builds: link-time optimisation, which Fedora, RHEL and openSUSE
# build every package with, and clang.

load systems

# One partition for each file parts top-level asm from its users for certain. -O0 keeps it quick.
@test "sdtkit links and traces with LTO" {
    build_here --enable-systemtap CFLAGS='-O0 -flto=auto -flto-partition=1to1'
    assert_no_warnings make.log
    assert_tracing_works build/heapsort/heapsort
    assert_library_works usr/include "$PWD/usr/lib"
}

# The agent can have no relocations, and compilers differ in where they need one.
@test "clang builds the agent" {
    need_x86_64
    "$SRCDIR/configure" -q --no-recursion CC=clang
    make -s agent.bin
}
