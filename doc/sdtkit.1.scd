sdtkit(1)

# NAME

sdtkit - static probes for any package

# SYNOPSIS

*sdtkit* _command_ [_argument_]...

# DESCRIPTION

sdtkit gives a package static probes (SystemTap SDT, also called USDT), for
SystemTap, bpftrace and gdb. A maintainer declares them once, in _probes.d_.
sdtkit generates the header and the tapset, wires them into the build and the
spec, and checks that what is shipped has them. It also records probes, with the
kernel's events, and shows where the time went.

# COMMANDS

*sdtkit-init*(1)
	Add probes to an autotools, Meson or CMake project.

*sdtkit-gen*(1)
	Write a header, tapset, bpftrace script or reference from _probes.d_.

*sdtkit-list*(1)
	List the probes in binaries, trees and packages.

*sdtkit-verify*(1)
	Fail if shipped probes or tapsets are missing or broken.

*sdtkit-diff*(1)
	Fail if a release removes or changes a probe.

*sdtkit-cover*(1)
	Run a command, and fail if a probe never fires.

*sdtkit-record*(1)
	Write the hits of a command's or a process's probes to a trace, and with
	*--kernel* its system calls, faults, interrupts and scheduling.

*sdtkit-top*(1)
	Show live rates of probes and percentiles of spans, and write no trace.

*sdtkit-dump*(1)
	Print the events of a trace.

*sdtkit-report*(1)
	Time the pairs of probes in a trace, and name the slowest. With kernel events,
	split that time into own code, the kernel and each kind of wait.

*sdtkit-view*(1)
	Show a trace in a web browser.

*sdtkit-export*(1)
	Write a trace for Perfetto, a flame graph or a spreadsheet.

The last seven are absent from a build with *--disable-tracing*, and are in the
package sdtkit-tracing. So is *sdtkit collect*, which *libsdtkit*(3) runs to
write a program's own trace.

Each command takes *--help*, which is also spelt *sdtkit help* _command_. Results
go to standard output, and everything else to standard error. An output file is
replaced in one step; the name *-* stands for standard output.

# OPTIONS

*--help*
	List the commands.

*--version*
	Print the version.

# EXIT STATUS

*0*
	All is well.

*1*
	A check found a fault.

*2*
	The job could not be done: wrong usage, or input that is unreadable or
	malformed.

*sdtkit record* exits with the status of its command.

# ENVIRONMENT

*NO_COLOR*
	Messages are coloured only on a terminal, and not if this is set and not
	empty.

# FILES

_PREFIX/share/bash-completion/completions/sdtkit_
	Completion for bash.

_PREFIX/share/aclocal/sdtkit.m4_
	The Autoconf macros. The page autotools.md is their manual.

_PREFIX/share/sdtkit/template.spec_
	A spec with the *sdt* switch, which needs nothing of sdtkit installed.

_PREFIX/lib/rpm/macros.d/macros.sdtkit_
	RPM macros, for distributions that package sdtkit.

# SEE ALSO

*sdtkit-dtrace*(1), *libsdtkit*(3), *stap*(1), *bpftrace*(8)
