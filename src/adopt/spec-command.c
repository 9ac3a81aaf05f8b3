#include "adopt/spec-command.h"

#include <string.h>

#include "adopt/spec-sections.h"

#define SYSTEM_TAG "^Build[Ss]ystem\\s*:"
#define SETTING "\\w+=(\"([^\"\\]|\\\\.)*\"|'[^']*'|[^ \t\"'])*"
/* These may come before a script and still leave it the command. %{__rm} and its kin may not. */
#define LAUNCHER "(env|exec|sh|bash|time|!|" SETTING "|%\\{\\?[^}]*\\}|%\\{?[a-z]\\w*\\}?)"
#define ENDS_IN_COMMAND "(^|[;&|(]|\\b(if|then|else|do))\\s*(" LAUNCHER "\\s+)*[^ \t=]+$"

/* A place for options, just after a command's name. */
struct place {
    size_t index;
    size_t column;
};

typedef VEC(struct place) place_list;

/* Blanks out the edges of %{?condition:%macro}, so that the macro stands as a word in its column.
 */
static char *expose_macros(struct arena *arena, const char *line)
{
    char *text = text_replace(arena, line, ":%", " %");

    for (char *macro = text; (macro = strchr(macro, '%')); macro++) {
        size_t length = 1 + strspn(macro + 1, "abcdefghijklmnopqrstuvwxyz0123456789_");

        if (macro[length] == '}')
            macro[length] = ' ';
    }
    return text;
}

/* `start` is the text of the earlier lines of this shell statement. */
static void find_in_line(const struct document *spec, size_t index, const char *pattern,
                         const char *start, place_list *places)
{
    char *rest = expose_macros(spec->arena, document_line(spec, index));

    /* The pattern finds the last command of a line first. */
    while (rest && (rest = text_capture(spec->arena, rest, pattern))) {
        /* A script's path can be an argument, as of chmod. A macro is always run. */
        bool is_macro = text_matches(rest, "%\\{?[a-z]\\w*\\}?$");

        if (is_macro || (start && text_matches(arena_printf(spec->arena, "%s%s", start, rest),
                                               ENDS_IN_COMMAND)))
            VEC_PUSH(places, (struct place){index, strlen(rest)});
        rest = text_capture(spec->arena, rest, "^(.*[ \t;&|(])?");
    }
}

static place_list find_commands(const struct document *spec, const struct build_system *system)
{
    place_list places = {0};
    AUTO_BUF statement = {0};
    bool is_script = false, is_prose = false;

    for (size_t index = 0; index < spec->lines.count; index++) {
        const char *line = document_line(spec, index);

        if (spec_starts_section(line)) {
            is_script = text_matches(line, "^\\s*%(prep|conf|build|install)\\b");
            is_prose = text_matches(line, "^\\s*%(description|files|changelog)\\b");
        }
        if (is_prose || text_matches(line, "^\\s*%(if|else|elif|endif|dnl)"))
            continue;
        find_in_line(spec, index, system->command_pattern, is_script ? buf_text(&statement) : NULL,
                     &places);
        if (text_ends_with(line, "\\"))
            buf_append(&statement, line, strlen(line) - 1);
        else
            buf_truncate(&statement, 0);
    }
    return places;
}

const char *spec_declared_system(const struct document *spec)
{
    return text_capture(spec->arena, document_line(spec, document_find(spec, SYSTEM_TAG)),
                        ":\\s*(\\S+)");
}

static bool declares(const struct document *spec, const struct build_system *system)
{
    const char *name = spec_declared_system(spec);

    return name && !strcmp(name, system->name);
}

static bool configures_with(const struct document *spec, const struct build_system *system)
{
    place_list places = find_commands(spec, system);
    bool has_command = places.count > 0;

    VEC_FREE(&places);
    return has_command || declares(spec, system);
}

const struct build_system *spec_command_system(const struct document *spec,
                                               const struct build_system *preferred)
{
    if (preferred && configures_with(spec, preferred))
        return preferred;
    return spec_command_other_system(spec, preferred);
}

const struct build_system *spec_command_other_system(const struct document *spec,
                                                     const struct build_system *known)
{
    for (const struct build_system *const *system = build_systems; *system; system++)
        if (*system != known && configures_with(spec, *system))
            return *system;
    return NULL;
}

/* The flags come first, so that it does not matter where or how the command ends. */
bool spec_command_add_flags(struct document *spec, const struct build_system *system,
                            const char *flags)
{
    place_list places = find_commands(spec, system);
    bool found = places.count > 0;

    VEC_EACH (place, &places)
        document_splice(spec, place->index, place->column, arena_printf(spec->arena, " %s", flags));
    VEC_FREE(&places);

    /* A plain %conf section takes the place of the build system's own. */
    if (!declares(spec, system) || document_has(spec, "^%conf\\s*$"))
        return found;
    document_insert(spec, document_find(spec, SYSTEM_TAG) + 1,
                    arena_printf(spec->arena, "BuildOption(conf): %s\n", flags));
    return true;
}
