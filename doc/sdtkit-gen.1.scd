sdtkit-gen(1)

# NAME

sdtkit-gen - write a header, tapset, bpftrace script or reference from a provider file

# SYNOPSIS

*sdtkit gen* *--header*|*--tapset*|*--bpftrace*|*--doc*|*--tracepoints* [_option_]... _file.d_

# DESCRIPTION

Reads the probes that _file.d_ declares and writes one file. The output depends
only on the input, its base name and the options. With *-o* it is replaced in one
step, and after an error it is as it was.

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

*--bpftrace*
	A script that prints each probe as *probestr* does, with a variable for each
	argument. A string's variable holds its address, and a floating-point
	number's holds its bits. bpftrace reads six arguments; later ones print as
	"?", as does a string whose length is among them. Without *--binary*, the script takes the binary as its first argument.

*--doc*
	A reference in Markdown, from the comments in _file.d_.

*--tracepoints*
	A header to use in place of that of *--header*. It has the same macros, and
	makes each probe a tracepoint too; see *sdtkit_tracepoint*(3). The program
	links with libsdtkit.

# OPTIONS

*-o*, *--output* _file_
	Write _file_ instead of standard output.

*--binary* _path_
	The program or library that carries the probes, for *--tapset* and
	*--bpftrace*. An absolute path need not exist yet; a relative one must, and
	is made absolute. May be repeated: an alias then works with any of them.

*--travel*
	Write a file to commit to an autotools project. The header is off, and plain
	C89, until configure defines *SDTKIT_PROBES* to 1. The tapset has
	*@SDTKIT_BINARY@* for the path, which *make install* fills in.

*--inputs* _flags_
	End the header with a checksum of the text _flags_ and of the package's files
	that _file.d_ includes. *SDTKIT_PROVIDER* passes its GEN-FLAGS, so that make
	can tell without sdtkit whether the header is stale.

*-C*
	Run the C preprocessor on _file.d_. This is needed for macros with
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

*sdtkit*(1), *sdtkit-dtrace*(1), *sdtkit-verify*(1); providers.md and header.md
in sdtkit's documentation.
