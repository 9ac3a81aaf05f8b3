sdtkit-record(1)

# NAME

sdtkit-record - write each hit of a program's static probes, and the kernel's events, to a trace

# SYNOPSIS

*sdtkit record* [_option_]... *--* _command_ [_argument_]...

*sdtkit record* [_option_]... *--pid* _pid_ [*--pid* _pid_]...

*sdtkit record* [_option_]... *--all*

# DESCRIPTION

Runs the command and records every hit of every SystemTap SDT probe in it and
its descendants, with its time, process, thread and arguments. It needs no root,
no daemon and no relinking. Recording ends when the command does.

The trace is a CTF 1.8 directory that only its owner can read. See
*sdtkit-dump*(1) and *sdtkit-report*(1).

Arguments have names and types if *--against* declares them, or the binary was
built with *sdtkit-gen*(1). sdtkit also knows the probes of PostgreSQL, CPython,
Ruby, Perl, HotSpot, GLib, glibc and libstdc++; _well-known-programs.md_ has
their labels and quirks. Other arguments are numbers called arg1 to arg12.

A string ends at a NUL, or at its length if it comes with one; _providers.md_ says
when it does. Strings are cut, and marked so, after 4096 bytes.

A pointer to a function or a variable gets that symbol's name.

A string or a number at a bad address is recorded as unreadable. So is a variable
that a site names, if the binary has several of that name, or is stripped and
does not show which one is meant. The summary names such arguments.

A summary on standard error gives the number of events, how each site was
recorded, and any process or site that was not.

# OPTIONS

*-o*, *--output* _trace_
	The directory to write. It must be new or empty, and cannot be *-*. The
	default is *sdtkit.trace*, which is also what the other commands read.

*-f*, *--force*
	Replace _trace_ if it is a trace. Nothing else is ever removed.

*--probes* _glob_
	Record only the probes whose _provider_:_probe_ matches. May be repeated.

*--skip* _glob_
	Leave out the probes that match, even if *--probes* matches them too. May
	be repeated.

*--stack* _glob_
	Give each event of the probes that match a field *stack*, with the calls
	that led to it. The thread waits while its stack is read. May be repeated.
	With *--pid* this implies *--breakpoints*.

*--against* _file.d_
	Take names and types from this provider file. May be repeated. A probe that
	it declares with the wrong number of arguments is an error, and is recorded
	as if the file had not declared it.

*-C*, *-I* _directory_, *-D* _name_[=_value_]
	Read provider files as *sdtkit-gen*(1) does with these options.

*--against-with* _file.d_
	Like *--against*, for a file that needs options of its own. It is read with
	only the *-C*, *-I* and *-D* that follow, up to the next *--against-with*.

*-p*, *--pid* _pid_
	Record a running process, with the descendants that it has and those that
	it starts, and then leave them as they were. May be repeated. Recording
	ends when all the named processes have, *--duration* has passed, or sdtkit
	is interrupted.

	Root gets uprobes, which never stop a process, and drop and count the
	events that sdtkit cannot keep up with. Other processes that run the same
	files are slowed, but not recorded. Without *--probes*, the system's own
	libraries are probed only in the named processes. Other users get
	breakpoints.

*-u*, *--user* _name_
	Run the command as this user, given by name or number, with the user's
	groups and *HOME*, *SHELL*, *USER* and *LOGNAME*. sdtkit must be root and
	stays so: the trace is root's, and *--kernel* has all its events. Probes
	are recorded in process, as they are if the command is *runuser*(1), *su*(1)
	or *setpriv*(1). After a later change of user they need breakpoints, and a
	warning says so at once.

*--duration* _seconds_
	Stop recording after this long. A command goes on, and is waited for.

*--discard*
	When a thread's buffer is full, drop its events and count them in the
	trace. By default the thread waits.

*--buffer-size* _size_
	Of each thread's buffer: a power of two from 128K to 256M. The default is
	1M. Above that there are fewer buffers than 256, but at least 16.

*--breakpoints*
	Use only *ptrace*(2). This is far slower, but adds no code to a process
	and makes no system call in it.

# FLIGHT RECORDER

A _size_ here is at least 128K, and may end in K, M, G or T.
_flight-recorder.md_ walks through a use of these options.

*--max-size* _size_
	Stop recording, with a warning, when the trace is this large. The trace ends
	at one moment for all threads. A command goes on, and is waited for. With
	*--ring*, the ring keeps no more than half of the room that is left.

*--ring* _size_
	Keep only the latest events, the kernel's among them, in this much memory.
	They are written at a trigger, at SIGUSR2, at a crash and at the end, and
	the trace marks the gaps in between. The events of the last tenth of a
	second are held in addition, until they have been checked for triggers.

	A crash is a death by SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGSYS,
	SIGTRAP or SIGKILL. That of a descendant is seen only with *--kernel*, as
	root; *--kernel=process* is enough.

*--trigger* _span_ *>* _time_, *--trigger* _probe_
	Write the ring when a span has lasted longer than this, or when a probe
	fires: 'app:request > 100ms', or app:error. May be repeated, and implies
	*--ring* 8M. A span fires when it passes the limit, and again when it ends.
	A _probe_ may also be a kernel event. Spans are named and matched as in
	*sdtkit-report*(1), and *--probes* must select both probes of each.

*--after* _time_
	Go on writing for this long after a trigger. The default is 500ms.

*--pair* _begin_*,*_end_, *--key* _span_*=*_argument_
	Match the spans of *--trigger* as *sdtkit-report*(1) does with these options.

# KERNEL EVENTS

*--kernel*[=_group_,...]
	Add the kernel's events for the command or process and its descendants.
	The default groups are *syscalls*, *faults*, *irqs*, *softirqs*, *sched*,
	*process*, *signals* and *block*; the others are *timers*, *pages*,
	*pagewait*, *swap* and *net*. *default* and *all* name those sets, and
	*process* is always recorded. Without root there are only switches, page
	faults in user code and the life of processes. A note says what is missing.

*-a*, *--all*
	Record the kernel's events for every process. This implies *--kernel* and
	needs root. Alone it records until *--duration* has passed or sdtkit is
	interrupted; with a command or *--pid* it records their probes too, and
	ends when they do.

*--caller* _depth_
	Give each system call the return address _depth_ frames up, from 0 to 64.
	The default, 0, is where the call was made: usually in the C library.

*--caller-in* _file_|_start_-_end_
	Count only the frames in this range of addresses, such as
	0x401000-0x402000, or in a file whose name matches this glob. A glob with a
	slash matches the whole path.

*--kernel-buffer-size* _size_
	Of each CPU's buffer: a power of two from 128K to 256M. The default is 8M,
	or 64M with *--caller* or *--caller-in*, and less if all would take more
	than 256M. The kernel never waits: events that do not fit are counted.

# SIGNALS

SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1 and SIGUSR2 are passed to the command,
unless they were sent to the whole process group and so have reached it already.
With *--pid*, or *--all* alone, these signals end the recording. With *--ring*,
SIGUSR2 only writes the ring. If sdtkit is killed, the program goes on and the
trace so far can be read.

# EXIT STATUS

The command's, or 128 plus the signal that killed it; 127 if it was not found
and 126 if it could not be run. If that would be 0, the status is:

*2*
	The trace could not be written in full, as when the disk fills. Or none of
	the command's probes could be watched, as when it is set-user-ID or valgrind
	runs it, and *--kernel* was not given.

*1*
	A provider file does not match a site.

# EXAMPLES

Time a program's phases:

	sdtkit record -o sort.trace -- ./heapsort <numbers++
sdtkit report sort.trace

Watch a server's queries for ten seconds:

	sdtkit record -o queries --probes 'postgresql:query\_\_\*' --duration 10 --pid 4242

Start a server as its own user, with the kernel's events:

	sudo sdtkit record -o trace --kernel --user postgres -- postgres -D data

See where a build's time goes, and which of make's functions make system calls:

	sudo sdtkit record -o build.trace --kernel --caller-in make -- make

# ENVIRONMENT

*SDTKIT_DEBUG_BPF*
	If set, libbpf's messages are shown, with the kernel's reasons for refusing
	a program.

# SEE ALSO

*sdtkit*(1), *sdtkit-cover*(1), *sdtkit-dump*(1), *sdtkit-report*(1).
_recording.md_ has the limits of recording.
_kernel.md_ lists the kernel's events.
