/* The words that SystemTap itself defines: its @operators, its macros and its print functions. */
#pragma once

#include "verify/tapset-lexer.h"

enum builtin_kind {
    BUILTIN_VALUE,
    BUILTIN_STATISTIC, /* @count and its like */
    BUILTIN_HISTOGRAM,
    /* A macro from SystemTap's own .stpm files, for when those are not among the inputs. */
    BUILTIN_MACRO,
};

struct builtin {
    const char *pattern; /* a glob for the name */
    enum builtin_kind kind;
    /*
     * A letter for each argument: e an expression, n a number, s a string, S a string that is not
     * empty, i a name, and t any tokens. Those after a ? are optional, and * is any number of t.
     * With no letters, the word takes no parentheses.
     */
    const char *arguments;
};

/* Returns NULL unless the token is an @word of SystemTap's. */
const struct builtin *builtin_find(const struct script_token *token);
/* Whether the token is a macro that we lack, or a script's argument. Either may hold anything. */
bool builtin_is_unknown(const struct script_token *token);

enum print_kind {
    PRINT_NONE,
    PRINT_VALUES,    /* print, sprint */
    PRINT_LINE,      /* println, sprintln */
    PRINT_CHARACTER, /* print_char */
    PRINT_FORMATTED, /* printf, sprintf */
    PRINT_DELIMITED, /* printd, printdln, sprintd, sprintdln */
};

enum print_kind builtin_print_kind(const struct script_token *token);
/* Returns the first conversion in a format that stap rejects, or NULL. */
const char *builtin_bad_conversion(const char *format);
