#include "trace/schema.h"

#include <string.h>

#include "trace/tsdl.h"

static const struct trace_field loss_fields[] = {{"count", TRACE_U64}};
const struct trace_class trace_loss_class = {"sdtkit:lost", loss_fields, .field_count = 1};

const char *trace_class_fault(const struct trace_class *class)
{
    if (!*class->name)
        return "it has no name";
    if (class->field_count > TRACE_MAX_FIELDS)
        return "it has more than 32 fields";
    for (size_t i = 0; i < class->field_count; i++) {
        if (!tsdl_is_identifier(class->fields[i].name))
            return "a field's name is not an identifier";
        for (size_t j = 0; j < i; j++)
            if (!strcmp(class->fields[i].name, class->fields[j].name))
                return "two fields have the same name";
    }
    return NULL;
}

unsigned trace_class_field(const struct trace_class *class, const char *name)
{
    for (unsigned i = 0; name && i < class->field_count; i++)
        if (!strcmp(class->fields[i].name, name))
            return i + 1;
    return 0;
}

struct trace_class *trace_schema_add(struct trace_schema *schema, const struct trace_class *class)
{
    struct arena *arena = &schema->arena;
    struct trace_class *copy = arena_alloc(arena, sizeof *copy);
    struct trace_field *fields = arena_alloc(arena, class->field_count * sizeof *fields);

    *copy = (struct trace_class){
        .name = arena_strdup(arena, class->name),
        .fields = fields,
        .field_count = class->field_count,
        .format = class->format ? arena_strdup(arena, class->format) : NULL,
        .key_field = class->key_field,
        .label_field = class->label_field,
        .aborts = class->aborts,
        .names_thread = class->names_thread,
        .id = schema->classes.count,
        .fixed_size = class->names_thread ? TRACE_THREAD_SIZE : 0,
    };
    for (size_t i = 0; i < class->field_count; i++) {
        fields[i].name = arena_strdup(arena, class->fields[i].name);
        fields[i].type = class->fields[i].type;
        copy->has_strings |= fields[i].type == TRACE_STRING;
        copy->fixed_size += trace_type_size(fields[i].type);
    }
    VEC_PUSH(&schema->classes, copy);
    return copy;
}

void trace_schema_set_property(struct trace_schema *schema, const char *name, const char *value)
{
    VEC_EACH (property, &schema->properties) {
        if (strcmp(property->name, name) != 0)
            continue;
        if (strcmp(property->value, value) != 0)
            property->value = arena_strdup(&schema->arena, value);
        return;
    }
    VEC_PUSH(&schema->properties, (struct trace_property){arena_strdup(&schema->arena, name),
                                                          arena_strdup(&schema->arena, value)});
}

void trace_schema_update(struct trace_schema *schema, const struct trace_schema *later)
{
    schema->clock.frequency = later->clock.frequency;
    schema->is_complete = later->is_complete;
    schema->end_ticks = later->end_ticks;
    schema->packet_count = later->packet_count;
    VEC_EACH (property, &later->properties)
        trace_schema_set_property(schema, property->name, property->value);
    while (schema->classes.count < later->classes.count)
        trace_schema_add(schema, later->classes.items[schema->classes.count]);
}

const char *trace_schema_property(const struct trace_schema *schema, const char *name)
{
    VEC_EACH (property, &schema->properties)
        if (!strcmp(property->name, name))
            return property->value;
    return NULL;
}

void trace_schema_free(struct trace_schema *schema)
{
    VEC_FREE(&schema->properties);
    VEC_FREE(&schema->classes);
    arena_free(&schema->arena);
}
