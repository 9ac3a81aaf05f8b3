sdtkit-diff(1)

# NAME

sdtkit-diff - fail if a release removes or changes a static probe

# SYNOPSIS

*sdtkit diff* [_option_]... _old_ _new_

# DESCRIPTION

Checks that scripts written for the probes of _old_ still work with _new_. Each
is any input of *sdtkit-verify*(1), a provider file, or a baseline from
*sdtkit list --format=json*. To compare several packages, name their directory.

A probe is known by its provider and name. Addresses, registers, the number of
sites and the file that holds a probe may change. Toolchain probes, dead sites,
objects, static libraries and test copies count as they do in *sdtkit-verify*(1).

If _new_ has several builds of one file, as a directory of two releases does,
each of them must pass. A build for an architecture on which _old_ lacks the probe
need not have it.

Each architecture of _old_ is compared with the same one in _new_. If _new_ does
not have it, widths and signs are not compared.

A baseline needs only the fields *provider*, *name* and *args*. It may be
reformatted, be one array, or come from a pipe. An empty baseline is an error.

A provider file counts as a build that has each declared probe, with the widths
that its types have on the other side's architecture. A build may lack an
*@optional* probe of an old provider file; a new provider file may not. A
provider file cannot come from a pipe.

# OPTIONS

*--allow-missing* _glob_
	Let probes whose _provider_:_probe_ matches be removed. May be repeated.

*-C*, *-I* _directory_, *-D* _name_[=_value_]
	Read provider files as *sdtkit-gen*(1) does with these options.

*--strict*, *--ignore* _rule_, *--list-rules*, *--format* _format_, *--report* _format_:_file_
	As in *sdtkit-verify*(1).

# RULES

*removed-probe*
	Error. A probe of _old_ has no live site in _new_. Or a file that had it is
	now without any probe, and fewer files have it than before; this shows
	only if _new_ is not a baseline.

*changed-arguments*
	Error. An argument is gone, or has another width or sign. A constant is
	exempt, unless the binary declares its type. If both sides have
	declarations, it is also an error for an argument to change its class
	(integer, string, pointer or float) or its position.

*nothing-to-compare*
	Error. _old_ has no probes. For the first release with probes, pass
	*--ignore nothing-to-compare*.

*renamed-argument*
	Warning. An argument, and so its variable in the tapset, has another
	name.

*added-probe*
	Note. A probe is only in _new_.

*added-argument*
	Note. A probe has new arguments after its old ones. Without declarations,
	one that is put in front of others of the same width looks the same.

# EXIT STATUS

0 if _new_ is compatible, 1 if it is not, and 2 if an input could not be read or
holds no binary, as a trace does not.

# EXAMPLES

```
sdtkit list --format=json hello-1.0-1.x86_64.rpm >probes.json
sdtkit diff probes.json hello-1.1-1.x86_64.rpm
```

# SEE ALSO

*sdtkit*(1), *sdtkit-list*(1), *sdtkit-verify*(1)
