sdtkit-dump(1)

# NAME

sdtkit-dump - print the events of a trace

# SYNOPSIS

*sdtkit dump* [_option_]... [_trace_]

The default _trace_ is *sdtkit.trace*.

# DESCRIPTION

Prints the events of a trace from *sdtkit-record*(1) in order of time, one a
line:

```
0.000412907 heapsort 4242/4242 heapsort:heap_place(position=1, value=3)
```

The columns are the seconds since the trace's start, the name of the process,
its ID and the thread's, the CPU in brackets if the trace has it, and the probe
as the tapset's *probestr* spells it.

The kernel's events have the provider *kernel*. A system call is shown by its
name and its caller's symbol, and errors, signals, exit statuses and kinds of
wait by theirs:

```
0.003114 ls 7/7 [1] kernel:syscall_entry_openat(address=0x7f3a, caller=...)
0.003116 ls 7/7 [1] kernel:syscall_exit_openat(result=-ENOENT)
0.003301 ls 7/7 [1] kernel:switch_out(wait=io, next_tid=0)
```

A *wait* is *cpu*, *io*, *asleep*, *blocked*, *stopped*, *dead*,
*recorder* if sdtkit holds the thread, or *other* where the kernel says no more. ID 0 is the idle thread, and *?* is a thread that
is not traced.

A marker of *libsdtkit*(3) has its format applied, as in *shop:open(3 customers
are waiting)*. One newline at the end is left out, and widths stop at 4096.

In a string, control characters and bytes that are not UTF-8 are shown as
*\\xNN*. A null or bad pointer is *<unreadable>*, and *<cut>* follows a string
of which only the start was recorded.

A pointer to a function or a variable is shown as that symbol's name. In JSON the
pointer keeps its address, and the name is in _argument_*\_\_symbol*.

Where the recorder dropped events, there is an event *sdtkit:lost* with their
count. Standard error gets a warning for these, whatever *--event* selects, and
for a trace whose recorder was killed or could not write. A trace that is still
being recorded is read as it was when the command started, unless *--follow* is
given.

In a trace from *sdtkit record --ring*, no events were kept between each
*sdtkit:gap* and the next *sdtkit:resume*, and *sdtkit:trigger* says why the
others were. These are in no thread, so of the filters only *--from*, *--to* and
*--event* apply to them.

# OPTIONS

*--format* *text*|*json*
	See *JSON*.

*--clock* *elapsed*|*wall*|*ticks*
	Show the time since the trace's start (the default), the time of day in UTC,
	or the recorded value of the clock.

*--follow*
	Go on printing as the trace grows, until its recording ends or *--to* is
	reached. An event appears within about half a second of being written. The
	clock's rate is still being measured, so times may differ slightly from
	those of the finished trace.

# FILTERS

An event must pass every kind of filter that is given. All but the first two may
be repeated, to select more.

*--from* _time_, *--to* _time_
	Only events in this part of the trace, ends included. A _time_ counts from
	the trace's start, and is in seconds unless it has the unit *ms*, *us* or
	*ns*. The rest of the trace is not decoded, unless it has kernel events,
	which say who is who.

*--pid* _pid_[*,*_pid_]..., *--tid* _tid_[*,*_tid_]...
	Only these processes, or threads. With kernel events, a thread that calls
	*exec*(3) and so gets its process's ID is still selected by its first.

*--process* _glob_
	Only processes whose name matches. The kernel keeps 15 bytes of a name.

*--event* _glob_
	Only events whose _provider_*:*_probe_ matches. A _glob_ that matches no
	probe of the trace gets a warning.

# JSON

Each line is an object with these members. Later releases may add others.

*time*
	Nanoseconds since the trace's start; with *--clock*, nanoseconds since 1970,
	or ticks.

*pid*, *tid*, *process*, *cpu*
	Where the event happened. *cpu* is absent if the trace lacks it.

*event*
	The _provider_*:*_probe_.

*args*
	The arguments by name. Integers have all their 64 bits, which some JSON
	parsers round. A pointer is a string such as *"0x7f00"*, an unreadable string
	is *null*, and a double that is not finite is *"nan"*, *"inf"* or *"-inf"*.
	A byte that is not UTF-8 becomes the text *\\xNN*.

*cut*
	The names of the strings that were cut, if any were.

*meanings*
	For a kernel event, the words that the text shows in place of numbers, by
	argument: *{"result":"-ENOENT"}*.

*format*, *message*
	The printf format of an event that has one, and the text that it gives.

# EXIT STATUS

*0*
	The trace was read, even if it is incomplete or counts lost events.

*2*
	Wrong usage, or the trace is unreadable, damaged or of a later format. From
	a damaged trace, all that can still be read is printed first.

# EXAMPLES

One thread's probes in the second millisecond:

```
sdtkit dump --tid=4243 --from=1ms --to=2ms trace
```

The modules that Python imported:

```
sdtkit dump --format=json --event='python:import*start' trace | jq -r '.args[]'
```

# SEE ALSO

*sdtkit*(1), *sdtkit-record*(1), *sdtkit-report*(1), *sdtkit-export*(1),
*babeltrace2*(1)
