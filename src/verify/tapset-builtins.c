#include "verify/tapset-builtins.h"

#include <fnmatch.h>

#include "base/text.h"

/* As of SystemTap 5.6. */
static const struct builtin builtins[] = {
    {"@cast", BUILTIN_VALUE, "eS?s"},
    {"@var", BUILTIN_VALUE, "s?s"},
    {"@defined", BUILTIN_VALUE, "e"},
    {"@entry", BUILTIN_VALUE, "e"},
    {"@const", BUILTIN_VALUE, "S"},
    {"@perf", BUILTIN_VALUE, "S"},
    {"@enum", BUILTIN_VALUE, "S"},
    {"@enumname", BUILTIN_VALUE, "e?Ss"},
    {"@probewrite", BUILTIN_VALUE, "i"},
    {"@[ku]register", BUILTIN_VALUE, "n"},
    {"@[ku]deref", BUILTIN_VALUE, "ne"},

    {"@avg", BUILTIN_STATISTIC, "e"},
    {"@count", BUILTIN_STATISTIC, "e"},
    {"@max", BUILTIN_STATISTIC, "e"},
    {"@min", BUILTIN_STATISTIC, "e"},
    {"@sum", BUILTIN_STATISTIC, "e"},
    {"@variance", BUILTIN_STATISTIC, "e?n"},
    {"@hist_linear", BUILTIN_HISTOGRAM, "ennn"},
    {"@hist_log", BUILTIN_HISTOGRAM, "e"},

    {"@choose_defined", BUILTIN_MACRO, "ee"},
    {"@try_assign", BUILTIN_MACRO, "eee"},
    {"@container_of", BUILTIN_MACRO, "eSt"},
    {"@module_container_of", BUILTIN_MACRO, "esSt"},
    {"@offsetof", BUILTIN_MACRO, "St"},
    {"@module_offsetof", BUILTIN_MACRO, "sSt"},
    {"@cast_sizeof", BUILTIN_MACRO, "S"},
    {"@cast_module_sizeof", BUILTIN_MACRO, "sS"},
    {"@type_defined", BUILTIN_MACRO, "S"},
    {"@type_member_defined", BUILTIN_MACRO, "St"},
    {"@module_type_defined", BUILTIN_MACRO, "sS"},
    {"@module_type_member_defined", BUILTIN_MACRO, "sSt"},
    {"@task", BUILTIN_MACRO, "e"},
    {"@mm", BUILTIN_MACRO, "e"},
    {"@inet_sock_cast", BUILTIN_MACRO, "e"},
    {"@uint_cast", BUILTIN_MACRO, "e"},
    {"@ulong_cast", BUILTIN_MACRO, "e"},
    {"@__pointer", BUILTIN_MACRO, "e"},
    {"@__compat_task", BUILTIN_MACRO, ""},
    {"@__private30", BUILTIN_MACRO, ""},
    {"@errno", BUILTIN_MACRO, ""},
    {"@MAXSTRINGLEN", BUILTIN_MACRO, ""},
    {"@this[1-8]", BUILTIN_MACRO, ""},
    {"@prints", BUILTIN_MACRO, "t"},
    {"@prints[1-9]", BUILTIN_MACRO, "t"},
    {"@json_output_data_*", BUILTIN_MACRO, ""},
    {"@json_output_*_value", BUILTIN_MACRO, "*"},
    {"@prometheus_dump_array*", BUILTIN_MACRO, "*"},
};

const struct builtin *builtin_find(const struct script_token *token)
{
    if (token->kind != SCRIPT_AT_WORD)
        return NULL;

    AUTO_FREE char *name = xstrndup(token->text, token->length);
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (!fnmatch(builtins[i].pattern, name, 0))
            return &builtins[i];
    return NULL;
}

bool builtin_is_unknown(const struct script_token *token)
{
    if (token->kind == SCRIPT_AT_WORD)
        return token->length > strlen("@") && !builtin_find(token);
    return token->kind == SCRIPT_ARGUMENT;
}

enum print_kind builtin_print_kind(const struct script_token *token)
{
    if (script_token_is_any(token, "print sprint"))
        return PRINT_VALUES;
    if (script_token_is_any(token, "println sprintln"))
        return PRINT_LINE;
    if (script_token_is(token, "print_char"))
        return PRINT_CHARACTER;
    if (script_token_is_any(token, "printf sprintf"))
        return PRINT_FORMATTED;
    if (script_token_is_any(token, "printd printdln sprintd sprintdln"))
        return PRINT_DELIMITED;
    return PRINT_NONE;
}

/* A width or a precision. */
static const char *skip_count(const char *text)
{
    return *text == '*' ? text + 1 : text_skip(text, "0123456789");
}

/* Unlike C, stap takes only one flag and one "l". */
const char *builtin_bad_conversion(const char *format)
{
    for (const char *next = strchr(format, '%'); next; next = strchr(next + 1, '%')) {
        const char *start = next++;

        if (*next == '%')
            continue;
        if (*next && strchr("0+- #", *next))
            next++;
        next = skip_count(next);
        if (*next == '.')
            next = skip_count(next + 1);
        if (*next == 'l')
            next++;
        if (!*next || !strchr("bcsmMdiuoxXp", *next))
            return start;
    }
    return NULL;
}
