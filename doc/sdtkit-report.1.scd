sdtkit-report(1)

# NAME

sdtkit-report - count the events of a trace, and time its paired probes

# SYNOPSIS

*sdtkit report* [_option_]... _trace_

# DESCRIPTION

Reads a trace from *sdtkit-record*(1) in one pass, in memory that grows with the
number of threads but not of events. It prints the trace's duration and losses,
and those of these tables that have something to say:

*EVENT*
	The count and rate of each probe.

*SPAN*
	For each pair of probes, the count, total, minimum, mean, percentiles and
	maximum of the times between them.

*UNMATCHED*
	Beginnings without an end, and ends without a beginning. They are in no other
	figure of a span.

*NESTING*
	Each span under the one that it began in. *SELF* is the time in which it was
	its thread's innermost.

*THREAD*, *SPAN BY THREAD*
	The same figures for each thread, busiest first.

*HISTOGRAM*
	A span's times by powers of two, if it has more than one.

# SPANS

Two probes form a pair if their names differ only in the last word, which
follows *\_*, *-* or the provider's colon. The words are *start* with *done*,
*end* or *finish*; *entry* with *return* or *exit*; *begin* with *end*; and
*enter* with *exit*. So *gc\_\_start* and *gc\_\_done* make the span *gc*.

An end closes the latest open span of its pair in its own thread. Spans may
therefore recurse, and those of different pairs may nest or overlap. Each level
of a recursion is a span, but the total counts its time once.

Where events were lost, the spans that were open are counted as unmatched, since
their ends may be among the lost. So are the older half, whenever one pair has
131072 spans open in a thread. *NESTING* shows 32 levels and 65536 rows, and
counts the spans that it leaves out.

A percentile is the least time that so many of the spans do not exceed. It is
exact for up to 1000 spans, and within 0.4% for more. No other figure is an
estimate.

# OPTIONS

*--format* *text*|*json*
	See *JSON*.

*--pair* _begin_*,*_end_
	Also pair these two, each a _provider_*:*_probe_. May be repeated, also to
	give one beginning several ends. A probe that is paired with itself gives the
	times between its hits.

*--threads* _number_|*all*
	How many threads the text shows. The default is 10.

*--processes* _number_|*all*
	How many processes the text shows, besides their ancestors. The default is
	the 20 that were scheduled longest.

*--calls* _number_|*all*
	How many system calls the text shows in each list. The default is 10.

*--from*, *--to*, *--pid*, *--tid*, *--process*, *--event*
	The filters of *sdtkit-dump*(1). Rates are of the selected time, and a span
	that crosses its edge is unmatched.

# JSON

The report is one object. Times are in nanoseconds and rates are per second.
Later releases may add members.

*command*, *hostname*, *start*, *duration*, *complete*
	*start* counts from 1970. *complete* is false if the recorder is still
	running, was killed or could not write.

*count*, *rate*, *lost*
	Of all selected events.

*events*
	Each probe's *name*, *count* and *rate*, also if it never fired.

*spans*
	Each has *name*, *begin*, *ends*, *count*, *total*, *self*, *unended*,
	*unbegun* and a *histogram* of *from*, *below* and *count*. Unless its count
	is 0, it also has *min*, *mean*, *p50*, *p90*, *p99*, *p999* and *max*.

*nesting*, *not_in_nesting*
	A tree of *name*, *count*, *total*, *self* and *children*; and the number of
	spans that are left out of it.

*threads*
	Every thread's *pid*, *tid*, *process*, *count*, *rate*, *lost* and *spans*.

# EXIT STATUS

As for *sdtkit-dump*(1).

# EXAMPLES

Time PostgreSQL's transactions, however they end:

```
sdtkit report trace \\
    --pair=postgresql:transaction__start,postgresql:transaction__commit \\
    --pair=postgresql:transaction__start,postgresql:transaction__abort
```

Fail if one request in a hundred takes over 5 ms:

```
sdtkit report --format=json trace |
    jq -e '.spans[] | select(.name == "app:request") | .p99 <= 5e6'
```

# SEE ALSO

*sdtkit*(1), *sdtkit-dump*(1), *sdtkit-record*(1)
