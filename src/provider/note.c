/*
 * Version 1 of the note is a run of NUL-terminated records, one for each probe:
 *
 *     provider:name[?][;code name type]...
 *
 * doc/header.md defines it. It must stay readable, so a new format needs a new version.
 */
#include "provider/model.h"

#include "provider/lexer.h"
#include "provider/names.h"

enum {
    NOTE_VERSION = 1,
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

/* Cuts the record into the probe's strings. Returns NULL if it is malformed. */
static struct probe *decode_record(struct model *model, char *record)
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
    while (record)
        if (count == MAX_PROBE_ARGUMENTS ||
            !decode_argument(strsep(&record, ";"), &arguments[count++]))
            return NULL;

    struct probe *probe = probe_new(model, provider, name, arguments, count);
    probe->optional = optional;
    return probe;
}

enum note_result model_decode_note(struct model *model, const char *name, uint32_t type,
                                   const void *descriptor, size_t size, struct error *error)
{
    if (type != NOTE_VERSION)
        return NOTE_UNKNOWN_VERSION;

    const char *file = arena_strdup(&model->arena, name);
    const char *bytes = descriptor;
    for (size_t offset = 0, length; offset < size; offset += length + 1) {
        struct probe *probe = NULL;

        length = strnlen(bytes + offset, size - offset);
        if (length < size - offset)
            probe = decode_record(model, arena_strndup(&model->arena, bytes + offset, length));
        if (!probe) {
            error_set(error, name, "the record at byte %zu of the %s note is malformed", offset,
                      MODEL_NOTE_OWNER);
            return NOTE_MALFORMED;
        }
        probe->file = file;
        model_add(model, probe);
    }
    return NOTE_DECODED;
}
