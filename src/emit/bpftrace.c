/* A bpftrace script that prints what the tapset's probestr holds. */
#include "emit/emit.h"

#include <string.h>

#include "emit/template.h"
#include "emit/text.h"

enum {
    /* bpftrace rejects a whole script that names arg6 on x86-64. */
    READABLE_ARGUMENTS = 6,
};

static void put_points(struct buf *out, const struct probe *probe, const string_list *binaries)
{
    if (binaries->count == 0)
        buf_printf(out, "usdt:$1:%s", probe->full_name);
    VEC_EACH (binary, binaries) {
        buf_puts(out, out->length ? ",\nusdt:" : "usdt:");
        if (strspn(*binary, "/._-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") ==
            strlen(*binary))
            buf_puts(out, *binary);
        else
            put_quoted(out, *binary);
        buf_printf(out, ":%s", probe->full_name);
    }
}

/* A string is left out with its length, since it need not end in a NUL. */
static bool is_readable(const struct probe *probe, size_t index)
{
    return index < READABLE_ARGUMENTS &&
           probe->arguments[index].length_argument <= READABLE_ARGUMENTS;
}

static void put_comment(struct buf *out, const struct probe *probe)
{
    for (const char *line = probe->description; *line && *line != '\n'; line += *line == '\n') {
        size_t length = strcspn(line, "\n");

        put_comment_line(out, "//", line, length);
        line += length;
    }
    for (size_t i = 0; i < probe->argument_count; i++)
        if (!is_readable(probe, i))
            buf_printf(out, "// bpftrace cannot read argument %zu, %s.\n", i + 1,
                       probe->arguments[i].name);
}

static const char *conversion(const struct argument *argument)
{
    if (argument->kind == ARGUMENT_STRING)
        return "%s";
    if (argument->kind == ARGUMENT_POINTER || argument->kind == ARGUMENT_FLOAT)
        return "0x%lx";
    return argument->kind == ARGUMENT_INTEGER && !argument->is_signed ? "%lu" : "%ld";
}

static void put_value(struct buf *out, const struct probe *probe, const struct argument *argument)
{
    if (argument->length_argument) {
        const char *length = probe->arguments[argument->length_argument - 1].name;

        /* str() would take a negative length for a huge one. */
        buf_printf(out, ", str($%s, (int64)$%s < 0 ? 0 : (int64)$%s)", argument->name, length,
                   length);
    } else if (argument->kind == ARGUMENT_STRING) {
        buf_printf(out, ", str($%s)", argument->name);
    } else {
        buf_printf(out, ", $%s", argument->name);
    }
}

static void put_probe(struct buf *out, const struct probe *probe,
                      const struct emit_options *options)
{
    AUTO_BUF comment = {0};
    AUTO_BUF points = {0};
    AUTO_BUF assignments = {0};
    AUTO_BUF format = {0};
    AUTO_BUF values = {0};

    put_comment(&comment, probe);
    put_points(&points, probe, &options->binaries);
    for (size_t i = 0; i < probe->argument_count; i++) {
        const struct argument *argument = &probe->arguments[i];
        bool is_signed = !strcmp(conversion(argument), "%ld");

        buf_printf(&format, "%s%s=%s", i ? ", " : "(", argument->name,
                   is_readable(probe, i) ? conversion(argument) : "?");
        if (!is_readable(probe, i))
            continue;
        /* A string's variable holds only its address, since a few copies would fill BPF's stack. */
        buf_printf(&assignments, "  $%s = %sarg%zu;\n", argument->name, is_signed ? "(int64)" : "",
                   i);
        put_value(&values, probe, argument);
    }
    buf_puts(&format, format.length ? ")" : "");
    TEMPLATE_FILL(out, template_probe_bt_in, {"COMMENT", buf_text(&comment)},
                  {"POINTS", points.data}, {"ASSIGNMENTS", buf_text(&assignments)},
                  {"NAME", probe->name}, {"FORMAT", buf_text(&format)},
                  {"VALUES", buf_text(&values)});
}

void emit_bpftrace(struct buf *out, const struct model *model, const struct emit_options *options)
{
    put_banner(out, template_script_bt_in, model, options);
    VEC_EACH (probe, &model->probes)
        put_probe(out, *probe, options);
}
