#include "emit/text.h"

#include "base/printable.h"
#include "emit/template.h"
#include "provider/cksum.h"
#include "provider/lexer.h"
#include "provider/names.h"

/* Whether the two characters would end or nest a comment, or start a trigraph or @SDTKIT_BINARY@.
 */
static bool must_part(char first, char second)
{
    return (first == '*' && second == '/') || (first == '/' && second == '*') ||
           (first == '?' && second == '?') || (first == '@' && second == 'S');
}

void put_comment_text(struct buf *out, const char *text, size_t length)
{
    AUTO_BUF safe = {0};

    for (size_t i = 0; i < length; i++) {
        if (i > 0 && must_part(text[i - 1], text[i]))
            buf_putc(&safe, ' ');
        /* m4/sdtkit.m4 finds a tapset's probe points by their double quotes. */
        buf_putc(&safe, (char)(text[i] == '"' ? '\'' : text[i]));
    }
    buf_put_printable(out, buf_text(&safe));
}

void put_comment_line(struct buf *out, const char *start, const char *text, size_t length)
{
    buf_puts(out, start);
    if (length)
        buf_putc(out, ' ');
    put_comment_text(out, text, length);
    buf_putc(out, '\n');
}

void put_quoted(struct buf *out, const char *text)
{
    buf_putc(out, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buf_putc(out, '\\');
        buf_putc(out, *text);
    }
    buf_putc(out, '"');
}

void put_banner(struct buf *out, const char *template, const struct model *model,
                const struct emit_options *options)
{
    AUTO_BUF source = {0};
    AUTO_FREE char *checksum = xasprintf("%u %zu", model->source_crc, model->source_size);

    put_comment_text(&source, options->source, strlen(options->source));
    TEMPLATE_FILL(out, template, {"SOURCE", buf_text(&source)}, {"CHECKSUM", checksum});
}

const string_list *binaries_of(const struct probe *probe, const struct emit_options *options)
{
    return options->binaries.count || options->travel ? &options->binaries : &probe->binaries;
}

/* Where a name goes in a type such as "void (*)(int)" or "char *[4]". */
static size_t place_of_name(const char *type)
{
    const char *place = type + strcspn(type, "([");

    while (*place == '(' && (place[1] == '*' || place[1] == '('))
        place += 1 + strcspn(place + 1, "()[");
    return strstr(type, "typeof") || strstr(type, "_Atomic (") ? strlen(type)
                                                               : (size_t)(place - type);
}

void put_signature(struct buf *out, const struct probe *probe)
{
    buf_puts(out, probe->name);
    buf_putc(out, '(');
    for (size_t i = 0; i < probe->argument_count; i++) {
        const char *type = probe->arguments[i].type;
        size_t before = place_of_name(type);

        buf_puts(out, i ? ", " : "");
        buf_append(out, type, before);
        if (before && !strchr("*( ", type[before - 1]))
            buf_putc(out, ' ');
        buf_puts(out, probe->arguments[i].name);
        buf_puts(out, type + before);
    }
    buf_putc(out, ')');
}

struct probe_names probe_names_of(const struct probe *probe)
{
    struct probe_names names = {0};

    put_macro_name(&names.macro, probe);
    put_symbol_name(&names.symbol, probe);
    for (size_t i = 0; i < probe->argument_count; i++) {
        buf_puts(&names.parameters, i ? ", " : "");
        buf_puts(&names.parameters, positional_name(i));
    }
    return names;
}

void probe_names_free(struct probe_names *names)
{
    buf_free(&names->macro);
    buf_free(&names->symbol);
    buf_free(&names->parameters);
}

void put_variable(struct buf *out, const struct probe *probe, size_t index, const char *reserved)
{
    const char *name = probe->arguments[index].name;
    size_t start = out->length;

    buf_puts(out, name);
    if (is_one_of(name, strlen(name), reserved)) {
        do
            buf_putc(out, '_');
        while (probe_find_argument(probe, out->data + start, out->length - start));
    }
}

const char *count_text(size_t count)
{
    return count ? positional_name(count - 1) + strlen("arg") : "0";
}

void put_semaphores(struct buf *out, const struct model *model, const char *before,
                    const char *after)
{
    VEC_EACH (probe, &model->probes) {
        buf_puts(out, before);
        put_symbol_name(out, *probe);
        buf_puts(out, "_semaphore");
        buf_puts(out, after);
    }
}

void put_semaphore_list(struct buf *out, const struct model *model)
{
    put_semaphores(out, model, "\n    \",", "\"");
}

char *group_id(const struct model *model, const struct buf *content)
{
    size_t size;

    return xasprintf("%s_%08x", model->probes.items[0]->provider,
                     cksum_without_returns(content->data, content->length, &size));
}

void put_tags_note(struct buf *out, const struct model *model)
{
    AUTO_BUF records = {0};

    VEC_EACH (probe, &model->probes) {
        AUTO_BUF record = {0};

        if (note_put_tagged_record(&record, *probe))
            buf_printf(&records, "    \".asciz \\\"%s\\\"\\n\"\n", record.data);
    }
    if (!records.length)
        return;

    AUTO_FREE char *id = group_id(model, &records);
    TEMPLATE_FILL(out, template_tags_h_in, {"ID", id}, {"RECORDS", records.data});
}
