/* The probe reference, in GitHub's Markdown. Comments are plain text, but may have `code`. */
#include "emit/emit.h"

#include <string.h>

#include "base/printable.h"
#include "emit/template.h"
#include "emit/text.h"
#include "provider/lexer.h"

/* The length of a `code span` that is safe to keep, or 0. */
static size_t span_length(const char *text)
{
    size_t length = *text == '`' ? strcspn(text + 1, "`|\\<\n") : 0;

    return length && text[1 + length] == '`' && text[2 + length] != '`' ? length + 2 : 0;
}

static bool is_letter_or_digit(char c)
{
    return is_word_character(c) && c != '_';
}

/* Whether Markdown might give the character at `c` a meaning. */
static bool is_markup(const char *line, const char *c)
{
    bool starts_line = c == line;

    /* An underscore inside a word is no emphasis. */
    if (*c == '_')
        return starts_line || !is_letter_or_digit(c[-1]) || !is_letter_or_digit(c[1]);
    /* "1. " and "1) " start a list. */
    if (*c == '.' || *c == ')') {
        bool ends_word = c[1] == ' ' || c[1] == '\n' || !c[1];

        return !starts_line && is_digit(c[-1]) && ends_word;
    }
    if (starts_line && strchr("#+-=:", *c))
        return true;
    return strchr("\\`*[]<>&|~$", *c);
}

/* Appends the text up to the end of its line, and returns that end. */
static const char *put_text(struct buf *out, const char *line)
{
    const char *c = line += strspn(line, " ");

    while (*c && *c != '\n') {
        /* After an escaped backtick, the next would be taken for part of a longer run. */
        size_t span = c > line && c[-1] == '`' ? 0 : span_length(c);

        if (!span && is_markup(line, c))
            buf_putc(out, '\\');
        buf_append(out, c, span ? span : 1);
        c += span ? span : 1;
    }
    return c;
}

static void put_description(struct buf *out, const char *text)
{
    if (!*text)
        return;
    for (; *text; text += *text == '\n') {
        buf_putc(out, '\n');
        text = put_text(out, text);
    }
    buf_putc(out, '\n');
}

static void put_table(struct buf *out, const struct probe *probe)
{
    if (probe->argument_count)
        buf_puts(out, "\n| # | Argument | Type | Description |\n|---|---|---|---|\n");
    for (size_t i = 0; i < probe->argument_count; i++) {
        const struct argument *argument = &probe->arguments[i];
        AUTO_BUF variable = {0};

        put_tapset_variable(&variable, probe, i);
        buf_printf(out, "| %zu | `%s`", i + 1, argument->name);
        if (strcmp(variable.data, argument->name) != 0)
            buf_printf(out, " (`%s` in SystemTap)", variable.data);
        buf_printf(out, " | `%s` | ", argument->type);
        put_text(out, argument->description);
        buf_puts(out, " |\n");
    }
}

static void put_call(struct buf *out, const struct probe *probe, const char *macro)
{
    buf_printf(out, "- C: `%s(", macro);
    for (size_t i = 0; i < probe->argument_count; i++)
        buf_printf(out, "%s%s", i ? ", " : "", probe->arguments[i].name);
    buf_puts(out, ")`\n");
}

static void put_probe(struct buf *out, const struct probe *probe)
{
    AUTO_PROBE_NAMES names = probe_names_of(probe);
    AUTO_BUF description = {0};
    AUTO_BUF call = {0};
    AUTO_BUF table = {0};

    put_description(&description, probe->description);
    put_table(&table, probe);
    if (!probe->lacks_macro)
        put_call(&call, probe, names.macro.data);
    TEMPLATE_FILL(out, template_probe_md_in, {"PROVIDER", probe->site_provider},
                  {"NAME", probe->site_name}, {"DESCRIPTION", buf_text(&description)},
                  {"CALL", buf_text(&call)}, {"ALIAS", names.symbol.data},
                  {"OPTIONAL", probe->optional ? "- Optional: some builds lack it.\n" : ""},
                  {"TABLE", buf_text(&table)});
}

void emit_markdown(struct buf *out, const struct model *model, const struct emit_options *options)
{
    AUTO_BUF printable = {0};
    AUTO_BUF source = {0};
    const char *provider = "";

    buf_put_printable(&printable, options->source);
    put_text(&source, buf_text(&printable));
    TEMPLATE_FILL(out, template_reference_md_in, {"SOURCE", buf_text(&source)});
    VEC_EACH (probe, &model->probes) {
        if (strcmp((*probe)->provider, provider) != 0)
            buf_printf(out, "\n## Provider `%s`\n", (*probe)->provider);
        provider = (*probe)->provider;
        put_probe(out, *probe);
    }
}
