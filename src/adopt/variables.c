#include "adopt/variables.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_NESTING = 100,
    MAX_WORK = 64 << 20,
};

char *canonical_name(struct arena *arena, const char *name)
{
    char *canonical = arena_strdup(arena, name);

    for (char *next = canonical; *next; next++)
        if (!isalnum((unsigned char)*next) && *next != '@')
            *next = '_';
    return canonical;
}

struct variable *variables_find(const struct variables *variables, const char *name)
{
    return map_get(&variables->by_name, name, strlen(name));
}

struct variable *variables_append(struct variables *variables, const char *name, const char *value)
{
    struct variable *variable = variables_find(variables, name);

    if (!variable) {
        variable = arena_alloc(variables->changes->arena, sizeof *variable);
        variable->name = name;
        *map_slot(&variables->by_name, name, strlen(name)) = variable;
        VEC_PUSH(&variables->all, variable);
    }
    if (variable->value.length > 0)
        buf_putc(&variable->value, ' ');
    buf_puts(&variable->value, value);
    return variable;
}

static bool within_limits(struct variables *variables, size_t work, unsigned depth)
{
    variables->work += depth > MAX_NESTING ? MAX_WORK : work;
    return variables->work < MAX_WORK;
}

bool variables_check_limits(const struct variables *variables, const char *makefile,
                            struct error *error)
{
    return variables->work < MAX_WORK ||
           error_set(error, makefile,
                     "includes or variables nest more than %d deep, or expand to more than %d MiB",
                     MAX_NESTING, MAX_WORK >> 20);
}

/* Joins continued lines and drops comments. Automake skips "##" lines even inside a statement. */
static void read_statement(const struct document *document, size_t *index, struct buf *statement)
{
    for (bool continued = true; continued && *index < document->lines.count;) {
        const char *text = document->lines.items[(*index)++].text;
        size_t length = strlen(text);

        if (statement->length > 0 && text_starts_with(text + strspn(text, " \t"), "##"))
            continue;
        while (length > 0 && isspace((unsigned char)text[length - 1]))
            length--;
        continued = length > 0 && text[length - 1] == '\\';
        buf_append(statement, text, length - continued);
        buf_putc(statement, ' ');
    }
    buf_truncate(statement, strcspn(buf_text(statement), "#"));
}

/* Fills in %reldir% and its kin, for a fragment in `directory` as seen from the Makefile.am. */
static const char *fill_in_reldir(struct arena *arena, const char *text, const char *directory)
{
    static const char *const names[] = {"%reldir%", "%D%", "%canon_reldir%", "%C%"};

    for (size_t i = 0; i < COUNT_OF(names) && strchr(text, '%'); i++) {
        bool canonical = i >= 2;

        if (!*directory)
            text = text_replace(arena, text,
                                arena_printf(arena, "%s%c", names[i], canonical ? '_' : '/'), "");
        text = text_replace(arena, text, names[i],
                            canonical ? canonical_name(arena, directory)
                                      : (*directory ? directory : "."));
    }
    return text;
}

static const char *path_to_top(struct arena *arena, const char *directory)
{
    const char *path = *directory ? ".." : ".";

    for (; (directory = strchr(directory, '/')); directory++)
        path = arena_printf(arena, "../%s", path);
    return path;
}

static const char *relative_directory(const struct variables *variables, const char *file)
{
    struct arena *arena = variables->changes->arena;
    const char *base = variables->directory;

    if (!*base)
        return path_directory(arena, file);
    if (text_starts_with(file, base) && file[strlen(base)] == '/')
        return path_directory(arena, file + strlen(base) + 1);
    return path_directory(arena, arena_printf(arena, "%s/%s", path_to_top(arena, base), file));
}

static const char *included_path(const struct variables *variables, const char *name)
{
    static const char top[] = "$(top_srcdir)/", here[] = "$(srcdir)/";
    struct arena *arena = variables->changes->arena;

    if (text_starts_with(name, top))
        return path_join(arena, "", name + strlen(top));
    return path_join(arena, variables->directory,
                     name + (text_starts_with(name, here) ? strlen(here) : 0));
}

static void take_statement(struct variables *variables, const char *statement)
{
    struct arena *arena = variables->changes->arena;
    size_t length = strcspn(statement, " \t:+?=");
    const char *sign = statement + length + strspn(statement + length, " \t");
    const char *equals = sign + strspn(sign, ":+?");

    if (length == 0 || *equals != '=') {
        words_push(arena, &variables->other_lines, arena_strdup(arena, statement));
        return;
    }

    struct words value = words_split(arena, equals + 1);
    struct variable *variable = variables_append(variables, arena_strndup(arena, statement, length),
                                                 words_join(arena, &value, " "));
    variable->is_assigned |= *sign != '+';
}

static bool read_file(struct variables *variables, const char *path, unsigned depth,
                      struct error *error)
{
    struct arena *arena = variables->changes->arena;
    const struct document *document = changes_open(variables->changes, path, error);
    const char *directory = relative_directory(variables, path);

    if (!document)
        return false;
    for (size_t index = 0; index < document->lines.count;) {
        AUTO_BUF joined = {0};

        read_statement(document, &index, &joined);
        /* Each statement is charged extra, so that endless short includes end soon. */
        if (!within_limits(variables, joined.length + 100, depth))
            break;
        if (*buf_text(&joined) == '\t' || text_is_blank(buf_text(&joined)))
            continue;

        const char *statement = fill_in_reldir(arena, buf_text(&joined), directory);
        statement += strspn(statement, " ");

        const char *name = text_starts_with(statement, "include")
                               ? text_capture(arena, statement, "^include\\s+([^ \t=]+)\\s*$")
                               : NULL;
        const char *fragment = name ? included_path(variables, name) : NULL;
        if (!fragment)
            take_statement(variables, statement);
        else if (!read_file(variables, fragment, depth + 1, error))
            return false;
    }
    return true;
}

bool variables_read(struct variables *variables, const char *makefile, struct error *error)
{
    struct arena *arena = variables->changes->arena;

    variables->directory = path_directory(arena, makefile);
    variables_append(variables, "srcdir", ".");
    variables_append(variables, "builddir", ".");
    variables_append(variables, "top_srcdir", path_to_top(arena, variables->directory));
    variables_append(variables, "top_builddir", path_to_top(arena, variables->directory));
    variables_append(variables, "EXEEXT", "");
    return read_file(variables, makefile, 0, error);
}

/* Applies the "from=to" of $(NAME:from=to) to each word. */
static void substitute(struct arena *arena, const char *text, char *rule, struct buf *result)
{
    struct words words = words_split(arena, text);
    const char *from = strsep(&rule, "=");

    VEC_EACH (word, &words) {
        bool matches = rule && text_ends_with(*word, from);

        buf_printf(result, "%s%.*s%s", word == words.items ? "" : " ",
                   (int)(strlen(*word) - (matches ? strlen(from) : 0)), *word, matches ? rule : "");
    }
}

static void expand(struct variables *variables, struct variable *variable, unsigned depth,
                   struct buf *result)
{
    const char *text = buf_text(&variable->value);

    if (variable->is_expanding || !within_limits(variables, variable->value.length + 1, depth))
        return;
    variable->is_expanding = true;
    while (*text) {
        bool opens = text[0] == '$' && (text[1] == '(' || text[1] == '{');
        size_t length = opens ? strcspn(text + 2, "$)}") : 0;

        if (!opens || !text[2 + length] || text[2 + length] == '$') {
            buf_putc(result, *text++);
            continue;
        }

        AUTO_FREE char *reference = xstrndup(text + 2, length);
        char *rule = reference;
        struct variable *inner = variables_find(variables, strsep(&rule, ":"));
        bool is_whole_word = (text == variable->value.data || text[-1] == ' ') &&
                             (!text[length + 3] || text[length + 3] == ' ');
        if (!inner ||
            (variables->whole_words_only && !is_whole_word && strcmp(reference, "EXEEXT") != 0)) {
            buf_append(result, text, length + 3);
        } else if (!rule) {
            expand(variables, inner, depth + 1, result);
        } else {
            AUTO_BUF value = {0};

            expand(variables, inner, depth + 1, &value);
            substitute(variables->changes->arena, buf_text(&value), rule, result);
        }
        text += length + 3;
    }
    variable->is_expanding = false;
}

struct words variables_expand(struct variables *variables, const char *name)
{
    struct variable *variable = variables_find(variables, name);
    AUTO_BUF text = {0};

    if (variable)
        expand(variables, variable, 0, &text);
    return words_split(variables->changes->arena,
                       variables->work < MAX_WORK ? buf_text(&text) : "");
}

struct words variables_expand_names(struct variables *variables, const char *name)
{
    variables->whole_words_only = true;
    struct words names = variables_expand(variables, name);
    variables->whole_words_only = false;
    return names;
}

void variables_free(struct variables *variables)
{
    VEC_EACH (variable, &variables->all)
        buf_free(&(*variable)->value);
    VEC_FREE(&variables->all);
    map_free(&variables->by_name);
}
