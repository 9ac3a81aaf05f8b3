/* A signal handler that unwinds to the function `expected`, which keeps MARK in a register. */
#pragma once

#include <unwind.h>

enum {
#ifdef __aarch64__
    MARKED_REGISTER = 19,
#else
    MARKED_REGISTER = 3, /* %rbx */
#endif
    MARK = 0x5eed,
};

static void *expected;
static volatile int steps, failures;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *is_found)
{
    if ((void *)_Unwind_GetRegionStart(context) == expected)
        *(int *)is_found = _Unwind_GetGR(context, MARKED_REGISTER) == MARK;
    return _URC_NO_REASON;
}

static void take_step(int number)
{
    int is_found = 0;

    (void)number;
    _Unwind_Backtrace(visit, &is_found);
    failures += !is_found;
    steps++;
}
