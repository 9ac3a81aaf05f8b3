sdtkit-init(1)

# NAME

sdtkit-init - add static probes to an autotools, Meson or CMake project

# SYNOPSIS

*sdtkit init* [_option_]... [_dir_]

# DESCRIPTION

Sets up the Automake, Meson or CMake project in _dir_, or in the current
directory, for static probes. Afterwards a source of the target needs only
*#include "probes.h"* and a call such as *HELLO_START();*. Probes are off until
an option turns them on, and the project builds without sdtkit.

Beside the target's sources it creates _probes.d_; _probes.h_ and
_probes.stp.in_, which are generated from it; and the script _sdtkit.sh_. It edits
the project's RPM spec, and a _.gitignore_ if git would ignore a new file. It
prints what it changed and what to do next.

Either all of these edits are made or none is. Where it cannot be sure of one, it
changes nothing and prints the lines to add by hand; add them and run it again.

# BUILD SYSTEMS

autotools
	It creates _sdtkit.m4_ in the project's macro directory, and edits
	_configure.ac_ and the target's _Makefile.am_. The options are
	*--enable-systemtap* and *--with-tapset-install-dir*.

Meson
	It creates _sdtkit/meson.build_ and _sdtkit/sdtkit-build.sh_, and edits the
	top _meson.build_ and the file of options. A target that is in no variable
	gets the variable *sdtkit\_*_NAME_*\_target*. The options are
	*-Dsystemtap=enabled* and *-Dtapset_install_dir*.

CMake
	It creates _sdtkit/sdtkit.cmake_ and _sdtkit/sdtkit-build.sh_, and edits the
	top _CMakeLists.txt_. The options are *-DENABLE_SYSTEMTAP=ON* and
	*-DTAPSET_INSTALL_DIR*.

It learns what _configure.ac_ does by tracing it with *aclocal*(1) and
*autom4te*(1), which runs any command given to *m4_esyscmd*. It learns of a Meson
or CMake project by configuring a temporary copy, which needs the project's
dependencies. So it runs the project's code, even under *--dry-run*.

A spec gets the flags of the build system that it runs: *%configure*, *%meson*
or *%cmake*. One that runs another of the project's build systems is left for
the run that wires that one.

# OPTIONS

*--target* _name_
	A program or library that carries the probes: its name in _Makefile.am_
	(*hello*, *libyaml.la*) or its path from the top (*src/libyaml.la*). May be
	repeated. The default is the only one that the project installs; if there
	are several, they are listed and nothing changes. A library that is not
	installed brings in the libtool libraries, or the only program, that link
	it.

	In CMake it is the target's name; in Meson, its name or the variable that
	holds it. It cannot be a static library that is not installed. The build's
	test looks for the probes in these targets, but all that is installed with
	probes gets a tapset.

*--build-system* *autotools*|*meson*|*cmake*
	Which one to edit. The default is the first of these that the project has.
	Run init for each in turn, and they share the probes.

*--option* _name_
	Upstream's own option for probes: *dtrace* for *--enable-dtrace*, *with-dtrace*, a CMake
	variable, or a Meson feature (*dtrace=true* if it is a boolean). Needed only where init
	cannot tell. *systemtap* names the option that init itself gives a project.

*--system*
	Use the installed macros, and have git ignore the generated files. The spec
	gets sdtkit's RPM macros. A checkout then needs sdtkit, but a release tarball
	builds without it. Only for autotools.

*--provider* _name_
	The first half of the probes' names, a C identifier. The default is the
	name of the package's tarball, with *\_* for other characters than letters
	and digits, and *pkg\_* before a leading digit.

*--spec*
	If the project has no RPM spec, write _PACKAGE.spec_, which builds the
	tarball and packages all that it installs.

*--no-spec*
	Leave the project's spec files alone.

*-C*, *-I* _dir_, *-D* _name_[=_value_]
	How to read a _probes.d_ that exists, as in *sdtkit-gen*(1). They are
	recorded in the build's top file. _dir_ starts at the project's top.

*-n*, *--dry-run*
	Change nothing, and print a diff that *patch -p1* applies in _dir_.

# LATER RUNS

With a further *--target*, the provider gains that target. With a further
*--provider*, _NAME-probes.d_ and _NAME-probes.h_ are added.

Every run refreshes the files that init copied, unless the project's have a later
serial number, and the generated files. A copy that was edited is first saved, as
in _sdtkit.m4~_. It also upgrades the blocks that sdtkit 0.1.0 put in a spec, and
refuses one that was edited.

# PROBES THAT EXIST

Provider files are found by their content, outside directories of tests and
examples. If the project has just one, and no rules for it, init takes it over.

An Automake project with its own option and dtrace rules keeps them. It gains a
tapset, a check in *make installcheck*, and the spec's switch. If it has a tapset
already, does not use Automake, or *--system* is given, only its spec is edited.

In a directory with a spec file and no build system, only the spec is edited, in
the form that uses sdtkit's RPM macros. Where only a spec is edited, *--target* is
an installed path, such as _%{\_bindir}/hello_, for which the spec writes a tapset.

A Meson or CMake project with an option that is named after dtrace, systemtap or
usdt keeps it, and only its spec is edited.

A spec that has its own switch, such as *%bcond dtrace*, keeps it. One with rpm
4.20's *BuildSystem* tag gets a *BuildOption*. own-probes.md in sdtkit's
documentation has examples.

# FILES THAT EXIST

A _probes.d_ beside the target's sources, or the project's only provider file, is
used as it is, unless *--provider* names a provider that it lacks.

If the project has or generates another _probes.h_, the header is called
_PROVIDER-probes.h_.

A _.spec_ or _.spec.in_ file is edited if it is in the top directory, is in one
whose name starts with _rpm_, _packag_, _redhat_ or _fedora_, or is named after
the package.

# ENVIRONMENT

*ACLOCAL*, *ACLOCAL_PATH*, *AUTOM4TE*
	As for *autoreconf*(1).

*MESON*, *CMAKE*
	The commands to run, by default *meson* and *cmake*.

*SDTKIT_SETUP_FLAGS*
	Options for configuring the copy, such as *-Ddocs=false*. Use it if the
	project needs some, or builds the target only with some.

# EXIT STATUS

0 if the project is set up, or the diff was printed. 2 otherwise, and nothing has
changed.

# LIMITS

An autotools project must use Automake, in files named _Makefile.am_ or
_GNUmakefile.am_. A Meson or CMake project must have its sources below _dir_.
A target's path may have letters, digits and *\_.+@/-*. A file that init reads may
have 16 MiB. The includes and variables of one _Makefile.am_ may nest 100 deep and
expand to 64 MiB.

# EXAMPLES

```
sdtkit init
sdtkit init --target libexpat.la --target xmlwf
sdtkit init --build-system=cmake --target yaml --spec
sdtkit init --provider db --target dbd --dry-run >probes.patch
```

# SEE ALSO

*sdtkit*(1), *sdtkit-gen*(1), *sdtkit-verify*(1)
