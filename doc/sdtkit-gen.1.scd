sdtkit-gen(1)

# NAME

sdtkit-gen - write a header, tapset, bpftrace script or reference from a provider file or a binary

# SYNOPSIS

*sdtkit gen* _output_ [_option_]... _input_

# DESCRIPTION

Reads the probes of _input_, which is a provider file, or a binary, directory or
package as in *sdtkit-verify*(1). For a provider file, the output depends
only on the input, its base name and the options. With *-o* it is replaced in one
step, and after an error it is as it was.

A binary's arguments get their names and types from its note of declarations.
Without one, an argument takes those of the variable that DWARF puts in the
operand's place, unless sites disagree; or else only its width and sign. DWARF
is read from the binary, or from _/usr/lib/debug/.build-id_. Probes are sorted by
name, and have the arguments that all their sites have.

# OUTPUTS

*--header*
	C and C++ macros: *PROVIDER\_PROBE(*_arguments_*)* fires a probe, and
	*PROVIDER\_PROBE\_ENABLED()* tells whether a tracer is attached to it. The
	header needs no object file and no library. Probes are on unless
	*SDTKIT_PROBES* is defined to 0.

*--tapset*
	A SystemTap alias *provider\_probe* for each probe, with a variable for each
	argument and *probestr*, such as "heap_place(position=1, value=3)". A string
	that comes with its length is cut there, and one that cannot be read is
	"<unreadable>". A variable whose name SystemTap
	reserves gets a trailing underscore. Without *--binary*, the aliases need
	*stap -c* or *-x*.

*--bpftrace*[=_version_]
	A script that prints each probe as *probestr* does, with a variable for each
	argument. A string's variable holds its address, and a floating-point
	number's holds its bits. Without *--binary*, the script takes the binary as
	its first argument.

	_version_ is the oldest bpftrace that must run the script; the default is
	0.17. Releases before 0.24 refuse a whole script that reads a seventh
	argument, so for them later arguments print as "?", as does a string whose
	length is among those. With *--bpftrace=0.24* all are printed, and a probe
	that may be absent is only a warning. To let the default script skip absent
	probes under 0.24 or later, set *BPFTRACE_MISSING_PROBES=warn*.

*--doc*
	A reference in Markdown, from the comments in a provider file.

*--man*
	The reference as a manual page, _provider_-probes(7).

*--declarations*
	The provider file that _input_ implies. A hyphen in a site's name becomes two
	underscores.

*--tracepoints*
	A header to use in place of that of *--header*. It has the same macros, and
	makes each probe a tracepoint too; see *sdtkit_tracepoint*(3). The program
	links with libsdtkit.

*--all*
	Both files that travel with a project, as with *--travel*: the header, and
	the tapset's template _file_.stp.in beside _file_.d.

*--script*
	sdtkit.sh, which the glue in a project runs. It takes no _input_.

# OPTIONS

*-o*, *--output* _file_
	Write _file_ instead of standard output.

*--binary* _path_
	The program or library that carries the probes, for *--tapset*,
	*--bpftrace* and *--man*. An absolute path need not exist yet; a relative one must, and
	is made absolute. May be repeated: an alias then works with any of them.
	If _input_ is a binary or a package, the default is each file that has the probe.

*--travel*
	Write a file to commit to an autotools project. The header is off, and plain
	C89, until configure defines *SDTKIT_PROBES* to 1. The tapset has
	*@SDTKIT_BINARY@* for the path, which *make install* fills in.

*--inputs* _flags_
	End the header with a checksum of the text _flags_ and of the package's files
	that _input_ includes. *SDTKIT_PROVIDER* passes its GEN-FLAGS, so that make
	can tell without sdtkit whether the header is stale.

*-C*
	Run the C preprocessor on a provider file. This is needed for macros with
	parameters, for included declarations, and for conditions that the file
	does not decide.

*-I* _dir_
	With *-C*, look for included files in _dir_.

*-D* _name_[=_value_]
	Define a macro, with or without *-C*.

# ENVIRONMENT

*CPP*
	The preprocessor for *-C*, with any flags. The default is *cpp*, which is
	not started for a file that it would not change.

# EXIT STATUS

0 on success; 2 for a usage error, or input that is unreadable or malformed.

# EXAMPLES

```
sdtkit gen --header -o probes.h probes.d
cc -o shop shop.c
sdtkit gen --bpftrace --binary shop -o shop.bt probes.d
bpftrace shop.bt -c ./shop
```

# SEE ALSO

*sdtkit*(1), *sdtkit-dtrace*(1), *sdtkit-verify*(1); providers.md, header.md and existing-probes.md
in sdtkit's documentation.
