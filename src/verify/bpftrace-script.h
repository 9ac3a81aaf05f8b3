/*
 * Finds the usdt: points of a bpftrace script, and the arguments that their clauses read. The rest
 * of the language changes with each release, and is skipped rather than checked.
 */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

struct script_place {
    unsigned line, column;
};

/* A part is NULL if the point leaves it out, or takes it from the command line, as $1 does. */
struct usdt_point {
    const char *text;
    const char *path, *provider, *name;
    bool is_malformed; /* it has too many parts, or no name */
    struct script_place place;
};

/* "POINT, POINT /PREDICATE/ { ACTION }" */
struct usdt_clause {
    VEC(struct usdt_point) points;
    size_t arguments_needed; /* N + 1 for the highest argN, or 0 */
    struct script_place argument_place;
};

struct bpftrace_script {
    VEC(struct usdt_clause) clauses; /* those with a usdt: point */
    bool allows_missing_probes;      /* its config block says so */
    struct arena arena;
};

/* Takes a zeroed script. Any text will do; it ends at the first NUL. */
void bpftrace_script_read(struct bpftrace_script *script, const char *text);
void bpftrace_script_free(struct bpftrace_script *script);
