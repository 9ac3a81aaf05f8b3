#include "provider/names.h"

#include "provider/lexer.h"

static void put_upper_case(struct buf *out, const char *name, bool halve_underscores)
{
    char *start = buf_reserve(out, strlen(name));
    char *end = start;

    for (const char *c = name; *c; c++) {
        *end++ = (char)(*c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c);
        if (halve_underscores && c[0] == '_' && c[1] == '_')
            c++;
    }
    buf_commit(out, end - start);
}

void put_macro_name(struct buf *out, const struct probe *probe)
{
    put_upper_case(out, probe->provider, false);
    buf_putc(out, '_');
    put_upper_case(out, probe->name, true);
}

void put_symbol_name(struct buf *out, const struct probe *probe)
{
    buf_puts(out, probe->provider);
    buf_putc(out, '_');
    buf_puts(out, probe->name);
}

bool has_control_character(const char *path)
{
    for (const char *c = path; *c; c++)
        if ((unsigned char)*c < ' ')
            return true;
    return false;
}

bool is_identifier(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!is_word_character(text[i]))
            return false;
    return length > 0 && length <= MAX_NAME_LENGTH && !is_digit(*text);
}

static bool is_taken(const struct probe *probe, const char *name, size_t among)
{
    for (size_t i = 0; i < among; i++)
        if (probe->arguments[i].name && !strcmp(probe->arguments[i].name, name))
            return true;
    return false;
}

const char *positional_name(size_t index)
{
    static const char *const by_position[MAX_PROBE_ARGUMENTS] = {
        "arg1", "arg2", "arg3", "arg4",  "arg5",  "arg6",
        "arg7", "arg8", "arg9", "arg10", "arg11", "arg12",
    };

    return by_position[index];
}

void name_remaining_arguments(struct probe *probe, struct arena *arena)
{
    for (size_t i = 0; i < probe->argument_count; i++) {
        const char *name = probe->arguments[i].name;

        if (name && is_identifier(name, strlen(name)) && !is_taken(probe, name, i))
            continue;
        probe->arguments[i].name = NULL;
        for (name = positional_name(i); is_taken(probe, name, probe->argument_count);)
            name = arena_printf(arena, "%s_", name);
        probe->arguments[i].name = name;
    }
}

struct claims {
    struct map owners;
    struct arena names;
};

static bool claim(struct claims *claims, const struct buf *name, struct probe *probe,
                  struct error *error)
{
    const char *key = arena_strndup(&claims->names, name->data, name->length);
    void **slot = map_slot(&claims->owners, key, name->length);
    const struct probe *owner = *slot;

    *slot = probe;
    if (!owner || owner == probe)
        return true;
    error_at(error, probe->file, probe->line, probe->column,
             "%s and %s (%s:%u) would both be named %s", probe->full_name, owner->full_name,
             owner->file, owner->line, key);
    return error_hint(error, "rename one of them");
}

bool check_generated_names(const struct model *model, size_t first, struct error *error)
{
    struct claims claims = {0};
    AUTO_BUF name = {0};
    bool ok = true;

    for (size_t i = first; ok && i < model->probes.count; i++) {
        struct probe *probe = model->probes.items[i];

        buf_truncate(&name, 0);
        put_macro_name(&name, probe);
        ok = claim(&claims, &name, probe, error);
        buf_puts(&name, "_ENABLED");
        ok = ok && claim(&claims, &name, probe, error);
        buf_truncate(&name, 0);
        put_symbol_name(&name, probe);
        ok = ok && claim(&claims, &name, probe, error);
    }
    map_free(&claims.owners);
    arena_free(&claims.names);
    return ok;
}
