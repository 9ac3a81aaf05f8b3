sdtkit-verify(1)

# NAME

sdtkit-verify - fail if shipped static probes or tapsets are missing or broken

# SYNOPSIS

*sdtkit verify* [_option_]... [_path_]...

# DESCRIPTION

Checks the probes and tapsets in the inputs, which are taken together as one
installation. It needs no root and no kernel headers, runs nothing that it
checks, and unpacks nothing to disk.

Probes are checked against the provider files given with *--against*, and against
the declarations that a header from *sdtkit-gen*(1) puts in each binary. A binary
with neither is checked by the other rules. A hyphen in a site's name matches two
underscores in a declaration, as in DTrace.

# OPTIONS

Options that take a value may be repeated, and may be written
*--option=*_value_.

*--against* _file.d_
	Require the probes that this provider file declares.

*-C*, *-I* _directory_, *-D* _name_[=_value_]
	Read provider files as *sdtkit-gen*(1) does with these options.

*--against-with* _file.d_
	Like *--against*, for a file that needs options of its own. It is read with
	only the *-C*, *-I* and *-D* that follow, up to the next *--against-with*.

*--allow-missing* _glob_
	Let probes whose _provider_:_probe_ matches be absent, as *@optional* in
	a provider file does.

*--baseline* _old_
	Also compare the inputs with _old_, as *sdtkit-diff*(1) does. Its findings
	go into the same reports, and the other options apply to them too.

*--root* _directory_
	Add a staged install, such as *DESTDIR* or *%{buildroot}*. Paths in
	tapsets and absolute links resolve inside it.

*--tapset* _file_
	Check this tapset too, or read the macros of this _.stpm_ file.

*--script* _file_
	Check this bpftrace script too.

*--exclude* _glob_
	Leave out files and packages whose paths match; in a package, these are
	the installed paths. The glob's stars match slashes too. Use it for test
	data and for binaries that others built.

*--none*
	Require that there is no probe and no tapset.

*--strict*
	Make warnings errors.

*--ignore* _rule_
	Leave out the findings of a rule. The summary counts them.

*--format* *text*|*json*|*junit*|*sarif*
	The report for standard output. The default is *text*.

*--report* _format_:_file_
	Also write a report to _file_, atomically.

*--list-rules*
	Print the name, severity and summary of each rule.

# INPUTS

A _path_ is known by its content:

- an ELF program, library or object, of either class and byte order;
- a static archive;
- an RPM, of format 4 or 6, with any compression that librpm reads;
- a deb or a tarball: plain, or compressed with gzip, xz, zstd, bzip2 or lzma;
- a directory. RPMs and debs in it are read; tarballs in it are not, and neither
  are archives inside packages.

Checksums of compressed data and the digests of RPMs are checked. Where an xz
RPM states the SHA-256 of its decoded payload, that takes the place of xz's own
checksum. Signatures are not checked. A source RPM adds no files.

Sites and operands are understood for x86, Arm, AArch64, PowerPC, s390, RISC-V
and MIPS. For other processors, nops and operands are not checked.

Links are resolved among the inputs. _/bin_, _/sbin_ and _/lib\*_ are taken to be
the same as their twins under _/usr_. A directory that has _usr_ in it, and a
tarball whose top directory does, also serve as a root. A file that is not among
the inputs never satisfies a tapset, even if this machine has it.

Some files and probes do not count:

- A separate debug file is not a binary.
- An object beside linked files, or _libx.a_ beside _libx.so_, is checked, but
  cannot make up for a probe that the linked file lacks.
- The same holds for a test copy: a file below a directory called _test_,
  _tests_, _testsuite_ or _installed-tests_ that has a namesake elsewhere.
- The providers libstdcxx, libgcc, libc, libm, libpthread and rtld are linked in
  by the toolchain. They count only in their own libraries, or if *--against*
  declares them.

# TAPSETS

A _.stp_ or _.stpm_ file is a tapset if it is named on the command line, lies in
a directory called _tapset_ or _tapsets_, or defines an alias for a mark. Files
under _share/doc_, _systemtap/examples_ and _/usr/src/debug_ are not.

Globs, *.library()*, *.provider()*, *?*, *!*, braces, aliases of aliases and
macros are resolved. A program without a directory is looked for in _/usr/bin_,
_/usr/sbin_, their twins under _/usr/local_, and the files named on the command
line. Conditions are evaluated for the binaries' architecture and the newest
kernel and SystemTap. Definitions of one alias in several files are joined.

The whole language is parsed, as of SystemTap 5.6, except the C in embedded code
and the branches of conditions that are not taken. SystemTap's general macros,
such as *@choose_defined*, are known.

# BPFTRACE SCRIPTS

The *usdt:* points and the *arg*_N_ of each _.bt_ file are checked. The rest of
the script is not, and macros are not expanded. Files under _share/doc_ and
_/usr/src/debug_ are left out, as are all scripts with *--none*.

A path is resolved as in a tapset. A relative one also matches by its base name,
and *\** or a parameter such as *$1* stands for any binary. A path that leads
through _/etc/alternatives_ is not checked. A script that was found among the
inputs, and not named, may also probe the programs of other packages: a point
is skipped if neither its binary nor its provider is there.

# ERRORS

*no-probes*
	There is no probe at all; two inputs ship the same path, and only one has
	probes in it; or *bare-copy* applies to probes that are declared.

*missing-probe*
	A declared probe is in no binary. Each architecture that has the provider
	must have all its probes. If several inputs ship one path, as two releases
	do, one cannot make up for what another has lost.

*argument-count*
	A site has more or fewer arguments than its declaration.

*swapped-arguments*
	A binary was built with a probe's arguments in another order than
	*--against* has, or than another of its objects has. Or an alias sets a
	variable that is named for one argument from another; in a tapset that
	sdtkit did not generate, it takes two such variables.

*bad-site*
	A site is not on a nop in executable code, or an undeclared probe has only
	dead sites.

*folded-probes*
	Different probes share an address, and fire for each other. The linker's
	*--icf=all* does this.

*lost-base*
	The section .stapsdt.base is missing, so gdb sees no probe. gold, lld and
	mold drop it under *--gc-sections*, and folly's macros never write it.

*zero-base*
	A note has 0 for its base, and the binary has .stapsdt.base, so gdb and
	SystemTap misplace the site. folly's macros with *-static-libstdc++* give
	this.

*damaged-note*
	A note of a site or of the declarations is truncated or malformed. SystemTap
	and gdb also skip a site whose note counts its padding in its size.

*stripped-notes*
	A binary has .stapsdt.base and semaphores, but no sites. *llvm-strip* and
	*strip -R '.note\*'* do this.

*semaphore-missing*
	A note's semaphore is in no section or is not at its symbol; a library
	does not define a semaphore that it uses; or x86 code tests a semaphore
	that its note lacks, as when <sys/sdt.h> comes before dtrace's header.

*semaphore-duplicated*
	A probe has several semaphores in one binary.

*semaphore-read-only*
	A semaphore is read-only, or in zero-filled memory that the file does not
	back.

*semaphore-shared-page*
	A semaphore is on a page of the file that an earlier writable segment maps
	too, so guarded probes never fire under bpftrace or libbpf. lld and mold
	lay out dtrace's semaphores this way.

*tapset-path*
	A probe point names a file that is not among the inputs, or is not a
	binary. An optional point is excused, unless its alias has no live point
	and another file has the probe.

*tapset-variable*
	A path has an unexpanded variable, such as ${prefix} or @libdir@.

*tapset-provider*
	A probe point names a provider that its binary lacks. An optional point is
	excused, unless sdtkit generated the tapset and the binary has no probe of
	any provider in it.

*tapset-mark*
	A probe point names a mark that its binary lacks.

*tapset-alias*
	A probe point names an alias that no tapset among the inputs defines, or
	one that leads back to itself. Names that start as SystemTap's own do,
	such as *syscall* or *timer*, are not checked.

*tapset-argument*
	A probe reads *$arg0*, or *$arg*_N_ where a site has fewer than _N_
	arguments, and no *@defined* or *@choose_defined* guards the use.

*tapset-shifted*
	A probe names a binary that has *shifted-code*, so it can never fire.

*tapset-syntax*
	A tapset cannot be parsed.

*missing-alias*
	A tapset that sdtkit generated names a binary, and no generated tapset has
	an alias for one of that binary's declared probes.

*lost-tapset*
	The build was meant to have a tapset, and stap will not find it. A build
	that shows none of these signs may have probes and no tapset:

	- An RPM provides *sdt-tapset(*_name_*)*, as sdtkit's spec template makes
	  it, and no tapset has a working alias for any of the probes.
	- A directory _systemtap/tapset_ is packaged but empty, beside probes.
	- A tapset is a *%ghost*.
	- *tapset-directory* applies to a package.

*script-path*
	A bpftrace script names a binary that is not among the inputs.

*script-probe*
	A *usdt:* point is malformed, or matches no site. bpftrace takes names as
	the notes spell them, so a hyphen does not match two underscores. The point
	is excused if the probe may be absent, if another point of its clause finds
	the same probe, or if the script sets *missing_probes* to *warn* or *ignore*.

*script-argument*
	A clause reads *arg*_N_, and one of its sites has no such argument.

*unexpected-probe*
	With *--none*, there is a probe.

*unexpected-tapset*
	With *--none*, there is a tapset.

*unreadable-input*
	An input is missing, truncated, corrupt or past a limit. This cannot be
	ignored. Rules about what is absent are then not applied.

# WARNINGS

*undeclared-probe*
	A probe is not declared, although *--against* is given or a binary
	declares other probes of its provider.

*bare-copy*
	A binary has no probes, and another build of its code has some. Libraries
	with the same name and major version count as such builds. So do programs
	with the same name, if their processors differ or the one with probes is a
	test copy. This also applies if only files in test directories have probes,
	and is then *no-probes* only with *--against*.

*argument-width*
	An argument's width disagrees with its declaration or, without one, with
	another site in the file. Constants are exempt.

*stale-declaration*
	A binary's own declaration has other types than *--against* has. Or an
	alias that sdtkit generated has no variable for a declared argument, or
	reads it as the wrong type.

*uneven-sites*
	The sites of an undeclared probe differ in their number of arguments.

*unreadable-operand*
	libbpf 1.7, bpftrace 0.26 or gdb 13 cannot read an operand; the message
	says which. None reads a symbol, a float, a value that is wider than its
	register, or an index register other than on x86. libbpf, and so bpftrace,
	fails on a memory operand that is closely followed by one with an index
	register. gdb does not know %r8b to %r15b. A tracer is named only on
	processors that it supports.

*unreadable-processor*
	The probes have arguments and are for 64-bit PowerPC, where libbpf reads
	none. bpftrace reads them up to 0.24. SystemTap and gdb are not affected.

*no-build-id*
	A binary with probes has no build-id.

*dead-site*
	The linker discarded a function and left its site at or near address 0,
	while the probe lives elsewhere.

*orphaned-base*
	A binary has .stapsdt.base, but no sites and no semaphores. The stripped
	probes may have been only the toolchain's.

*semaphore-unused*
	A site has no semaphore, and the binary has one that no note names. On x86
	the code is searched, and this is either *semaphore-missing* or no fault.

*tapset-optional*
	All the points of an alias are optional, and none exists.

*bare-target*
	A tapset that sdtkit generated names a binary that has none of its probes,
	and an optional probe is in no binary. That may be the only one that the
	binary calls; otherwise this is *tapset-provider*.

*tapset-unchecked*
	A tapset depends on a macro that is not among the inputs, on a script's
	argument such as *@1*, or on a link that *update-alternatives* makes.

*tapset-empty*
	A tapset is an empty file.

*tapset-directory*
	A staged install has a generated tapset for a binary in _/usr/bin_,
	_/usr/sbin_ or _/usr/lib\*_, and stap does not search the tapset's directory.
	It searches _/usr/share/systemtap/tapset_, and below that only _PATH_ and
	directories named for a runtime, a kernel or the processor. An install under
	another prefix is exempt.

*script-empty*
	A bpftrace script that was named on the command line has no *usdt:* point.

*no-binaries*
	With *--none*, there was no binary to check.

*shifted-code*
	The code's address and its offset in the file differ by more than those of
	the first segment. SystemTap (4.8 and 5.6) assumes that they do not, puts
	its breakpoint on another byte, and silently fires no probe. lld and mold
	need *-z separate-code* to avoid it. If only gdb, bpftrace and libbpf
	matter, pass *--ignore shifted-code*.

# NOTES

A note fails nothing, even with *--strict*.

*recent-operand*
	Current tracers read the operand, but older ones do not. An index register
	on x86 needs libbpf 1.7. bpftrace reads one up to 0.24, and later only if
	it is built with that libbpf; the copy that bpftrace 0.26 bundles is older.
	On aarch64, *[x1]* needs bpftrace 0.25. For the operands that have no
	finding, libbpf 1.1 (1.2 on Arm) and bpftrace 0.17 are enough.

# LIMITS

Input past a limit is refused with status 2. _size_ is that of the package.

[[ *What*
:[ *Limit*
|  A package, expanded
:  8 GiB + 100 × _size_
|  A binary in a package
:  256 MiB + 100 × _size_
|  Members of a package
:  1,000,000, with 256 MiB of names
|  Sites and arguments in a file or package
:  2,000,000
|  The window of xz or zstd
:  1 GiB
|  A tapset
:  16 MiB, and 128 MiB in a package
|  Expansion of macros
:  128 deep; 32 parameters; 1,048,576 steps + 16 a token
|  Statements and expressions
:  256 deep
|  Resolving probe points
:  50,000,000 steps
|  Links in one path
:  40

One binary of a package is held in memory at a time. Threaded xz decoding takes
up to 512 MiB more. A run of over half a second shows progress if standard error
is a terminal.

# EXIT STATUS

0 if the check passed, 1 if it found an error, and 2 if it could not be made.

# EXAMPLES

```
sdtkit verify --strict --against probes.d RPMS/x86_64/*.rpm
sdtkit verify --root "$DESTDIR" --report junit:probes.xml
sdtkit verify --none RPMS/x86_64/*.rpm
```

# SEE ALSO

*sdtkit*(1), *sdtkit-list*(1), *sdtkit-diff*(1), *stapprobes*(3stap)
