sdtkit_mark(3)

# NAME

sdtkit_mark, sdtkit_marker_connect, sdtkit_marker_disconnect - hooks with a printf format

# SYNOPSIS

```
#include <sdtkit/marker.h>

void sdtkit_mark(provider, name, "format", ...);

typedef void sdtkit_marker_probe(void *data, const char *name,
                                 const char *format, va_list arguments);
int sdtkit_marker_connect(const char *pattern,
                          sdtkit_marker_probe *function, void *data);
int sdtkit_marker_disconnect(const char *pattern,
                             sdtkit_marker_probe *function, void *data);
```

# DESCRIPTION

*sdtkit_mark()* is a site that needs no declaration. _provider_ and _name_ are
identifiers, and the format is a string literal, which the compiler checks under
*-Wformat*. There are up to 12 arguments, evaluated only if the site is active or
a tracer is attached. It is safe in a signal handler if the connected functions
are.

A trace stores the format once and the arguments in binary, and *sdtkit-dump*(1)
puts them together. *sdtkit_write*(3) lists the conversions; with any other, the
trace has only the arguments. To a tracer the arguments are _arg1_, _arg2_ and so on.
A tracer does not get _errno_, so *%m* is *<unreadable>* in a trace that
*sdtkit-record*(1) made.

All the sites of a marker must have arguments of the same types; within a source
file, others do not compile. If their formats differ, *sdtkit-record*(1) stores
only the arguments.

*sdtkit_marker_connect()* has every marker whose _provider_*:*_name_ matches the glob
call _function_, in every binary that is loaded now or later. The function may
pass _arguments_ to *vprintf*(3) or *sdtkit_vwrite*(3).
*sdtkit_marker_disconnect()* takes the same three values. The rules and results
are those of *sdtkit_connect*(3).

# EXAMPLE

```
sdtkit_mark(shop, open, "%d customers are waiting", count);
```

# SEE ALSO

*libsdtkit*(3), *sdtkit_tracepoint*(3), *sdtkit_trace_start*(3)
