/*
 * The second stage of SystemTap's preprocessor: %( CONDITION %? THEN %: ELSE %). It is fed the
 * tokens that come out of the macros, one by one, and keeps those of the branches that are taken.
 *
 * Conditions are evaluated for the newest kernel and SystemTap, with every CONFIG_ option on, run
 * by root.
 */
#pragma once

#include "verify/tapset-lexer.h"

struct conditional {
    struct script_token start;
    enum {
        IN_CONDITION,
        IN_THEN,
        IN_ELSE
    } part;
    bool is_true;
};

/* Set the first three members, and zero the rest. */
struct conditions {
    const char *arch;
    script_tokens *out;
    struct script_error *error;
    VEC(struct conditional) open;
    script_tokens condition; /* what has been read of it, while IN_CONDITION */
    size_t skipped_depth;    /* conditionals that are open inside a branch that is not taken */
};

/* The last token to feed is the SCRIPT_END, which is not kept. */
bool conditions_feed(struct conditions *conditions, const struct script_token *token);
/* Whether the next token lies in a branch that is not taken. */
bool conditions_are_skipping(const struct conditions *conditions);
void conditions_free(struct conditions *conditions);
