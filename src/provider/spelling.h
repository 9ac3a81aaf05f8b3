/* Tests whether text from a binary means the same when a provider file has it. */
#pragma once

#include "provider/model.h"

enum type_spelling {
    SPELLING_INVALID,
    SPELLING_NEEDS_TYPEDEF, /* it parses, but alone it gives another kind, width or sign */
    SPELLING_COMPLETE,
};

enum type_spelling argument_type_spelling(const struct argument *argument);
/* A spelling of the argument's kind, width and sign that needs no typedef: "uint32_t", "char *". */
const char *argument_plain_type(const struct argument *argument);
/* False for keywords too. */
bool is_argument_name(const char *name);
