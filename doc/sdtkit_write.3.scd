sdtkit_write(3)

# NAME

sdtkit_write, sdtkit_vwrite, sdtkit_define, sdtkit_reserve, sdtkit_put_integer, sdtkit_put_double, sdtkit_put_string, sdtkit_commit - write an event

# SYNOPSIS

```
#include <sdtkit/sdtkit.h>

int sdtkit_write(const char *name, const char *format, ...);
int sdtkit_vwrite(const char *name, const char *format, va_list arguments);

struct sdtkit_field { const char *name; enum sdtkit_type type; };
const struct sdtkit_class *sdtkit_define(const char *name,
        const struct sdtkit_field *fields, size_t count);

bool sdtkit_reserve(struct sdtkit_event *event,
                    const struct sdtkit_class *event_class);
void sdtkit_put_integer(struct sdtkit_event *event, uint64_t value);
void sdtkit_put_double(struct sdtkit_event *event, double value);
void sdtkit_put_string(struct sdtkit_event *event, const char *text);
int sdtkit_commit(struct sdtkit_event *event);
```

# DESCRIPTION

These write to the trace of *sdtkit_trace_start*(3), usually from a probe function,
and do nothing while there is none. Their events are not probes, so
*sdtkit-record*(1) does not see them. All are safe in signal handlers and in the
child of a fork, and keep _errno_. With glibc, a handler may leave *sdtkit_write()*
by *longjmp*(3), and the event is then either whole or absent.

_name_ is _provider_*:*_event_. An event has up to 12 fields. A string is cut after
4096 bytes, and NULL is recorded as unreadable. Each distinct name, with its
format or fields, is kept for the life of the process.

## By format

*sdtkit_write()* and *sdtkit_vwrite()* store the arguments in binary. The format may
have flags, widths, precisions, stars and length modifiers, with the conversions
*d i o u x X b B c s p e E f F g G a A m*. For *%m*, _errno_ is stored as one more
field, if there are fewer than 12. Numbered
arguments, *%n*, *long double* and wide text cannot be recorded. The name and format
together may have 16,000 bytes.

## By field

*sdtkit_define()* returns a class for events with these fields, or NULL. Their
names are distinct identifiers, of 1,000 bytes in all, and their types are
*SDTKIT_U8* to *SDTKIT_U64*, *SDTKIT_S8* to *SDTKIT_S64*, *SDTKIT_POINTER*,
*SDTKIT_DOUBLE* and *SDTKIT_STRING*. A class serves every trace.

*sdtkit_reserve()* takes the time and makes room in the thread's buffer. If it
returns true, put each field in order (a pointer as an integer) and call
*sdtkit_commit()*, from the same thread. In between, signals may be blocked, and
the thread must not fork or leave by *longjmp*(3) or an exception.

# RETURN VALUE

The functions that return *int* give 0, or *-EINVAL* if the format cannot be
recorded or the fields were not those of the class. The trace counts such an
event as lost.

# EXAMPLE

```
static const struct sdtkit_field fields[] = {{"cents", SDTKIT_S32}};
const struct sdtkit_class *refund = sdtkit_define("shop:refund", fields, 1);
struct sdtkit_event event;

if (sdtkit_reserve(&event, refund)) {
    sdtkit_put_integer(&event, cents);
    sdtkit_commit(&event);
}
```

# SEE ALSO

*libsdtkit*(3), *sdtkit_trace_start*(3), *sdtkit-dump*(1)
