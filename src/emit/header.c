/* The C header; doc/header.md gives its guarantees. */
#include "emit/emit.h"

#include <string.h>

#include "emit/template.h"
#include "emit/text.h"

/* C89 has none of these, so the header has typedefs for them. */
static const char *portable_type(const char *c_type)
{
    if (!strcmp(c_type, "long long"))
        return "sdtkit1_int64";
    if (!strcmp(c_type, "unsigned long long"))
        return "sdtkit1_uint64";
    return strcmp(c_type, "bool") ? c_type : "sdtkit1_bool";
}

/* Declares sdtkit_N, and initialises it from argN. */
static void put_value(struct buf *out, const struct argument *argument, size_t index)
{
    static const char *const forms[] = {
        [ARGUMENT_INTEGER] = " \\\n    @TYPE@ sdtkit_@N@ = (arg@N@);",
        [ARGUMENT_POINTER] = " \\\n    SDTKIT1_POINTER(@N@, (arg@N@))",
        [ARGUMENT_STRING] = " \\\n    SDTKIT1_STRING(@N@, (arg@N@))",
        [ARGUMENT_FLOAT] = " \\\n    SDTKIT1_DOUBLE(@N@, (arg@N@))",
        [ARGUMENT_UNKNOWN] = " \\\n    SDTKIT1_ANY(@N@, (arg@N@))",
    };

    TEMPLATE_FILL(out, forms[argument->kind], {"N", count_text(index + 1)},
                  {"TYPE", argument->c_type ? portable_type(argument->c_type) : ""});
}

/* Follows all the declarations, and so begins the statement that fires the probe. */
static void put_hold(struct buf *out, const struct argument *argument, size_t index)
{
    static const char *const kinds[ARGUMENT_FLOAT + 1] = {
        [ARGUMENT_UNKNOWN] = "ANY",
        [ARGUMENT_STRING] = "STRING",
        [ARGUMENT_POINTER] = "POINTER",
    };

    if (kinds[argument->kind])
        TEMPLATE_FILL(out, " \\\n    SDTKIT1_HOLD_@KIND@(@N@, (arg@N@))",
                      {"KIND", kinds[argument->kind]}, {"N", count_text(index + 1)});
}

static void put_macros(struct buf *out, const struct probe *probe, const char *select)
{
    AUTO_BUF signature = {0};
    AUTO_PROBE_NAMES names = probe_names_of(probe);
    AUTO_BUF values = {0};

    put_signature(&signature, probe);
    for (size_t i = 0; i < probe->argument_count; i++)
        put_value(&values, &probe->arguments[i], i);
    for (size_t i = 0; i < probe->argument_count; i++)
        put_hold(&values, &probe->arguments[i], i);
    /* C89 has no empty macro arguments. */
    TEMPLATE_FILL(out, template_probe_h_in, {"SIGNATURE", signature.data},
                  {"MACRO", names.macro.data}, {"SELECT", select}, {"SYMBOL", names.symbol.data},
                  {"PARAMETERS", buf_text(&names.parameters)}, {"PROVIDER", probe->provider},
                  {"NAME", probe->name}, {"COUNT", count_text(probe->argument_count)},
                  {"VALUES", values.length ? values.data : " ;"});
}

static void put_record(struct buf *out, const struct probe *probe)
{
    buf_puts(out, "    \"");
    note_put_record(out, probe);
    buf_puts(out, "\\\\0\"\n");
}

static void put_machinery(struct buf *out, const struct model *model, const char *id,
                          const char *select, const struct buf *records, bool travel)
{
    AUTO_BUF site = {0};
    AUTO_BUF declared = {0};
    AUTO_BUF semaphores = {0};

    put_semaphores(&declared, model, "\n    ", ",");
    buf_truncate(&declared, declared.length - 1);
    put_semaphore_list(&semaphores, model);
    TEMPLATE_FILL(&site, template_site_h_in, {"SECTIONS", template_sections_h_in});
    TEMPLATE_FILL(out, template_machinery_h_in, {"ID", id}, {"SELECT", select},
                  {"COMMON", template_common_h_in},
                  {"SWITCH", travel ? template_switch_travel_h_in : template_switch_alone_h_in},
                  {"SITE", site.data}, {"DECLARED", declared.data}, {"SEMAPHORES", semaphores.data},
                  {"RECORDS", records->data});
}

void emit_header(struct buf *out, const struct model *model, const struct emit_options *options)
{
    AUTO_BUF records = {0};

    put_banner(out, template_banner_h_in, model, options);
    if (model->probes.count == 0) {
        buf_puts(out, "#include <stddef.h>\n");
        return;
    }
    VEC_EACH (probe, &model->probes)
        put_record(&records, *probe);

    AUTO_FREE char *id = group_id(model, &records);
    AUTO_FREE char *select = xasprintf("SDTKIT_for_%s", model->probes.items[0]->provider);

    buf_printf(out, "#ifndef SDTKIT_%s\n#define SDTKIT_%s\n\n", id, id);
    VEC_EACH (probe, &model->probes)
        put_macros(out, *probe, select);
    put_machinery(out, model, id, select, &records, options->travel);
    buf_puts(out, "#endif\n");
}
