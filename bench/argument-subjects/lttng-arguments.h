#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER arguments
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng-arguments.h"

#if !defined LTTNG_ARGUMENTS_H || defined LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ
#define LTTNG_ARGUMENTS_H
#include <lttng/tracepoint.h>

#define NUMBER(index) lttng_ust_field_integer(int, number##index, numbers[index])
#define STRING(index) lttng_ust_field_string(text##index, text)

LTTNG_UST_TRACEPOINT_EVENT(arguments, text, LTTNG_UST_TP_ARGS(int, number, const char *, text),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, number, number)
                                                   STRING(0)))

LTTNG_UST_TRACEPOINT_EVENT(arguments, twelve,
                           LTTNG_UST_TP_ARGS(const int *, numbers, const char *, text),
                           LTTNG_UST_TP_FIELDS(NUMBER(0) NUMBER(1) NUMBER(2) NUMBER(3) NUMBER(4)
                                                   NUMBER(5) NUMBER(6) NUMBER(7) STRING(0) STRING(1)
                                                       STRING(2) STRING(3)))
#endif

#include <lttng/tracepoint-event.h>
