/* A bpftrace script that prints what the tapset's probestr holds. */
#include "emit/emit.h"

#include <string.h>

#include "emit/template.h"
#include "emit/text.h"

enum {
    /* Before 0.24, bpftrace rejects a whole script that names arg6 on x86-64. */
    ARGUMENTS_OF_OLD_BPFTRACE = 6,
};

static void put_points(struct buf *out, const struct probe *probe, const string_list *binaries)
{
    if (binaries->count == 0)
        buf_printf(out, "usdt:$1:%s:%s", probe->site_provider, probe->site_name);
    VEC_EACH (binary, binaries) {
        buf_puts(out, out->length ? ",\nusdt:" : "usdt:");
        if (strspn(*binary, "/._-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") ==
            strlen(*binary))
            buf_puts(out, *binary);
        else
            put_quoted(out, *binary);
        buf_printf(out, ":%s:%s", probe->site_provider, probe->site_name);
    }
}

/* A string is left out with its length, since it need not end in a NUL. */
static bool is_readable(const struct probe *probe, size_t index, const struct emit_options *options)
{
    if (options->for_recent_bpftrace)
        return true;
    return index < ARGUMENTS_OF_OLD_BPFTRACE &&
           probe->arguments[index].length_argument <= ARGUMENTS_OF_OLD_BPFTRACE;
}

static void put_comment(struct buf *out, const struct probe *probe,
                        const struct emit_options *options)
{
    for (const char *line = probe->description; *line && *line != '\n'; line += *line == '\n') {
        size_t length = strcspn(line, "\n");

        put_comment_line(out, "//", line, length);
        line += length;
    }
    for (size_t i = 0; i < probe->argument_count; i++)
        if (!is_readable(probe, i, options))
            buf_printf(out, "// Argument %zu, %s, needs sdtkit gen --bpftrace=0.24.\n", i + 1,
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

    put_comment(&comment, probe, options);
    put_points(&points, probe, binaries_of(probe, options));
    for (size_t i = 0; i < probe->argument_count; i++) {
        const struct argument *argument = &probe->arguments[i];
        bool is_signed = !strcmp(conversion(argument), "%ld");

        buf_printf(&format, "%s%s=%s", i ? ", " : "(", argument->name,
                   is_readable(probe, i, options) ? conversion(argument) : "?");
        if (!is_readable(probe, i, options))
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

static bool may_lack_probes(const struct model *model, const struct emit_options *options)
{
    VEC_EACH (probe, &model->probes)
        if ((*probe)->optional)
            return true;
    return options->binaries.count > 1;
}

void emit_bpftrace(struct buf *out, const struct model *model, const struct emit_options *options)
{
    put_banner(out, template_script_bt_in, model, options);
    /* Older releases skip an absent probe unasked, and may not know a config block. */
    if (options->for_recent_bpftrace && may_lack_probes(model, options))
        buf_puts(out, "\nconfig = { missing_probes = \"warn\" }\n");
    VEC_EACH (probe, &model->probes)
        put_probe(out, *probe, options);
}
