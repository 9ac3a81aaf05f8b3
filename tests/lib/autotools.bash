# For tests of packages that use m4/sdtkit.m4.

# shellcheck disable=SC2034
TAPSETS=share/systemtap/tapset

# probes_in PATH...: provider:probe, as binutils sees them.
probes_in() {
    readelf -n "$@" | awk '$1 == "Provider:" { p = $2 } $1 == "Name:" { print p ":" $2 }' | sort -u
}

# assert_probe_count FILE COUNT
assert_probe_count() {
    [ -f "$1" ] || fail "$1 does not exist"
    assert_equal "$(probes_in "$1" | wc -l)" "$2"
}

# Leaves on PATH everything but sdtkit and SystemTap's programs.
hide_sdtkit_and_dtrace() {
    mkdir "$BATS_TEST_TMPDIR/bin"
    find /usr/bin/ /bin/ -mindepth 1 -maxdepth 1 ! -name 'sdtkit*' ! -name dtrace ! -name 'stap*' \
        -exec ln -sf -t "$BATS_TEST_TMPDIR/bin" {} +
    PATH=$BATS_TEST_TMPDIR/bin
}

# Prints a flag with which the compiler behaves as if SystemTap's header were not installed.
without_sdt_header() {
    mkdir -p "$BATS_TEST_TMPDIR/absent/sys"
    echo '#include <no/such/sdt.h>' >"$BATS_TEST_TMPDIR/absent/sys/sdt.h"
    echo "-I$BATS_TEST_TMPDIR/absent"
}

# write FILE <TEXT
write() {
    mkdir -p "$(dirname "$1")"
    cat >"$1"
}

# Runs autoreconf in the current directory, with the macros under test.
bootstrap() {
    mkdir -p m4
    cp "$SRCDIR/m4/sdtkit.m4" m4
    WARNINGS=all,error autoreconf -i
}

# A recursive libtool package. Provider "app" spans a C program, a C++ program and a conditional
# one. Provider "core" spans a shared library, its two convenience libraries and a plugin.
make_libtool_package() {
    write configure.ac <<'END'
AC_INIT([suite], [1])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Werror])
AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT
AC_SUBST([API], [2.0])
AC_ARG_ENABLE([extra])
AM_CONDITIONAL([EXTRA], [test "$enable_extra" = yes])
SDTKIT_INIT
SDTKIT_PROVIDER([lib/core.d], [lib/libcore-@API@.la lib/libleft.la lib/libright.la
                               plugin/plugin.la], [lib/core-probes.h])
SDTKIT_PROVIDER([src/probes.d], [src/one src/cxx/two src/extra], [], [src/app-more.stp.in])
AC_CONFIG_FILES([Makefile lib/Makefile src/Makefile plugin/Makefile])
AC_OUTPUT
END
    write Makefile.am <<<$'ACLOCAL_AMFLAGS = -I m4\nSUBDIRS = lib src plugin'
    write lib/Makefile.am <<'END'
lib_LTLIBRARIES = libcore-@API@.la
libcore_@API@_la_SOURCES = core.c
libcore_@API@_la_LIBADD = libleft.la libright.la
libcore_@API@_la_LDFLAGS = -version-info 3:1:0
noinst_LTLIBRARIES = libleft.la libright.la
libleft_la_SOURCES = left.c
libright_la_SOURCES = right.c
libright_la_CPPFLAGS = -DOWN_FLAGS
@SDTKIT_RULES@
END
    write plugin/Makefile.am <<'END'
pkglib_LTLIBRARIES = plugin.la
plugin_la_LDFLAGS = -module -avoid-version
@SDTKIT_RULES@
END
    write src/Makefile.am <<'END'
bin_PROGRAMS = one
nobase_libexec_PROGRAMS = cxx/two
cxx_two_SOURCES = cxx/two.cc
if EXTRA
sbin_PROGRAMS = extra
endif
one_LDADD = ../lib/libcore-@API@.la
@SDTKIT_RULES@
END
    write lib/core.d <<<'provider core { probe call(int n); probe left(int n); probe right(int n); };'
    write src/probes.d <<'END'
provider app {
    probe start(const char *name);
    /* @optional */
    probe extra();
};
END
    write src/app-more.stp.in <<'END'
// Written by hand.
probe app_main = process("@SDTKIT_BINARY@").function("main").call { modules = "@SDTKIT_BINARY@" }
END
    local name
    for name in left right; do
        write lib/$name.c <<END
#include "core-probes.h"
void $name(int n) { if (CORE_${name^^}_ENABLED()) CORE_${name^^}(n); }
END
    done
    write lib/core.c <<'END'
#include "core-probes.h"
void left(int n), right(int n);
void call(int n) { CORE_CALL(n); left(n + 1); right(n + 2); }
END
    write plugin/plugin.c <<<$'#include "core-probes.h"\nvoid plug(int n) { if (CORE_CALL_ENABLED()) CORE_CALL(n); }'
    write src/one.c <<<$'#include "probes.h"\nvoid call(int n);\nint main(void) { APP_START("one"); call(1); }'
    write src/cxx/two.cc <<<$'#include "probes.h"\nint main() { APP_START("two"); }'
    write src/extra.c <<<$'#include "probes.h"\nint main(void) { APP_EXTRA(); }'
    bootstrap
}
