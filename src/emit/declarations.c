/* A provider file that reads back as the same model. */
#include "emit/emit.h"

#include "emit/template.h"
#include "emit/text.h"
#include "provider/lengths.h"
#include "provider/names.h"
#include "provider/spelling.h"
#include "provider/tags.h"
#include "provider/types.h"

struct typedefs {
    struct buf text;
    struct map meanings; /* from a type's name to its plain spelling */
};

/* Returns the argument's own type if that stands alone or can be defined, or else a plain one. */
static const char *choose_type(struct typedefs *typedefs, const struct argument *argument)
{
    const char *type = argument->type, *plain = argument_plain_type(argument);
    size_t length = strlen(type);

    if (argument_type_spelling(argument) == SPELLING_COMPLETE)
        return type;
    if (!is_identifier(type, length) || base_type_find(type, length))
        return plain;

    void **meaning = map_slot(&typedefs->meanings, type, length);
    if (!*meaning) {
        *meaning = (void *)plain;
        buf_printf(&typedefs->text, "typedef %s%s%s;\n", plain, strchr(plain, '*') ? "" : " ",
                   type);
    }
    return strcmp(*meaning, plain) ? plain : type;
}

static void put_tags(struct buf *out, const struct probe *probe)
{
    for (size_t i = 0; i < probe->argument_count; i++) {
        const struct argument *argument = &probe->arguments[i];
        unsigned length = argument->length_argument;

        if (*argument->description)
            buf_printf(out, "@param %s %s\n", argument->name, argument->description);
        if (length != default_length_argument(probe, i))
            buf_printf(out, "@length %s %s\n", argument->name,
                       length ? probe->arguments[length - 1].name : NO_LENGTH);
    }
    if (probe->key_argument)
        buf_printf(out, "@key %s\n", probe->arguments[probe->key_argument - 1].name);
    if (probe->label_argument)
        buf_printf(out, "@label %s\n", probe->arguments[probe->label_argument - 1].name);
    if (probe->aborts)
        buf_puts(out, "@aborts\n");
    if (probe->optional)
        buf_puts(out, "@optional\n");
}

static void put_comment(struct buf *out, const struct probe *probe)
{
    AUTO_BUF text = {0};

    if (*probe->description)
        buf_printf(&text, "%s\n", probe->description);
    put_tags(&text, probe);
    if (!text.length)
        return;
    buf_puts(out, "    /*\n");
    for (const char *line = text.data; *line; line += strcspn(line, "\n") + 1)
        put_comment_line(out, "     *", line, strcspn(line, "\n"));
    buf_puts(out, "     */\n");
}

static void put_probe(struct buf *out, const struct probe *probe, struct typedefs *typedefs)
{
    struct argument arguments[MAX_PROBE_ARGUMENTS];
    struct probe spelt = *probe;

    spelt.arguments = arguments;
    for (size_t i = 0; i < probe->argument_count; i++) {
        arguments[i] = probe->arguments[i];
        arguments[i].type = choose_type(typedefs, &probe->arguments[i]);
    }
    put_comment(out, probe);
    buf_puts(out, "    probe ");
    put_signature(out, &spelt);
    buf_puts(out, ";\n");
}

void emit_declarations(struct buf *out, const struct model *model,
                       const struct emit_options *options)
{
    struct typedefs typedefs = {0};
    AUTO_BUF providers = {0};
    const char *provider = NULL;

    VEC_EACH (probe, &model->probes) {
        if (!provider || strcmp(provider, (*probe)->provider) != 0)
            buf_printf(&providers, "%s\nprovider %s {\n", provider ? "};\n" : "",
                       (*probe)->provider);
        provider = (*probe)->provider;
        put_probe(&providers, *probe, &typedefs);
    }
    put_banner(out, template_declarations_d_in, model, options);
    buf_printf(out, "%s%s%s};\n", typedefs.text.length ? "\n" : "", buf_text(&typedefs.text),
               buf_text(&providers));
    buf_free(&typedefs.text);
    map_free(&typedefs.meanings);
}
