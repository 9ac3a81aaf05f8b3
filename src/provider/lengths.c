#include "provider/lengths.h"

#include "base/text.h"

bool argument_may_be_length(const struct argument *argument)
{
    return argument->kind == ARGUMENT_INTEGER || argument->kind == ARGUMENT_UNKNOWN;
}

/* Names are compared in lower case and without underscores: keyLen is key_len. */
static const char *fold(struct buf *out, const char *name)
{
    for (const char *c = name; *c; c++)
        if (*c != '_')
            buf_putc(out, (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c));
    return buf_text(out);
}

static bool remove_suffix(struct buf *name, const char *suffix)
{
    if (!text_ends_with(buf_text(name), suffix))
        return false;
    buf_truncate(name, name->length - strlen(suffix));
    return true;
}

static bool is_named_as_length(const char *string_name, const char *number_name)
{
    AUTO_BUF folded = {0};
    AUTO_BUF stem = {0};
    const char *string = fold(&folded, string_name);

    fold(&stem, number_name);
    bool is_size = remove_suffix(&stem, "size");
    if (!is_size && !remove_suffix(&stem, "len") && !remove_suffix(&stem, "length"))
        return false;

    /* After a file's name, a number is more often about the file, or about a read or a write. */
    if (text_ends_with(string, "file"))
        return false;
    if (!strcmp(string, buf_text(&stem)))
        return true;
    if (is_size)
        return false;
    if (stem.length == 0)
        return !strstr(string, "file") && !strstr(string, "path");
    return text_ends_with(string, stem.data);
}

unsigned default_length_argument(const struct probe *probe, size_t index)
{
    if (index + 1 >= probe->argument_count)
        return 0;

    const struct argument *string = &probe->arguments[index], *next = string + 1;
    if (string->kind != ARGUMENT_STRING || !argument_may_be_length(next))
        return 0;
    return is_named_as_length(string->name, next->name) ? index + 2 : 0;
}

void probe_set_default_lengths(struct probe *probe)
{
    for (size_t i = 0; i < probe->argument_count; i++)
        probe->arguments[i].length_argument = default_length_argument(probe, i);
}

bool probe_has_tagged_lengths(const struct probe *probe)
{
    for (size_t i = 0; i < probe->argument_count; i++)
        if (probe->arguments[i].length_argument != default_length_argument(probe, i))
            return true;
    return false;
}

void probe_copy_lengths(struct probe *to, const struct probe *from)
{
    if (to->argument_count != from->argument_count)
        return;
    for (size_t i = 0; i < to->argument_count; i++)
        if (to->arguments[i].kind != from->arguments[i].kind)
            return;
    for (size_t i = 0; i < to->argument_count; i++)
        to->arguments[i].length_argument = from->arguments[i].length_argument;
}
