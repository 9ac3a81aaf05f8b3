/* The SystemTap tapset: an alias for each probe. */
#include "emit/emit.h"

#include <string.h>

#include "emit/template.h"
#include "emit/text.h"
#include "provider/names.h"

/* SystemTap's keywords, the globals of its own tapsets that have everyday names, and ours. */
static const char reserved[] = "break catch continue delete else for foreach function global if in "
                               "limit long next private probe return string try while "
                               "argc argv probestr ";

void put_tapset_variable(struct buf *out, const struct probe *probe, size_t index)
{
    put_variable(out, probe, index, reserved);
}

static void put_point(struct buf *out, const struct probe *probe, const char *binary, bool optional)
{
    buf_puts(out, "process");
    if (binary) {
        buf_putc(out, '(');
        put_quoted(out, binary);
        buf_putc(out, ')');
    }
    buf_printf(out, ".provider(\"%s\").mark(\"", probe->site_provider);
    /* SystemTap reads a hyphen in a mark as two underscores, so only a wildcard matches one. */
    for (const char *c = probe->site_name; *c; c++)
        buf_putc(out, (char)(*c == '-' ? '?' : *c));
    buf_puts(out, optional ? "\") ?" : "\")");
}

static void put_points(struct buf *out, const struct probe *probe,
                       const struct emit_options *options)
{
    const string_list *binaries = binaries_of(probe, options);

    if (binaries->count == 0)
        put_point(out, probe, options->travel ? "@SDTKIT_BINARY@" : NULL, probe->optional);
    VEC_EACH (binary, binaries) {
        buf_puts(out, out->length ? ",\n    " : "");
        put_point(out, probe, *binary, probe->optional || binaries->count > 1);
    }
}

static void put_variable_doc(struct buf *out, const struct argument *argument, const char *variable)
{
    buf_printf(out, " * @%s: ", variable);
    put_comment_text(out, argument->description, strlen(argument->description));
    buf_printf(out, *argument->description ? " (%s%s)\n" : "%s%s\n", argument->type,
               argument->kind == ARGUMENT_FLOAT ? ", as the bits of a double" : "");
}

/* The first paragraph is the summary, on one line. */
static void put_description(struct buf *summary, struct buf *details, const struct probe *probe)
{
    const char *line = *probe->description ? probe->description : probe->full_name;

    for (bool in_summary = true; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");

        in_summary &= length > 0;
        if (in_summary) {
            buf_putc(summary, ' ');
            put_comment_text(summary, line, length);
        } else {
            put_comment_line(details, " *", line, length);
        }
        line += length;
    }
}

static const char *conversion(const struct argument *argument)
{
    if (argument->kind == ARGUMENT_STRING || argument->kind == ARGUMENT_FLOAT)
        return "%s";
    if (argument->kind == ARGUMENT_POINTER)
        return "%p";
    return argument->kind == ARGUMENT_INTEGER && !argument->is_signed ? "%u" : "%d";
}

static void put_probestr(struct buf *out, const struct probe *probe)
{
    if (probe->argument_count == 0) {
        put_quoted(out, probe->name);
        return;
    }
    buf_printf(out, "sprintf(\"%s(", probe->name);
    for (size_t i = 0; i < probe->argument_count; i++)
        buf_printf(out, "%s%s=%s", i ? ", " : "", probe->arguments[i].name,
                   conversion(&probe->arguments[i]));
    buf_puts(out, ")\"");
    for (size_t i = 0; i < probe->argument_count; i++) {
        bool is_float = probe->arguments[i].kind == ARGUMENT_FLOAT;

        buf_puts(out, is_float ? ", fp_to_string(" : ", ");
        put_tapset_variable(out, probe, i);
        buf_puts(out, is_float ? ", 6)" : "");
    }
    buf_putc(out, ')');
}

static void put_operand(struct buf *out, const struct probe *probe, size_t number)
{
    const struct argument *argument = &probe->arguments[number - 1];

    buf_printf(out, "$arg%zu", number);
    /* SystemTap reads a byte in memory as signed, whatever the note says. */
    if (argument->kind == ARGUMENT_INTEGER && argument->size == 1 && !argument->is_signed)
        buf_puts(out, " & 0xff");
}

static void put_assignment(struct buf *out, const struct probe *probe, const char *variable,
                           size_t number)
{
    const struct argument *argument = &probe->arguments[number - 1];

    buf_printf(out, "  %s = ", variable);
    if (argument->length_argument) {
        buf_printf(out, "user_string_n($arg%zu, ", number);
        put_operand(out, probe, argument->length_argument);
        buf_puts(out, ", \"<unreadable>\")");
    } else if (argument->kind == ARGUMENT_STRING) {
        buf_printf(out, "user_string($arg%zu, \"<unreadable>\")", number);
    } else {
        put_operand(out, probe, number);
    }
    buf_puts(out, ";\n");
}

static void put_alias(struct buf *out, const struct probe *probe,
                      const struct emit_options *options)
{
    AUTO_BUF alias = {0};
    AUTO_BUF summary = {0};
    AUTO_BUF details = {0};
    AUTO_BUF variable_docs = {0};
    AUTO_BUF points = {0};
    AUTO_BUF assignments = {0};
    AUTO_BUF probestr = {0};

    put_symbol_name(&alias, probe);
    put_description(&summary, &details, probe);
    put_points(&points, probe, options);
    put_probestr(&probestr, probe);
    for (size_t i = 0; i < probe->argument_count; i++) {
        AUTO_BUF variable = {0};

        put_tapset_variable(&variable, probe, i);
        put_variable_doc(&variable_docs, &probe->arguments[i], variable.data);
        put_assignment(&assignments, probe, variable.data, i + 1);
    }
    TEMPLATE_FILL(out, template_alias_stp_in, {"ALIAS", alias.data},
                  {"SUMMARY", buf_text(&summary)}, {"VARIABLE_DOCS", buf_text(&variable_docs)},
                  {"DETAILS", buf_text(&details)}, {"POINTS", points.data},
                  {"ASSIGNMENTS", buf_text(&assignments)}, {"PROBESTR", probestr.data});
}

void emit_tapset(struct buf *out, const struct model *model, const struct emit_options *options)
{
    put_banner(out, template_tapset_stp_in, model, options);
    VEC_EACH (probe, &model->probes)
        put_alias(out, *probe, options);
}
