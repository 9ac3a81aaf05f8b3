/*
 * The tags in a probe's comment: "@optional", "@length STRING NUMBER", "@key ARGUMENT",
 * "@label ARGUMENT" and "@aborts". A tag counts only as a line or a sentence of its own.
 */
#pragma once

#include "provider/model.h"

/* What @length takes in place of NUMBER for a string that has no length. */
#define NO_LENGTH "none"

struct tags {
    bool is_optional;
    struct buf span_tags;  /* a line for each @key, @label and @aborts, with any argument */
    struct buf lengths;    /* a line of "STRING NUMBER" for each @length */
    bool has_stray_length; /* in a comment between this probe and the last, which describes neither
                            */
};

/* Moves the tags out of the text, from `start` on. Each line of the text ends in \n. */
void tags_take(struct tags *tags, struct buf *text, size_t start);

/*
 * Call this when the probe's arguments have their names and kinds. It also fails if a description
 * still holds what was meant as a @length, since ignoring that would record bytes past a string.
 */
bool tags_apply(const struct tags *tags, struct probe *probe, struct error *error);

/* Applies a "@key ARGUMENT", "@label ARGUMENT" or "@aborts". Returns false for anything else. */
bool tags_apply_span_tag(const char *text, struct probe *probe);
/* Gives an earlier declaration those tags of a later one, by the arguments' positions. */
void tags_copy_span_tags(struct probe *to, const struct probe *from);
void tags_free(struct tags *tags);

/* Applies one "STRING NUMBER", which ends at a \n or a NUL. */
bool tags_apply_length(const char *words, struct probe *probe, struct error *error);
