/* Gives recording-subjects/loop.c its LOOP_STEP, as the macros on the command line choose. */
#ifdef TRACEF
#include <lttng/tracef.h>
#define LOOP_STEP(first, second) lttng_ust_tracef("%d of %d", first, second)
#else
#include <sdtkit/marker.h>
#include <sdtkit/tracepoint.h>

SDTKIT_TRACEPOINT(loop, step, (int, first), (int, second));

static void nothing(void *data, int first, int second)
{
}

void (*volatile indirect)(void *, int, int) = nothing;

__attribute__((constructor)) static void prepare(void)
{
#ifdef CONNECT
    if (sdtkit_connect(loop, step, nothing, NULL) != 0)
        abort();
#elif defined RECORD
    if (sdtkit_trace_start("trace", "loop:*", SDTKIT_TRACE_REPLACE) != 0)
        abort();
#endif
}

#ifdef EMPTY
#define LOOP_STEP(first, second) __asm__ volatile("")
#elif defined CALL
#define LOOP_STEP(first, second) indirect(NULL, first, second)
#elif defined MARKER
#define LOOP_STEP(first, second) sdtkit_mark(loop, mark, "%d of %d", first, second)
#else
#define LOOP_STEP(first, second) sdtkit_tracepoint(loop, step, first, second)
#endif
#endif
