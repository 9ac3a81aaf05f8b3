libsdtkit(3)

# NAME

libsdtkit, sdtkit_sites, sdtkit_enable, sdtkit_disable, sdtkit_synchronize - tracepoints and markers for C and C++ programs

# SYNOPSIS

```
#include <sdtkit/sdtkit.h>

struct sdtkit_site *sdtkit_sites(size_t *count);
int sdtkit_enable(const char *pattern);
int sdtkit_disable(const char *pattern);
int sdtkit_synchronize(void);
```

Compile and link with *pkg-config --cflags --libs libsdtkit*.

# DESCRIPTION

A _site_ is a place in the code where a tracepoint (*sdtkit_tracepoint*(3)) or a
marker (*sdtkit_mark*(3)) fires. It is _active_ while it is enabled and either has
a connected function or is in the program's own trace (*sdtkit_trace_start*(3)).
Each site is also an SDT probe, which tracers see whether it is active or not.
The arguments of a site that is neither active nor traced are not evaluated.

All the functions are thread-safe. These four are not safe in a signal handler.
The library never prints, exits or starts a thread.

*sdtkit_sites()* returns a copy of the table of sites in every loaded binary, and
stores their number. One *free*(3) releases it. Inlined code has a site for each
copy.

```
struct sdtkit_site {
    const char *name;  /* "provider:name" */
    const char *file;
    unsigned line;
    bool is_marker;
    bool is_active;
    bool is_nop;       /* a hit does not even test a flag */
};
```

*sdtkit_enable()* and *sdtkit_disable()* enable and disable the sites whose _provider_*:*_name_
matches the glob, including those that are loaded later. The last call that
matches a site decides, and sites start enabled. Functions stay connected to a
disabled site.

*sdtkit_synchronize()* returns when every call of a probe function that began
before it has ended. After a disconnect and this, the function's data can be
freed and its code unloaded.

# RETURN VALUE

*sdtkit_sites()* returns NULL if there is no memory. The others return 0, or an
errno value negated:

*-EACCES*, *-EPERM*
	The process gave up the right to write its code after the site was loaded,
	so the site cannot become active.

*-EDEADLK*
	*sdtkit_synchronize()* was called from a probe function, or between
	*sdtkit_reserve*(3) and its commit.

*-EINVAL*
	The pattern is NULL.

*-ENOMEM*
	There is no memory. The sites concerned call no function until a later
	change to them succeeds.

# SEE ALSO

*sdtkit_tracepoint*(3), *sdtkit_mark*(3), *sdtkit_trace_start*(3), *sdtkit_write*(3),
*sdtkit*(1)
