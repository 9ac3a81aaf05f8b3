/* Reads a C declaration: its specifiers ("const char"), and then a declarator ("*name[4]"). */
#pragma once

#include "provider/stream.h"
#include "provider/types.h"

struct declaration {
    struct type type;
    const char *name;    /* or NULL */
    struct buf spelling; /* the type without the name, in characters that are safe in any string */
    bool has_attribute;
    const char *problem; /* after a failure: what was expected, such as "a type" */
};

/* On failure these stop at the offending token, and leave it to the caller to fail the stream. */
bool declaration_read_specifiers(struct declaration *declaration, struct stream *stream);
bool declaration_read_declarator(struct declaration *declaration, struct stream *stream);
/* Takes any tokens up to the next argument, as a type that is not known. */
bool declaration_read_anything(struct declaration *declaration, struct stream *stream);

/* Whether the word belongs to C's type syntax, and so cannot be a name. */
bool is_type_keyword(const char *word, size_t length);
