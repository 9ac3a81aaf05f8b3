sdtkit-top(1)

# NAME

sdtkit-top - show live rates and percentiles of a program's probes

# SYNOPSIS

*sdtkit top* [_option_]... *--* _command_ [_argument_]...

*sdtkit top* [_option_]... *--pid* _pid_ [*--pid* _pid_]...

# DESCRIPTION

Watches probes as *sdtkit-record*(1) does, and writes no trace. For each
interval it shows how often each probe fired, and how long each kind of span
took, in all and by label. Spans are named and matched as in
*sdtkit-report*(1). Memory does not grow with time.

On a terminal it redraws these tables, until the command ends or you press
Ctrl-C:

```
2.00 s: 2448 events/s, 0 lost

  PER SECOND      P50      P90      P99      MAX  OPEN  OLDEST  SPAN AND LABEL
         996  35.5 us   151 us   571 us  2.27 ms     0       -  postgresql:query
         196  29.9 us  49.0 us   125 us   141 us                  END;
         196  21.1 us  41.2 us  60.2 us  78.5 us                  BEGIN;

  PER SECOND  EVENT
         996  postgresql:query__done
         996  postgresql:query__start
         228  postgresql:transaction__commit
         228  postgresql:transaction__start
```

A span counts in the interval in which it ends. *OPEN* is how many had yet to
end when the interval did, and *OLDEST* is the age of the oldest of those, so a
request that hangs shows at once. Spans and labels with the most time come
first.

Into a pipe or a file, each interval is one line: the seconds since the start,
each span with its labels in brackets, and the probes that are in no span. The
command's own standard output then goes to standard error.

If the events show that a span's ends do not match its beginnings by nesting,
its times are withheld. From the next interval on it is matched by the argument
that fits, if one does. Otherwise pass *--key*.

# OPTIONS

*--interval* _time_
	The length of an interval, from 100ms to an hour. The default is 1s.

*--format* *text*|*json*
	See *JSON*.

*--by* _span_*=*_argument_
	Label this span by an argument, in place of its *@label*.

*--labels* _number_
	How many labels of each span to show. The default is 5.

*--pair* _begin_*,*_end_, *--key* _span_*=*_argument_
	As in *sdtkit-report*(1).

*-p*, *--pid* _pid_, *-u*, *--user* _name_, *--duration* _seconds_, *--probes* _glob_, *--skip* _glob_, *--breakpoints*
	Choose what to watch, as in *sdtkit-record*(1).

*--against* _file.d_, *--against-with* _file.d_, *-C*, *-I* _directory_, *-D* _name_
	Take names, types and tags from a provider file, as in *sdtkit-record*(1).

# JSON

Each interval is an object on one line. Times are in nanoseconds, and a *rate*
is for each second.

*time*, *interval*
	When the interval ended, since the start; and its length. The last interval
	is shorter.

*lost*
	How many events were dropped.

*events*
	The probes that fired, each with *name*, *count* and *rate*.

*spans*
	Each has *name*, *count*, *rate* and *open*. If any ended it also has *sum*,
	*p50*, *p90*, *p99* and *max*, and if any is open, *longest_open*. With
	*doubt*, which gives the reason, it has no times.

*groups*
	In a span: for each label that is shown, its *label*, count, rate and times.
	*complete* is false if there were so many labels that some of this one's
	spans may be missing.

# LIMITS

Figures are about a tenth of a second behind the program. Above 1,000 spans in
an interval, a percentile is right to within 0.4%.

A program that skips the end probe after an error leaves spans open. So a span
is not counted as open once its thread has begun another of its kind, with the
same key if it has one, or has fired a probe with the tag *@aborts*. If 131,072
spans are open, the oldest are forgotten.

# EXIT STATUS

As for *sdtkit-record*(1).

# EXAMPLES

Watch a server's queries:

	sudo sdtkit top --probes 'postgresql:query\_\_[sd]\*' --pid 4242

Log the 99th percentile of a span every ten seconds:

	sdtkit top --interval 10 --format json --pid 4242 | jq '.spans[0].p99'

# SEE ALSO

*sdtkit*(1), *sdtkit-record*(1), *sdtkit-report*(1).
_flight-recorder.md_ goes on from here to the cause of a slow request.
