sdtkit-export(1)

# NAME

sdtkit-export - write a trace for Perfetto, a flame graph or a spreadsheet

# SYNOPSIS

*sdtkit export* [*--format* *json*|*folded*|*csv*] [*-o* _file_] [_option_]... [_trace_]

The default _trace_ is *sdtkit.trace*.

# DESCRIPTION

Writes a trace from *sdtkit-record*(1) in a format that other tools read, in
memory that grows with the number of threads but not of events. The spans are
those of *sdtkit-report*(1). Times count from the trace's start, to the
nanosecond.

# JSON

The Trace Event Format, which Perfetto (https://ui.perfetto.dev) and Chromium's
developer tools open. Each thread has a track with these categories:

*span*
	The spans, each named by its pair and any label. The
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

# FOLDED

The input of flame graph tools. A line has a stack and its self time in
nanoseconds. A stack is a process's name and then the spans that were open, each
with its pair and any label:

```
python3;python:function main;python:function load 200133752
```

- A semicolon in a label becomes a comma, and a control character *\\xNN*.
- Spans of a pair with a key are side by side, and never on top of each other.
- A span that never ended is left out, as in the viewer's flame graph, and its
  time stays with the span around it. Each takes 8 bytes of memory.
- A label from the probe that ends a span is only on top of a stack.
- A span more than 256 deep counts for the one at that depth.
- Among very many stacks, one may have several lines, which the tools add up.

# CSV

A row for each span, in the order in which they ended, after a row of headings.
Times are in nanoseconds.

*span*, *label*, *start*, *duration*, *self*
	The pair, and the span's label and times.

*age*
	In place of *duration* and *self*, for a span that never ended; see
	*NEVER ENDED* in *sdtkit-report*(1).

*process*, *pid*, *tid*, *end_tid*
	Where it began, and the thread in which it ended.

*args*, *end_args*
	The arguments of its two probes, as *sdtkit-dump*(1) prints them.

With kernel events, a column for each state of *sdtkit-report*(1) follows. A cell
that does not apply or is not known is empty.

A spreadsheet takes text that starts with a digit, a space or one of *=+-@.($* for
a number or a formula. Such text gets an apostrophe before it, and so does text
that starts with one. Control characters become *\\xNN*, so a row is one line.

# OPTIONS

*--format* *json*|*folded*|*csv*
	The default is *json*.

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

Draw a flame graph of a Python program's functions:

```
sdtkit record -o trace -- python3 app.py
sdtkit export --format=folded trace | flamegraph.pl --countname=ns >app.svg
```

# SEE ALSO

*sdtkit*(1), *sdtkit-record*(1), *sdtkit-report*(1), *sdtkit-dump*(1)
