/* The three broad categories of event, which the export and the viewer tell apart. */
#pragma once

#include "trace/kernel.h"

enum event_category {
    CATEGORY_PROBE,
    CATEGORY_KERNEL,
    CATEGORY_LOSS,
    CATEGORY_COUNT,
};

static const char *const event_category_names[CATEGORY_COUNT] = {"probe", "kernel", "loss"};

/* `kind` is the result of kernel_event_of() for the class, which callers may have cached. */
static inline enum event_category event_category_of(const struct trace_class *class,
                                                    enum kernel_event kind)
{
    if (class->id == TRACE_LOSS_CLASS)
        return CATEGORY_LOSS;
    return kind == NOT_A_KERNEL_EVENT ? CATEGORY_PROBE : CATEGORY_KERNEL;
}
