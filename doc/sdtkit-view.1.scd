sdtkit-view(1)

# NAME

sdtkit-view - show a trace in a web browser

# SYNOPSIS

*sdtkit view* [_option_]... [_trace_]

The default _trace_ is *sdtkit.trace*.

# DESCRIPTION

Writes a trace from *sdtkit-record*(1) as one HTML page, and opens it with
*xdg-open*(1) if there is a display. The page needs no server and no network,
and its Content-Security-Policy forbids it to use one. It has four views, which
share one selection:

*Event graph*
	A row for each CPU and thread, busiest first, with spans, states, wake-ups
	and single events. Find a span by its label, and select it to see where its
	time went.

*Process analysis*
	The tree of processes with the figures of *sdtkit-report*(1), its labels,
	and histograms.

*Raw trace*
	Every event, with a search and filters.

*Flame graph*
	The spans of a window of time, added up by their stacks.

In the page, *?* lists the keys, and the address keeps the view. Lost events,
and whatever the recorder could not get, are stated above every view.

The page holds the trace's strings, commands and host name, so only its owner
may read it. It replaces an older file in one step.

# LARGE TRACES

A page holds two million events, or 128 MiB of their descriptions. Of a larger
trace, the graphs and the raw trace show the start, and both the page and the
command say so. The process analysis and the overview still cover all of it.
Dragging across the overview, or jumping to something past the end, gives the
command that writes that window.

# OPTIONS

*-o*, *--output* _file_
	Where to write the page. The default is _trace_*.html*.

*--no-open*
	Only write the page.

*--max-events* _number_
	How many events the page holds, from 1 to 20000000.

*--from*, *--to*, *--pid*, *--tid*, *--process*, *--event*
	The filters of *sdtkit-dump*(1). The overview counts all events regardless.

*--key* _span_*=*_argument_
	Match a pair's ends to its beginnings, as in *sdtkit-report*(1).

*--by* _span_*=*_argument_
	Label a pair's spans, as in *sdtkit-report*(1).

*--pair* _begin_*,*_end_
	As for *sdtkit-report*(1).

# ENVIRONMENT

*DISPLAY*, *WAYLAND_DISPLAY*
	The page is opened only if one of them is set.

# EXIT STATUS

0 if the page was written, and 2 if not. A damaged trace gives 2, and a page of
what could be read.

# EXAMPLES

```
sdtkit record --kernel -o trace -- ./heapsort <numbers
sdtkit view trace
sdtkit view --from=2s --to=2.5s --no-open -o slow.html trace
```

# SEE ALSO

*sdtkit*(1), *sdtkit-dump*(1), *sdtkit-record*(1), *sdtkit-report*(1)
