/* What a check needs from a SystemTap script: its probe points, and the $argN that each reads. */
#pragma once

#include "verify/tapset-macros.h"

/* process("PROCESS").library("LIBRARY").provider("PROVIDER").mark("MARK"), or an alias's name. */
struct point {
    const char *name; /* of an alias: the other parts, without parameters and joined by dots */
    bool is_process;
    const char *process; /* NULL for the target process, or a PID */
    const char *library;
    const char *provider;
    const char *mark;
    const char *unknown_macro; /* a macro or script argument that is not known, or NULL */
    bool is_optional;
    bool is_sufficient; /* "!": if it exists, the points after it are not tried */
    unsigned line, column;
};

typedef VEC(struct point) point_list;

struct tapset_probe {
    string_list names; /* empty unless it defines aliases */
    point_list points;
    unsigned last_argument; /* the highest $argN that no @defined() guards, or 0 */
    unsigned argument_line, argument_column;
};

struct tapset {
    VEC(struct tapset_probe) probes;
    struct arena arena;
};

/*
 * `library` holds the macros of .stpm files, and `arch` is the value of `arch` in conditions.
 * After a failure, the tapset has the probes that came before it.
 */
bool tapset_parse(struct tapset *tapset, const char *text, size_t size,
                  const struct macros *library, const char *arch, struct script_error *error);
void tapset_free(struct tapset *tapset);
