#include "adopt/autoconf.h"

#include <string.h>

#include "adopt/script.h"
#include "adopt/variables.h"
#include "templates.h"

#define SEPARATOR "\037"

static void add_macro_directory(struct trace *trace, struct arena *arena, const char *name)
{
    const char *path = path_join(arena, "", name);

    if (path && (!*path || path_is_plain(path)))
        words_add(arena, &trace->macro_directories, path);
}

static bool read_aclocal_flags(struct changes *changes, struct words *directories,
                               struct error *error)
{
    struct variables variables = {.changes = changes};
    bool ok = variables_read(&variables, "Makefile.am", error);
    struct words flags = variables_expand(&variables, "ACLOCAL_AMFLAGS");

    for (size_t i = 0; i < flags.count; i++) {
        if (!strcmp(flags.items[i], "-I") && i + 1 < flags.count)
            words_push(changes->arena, directories, flags.items[++i]);
        else if (text_starts_with(flags.items[i], "-I"))
            words_push(changes->arena, directories, flags.items[i] + 2);
    }
    variables_free(&variables);
    return ok;
}

static void take_call(struct trace *trace, struct arena *arena, char *line)
{
    struct macro_call call = {.macro = strsep(&line, SEPARATOR)};

    call.file = strsep(&line, SEPARATOR);
    if (!line)
        return;
    call.line = strtoul(strsep(&line, SEPARATOR), NULL, 10);
    while (line) {
        struct words words = words_split(arena, strsep(&line, SEPARATOR));

        words_push(arena, &call.arguments, words_join(arena, &words, " "));
    }
    VEC_PUSH(&trace->calls, call);
}

bool trace_read(struct trace *trace, struct changes *changes, struct error *error)
{
    struct arena *arena = changes->arena;
    struct words directories = {0}, arguments = {0};
    AUTO_BUF output = {0};

    if (!read_aclocal_flags(changes, &directories, error))
        return false;

    /* A project's bootstrap script may name m4/ where nothing else does. */
    struct words searched = directories;
    words_add(arena, &searched, "m4");
    words_push(arena, &arguments, trace->configure);
    VEC_EACH (directory, &searched) {
        if (path_exists(*directory)) {
            words_push(arena, &arguments, "-I");
            words_push(arena, &arguments, *directory);
        }
    }
    if (!script_run(template_trace_sh, &arguments, template_sdtkit_m4, &output, error)) {
        error_set(error, trace->configure, "autoconf cannot read it");
        return error_hint(error, "install autoconf and automake, and see that 'autoreconf -fi' or "
                                 "the project's bootstrap script works");
    }
    for (char *rest = arena_strdup(arena, buf_text(&output)); rest;)
        take_call(trace, arena, strsep(&rest, "\n"));

    EACH_CALL (call, trace, "AC_CONFIG_MACRO_DIR_TRACE")
        add_macro_directory(trace, arena, call_argument(call, 1));
    VEC_EACH (directory, &directories)
        add_macro_directory(trace, arena, *directory);
    return true;
}

void trace_free(struct trace *trace)
{
    VEC_FREE(&trace->calls);
}

const struct macro_call *trace_next(const struct trace *trace, const char *macro,
                                    const struct macro_call *previous)
{
    for (size_t i = previous ? previous - trace->calls.items + 1 : 0; i < trace->calls.count; i++)
        if (!strcmp(trace->calls.items[i].macro, macro))
            return &trace->calls.items[i];
    return NULL;
}

const struct macro_call *trace_find(const struct trace *trace, const char *macro,
                                    const char *argument)
{
    EACH_CALL (call, trace, macro)
        if (!strcmp(call_argument(call, 1), argument))
            return call;
    return NULL;
}

const char *call_argument(const struct macro_call *call, size_t number)
{
    return call && number <= call->arguments.count ? call->arguments.items[number - 1] : "";
}
