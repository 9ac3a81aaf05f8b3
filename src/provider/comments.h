/* What the comments around a probe say about it and its arguments. */
#pragma once

#include "provider/lexer.h"
#include "provider/tags.h"

/* Where an argument's first token is. */
struct argument_place {
    unsigned comments_before;
    unsigned line;
};

struct probe_place {
    const struct comment *comments; /* all of the file's */
    size_t first;                   /* the first that no earlier declaration has a claim to */
    const struct token *keyword;
    const struct argument_place *arguments;
    const struct token *last;
    const struct token *following;
};

/*
 * Sets the descriptions, collects the tags, and names the arguments that have no name.
 * Returns the index of the first comment that is left for later probes.
 */
size_t document_probe(struct probe *probe, struct tags *tags, const struct probe_place *place,
                      struct arena *arena);
