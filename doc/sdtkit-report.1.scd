sdtkit-report(1)

# NAME

sdtkit-report - say where the time of a trace went

# SYNOPSIS

*sdtkit report* [_option_]... [_trace_]

The default _trace_ is *sdtkit.trace*.

# DESCRIPTION

Reads a trace from *sdtkit-record*(1), in memory that grows with the number of
threads but not of events or labels. It prints the trace's duration and losses,
and then those of the tables below that have something to say.

The text fits a screen or two. It leads with one pair of probes: one that *--by*
names, or else the pair with a label that took the most time, or else any that
did. Other tables are cut to a few rows, and long text ends in *...*. *--full*
shows the rest, and the JSON always has everything.

*SLOWEST*
	The leading pair's longest spans. Each has its thread, its arguments and the
	command that shows it in the viewer. *spent* names the span inside it that had
	the most self time, with its label or else its arguments. With kernel events,
	*time* is its longest states, and *woken by* the thread that ended its longest
	wait. *spent* and *woken by* are left out for a tenth of the span or less.

_span_ *BY* _argument_
	The figures of each label, largest total first. *SELF* is the time in which a
	span was its thread's innermost. Where labels nest, as functions do, the
	largest self time is first, and so is this table.

*SPAN*
	For each pair, the count, total, minimum, mean, percentiles and maximum of the
	times between its probes.

*UNMATCHED*
	Beginnings without an end, and ends without a beginning. They are in no other
	figure of a span.

*ABORTED*
	The number of spans that had no end after a probe with the tag *@aborts*, and
	the longest of them. They are in no other figure.

*NEVER ENDED*
	The oldest unmatched beginnings, with their arguments and their age: the time
	until the trace ended or events were lost, or with kernel events until the
	thread or process ended. The work may have stopped sooner, since programs skip
	end probes after errors. So the report also says when the thread next began
	such a span, with the same key if there is one.

*NESTING*
	Each span under the one that it began in. Without *--full*, only if that takes
	ten rows or fewer.

*EVENT*
	The count and rate of each probe that is in no pair; with *--full*, of every
	probe and kernel event.

*THREAD*, *SPAN BY THREAD*
	With *--threads* or *--full*, the same figures for each thread, busiest first.

*HISTOGRAM*
	With *--full*, a pair's times by powers of two.

These need kernel events:

*TIME IN SPAN*
	A pair's time in each state, longest first. *--full* adds that of its longest
	span, with the time at which that began. *TIME IN THREAD* is the same for a
	selection of one thread.

*PROCESS*
	The tree of processes, with each one's time by state, summed over its
	threads. A process that failed has its exit status or signal.

*TIME BY THREAD*
	The same for each thread, if any process has more than one.

*SYSTEM CALL*, *SYSTEM CALL BY SPAN*, *SYSTEM CALL BY PROCESS*
	Each call's count, errors, time from entry to exit, and the part of that
	time on a CPU. The last needs *--calls* or *--full*.

# SPANS

Two probes form a pair if their names differ only in the last word, which
follows *\_*, *-* or the provider's colon. The words are *start* with *done*,
*end* or *finish*; *entry* with *return*, *exit* or *acquired*; *begin* with
*end*; *enter* with *entered* or *exit*; and *before_dispatch* with
*after_dispatch*. So *gc\_\_start* and *gc\_\_done* make the span *gc*.

Without a key, an end closes the latest open span of its pair in its own thread.
Spans may therefore recurse, and those of different pairs may nest or overlap.

With a key, an end closes the latest open span that has the same value of that
argument: in its own thread if there is one, or else in its process. A span
counts for the thread in which it began. If it ends in another, its time by state
is unknown.

The key comes from *--key*, or else from the tag *@key* in the provider file.
With neither, the report tries each argument that the two probes share, by name
or else by position. If one shows that ends do not follow the order of nesting,
and identifies their beginnings, the trace is read again with that key, and the
report says so. If spans seem not to nest but no argument identifies them, the
pair is in doubt: it gets only a count and a total, and a warning says what to
pass. Spans that overlap in one thread and share no argument cannot be told from
a recursion.

A probe with the tag *@aborts* aborts its provider's open spans in its own thread,
except those with a key or from *--pair*. Such a span can still end, until its
thread begins another of the pair.

A total is the time in which a thread had any such span open, summed over
threads. So where spans recurse or overlap, it counts their time once, and is
less than the count times the mean.

Where events were lost, the spans that were open are counted as unmatched, since
their ends may be among the lost. So are the older half, whenever one pair has
131072 spans open in a thread. *NESTING* shows 32 levels and 65536 rows, and
counts the spans that it leaves out.

A gap in a trace from *sdtkit record --ring* also leaves the open spans
unmatched. Gaps count in the duration, but not in rates or in any thread's time.

A pair keeps figures for up to 2048 labels. Beyond that, those with the least
time are summed as *(others)*. A label that may have spans among the others has
*>=* before its count. A label from the probe that ends a span is not known while
the span is open, so its total is the plain sum of its spans.

A percentile is the least time that so many of the spans do not exceed. It is
exact for up to 1000 spans, and within 0.4% for more.

# THE COST OF PROBES

Recording a probe takes time, which is part of the spans around it. The report
counts a typical cost for each hit: 20 ns in process and 20 ns more for each
string, 1 us by uprobe, and 60 us by breakpoint. It never counts more than the
time until the thread's next hit.

If that comes to a quarter of a pair's time, a note gives the share, and the state
_in its own code_ is called _in its own code and probes_. Nothing is subtracted
from any time. Traces from release 0.1.0 and from *libsdtkit*(3) do not say how
their probes were recorded, and get no estimate.

# STATES

At each moment of its life, a thread is in one state. The first seven make up
the time *SCHEDULED*.

[[ *Column*
:[ *JSON*
:[ *The thread is*
|  OWN CODE
:  own_code
:  in user space
|  KERNEL
:  syscall, fault, irq, softirq
:  in the innermost of a system call, page fault, interrupt or softirq
|  KERNEL
:  other_kernel
:  starting, exiting, or a kernel thread
|  EITHER
:  running
:  on a CPU, and the trace does not say in whose code
|  CPU WAIT
:  cpu_wait
:  preempted, or woken and not yet running
|  I/O WAIT
:  io_wait
:  in what the kernel counts as I/O wait, mostly for a disk
|  ASLEEP
:  asleep
:  waiting for a timer, pipe, socket, futex or child
|  BLOCKED
:  blocked
:  in an uninterruptible wait that is not for I/O
|  STOPPED
:  stopped
:  stopped by a signal or another tracer
|  RECORDER
:  recorder
:  held by sdtkit: at an exec, a breakpoint or a full buffer
|  OTHER WAIT
:  waiting
:  off the CPU, and the trace does not say why
|  UNKNOWN
:  unknown
:  in any state: events were lost, or it has had none yet

A figure that the recorded groups cannot give is *?* in the text and *null* in
JSON, and a note says why. Idle time needs *sdtkit record --all*.

When a CPU loses events, every thread that is not running on another CPU is
unknown until an event shows its state again. If its exit is lost, it lasts until
*kernel:process_free* names it, or else to the end of the trace.

# OPTIONS

*--format* *text*|*json*
	See *JSON*.

*--pair* _begin_*,*_end_
	Also pair these two, each a _provider_*:*_probe_. The automatic pairs stay.
	May be repeated, also to give one beginning several ends; the first end to
	fire closes the span. A probe that is paired with itself gives the times
	between its hits.

	If _begin_ has an automatic pair and _end_ has none, _end_ becomes another end
	of that pair: *--pair=db:txn_start,db:txn_abort* makes *db:txn* end at
	*txn_done* or *txn_abort*. If both have one, the new span is named after
	_begin_. To do without an automatic pair, leave its end out of *--event*.

*--key* _span_*=*_argument_[*,*_argument_]
	Match this pair's ends to its beginnings by this argument. Give two names if
	the end calls it differently. With *none*, its spans nest. May be repeated.

*--by* _span_*=*_argument_
	Label this pair's spans with this argument of either probe, in place of the
	one that has the tag *@label*; or with *none*. May be repeated.

*--full*
	Show every table, for every pair and probe, and cut no text.

*--labels* _number_|*all*
	Show so many labels, of every pair that has them. The default is 10.

*--slowest* _number_|*all*
	List so many of the longest spans, and of those that never ended, for every
	pair. The default is 3.

*--require* _condition_
	Exit with status 1 unless the condition holds. May be repeated. A condition is
	_span_*.*_figure_, one of *<*, *<=*, *>* and *>=*, and a limit. The figures are
	*count*, *unended*, *total*, *self*, *min*, *mean*, *p50*, *p90*, *p99*, *p999*
	and *max*. The limit is a count, a time with its unit such as *5ms*, or a
	change from the baseline such as *+10%*.

	A condition fails if no such span was timed, if the pair is in doubt, or if a
	trace that it needs is incomplete, has gaps or lost events, or was recorded with
	a warning, such as that of *--max-size* or of a process that was not watched. A
	span that never ended or was aborted is in no time, so to fail on those too,
	require *unended <= 0*. Here that figure counts both.

*--baseline* _trace_
	Read this trace too, with the same options and filters. The text then starts with
	*COMPARISON*, which has four pairs' figures in both runs, or with *--full* every
	pair's. The JSON is unchanged.

*--threads* _number_|*all*
	Show so many threads, with their spans. The default is 5, or 10 with *--full*.

*--processes* _number_|*all*
	How many processes the text shows, besides their ancestors. The default is
	the 10 that were scheduled longest, or 20 with *--full*. If there are more than
	that number, those that never ran are left out.

*--calls* _number_|*all*
	Show so many system calls, for every pair and process too. The default is 5, or
	10 with *--full*.

*--from*, *--to*, *--pid*, *--tid*, *--process*, *--event*
	The filters of *sdtkit-dump*(1). Rates are of the selected time, and a span
	that crosses its edge is unmatched. States and system calls are cut at the
	edge, and such a call counts on both sides. *--process* selects the time in
	which a process had the name. *--event* selects counts and spans, and changes
	no state or system call.

# JSON

The report is one object. Times are in nanoseconds and rates are per second.
Later releases may add members.

*command*, *hostname*, *start*, *end*, *duration*, *complete*
	*start* and *end* count from 1970. *complete* is false if the recorder is still
	running, was killed or could not write.

*count*, *rate*, *lost*
	Of all selected events.

*gaps*
	Only in a flight recorder's trace: the *start* and *duration* of each gap.

*events*
	Each probe's *name*, *count* and *rate*, also if it never fired.

*spans*
	Each has *name*, *begin*, *ends*, *count*, *total*, *self*, *aborted*, *unended*,
	*unbegun* and a *histogram* of *from*, *below* and *count*. Unless its count
	is 0 or it is in doubt, it also has *min*, *mean*, *p50*, *p90*, *p99*, *p999* and *max*,
	and *max_start*, the time at which the longest began.

	*key* and *by* name its key and label, *key_source* is *tag*, *option* or
	*inferred*, and *doubt* is the warning. *probe_share* is the part of its time
	that recording probes may have taken, from 0 to 1. Each may be *null*.

	Each of its *groups* has a *label*, which is *null* for the others; *count*,
	*total*, *self* and the figures from *min* to *max*; *max_start*, if it has a
	label; and *uncounted*, the most
	time that the label may have among the others.

	Each of its *slowest* has *duration*, *start*, *pid*, *tid*, any *label*, and
	*args*, and the end's *end_tid* and *end_args*. Its *longest_aborted* lack
	those two. Each of its *oldest_unended*
	has an *age* in place of a duration and an end, and *superseded_after* if its
	thread began another such span that much later. One of the slowest may have
	*inside*, the span within it that had the most self time: its *name*,
	*duration*, *self*, *start*, any *label*, and *args*.

*nesting*, *not_in_nesting*
	A tree of *name*, *count*, *total*, *self* and *children*; and the number of
	spans that are left out of it.

*threads*
	Every thread's *index*, *pid*, *tid*, *process*, *count*, *rate*, *lost* and
	*spans*. IDs may be used again, so only the *index* is unique.

With kernel events, there is more. A _split_ has *total*, *scheduled*, *kernel*
and each state. A _usage_ has a split *time*; the counts *faults*,
*major_faults*, *waits* and *preemptions*; and *syscalls*, each with *name*,
*count*, *errors*, *total* and *scheduled*.

*kernel*
	The recording's *groups*, *scope*, *source*, *release*, *cpus* and what is
	*missing*; the CPUs' *idle* and *busy* time; the *notes*; and the usage of
	all selected threads.

*processes*
	In the order of the tree: *index*, the *parent*'s index, *depth*, *pid*,
	*name*, *command*, *start*, *end* and usage. One that ended has a *status* as
	from *wait*(2).

*threads*
	Each also has *process_index*, *name*, *start*, *end* and usage.

*spans*
	Each also has *syscalls*, the split *time*, and *max_time* for the longest.
	Each of the *slowest* has a split *time*. If another thread ended a wait in it,
	*longest_wait* has the *duration* and *state* of the longest such wait, and
	*waker_pid*, *waker_tid* and *waker_name*. Its *inside* may have one too.

# EXIT STATUS

1 if a condition of *--require* fails. Otherwise as for *sdtkit-dump*(1).

# EXAMPLES

Time PostgreSQL's transactions, however they end:

```
sdtkit report trace \\
    --pair=postgresql:transaction__start,postgresql:transaction__commit \\
    --pair=postgresql:transaction__start,postgresql:transaction__abort
```

See where a phase's time went:

```
sudo sdtkit record -o trace --kernel -- ./app
sdtkit report trace
```

Fail if one request in a hundred takes over 5 ms:

```
sdtkit report --require='app:request.p99 <= 5ms' trace
```

Fail if that time has grown by a tenth since an earlier run:

```
sdtkit report --baseline=before --require='app:request.p99 < +10%' trace
```

# SEE ALSO

*sdtkit*(1), *sdtkit-dump*(1), *sdtkit-export*(1), *sdtkit-record*(1)
