/* The C header; doc/header.md gives its guarantees. */
#include "emit/emit.h"

#include <string.h>

#include "emit/header-arguments.h"
#include "emit/template.h"
#include "emit/text.h"

/* `select` is the macro that picks the definitions for probes on or off. */
static void put_probe_macros(struct buf *out, const struct probe *probe, const char *select)
{
    AUTO_PROBE_NAMES names = probe_names_of(probe);
    AUTO_BUF signature = {0};
    AUTO_BUF signs = {0};
    AUTO_BUF values = {0};

    put_signature(&signature, probe);
    put_argument_signs(&signs, probe);
    put_argument_values(&values, probe, select);
    TEMPLATE_FILL(out, template_probe_h_in, {"SIGNATURE", signature.data},
                  {"MACRO", names.macro.data}, {"SELECT", select}, {"SYMBOL", names.symbol.data},
                  {"PARAMETERS", buf_text(&names.parameters)}, {"PROVIDER", probe->provider},
                  {"NAME", probe->name}, {"COUNT", count_text(probe->argument_count)},
                  {"SIGNS", signs.data}, {"CLOBBER", site_clobber(probe)}, {"VALUES", values.data});
}

/* Probes whose arguments have the same signs share a macro. */
static void put_each_macros(struct buf *out, const struct model *model)
{
    struct map written = {0};
    struct arena keys = {0};

    VEC_EACH (probe, &model->probes) {
        AUTO_BUF signs = {0};

        put_argument_signs(&signs, *probe);
        if (map_get(&written, signs.data, signs.length))
            continue;
        *map_slot(&written, arena_strdup(&keys, signs.data), signs.length) = *probe;
        put_each_macro(out, signs.data);
    }
    map_free(&written);
    arena_free(&keys);
}

static void put_record(struct buf *out, const struct probe *probe)
{
    buf_puts(out, "    \"");
    note_put_record(out, probe);
    buf_puts(out, "\\\\0\"\n");
}

/* configure compiles this, to learn whether the compiler and the assembler can build a site. */
static void put_test(struct buf *out, const struct probe *probe)
{
    AUTO_PROBE_NAMES names = probe_names_of(probe);
    AUTO_BUF zeros = {0};

    for (size_t i = 0; i < probe->argument_count; i++)
        buf_puts(&zeros, i == 0 ? "0" : ", 0");
    TEMPLATE_FILL(out, template_test_h_in, {"MACRO", names.macro.data},
                  {"ZEROS", buf_text(&zeros)});
}

static void put_machinery(struct buf *out, const struct model *model, const char *group,
                          const char *select, const struct buf *records, bool travel)
{
    AUTO_ARGUMENT_SUPPORT support = argument_support_for(model);
    AUTO_BUF each_macros = {0};
    AUTO_BUF declared = {0};
    AUTO_BUF semaphores = {0};
    AUTO_BUF tags = {0};
    AUTO_BUF test = {0};

    if (travel)
        put_test(&test, model->probes.items[0]);
    put_each_macros(&each_macros, model);
    put_semaphores(&declared, model, "\n    ", ",");
    buf_truncate(&declared, declared.length - strlen(","));
    put_semaphore_list(&semaphores, model);
    put_tags_note(&tags, model);
    TEMPLATE_FILL(out, template_machinery_h_in, {"GROUP", group}, {"SELECT", select},
                  {"SHAPES", each_macros.data}, {"COMMON", buf_text(&support.always)},
                  {"SWITCH", travel ? template_switch_travel_h_in : template_switch_alone_h_in},
                  {"OFF", buf_text(&support.probes_off)}, {"ON", buf_text(&support.probes_on)},
                  {"SECTIONS", template_sections_h}, {"SITE", template_site_h},
                  {"DECLARED", declared.data}, {"SEMAPHORES", semaphores.data},
                  {"TAGS", buf_text(&tags)}, {"TEST", buf_text(&test)}, {"RECORDS", records->data});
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
    AUTO_FREE char *group = xasprintf("sdtkit_%s", id);
    AUTO_FREE char *select = xasprintf("SDT2_for_%s", model->probes.items[0]->provider);

    buf_printf(out, "#ifndef SDTKIT_%s\n#define SDTKIT_%s\n\n", id, id);
    VEC_EACH (probe, &model->probes)
        put_probe_macros(out, *probe, select);
    put_machinery(out, model, group, select, &records, options->travel);
    buf_puts(out, "#endif\n");
}
