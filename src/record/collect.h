/* Writes the trace of a program that uses libsdtkit. See library/collection.h. */
#pragma once

#include "base/error.h"

struct collect_options {
    const char *path;
    bool replace;
    bool discard;
};

/*
 * Forks. The parent returns at once; the child returns when the trace has ended or failed to begin.
 */
bool collect(const struct collect_options *options, struct error *error);
