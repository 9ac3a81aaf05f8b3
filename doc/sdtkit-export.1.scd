sdtkit-export(1)

# NAME

sdtkit-export - write a trace as JSON for Perfetto

# SYNOPSIS

*sdtkit export* [*-o* _file_] [_option_]... _trace_

# DESCRIPTION

Writes a trace from *sdtkit-record*(1) in the Trace Event Format, which Perfetto
(https://ui.perfetto.dev) and Chromium's developer tools open. It makes one
pass, in memory that grows with the number of threads but not of events. Times
count from the trace's start, to the nanosecond.

Each thread has a track with these categories:

*span*
	The spans of *sdtkit-report*(1), each named by its pair and any label. The
	arguments are those of its probes, under *began* and *ended*, and with kernel
	events the nanoseconds in each state. A track can only hold slices that nest,
	so a span that cuts across another, ends in another thread (*end_tid*) or has
	no end is on a track of the process instead, with the thread's *tid*.

*probe*, *kernel*, *loss*
	An instant for each event that no slice stands for, with its arguments. A
	marker's message is the argument *as text*. An integer from 2^63 up is a string,
	since Perfetto would show it as negative.

*syscall*
	Each system call, with its caller, *result* and *error*.

*wakeup*
	An arrow from *wakes* in one thread to *is woken* in another.

With kernel events, a second track named _thread_ _tid_ *state* has the category
*state*: own code, the kernel, or the kind of wait, with the *cpu* and the
system call or interrupt that it was *in*.

The process *CPUs* has a track for each CPU, with the kernel's lost events and
what happened in no selected thread, such as a wake-up by an interrupt.

IDs from 1000000000 up are made up: those of the tracks above, and of a process
or thread whose ID another had before it. Its name then ends with the true ID.

The member *otherData* has the trace's *start* in nanoseconds since 1970, the
number of *lost* events, the *warnings* and the recording's *properties*.

# OPTIONS

*-o*, *--output* _file_
	Replace _file_ in one step, instead of writing to standard output. Like the
	trace, it is readable only by its owner.

*--key* _span_*=*_argument_
	Match a pair's ends to its beginnings, as in *sdtkit-report*(1).

*--by* _span_*=*_argument_
	Label a pair's spans, as in *sdtkit-report*(1).

*--pair* _begin_*,*_end_
	As for *sdtkit-report*(1).

*--from*, *--to*, *--pid*, *--tid*, *--process*, *--event*
	The filters of *sdtkit-dump*(1). States and system calls are cut at the edges
	of the selected time. *--event* selects only instants and spans.

# EXIT STATUS

As for *sdtkit-dump*(1). From a damaged trace, all that can still be read is
written.

# EXAMPLES

The JSON is about ten times as large as the trace, and Perfetto also reads it
compressed:

```
sdtkit export --from=1.5 --to=2 trace | gzip >part.json.gz
```

# SEE ALSO

*sdtkit*(1), *sdtkit-record*(1), *sdtkit-report*(1), *sdtkit-dump*(1)
