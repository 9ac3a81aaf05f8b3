#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER loop
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng-loop.h"

#if !defined LTTNG_LOOP_H || defined LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ
#define LTTNG_LOOP_H
#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT(loop, step, LTTNG_UST_TP_ARGS(int, first, int, second),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, first, first)
                                                   lttng_ust_field_integer(int, second, second)))
#endif

#include <lttng/tracepoint-event.h>
