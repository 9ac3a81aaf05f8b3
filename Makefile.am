AM_CPPFLAGS = -include config.h -I$(srcdir)/src -I$(srcdir)/include $(SCAN_CFLAGS) \
	-DBINDIR='"$(bindir)"' -DPKGLIBEXECDIR='"$(pkglibexecdir)"'
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wformat=2 -Wwrite-strings -Wstrict-prototypes \
	-Wmissing-prototypes $(PATH_FLAGS)
ARFLAGS = cr

bin_PROGRAMS = sdtkit
sdtkit_SOURCES = src/cli/main.c src/cli/cli.c src/cli/cli.h src/cli/command.c src/cli/command.h
sdtkit_LDADD = libinternal.a $(SCAN_LIBS)

noinst_LIBRARIES = libinternal.a
libinternal_a_SOURCES = \
	src/base/buf.c src/base/buf.h \
	src/base/command.c src/base/command.h \
	src/base/diagnostic.c src/base/diagnostic.h \
	src/base/error.c src/base/error.h \
	src/base/file.c src/base/file.h \
	src/base/json.c src/base/json.h \
	src/base/libexec.c src/base/libexec.h \
	src/base/map.c src/base/map.h \
	src/base/memory.c src/base/memory.h \
	src/base/order.h \
	src/base/printable.c src/base/printable.h \
	src/base/spelling.c src/base/spelling.h \
	src/base/terminal.c src/base/terminal.h \
	src/base/text.h \
	src/base/vec.h

# Text that the programs carry: dir/a.b becomes the string template_a_b in templates.h.
embedded =
nodist_libinternal_a_SOURCES = templates.c templates.h
templates.c: $(embedded) build-aux/embed Makefile
	$(AM_V_GEN)(cd $(srcdir) && $(SHELL) build-aux/embed source $(embedded)) >$@.tmp && mv $@.tmp $@
templates.h: $(embedded) build-aux/embed Makefile
	$(AM_V_GEN)(cd $(srcdir) && $(SHELL) build-aux/embed header $(embedded)) >$@.tmp && mv $@.tmp $@
$(libinternal_a_OBJECTS) $(sdtkit_OBJECTS): templates.h

# The roff files ship in the tarball, so only a checkout needs scdoc.
dist_man_MANS = doc/sdtkit.1
SUFFIXES = .1.scd .1 .3.scd .3 .7.scd .7
run_scdoc = $(MKDIR_P) $(@D) && $(SCDOC) <$< >$@.tmp && mv $@.tmp $@
.1.scd.1:
	$(AM_V_GEN)$(run_scdoc)
.3.scd.3:
	$(AM_V_GEN)$(run_scdoc)
.7.scd.7:
	$(AM_V_GEN)$(run_scdoc)

CLEANFILES = templates.c templates.h
MAINTAINERCLEANFILES = $(dist_man_MANS)
EXTRA_DIST = LICENSE README.md doc/autotools.md doc/building.md doc/ci.md doc/performance.md doc/rpm.md \
	doc/tutorial.md $(embedded) $(dist_man_MANS:=.scd) build-aux/embed

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/sdtkit

aclocaldir = $(datadir)/aclocal
dist_aclocal_DATA = m4/sdtkit.m4

include build-aux/example.am
include spec/local.am
include ci/local.am
include tests/local.am
include tests/lint/local.am
include tests/systems/local.am
include src/provider/local.am
include src/scan/local.am
include src/verify/tapset.am
include src/adopt/local.am
include src/record/local.am
include src/record/annotate/local.am
include src/record/declarations/local.am
include src/record/kernel/local.am
include src/trace/local.am
include src/analyse/local.am
include src/viewer/local.am
include src/live/local.am
include src/library/local.am
