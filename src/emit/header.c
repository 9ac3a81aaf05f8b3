/* The C header; doc/header.md gives its guarantees. */
#include "emit/emit.h"

#include <string.h>

#include "emit/template.h"
#include "emit/text.h"

enum {
    LEAST_SHARED_USES = 16,
    LEAST_SHARED_ARGUMENTS = 2,
};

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

static void put_values(struct buf *out, const struct probe *probe)
{
    for (size_t i = 0; i < probe->argument_count; i++)
        put_value(out, &probe->arguments[i], i);
    for (size_t i = 0; i < probe->argument_count; i++)
        put_hold(out, &probe->arguments[i], i);
}

/* Arguments of the same types. Where many probes have one, a macro saves the compiler reading it.
 */
struct shape {
    const char *values;
    size_t uses;
    const char *call; /* of the macro, once that has been written */
};

struct shapes {
    struct map by_types;
    size_t macro_count;
    struct arena arena;
};

static struct shape *shape_of(struct shapes *shapes, const struct probe *probe)
{
    AUTO_BUF text = {0};

    for (size_t i = 0; i < probe->argument_count; i++) {
        buf_putc(&text, (char)('0' + probe->arguments[i].kind));
        buf_puts(&text, probe->arguments[i].c_type ? probe->arguments[i].c_type : "");
        buf_putc(&text, ',');
    }

    struct shape *shape = map_get(&shapes->by_types, buf_text(&text), text.length);
    if (!shape) {
        shape = arena_alloc(&shapes->arena, sizeof *shape);
        *map_slot(&shapes->by_types, arena_strdup(&shapes->arena, buf_text(&text)), text.length) =
            shape;
        buf_truncate(&text, 0);
        put_values(&text, probe);
        /* C89 has no empty macro arguments. */
        shape->values = arena_strdup(&shapes->arena, text.length ? text.data : " ;");
    }
    return shape;
}

static void share_shape(struct buf *out, struct shapes *shapes, struct shape *shape,
                        const struct probe *probe, const char *id, const char *parameters)
{
    AUTO_FREE char *name = xasprintf("SDTKIT_%s_%zu", id, ++shapes->macro_count);
    AUTO_BUF call = {0};

    TEMPLATE_FILL(out, template_shape_h_in, {"MACRO", name}, {"PARAMETERS", parameters},
                  {"VALUES", shape->values});
    buf_printf(&call, " \\\n    %s(", name);
    for (size_t i = 1; i <= probe->argument_count; i++)
        buf_printf(&call, "(arg%zu)%s", i, i < probe->argument_count ? ", " : ")");
    shape->call = arena_strdup(&shapes->arena, call.data);
}

static void put_macros(struct buf *out, struct shapes *shapes, const struct probe *probe,
                       const char *id, const char *select)
{
    AUTO_BUF signature = {0};
    AUTO_PROBE_NAMES names = probe_names_of(probe);
    struct shape *shape = shape_of(shapes, probe);

    if (!shape->call && shape->uses >= LEAST_SHARED_USES &&
        probe->argument_count >= LEAST_SHARED_ARGUMENTS)
        share_shape(out, shapes, shape, probe, id, buf_text(&names.parameters));
    put_signature(&signature, probe);
    TEMPLATE_FILL(out, template_probe_h_in, {"SIGNATURE", signature.data},
                  {"MACRO", names.macro.data}, {"SELECT", select}, {"SYMBOL", names.symbol.data},
                  {"PARAMETERS", buf_text(&names.parameters)}, {"PROVIDER", probe->provider},
                  {"NAME", probe->name}, {"COUNT", count_text(probe->argument_count)},
                  {"VALUES", shape->call ? shape->call : shape->values});
}

static void put_probes(struct buf *out, const struct model *model, const char *id,
                       const char *select)
{
    struct shapes shapes = {0};

    VEC_EACH (probe, &model->probes)
        shape_of(&shapes, *probe)->uses++;
    VEC_EACH (probe, &model->probes)
        put_macros(out, &shapes, *probe, id, select);
    map_free(&shapes.by_types);
    arena_free(&shapes.arena);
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
    AUTO_BUF tags = {0};

    put_semaphores(&declared, model, "\n    ", ",");
    buf_truncate(&declared, declared.length - 1);
    put_semaphore_list(&semaphores, model);
    put_tags_note(&tags, model);
    TEMPLATE_FILL(&site, template_site_h_in, {"SECTIONS", template_sections_h_in});
    TEMPLATE_FILL(out, template_machinery_h_in, {"ID", id}, {"SELECT", select},
                  {"COMMON", template_common_h_in},
                  {"SWITCH", travel ? template_switch_travel_h_in : template_switch_alone_h_in},
                  {"SITE", site.data}, {"DECLARED", declared.data}, {"SEMAPHORES", semaphores.data},
                  {"RECORDS", records->data}, {"TAGS", buf_text(&tags)});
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
    put_probes(out, model, id, select);
    put_machinery(out, model, id, select, &records, options->travel);
    buf_puts(out, "#endif\n");
}
