/* Reads which variables the probes of a script set from which $argN, one probe after another. */
#pragma once

#include <stdint.h>

#include "verify/tapset-macros.h"

/* All that one probe assigns to one variable. */
struct alias_variable {
    uint32_t arguments;    /* bit N is set if it reads $argN */
    bool reads_memory;     /* through user_string() or its kin */
    unsigned line, column; /* of the first assignment */
};

struct alias_variables {
    /* Of the current probe. */
    struct map by_name;
    const struct script_token *argument_zero; /* an unguarded $arg0, or NULL */

    script_tokens tokens;
    const struct script_token *next;
    struct macros macros;
    struct arena arena;
};

/* The arguments are those of a tapset_parse() that has succeeded. */
void alias_variables_open(struct alias_variables *variables, const char *text, size_t size,
                          const struct macros *library, const char *arch);
/* Moves on to the next probe, in the order of the tapset's list. */
void alias_variables_next(struct alias_variables *variables);
/* Returns NULL if the current probe does not set the variable. */
const struct alias_variable *alias_variables_find(const struct alias_variables *variables,
                                                  const char *name);
void alias_variables_close(struct alias_variables *variables);
