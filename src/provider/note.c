/*
 * A note is a run of NUL-terminated records, one for each probe:
 *
 *     version 1    provider:name[?][;code name type]...
 *     version 2    provider:name[?][;code name type]...[;@tag words]...
 *
 * Every probe is in a note of version 1, which any release can read. A probe that needs more tags
 * than @optional is also in a note of version 2. doc/header.md defines both, and both must stay
 * readable.
 */
#include "provider/model.h"

#include "base/text.h"
#include "provider/lengths.h"
#include "provider/lexer.h"
#include "provider/names.h"
#include "provider/tags.h"

enum {
    NOTE_PLAIN = 1,
    NOTE_TAGGED = 2,
};

static const struct code {
    const char *text;
    enum argument_kind kind;
    unsigned size;
    bool is_signed;
} codes[] = {
    {"i4", ARGUMENT_INTEGER, 4, true}, {"u4", ARGUMENT_INTEGER, 4, false},
    {"s", ARGUMENT_STRING, 0, false},  {"p", ARGUMENT_POINTER, 0, false},
    {"iw", ARGUMENT_INTEGER, 0, true}, {"uw", ARGUMENT_INTEGER, 0, false},
    {"i8", ARGUMENT_INTEGER, 8, true}, {"u8", ARGUMENT_INTEGER, 8, false},
    {"i2", ARGUMENT_INTEGER, 2, true}, {"u2", ARGUMENT_INTEGER, 2, false},
    {"i1", ARGUMENT_INTEGER, 1, true}, {"u1", ARGUMENT_INTEGER, 1, false},
    {"f", ARGUMENT_FLOAT, 8, false},   {"x", ARGUMENT_UNKNOWN, 0, false},
};

void note_put_record(struct buf *out, const struct probe *probe)
{
    buf_puts(out, probe->full_name);
    if (probe->optional)
        buf_putc(out, '?');
    for (size_t i = 0; i < probe->argument_count; i++) {
        const struct argument *argument = &probe->arguments[i];
        const struct code *code = codes;

        while (code->kind != argument->kind || code->size != argument->size ||
               code->is_signed != argument->is_signed)
            code++;
        buf_putc(out, ';');
        buf_puts(out, code->text);
        buf_putc(out, ' ');
        buf_puts(out, argument->name);
        buf_putc(out, ' ');
        buf_puts(out, argument->type);
    }
}

bool note_put_tagged_record(struct buf *out, const struct probe *probe)
{
    bool has_span_tags = probe->key_argument || probe->label_argument || probe->aborts;

    if (!probe_has_tagged_lengths(probe) && !has_span_tags)
        return false;
    note_put_record(out, probe);
    for (size_t i = 0; i < probe->argument_count; i++) {
        unsigned number = probe->arguments[i].length_argument;

        if (number != default_length_argument(probe, i))
            buf_printf(out, ";@length %s %s", probe->arguments[i].name,
                       number ? probe->arguments[number - 1].name : NO_LENGTH);
    }
    if (probe->key_argument)
        buf_printf(out, ";@key %s", probe->arguments[probe->key_argument - 1].name);
    if (probe->label_argument)
        buf_printf(out, ";@label %s", probe->arguments[probe->label_argument - 1].name);
    if (probe->aborts)
        buf_puts(out, ";@aborts");
    return true;
}

static bool decode_argument(char *field, struct argument *argument)
{
    const char *code = strsep(&field, " ");
    const char *name = strsep(&field, " ");

    if (!field || !is_identifier(name, strlen(name)))
        return false;
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (!strcmp(code, codes[i].text)) {
            *argument = (struct argument){
                name, field, codes[i].kind, codes[i].size, codes[i].is_signed, .description = ""};
            return true;
        }
    }
    return false;
}

/* Skips a tag that it does not know, so that a later release can add one. */
static bool decode_tag(const char *field, struct probe *probe)
{
    static const char length[] = "@length ";
    AUTO_ERROR error = {0};

    if (text_starts_with(field, length))
        return tags_apply_length(field + strlen(length), probe, &error);
    if (text_starts_with(field, "@key ") || text_starts_with(field, "@label ") ||
        text_equal(field, "@aborts"))
        return tags_apply_span_tag(field, probe);
    return *field == '@';
}

/* Cuts the record into the probe's strings. Returns NULL if it is malformed. */
static struct probe *decode_record(struct model *model, char *record, bool may_have_tags)
{
    struct argument arguments[MAX_PROBE_ARGUMENTS];
    size_t count = 0;

    for (const char *c = record; *c; c++)
        if (*c < ' ' || *c > '~')
            return NULL;

    char *name = strsep(&record, ";");
    const char *provider = strsep(&name, ":");
    if (!name || !is_identifier(provider, strlen(provider)))
        return NULL;

    char *end = name + word_length(name);
    bool optional = *end == '?';
    if (end == name || end[optional])
        return NULL;
    *end = '\0';
    while (record && !(may_have_tags && *record == '@'))
        if (count == MAX_PROBE_ARGUMENTS ||
            !decode_argument(strsep(&record, ";"), &arguments[count++]))
            return NULL;

    struct probe *probe = probe_new(model, provider, name, arguments, count);
    probe->optional = optional;
    probe_set_default_lengths(probe);
    while (record)
        if (!decode_tag(strsep(&record, ";"), probe))
            return NULL;
    return probe;
}

enum note_result model_decode_note(struct model *model, const char *name, uint32_t type,
                                   const void *descriptor, size_t size, struct error *error)
{
    if (type != NOTE_PLAIN && type != NOTE_TAGGED)
        return NOTE_UNKNOWN_VERSION;

    const char *file = arena_strdup(&model->arena, name);
    const char *bytes = descriptor;
    for (size_t offset = 0, length; offset < size; offset += length + 1) {
        struct probe *probe = NULL;

        length = strnlen(bytes + offset, size - offset);
        if (length < size - offset)
            probe = decode_record(model, arena_strndup(&model->arena, bytes + offset, length),
                                  type == NOTE_TAGGED);
        if (!probe) {
            error_set(error, name, "the record at byte %zu of the %s note is malformed", offset,
                      MODEL_NOTE_OWNER);
            return NOTE_MALFORMED;
        }
        probe->file = file;

        struct probe *earlier = model_add(model, probe);
        if (earlier && type == NOTE_TAGGED) {
            probe_copy_lengths(earlier, probe);
            tags_copy_span_tags(earlier, probe);
        }
    }
    return NOTE_DECODED;
}
