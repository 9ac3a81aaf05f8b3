/* Writes the trace of a program that uses libsdtkit. See library/collection.h. */
#pragma once

#include "base/error.h"

struct collect_options {
    const char *path;
    bool replace;
    bool discard;
};

/* Returns at once in the caller, and in a child when the trace has ended or could not begin. */
bool collect(const struct collect_options *options, struct error *error);
