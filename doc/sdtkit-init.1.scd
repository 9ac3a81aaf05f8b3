sdtkit-init(1)

# NAME

sdtkit-init - add static probes to an autotools project

# SYNOPSIS

*sdtkit init* [_option_]... [_dir_]

# DESCRIPTION

Sets up the Automake project in _dir_, or in the current directory, for static
probes. Afterwards a source of the target needs only *#include "probes.h"* and a
call such as *HELLO_START();*.

It creates _sdtkit.m4_ in the project's macro directory; _probes.d_, with one
probe, beside the target's sources; and _probes.h_ and _probes.stp.in_, which are
generated from it. It edits _configure.ac_, the target's _Makefile.am_ and the
project's RPM spec, and a _.gitignore_ if git would ignore a new file. It prints
what it changed and what to do next.

Either all of these edits are made or none is. Where it cannot be sure of one, it
changes nothing and prints the lines to add by hand; add them and run it again.

It learns what _configure.ac_ does by tracing it with *aclocal*(1) and
*autom4te*(1). Like *autoreconf*(1), that runs any command which _configure.ac_
gives to *m4_esyscmd*, even under *--dry-run*.

# OPTIONS

*--target* _name_
	A program or library that carries the probes: its name in _Makefile.am_
	(*hello*, *libyaml.la*) or its path from the top (*src/libyaml.la*). May be
	repeated. The default is the only one that the project installs; if there
	are several, they are listed and nothing changes. A library that is not
	installed brings in the libtool libraries, or the only program, that link
	it.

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
	recorded in _configure.ac_. _dir_ starts at the project's top.

*-n*, *--dry-run*
	Change nothing, and print a diff that *patch -p1* applies in _dir_.

# LATER RUNS

With a further *--target*, the provider gains that target. With a further
*--provider*, _NAME-probes.d_ and _NAME-probes.h_ are added. Once targets are in
several directories, the top _Makefile.am_ gets *@SDTKIT_RULES@* too.

Every run refreshes _sdtkit.m4_, unless the project's copy has a later serial
number. A copy that was edited is first saved as _sdtkit.m4~_. Nothing else
changes.

# FILES THAT EXIST

A _probes.d_ beside the target's sources, or the project's only one, is used as
it is, unless *--provider* names a provider that it lacks.

If the project has or generates another _probes.h_, the header is called
_PROVIDER-probes.h_.

A _.spec_ or _.spec.in_ file is edited if it is in the top directory, is in one
whose name starts with _rpm_, _packag_, _redhat_ or _fedora_, or is named after
the package.

# ENVIRONMENT

*ACLOCAL*, *ACLOCAL_PATH*, *AUTOM4TE*
	As for *autoreconf*(1).

# EXIT STATUS

0 if the project is set up, or the diff was printed. 2 otherwise, and nothing has
changed.

# LIMITS

The project must use Automake, in files named _Makefile.am_ or _GNUmakefile.am_.
A target's path may have letters, digits and *\_.+@/-*. A file that init reads may
have 16 MiB. The includes and variables of one _Makefile.am_ may nest 100 deep and
expand to 64 MiB.

# EXAMPLES

```
sdtkit init
sdtkit init --target libexpat.la --target xmlwf
sdtkit init --provider db --target dbd --dry-run >probes.patch
```

# SEE ALSO

*sdtkit*(1), *sdtkit-gen*(1), *sdtkit-verify*(1)
