#include "trace/metadata.h"

#include <inttypes.h>

#include "base/text.h"
#include "templates.h"
#include "trace/tsdl.h"

const char *const metadata_type_names[] = {"u8",  "u16", "u32",     "u64", "s8",  "s16",
                                           "s32", "s64", "pointer", "f64", "text"};

static void put_number(struct buf *out, const char *name, uint64_t value)
{
    buf_printf(out, "    %s = %" PRIu64 ";\n", name, value);
}

static void put_text(struct buf *out, const char *name, const char *value)
{
    buf_printf(out, "    %s = ", name);
    tsdl_put_string(out, value);
    buf_puts(out, ";\n");
}

static void put_class_entry(struct buf *out, const char *prefix, uint32_t id, const char *value)
{
    AUTO_FREE char *name = xasprintf("%s%" PRIu32, prefix, id);

    put_text(out, name, value);
}

/* An event block has no place for these facts, so they go in the env block. */
static void put_class_entries(struct buf *out, const struct trace_class *class)
{
    if (class->format)
        put_class_entry(out, ENV_FORMAT_PREFIX, class->id, class->format);
    if (class->key_field)
        put_class_entry(out, ENV_KEY_PREFIX, class->id, class->fields[class->key_field - 1].name);
    if (class->label_field)
        put_class_entry(out, ENV_LABEL_PREFIX, class->id,
                        class->fields[class->label_field - 1].name);
    if (class->aborts)
        put_class_entry(out, ENV_ABORTS_PREFIX, class->id, "yes");
}

static void put_env(struct buf *out, const struct trace_schema *schema)
{
    buf_puts(out, "env {\n");
    put_number(out, ENV_PREFIX "format", TRACE_FORMAT_VERSION);
    put_number(out, ENV_PREFIX "start_ticks", schema->clock.start_ticks);
    put_number(out, ENV_PREFIX "start_time", schema->clock.start_time);
    if (schema->is_complete) {
        put_number(out, ENV_PREFIX "end_ticks", schema->end_ticks);
        put_number(out, ENV_PREFIX "packets", schema->packet_count);
    }
    put_text(out, "tracer_name", PACKAGE_NAME);
    put_text(out, "tracer_version", PACKAGE_VERSION);
    VEC_EACH (property, &schema->properties)
        put_text(out, property->name, property->value);
    VEC_EACH (class, &schema->classes)
        put_class_entries(out, *class);
    buf_puts(out, "};\n\n");
}

/* CTF gives a clock's offset as the moment of tick 0: whole seconds since 1970, plus some ticks. */
static void put_clock(struct buf *out, const struct trace_clock *clock)
{
    double fraction = (double)(clock->start_time % NANOSECONDS_PER_SECOND) / NANOSECONDS_PER_SECOND;
    int64_t seconds = (int64_t)(clock->start_time / NANOSECONDS_PER_SECOND) -
                      (int64_t)(clock->start_ticks / clock->frequency) - 1;
    uint64_t ticks = (uint64_t)(fraction * (double)clock->frequency) + clock->frequency -
                     clock->start_ticks % clock->frequency;

    buf_puts(out, "clock {\n    name = ticks;\n");
    put_text(out, "description", clock->source);
    put_number(out, "freq", clock->frequency);
    buf_printf(out, "    offset_s = %" PRId64 ";\n", seconds + (int64_t)(ticks / clock->frequency));
    put_number(out, "offset", ticks % clock->frequency);
    buf_puts(out, "    absolute = true;\n};\n\n");
}

/*
 * A field's name is written with a leading underscore, which readers drop, so that it cannot be a
 * TSDL keyword. There are two exceptions. _Bool, _Complex and _Imaginary are keywords themselves.
 * And if an earlier field is called "_x", Babeltrace would reject the _x of "x" as a duplicate.
 */
static const char *field_prefix(const struct trace_class *class, const char *name)
{
    bool clashes =
        text_equal(name, "Bool") || text_equal(name, "Complex") || text_equal(name, "Imaginary");

    for (size_t i = 0; name[0] != '_' && class->fields[i].name != name; i++)
        clashes |= class->fields[i].name[0] == '_' && text_equal(class->fields[i].name + 1, name);
    return clashes ? "" : "_";
}

static void put_class(struct buf *out, const struct trace_class *class)
{
    buf_puts(out, "\nevent {\n");
    put_text(out, "name", class->name);
    put_number(out, "id", class->id);
    if (class->names_thread)
        buf_puts(out, "    " THREAD_CONTEXT "\n");
    buf_puts(out, "    fields := struct {");
    for (size_t i = 0; i < class->field_count; i++) {
        const struct trace_field *field = &class->fields[i];

        buf_printf(out, " %s %s%s;", metadata_type_names[field->type],
                   field_prefix(class, field->name), field->name);
    }
    buf_puts(out, " };\n};\n");
}

void metadata_put(struct buf *out, const struct trace_schema *schema)
{
    buf_puts(out, "/* CTF 1.8 */\n\n");
    put_env(out, schema);
    put_clock(out, &schema->clock);
    buf_puts(out, template_layout_1_tsdl);
    VEC_EACH (class, &schema->classes)
        put_class(out, *class);
}
