sdtkit-list(1)

# NAME

sdtkit-list - list the static probes in binaries, trees and packages

# SYNOPSIS

*sdtkit list* [*--format* _format_] [*--types*] [*--lines*] [*--exclude* _glob_]... _path_...

# DESCRIPTION

Prints each probe site in each _path_: an ELF file, a static archive, a
directory, an RPM, a deb or a tarball. *sdtkit-verify*(1) describes these inputs
and their limits. Separate debug files are left out. Probes that the toolchain
links in are listed.

Results are written as each file is read, in the order of the paths and, within a
directory, of the names. After an input that cannot be read, the listing goes on.
*--exclude* leaves out files and packages as it does in *sdtkit-verify*(1).

# OPTIONS

These two apply to the formats *table* and *json*. They read the DWARF of programs
and shared libraries: from the file, or else from _/usr/lib/debug/.build-id_.

*--types*
	Show each argument's type and name, as in "(size_t)length=8@%rsi". They come
	from the binary's declarations, else from the variable that is in the
	operand's place, else from the operand's width and sign.

*--lines*
	Show each site's source file and line, where DWARF has them.

# FORMATS

*table*
	The default. For each binary: the probe, the site's address, its
	semaphore and its operands, named if the binary declares them. A site
	that is not on a nop is marked.

*stap*
	The lines that *stap -L 'process("*_file_*").mark("\*")'* prints. For a
	package, _file_ is the installed path.

*names*
	Each _provider_:_probe_ once, sorted. A probe whose sites are all dead is
	left out.

*json*
	One object a line for each site. It serves as a baseline for
	*sdtkit-diff*(1). Lines of up to 4096 bytes are written whole, so
	parallel runs can share a pipe.

# JSON FIELDS

*file*
	The path of the binary; in a package, its installed path.

*package*, *member*, *soname*
	The package, the member of a static archive, and the library's soname.
	Each is absent where it does not apply.

*arch*, *linked*
	The architecture, and false for an object.

*provider*, *name*
	As the note has them. A byte that is not UTF-8 is written as the text
	\\x_NN_.

*address*, *base*, *semaphore*
	Numbers, as the note has them. In an object they are offsets in their
	sections. In a linked file, a semaphore of 0 means that there is none.

*place*
	*nop*, *not-nop*, *outside-code*, or *dead* if the linker discarded the
	code.

*source*, *line*
	With *--lines*, where they are known.

*args*
	An array of objects with *operand* (such as "-4@%edi"), *kind*
	(*constant*, *register*, *memory* or *unknown*), *size* in bytes and
	*signed*. If the binary declares the probe, each also has *name*, *type*
	and *class* (*integer*, *string*, *pointer*, *float* or *unknown*).
	If it does not, *--types* adds *implied_type* and, where DWARF names one,
	*variable*.

# EXIT STATUS

0 if all inputs were read, even if there is no probe. 2 if an input could not be
read, or has a damaged note.

# EXAMPLES

List the probes of a distribution on four processors:

```
find mirror -name '*.rpm' -print0 |
    xargs -0 -P4 -n50 sdtkit list --format=json | sort >probes.json
```

# SEE ALSO

*sdtkit*(1), *sdtkit-verify*(1), *sdtkit-diff*(1), *readelf*(1)
