/* Evaluates the expression of an #if, without knowing the macros that cpp or a header would define.
 */
#pragma once

#include "provider/lexer.h"

enum verdict {
    VERDICT_FALSE,
    VERDICT_TRUE,
    VERDICT_UNDECIDED, /* it depends on such a macro, or C gives it no value */
    VERDICT_MALFORMED,
};

/*
 * The tokens end with TOKEN_END. Known macros and `defined` must have been replaced: any word that
 * is left has an unknown value.
 */
enum verdict condition_evaluate(const struct token *tokens);
