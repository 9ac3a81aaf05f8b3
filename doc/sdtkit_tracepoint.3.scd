sdtkit_tracepoint(3)

# NAME

sdtkit_tracepoint, sdtkit_tracepoint_enabled, sdtkit_connect, sdtkit_disconnect - hooks with a C prototype

# SYNOPSIS

```
#include <sdtkit/tracepoint.h>

SDTKIT_TRACEPOINT(provider, name, (type, argument)...);

void sdtkit_tracepoint(provider, name, argument...);
bool sdtkit_tracepoint_enabled(provider, name);

void function(void *data, type argument...);
int sdtkit_connect(provider, name, function, void *data);
int sdtkit_disconnect(provider, name, function, void *data);
```

# DESCRIPTION

These are macros, and _provider_ and _name_ are identifiers.

*SDTKIT_TRACEPOINT()* declares a tracepoint, at file or namespace scope and usually
in a header; nothing has to define it. It has up to 12 arguments, each an
integer or enumeration of up to 64 bits, a *float*, a *double* or a pointer. A *char \**
or *const char \** is recorded as a string, so it must be NULL or end with a NUL.
*sdtkit gen --tracepoints* writes the declarations for a provider file.

*sdtkit_tracepoint()* is a site. If the site is active or a tracer is attached, it
evaluates the arguments once and converts them as a call would. It is safe in a
signal handler if the connected functions are.

*sdtkit_tracepoint_enabled()* tells whether a site would do so, for work that does
not fit in an argument.

*sdtkit_connect()* has every site of the tracepoint call _function_ with _data_, in
every binary that is loaded now or later. Functions run in the thread that
fires, in the order of connection. A function of another type does not compile.

*sdtkit_disconnect()* undoes that, and does not wait: the function may be running
until *sdtkit_synchronize*(3) returns.

A probe function may fire sites, connect, disconnect and throw. It must not
leave by *longjmp*(3), nor may a signal handler that interrupts a site that has
connected functions, or *sdtkit_synchronize*(3) waits for as long as that thread
lives. With glibc, a handler may jump out of a site that is only being recorded.

# RETURN VALUE

Connecting and disconnecting return 0, an error of *sdtkit_enable*(3), or:

*-EEXIST*
	The function is already connected with this data.

*-ENOENT*
	It is not connected with this data.

*-EPROTOTYPE*
	A loaded binary has this tracepoint with other types. If such a binary is
	loaded later, its sites do not call the function.

# EXAMPLE

```
SDTKIT_TRACEPOINT(shop, sale, (const char *, item), (int, cents));

static void add(void *till, const char *item, int cents)
{
    *(int *)till += cents;
}

sdtkit_connect(shop, sale, add, &till);
sdtkit_tracepoint(shop, sale, "tea", 250);
```

# SEE ALSO

*libsdtkit*(3), *sdtkit_mark*(3), *sdtkit_write*(3), *sdtkit-gen*(1)
