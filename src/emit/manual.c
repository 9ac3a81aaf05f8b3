/* The probe reference as a manual page, in the man macros of roff. */
#include "emit/emit.h"

#include "base/printable.h"
#include "emit/template.h"
#include "emit/text.h"

/* Appends the UTF-8 character at `text` as an escape, since groff takes its input for Latin-1. */
static size_t put_unicode(struct buf *out, const char *text)
{
    size_t length = printable_length(text);
    unsigned code = (unsigned char)*text & (0xff >> (length + 1));

    for (size_t i = 1; i < length; i++)
        code = code << 6 | (text[i] & 0x3f);
    buf_printf(out, "\\[u%04X]", code);
    return length;
}

static void put_text(struct buf *out, const char *text, size_t length)
{
    static const char *const escapes[] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['"'] = "\\(dq", ['\''] = "\\(aq",
        ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti",
    };
    AUTO_FREE char *copy = xstrndup(text, length);
    AUTO_BUF printable = {0};

    buf_put_printable(&printable, copy);
    /* A dot that starts a line would start a request. */
    if (*copy == '.')
        buf_puts(out, "\\&");
    for (const char *c = buf_text(&printable); *c; c++) {
        unsigned char byte = *c;

        if (byte >= 0x80)
            c += put_unicode(out, c) - 1;
        else if (byte < COUNT_OF(escapes) && escapes[byte])
            buf_puts(out, escapes[byte]);
        else
            buf_putc(out, *c);
    }
}

/* Appends `before` as it is, then the text and a line end. */
static void put_line(struct buf *out, const char *before, const char *text)
{
    buf_puts(out, before);
    put_text(out, text, strlen(text));
    buf_putc(out, '\n');
}

static void put_description(struct buf *out, const char *text)
{
    for (const char *line = text; *line; line += *line == '\n') {
        line += strspn(line, " ");

        size_t length = strcspn(line, "\n");
        put_text(out, line, length);
        buf_puts(out, length ? "\n" : ".PP\n");
        line += length;
    }
}

static void put_arguments(struct buf *out, const struct probe *probe)
{
    for (size_t i = 0; i < probe->argument_count; i++) {
        const struct argument *argument = &probe->arguments[i];
        AUTO_BUF variable = {0};

        put_tapset_variable(&variable, probe, i);
        buf_printf(out, ".TP\n\\fI%s\\fR (", argument->name);
        put_text(out, argument->type, strlen(argument->type));
        buf_printf(out, ")\nIn bpftrace, arg%zu.\n", i);
        if (strcmp(variable.data, argument->name) != 0)
            buf_printf(out, "In SystemTap, %s.\n", variable.data);
        if (*argument->description)
            put_line(out, ".br\n", argument->description);
    }
}

static void put_probe(struct buf *out, const struct probe *probe,
                      const struct emit_options *options)
{
    AUTO_PROBE_NAMES names = probe_names_of(probe);
    const string_list *binaries = binaries_of(probe, options);
    AUTO_FREE char *site = xasprintf("%s:%s", probe->site_provider, probe->site_name);

    put_line(out, ".SS ", site);
    put_description(out, probe->description);
    if (probe->optional)
        buf_puts(out, "Some builds lack this probe.\n");
    if (*probe->description || probe->optional)
        buf_puts(out, ".PP\n");
    buf_printf(out, "SystemTap: %s\n.br\nbpftrace: usdt:", names.symbol.data);
    if (binaries->count)
        put_text(out, binaries->items[0], strlen(binaries->items[0]));
    put_line(out, binaries->count ? ":" : "\\fIbinary\\fR:", site);
    put_line(out, ".br\ngdb: break \\-probe\\-stap ", site);
    put_arguments(out, probe);
}

void emit_manual(struct buf *out, const struct model *model, const struct emit_options *options)
{
    AUTO_FREE char *title = xasprintf("%s\\-probes", model->probes.items[0]->provider);
    AUTO_BUF source = {0};
    AUTO_BUF probes = {0};

    put_text(&source, options->source, strlen(options->source));
    VEC_EACH (probe, &model->probes)
        put_probe(&probes, *probe, options);
    TEMPLATE_FILL(out, template_manual_7_in, {"SOURCE", buf_text(&source)}, {"TITLE", title},
                  {"PROBES", buf_text(&probes)});
}
