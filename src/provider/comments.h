/* What the comments around a probe say about it and its arguments. */
#pragma once

#include "provider/lexer.h"
#include "provider/tags.h"

/* Where an argument's first token is. */
struct argument_place {
    unsigned comments_before;
    unsigned line;
};

/* Where a probe's declaration is among the tokens and comments of its file. */
struct probe_place {
    const struct comment *comments; /* all of the file's */
    size_t first; /* the first comment that does not belong to an earlier declaration */
    const struct token *keyword; /* "probe" */
    const struct argument_place *arguments;
    const struct token *last; /* of the declaration */
    const struct token *following;
};

/*
 * Sets the descriptions, collects the tags, and names the arguments that have no name.
 * Returns the index of the first comment that is left for later probes.
 */
size_t document_probe(struct probe *probe, struct tags *tags, const struct probe_place *place,
                      struct arena *arena);
