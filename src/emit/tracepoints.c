/* A header with the macros of emit_header(), which fire tracepoints of libsdtkit. */
#include "emit/emit.h"

#include "emit/template.h"
#include "emit/text.h"

static const char *parameter_type(const struct argument *argument)
{
    switch (argument->kind) {
    case ARGUMENT_STRING:
        return "const char *";
    case ARGUMENT_POINTER:
        return "const void *";
    case ARGUMENT_FLOAT:
        return "double";
    default:
        return argument->c_type ? argument->c_type : argument->type;
    }
}

static void put_tracepoint(struct buf *out, const struct probe *probe)
{
    AUTO_PROBE_NAMES names = probe_names_of(probe);
    AUTO_BUF pairs = {0};

    for (size_t i = 0; i < probe->argument_count; i++)
        buf_printf(&pairs, ", (%s, %s)", parameter_type(&probe->arguments[i]),
                   probe->arguments[i].name);
    TEMPLATE_FILL(out, template_tracepoint_h_in, {"PROVIDER", probe->provider},
                  {"NAME", probe->name}, {"PAIRS", buf_text(&pairs)}, {"MACRO", names.macro.data},
                  {"PARAMETERS", buf_text(&names.parameters)},
                  {"COMMA", probe->argument_count ? ", " : ""});
}

void emit_tracepoints(struct buf *out, const struct model *model,
                      const struct emit_options *options)
{
    put_banner(out, template_tracepoints_h_in, model, options);
    VEC_EACH (probe, &model->probes)
        put_tracepoint(out, *probe);
    put_tags_note(out, model);
}
