/* Gives recording-subjects/loop.c its LOOP_STEP, as the macros on the command line choose. */
#include <string.h>

#ifdef PEER
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng-arguments.h"
#define ARGUMENTS_TEXT(number, string) lttng_ust_tracepoint(arguments, text, number, string)
#define ARGUMENTS_TWELVE(...) lttng_ust_tracepoint(arguments, twelve, numbers, heap_text)
#else
#define SDTKIT_USE_SYS_SDT_H /* whose operands may be in memory */
#include "arguments.h"
#endif

#ifndef LENGTH
#define LENGTH 40
#endif

static char *heap_text;
static int *volatile heap_numbers;

__attribute__((constructor)) static void prepare(void)
{
    heap_text = memset(calloc(LENGTH + 1, 1), 'x', LENGTH);
    heap_numbers = calloc(8, sizeof(int));
}

static inline void step(int first, int second)
{
    const int *numbers = heap_numbers;

#ifdef REGISTERS
    ARGUMENTS_WORK_START(first, second, first + 1, second + 1);
    ARGUMENTS_WORK_DONE(first, second, first + 1, second + 1);
#elif defined FIELDS
    ARGUMENTS_WORK_START(numbers[0], numbers[1], numbers[2], numbers[3]);
    numbers = heap_numbers;
    ARGUMENTS_WORK_DONE(numbers[0], numbers[1], numbers[2], numbers[3]);
#elif defined TWELVE
    ARGUMENTS_TWELVE(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5],
                     numbers[6], numbers[7], heap_text, heap_text, heap_text, heap_text);
#else
    ARGUMENTS_TEXT(first, heap_text);
#endif
}

#define LOOP_STEP step
