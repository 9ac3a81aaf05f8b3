/*
 * What a provider file needs of cpp when cpp is not run: object-like macros, conditions that the
 * file itself decides, and '#' as a comment mark. It also follows the line markers in cpp's output.
 */
#pragma once

#include "provider/lexer.h"
#include "provider/model.h"

typedef VEC(struct token) token_list;

struct preprocessor {
    struct lexer lexer;
    const struct load_options *options;
    struct arena *arena; /* for macros, and the file names in line markers */
    struct map macros;
    VEC(struct conditional) conditionals;
    token_list line;       /* the directive being read */
    token_list expansion;  /* what a macro expanded to */
    size_t expansion_read; /* how many of those tokens have been returned */
    size_t expansion_work; /* tokens expanded in the whole file, which is limited */
    unsigned brace_depth;
};

bool preprocessor_start(struct preprocessor *preprocessor, const char *name, const char *text,
                        const struct load_options *options, struct arena *arena,
                        struct error *error);
bool preprocessor_next(struct preprocessor *preprocessor, struct token *token, struct error *error);
void preprocessor_free(struct preprocessor *preprocessor);
