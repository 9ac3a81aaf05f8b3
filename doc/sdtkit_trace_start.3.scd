sdtkit_trace_start(3)

# NAME

sdtkit_trace_start, sdtkit_trace_stop, sdtkit_trace_error - have a program record itself

# SYNOPSIS

```
#include <sdtkit/sdtkit.h>

int sdtkit_trace_start(const char *path, const char *pattern, unsigned flags);
int sdtkit_trace_stop(void);
const char *sdtkit_trace_error(void);
```

# DESCRIPTION

*sdtkit_trace_start()* makes the trace directory _path_, as *sdtkit-record*(1) does.
It records the enabled tracepoints and markers whose _provider_*:*_name_ matches the
glob (none if _pattern_ is NULL), and all events from *sdtkit_write*(3). A process
has one trace at a time. _flags_ is 0 or any of:

*SDTKIT_TRACE_REPLACE*
	Replace an earlier trace at _path_. Nothing else is ever removed.

*SDTKIT_TRACE_DISCARD*
	When a thread's buffer of 1 MiB is full, drop its events and count them in
	the trace. By default the thread waits.

Events go into shared memory, and a process of its own, *sdtkit collect*, writes
them out. So a crash loses no committed event, and the program gets no new
thread or file descriptor. It does get one SIGCHLD during the call, which is
not a cancellation point. If the
collector is killed or the disk fills, the program goes on.

*sdtkit_trace_stop()* waits for events in progress, and returns when the trace is
complete. Without it, the trace ends when the last process that has it exits,
dies or calls exec.

The child of a *fork*(2) writes to the same trace. Stopping there ends only the
child's part, unless it is the last to have the trace. A child in a new PID
namespace must stop before it fires a site, since the collector cannot tell
whether its threads are alive.

A child of *clone*(2) that shares the program's memory and runs beside it must not
fire a site unless it has thread-local storage of its own, as a thread does.

*sdtkit_trace_error()* describes the calling thread's last failure of either call.
The text lasts until that thread fails again or ends.

# RETURN VALUE

0, an error of *sdtkit_enable*(3) or *posix_spawn*(3) negated, or:

*-EBUSY*
	The process already has a trace, or another thread is starting or stopping one.

*-EDEADLK*
	The call came from a probe function, or between a reserve and its commit.

*-EINVAL*
	_path_ is NULL, or a flag is unknown.

*-EIO*
	The trace could not be made, or not all of it could be written.

*-ENOENT*
	There is no trace to stop, or sdtkit is not installed.

*-EPIPE*
	The collector was killed. The events that it wrote can be read.

# ENVIRONMENT

*SDTKIT*
	The sdtkit program. By default it is the one that was installed with the
	library, or else the one in *PATH*. A set-user-ID program ignores both
	variables.

# SEE ALSO

*libsdtkit*(3), *sdtkit_write*(3), *sdtkit-dump*(1), *sdtkit-report*(1)
