/* The expression of an #if, in a file whose surroundings are not known. */
#pragma once

#include "provider/lexer.h"

enum verdict {
    VERDICT_FALSE,
    VERDICT_TRUE,
    VERDICT_UNDECIDED,
    VERDICT_MALFORMED,
};

/* Macros and `defined` are already replaced: any word left has an unknown value. Ends at END. */
enum verdict condition_evaluate(const struct token *tokens);
