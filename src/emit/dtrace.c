/*
 * What dtrace(1) writes. Builds edit its header with sed, so ours keeps what they look for: the two
 * HAS_SEMAPHORES lines, and each macro's name once, on a line of its own.
 */
#include "emit/emit.h"

#include "emit/template.h"
#include "emit/text.h"
#include "provider/names.h"

void emit_dtrace_header(struct buf *out, const struct model *model)
{
    buf_puts(out, template_dtrace_banner_h_in);
    VEC_EACH (item, &model->probes) {
        const struct probe *probe = *item;
        AUTO_PROBE_NAMES names = probe_names_of(probe);
        size_t count = probe->argument_count;

        TEMPLATE_FILL(out, template_dtrace_probe_h_in, {"SYMBOL", names.symbol.data},
                      {"MACRO", names.macro.data}, {"PARAMETERS", buf_text(&names.parameters)},
                      {"COUNT", count ? count_text(count) : ""}, {"COMMA", count ? ", " : ""},
                      {"PROVIDER", probe->provider}, {"NAME", probe->name});
    }
}

void emit_dtrace_source(struct buf *out, const struct model *model)
{
    AUTO_BUF semaphores = {0};

    if (model->probes.count == 0) {
        buf_puts(out, "typedef int no_probes;\n");
        return;
    }
    put_semaphore_list(&semaphores, model);

    AUTO_FREE char *id = group_id(model, &semaphores);
    AUTO_FREE char *group = xasprintf("sdtkit_%s", id);
    TEMPLATE_FILL(out, template_dtrace_object_c_in, {"SECTIONS", template_sections_h},
                  {"GROUP", group}, {"SEMAPHORES", semaphores.data});
}
