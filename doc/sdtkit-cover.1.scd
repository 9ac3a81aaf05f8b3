sdtkit-cover(1)

# NAME

sdtkit-cover - run a command, and fail if a static probe never fires

# SYNOPSIS

*sdtkit cover* [_option_]... *--* _command_ [_argument_]...

# DESCRIPTION

Runs the command and watches every program and library that it and its
descendants load. It raises semaphores, so guarded probes fire too. When the
command ends, it lists each site with the arguments of its first hit.

It needs no root, no kernel module and no BPF, and works on any binary with
SystemTap SDT probes. A site is disarmed after its first hit.

A probe passes if any of its sites fires, in any process. These must pass:

- the probes declared by *--against*;
- those declared in the note of a binary that was built with *sdtkit-gen*(1);
- without *--against*, all other probes in what ran.

Files under _/bin_, _/sbin_, _/lib_ and the same directories of _/usr_ do not
count, nor do the providers of the toolchain (libstdcxx, libgcc, libc, rtld),
unless *--probes* or *--against* names them. If the command is itself such a
program and nothing else has probes, its own count.

If the command runs *sdtkit cover* itself, the sites that the inner run saw fire
count for the outer one too.

# OPTIONS

*--against* _file.d_
	Require the probes that this provider file declares, and take the names
	and types of their arguments from it. May be repeated.

*-C*, *-I* _directory_, *-D* _name_[=_value_]
	Read provider files as *sdtkit-gen*(1) does with these options.

*--against-with* _file.d_
	Like *--against*, for a file that needs options of its own. It is read with
	only the *-C*, *-I* and *-D* that follow, up to the next *--against-with*.

*--allow-missing* _glob_
	Let probes whose _provider_:_probe_ matches be silent or absent, as
	*@optional* in a provider file does. May be repeated.

*--probes* _glob_
	Check only the probes that match, wherever they are. May be repeated.

*--breakpoints*
	Use only *ptrace*(2), and add no code to any process.

*-q*, *--quiet*
	Leave out the list of sites.

*--strict*
	Make warnings errors.

*--format* text|json|junit|sarif
	As in *sdtkit-verify*(1). With any format but text, the command's standard
	output goes to standard error.

*--report* _format_:_file_
	Also write a report to a file. May be repeated.

# FINDINGS

*silent-probe* (error)
	A probe never fired.

*missing-probe* (error)
	A declared probe has no site in anything that ran.

*argument-count* (error)
	A site has another number of arguments than a provider file declares.

*no-probes* (error)
	Nothing that ran has probes, or none matches a *--probes* pattern.

*command-failed* (error)
	The command's status was not 0.

*incomplete* (error)
	There is no *--against*, and a process or file that was not watched may
	have had probes. A warning below names it.

*untraced-process* (warning)
	A process was not watched: it is set-user-ID, a debugger has it, valgrind or
	qemu ran it, or it was still running when the command ended.

*unwatched-file*, *unwatched-site* (warning)
	A loaded file could not be read, a site could not be armed, or another
	tracer overwrote its patch.

*blocked-uprobe* (warning)
	Another tracer attached to a site that was already patched, and missed its
	hits.

*fired*, *silent-site* (note)
	What each site did.

# EXIT STATUS

0 if the check passed, 1 if it found an error, and 2 if the command could not be
run or traced, or a provider file could not be read.

# EXAMPLES

Require that the test suite reaches every probe:

	sdtkit cover -q --against probes.d --report junit:probes.xml -- make check

See whether a program throws:

	sdtkit cover --probes libstdcxx:throw -- ./server --self-test

# SEE ALSO

*sdtkit*(1), *sdtkit-record*(1), *sdtkit-verify*(1). _recording.md_ has the
limits of watching programs.
