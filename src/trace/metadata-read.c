#include "trace/metadata.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/text.h"
#include "templates.h"
#include "trace/tsdl.h"

struct metadata_parser {
    struct tsdl_lexer lexer;
    struct trace_schema *schema;
    struct map class_entries; /* the classes' printf formats and tags, by name in env */
    struct error *error;
};

static bool expect(struct metadata_parser *parser, const char *text)
{
    return tsdl_expect(&parser->lexer, text, parser->error);
}

static bool parse_number(struct metadata_parser *parser, const char *before, uint64_t *number)
{
    return expect(parser, before) && tsdl_number(&parser->lexer, number, parser->error) &&
           expect(parser, ";");
}

static bool parse_text(struct metadata_parser *parser, const char *before, const char **text)
{
    return expect(parser, before) &&
           tsdl_string(&parser->lexer, &parser->schema->arena, text, parser->error) &&
           expect(parser, ";");
}

static bool parse_word(struct metadata_parser *parser, const char **word)
{
    return tsdl_word(&parser->lexer, &parser->schema->arena, word, parser->error);
}

static bool parse_version(struct metadata_parser *parser)
{
    const char *file = parser->lexer.file;
    uint64_t version;

    if (!tsdl_accept(&parser->lexer, "env { " ENV_PREFIX "format")) {
        error_set(parser->error, file, "this is not the metadata of an sdtkit trace");
        return error_hint(parser->error, "babeltrace2 reads the CTF traces of other tracers");
    }
    if (!parse_number(parser, "=", &version))
        return false;
    if (version == TRACE_FORMAT_VERSION)
        return true;
    error_set(parser->error, file, "this trace has format %" PRIu64 ", and %s reads format %d",
              version, PACKAGE_STRING, TRACE_FORMAT_VERSION);
    return error_hint(parser->error, "use a later sdtkit, or babeltrace2");
}

static void take_env_number(struct trace_schema *schema, const char *name, uint64_t number)
{
    if (!strcmp(name, ENV_PREFIX "end_ticks")) {
        schema->end_ticks = number;
    } else if (!strcmp(name, ENV_PREFIX "packets")) {
        schema->packet_count = number;
        schema->is_complete = true;
    }
}

/* Unknown entries are ignored, so that a later release can add some. */
static bool parse_env_entry(struct metadata_parser *parser)
{
    const char *name, *text;
    uint64_t number;

    if (!parse_word(parser, &name) || !expect(parser, "="))
        return false;
    if (parser->lexer.kind == TSDL_NUMBER) {
        if (!parse_number(parser, "", &number))
            return false;
        take_env_number(parser->schema, name, number);
    } else if (!parse_text(parser, "", &text)) {
        return false;
    } else if (text_starts_with(name, ENV_PREFIX)) {
        *map_slot(&parser->class_entries, name, strlen(name)) = (void *)text;
    } else {
        VEC_PUSH(&parser->schema->properties, (struct trace_property){name, text});
    }
    return true;
}

static bool parse_env(struct metadata_parser *parser)
{
    struct trace_clock *clock = &parser->schema->clock;

    if (!parse_version(parser) ||
        !parse_number(parser, ENV_PREFIX "start_ticks =", &clock->start_ticks) ||
        !parse_number(parser, ENV_PREFIX "start_time =", &clock->start_time))
        return false;
    while (!tsdl_accept(&parser->lexer, "};"))
        if (!parse_env_entry(parser))
            return false;
    return true;
}

static bool parse_clock(struct metadata_parser *parser)
{
    struct trace_clock *clock = &parser->schema->clock;
    uint64_t offset; /* ignored, since start_ticks and start_time give the same */

    if (!parse_text(parser, "clock { name = ticks; description =", &clock->source))
        return false;

    struct tsdl_lexer frequency = parser->lexer;
    if (!parse_number(parser, "freq =", &clock->frequency) || !expect(parser, "offset_s ="))
        return false;
    if (clock->frequency == 0)
        return tsdl_fail(&frequency, parser->error, "the clock's frequency is 0");
    tsdl_accept(&parser->lexer, "-");
    return parse_number(parser, "", &offset) && parse_number(parser, "offset =", &offset) &&
           expect(parser, "absolute = true; };");
}

static bool parse_field(struct metadata_parser *parser, struct trace_field *field)
{
    for (field->type = 0; !tsdl_accept(&parser->lexer, metadata_type_names[field->type]);
         field->type++)
        if (field->type == TRACE_STRING)
            return tsdl_fail(&parser->lexer, parser->error, "expected a field's type");
    if (!parse_word(parser, &field->name))
        return false;
    field->name += field->name[0] == '_';
    return expect(parser, ";");
}

static const char *class_fault(const struct trace_schema *schema, const struct trace_class *class,
                               uint64_t id)
{
    if (id != schema->classes.count)
        return "its id is out of order";
    if (id >= TRACE_MAX_CLASSES)
        return "there are too many classes";
    if (id == TRACE_LOSS_CLASS && (!text_equal(class->name, trace_loss_class.name) ||
                                   class->field_count != 1 || class->fields[0].type != TRACE_U64))
        return "the first class must count losses";
    return trace_class_fault(class);
}

/* Returns NULL if the env block has no such entry for the class. */
static const char *class_entry(const struct metadata_parser *parser, const char *prefix,
                               uint64_t id)
{
    AUTO_FREE char *name = xasprintf("%s%" PRIu64, prefix, id);

    return map_get(&parser->class_entries, name, strlen(name));
}

static bool parse_class(struct metadata_parser *parser)
{
    struct trace_field fields[TRACE_MAX_FIELDS];
    struct trace_class class = {.fields = fields};
    struct tsdl_lexer start = parser->lexer;
    uint64_t id;

    if (!parse_text(parser, "event { name =", &class.name) || !parse_number(parser, "id =", &id))
        return false;
    class.names_thread = tsdl_accept(&parser->lexer, THREAD_CONTEXT);
    if (!expect(parser, "fields := struct {"))
        return false;
    while (parser->lexer.kind == TSDL_WORD && class.field_count < TRACE_MAX_FIELDS)
        if (!parse_field(parser, &fields[class.field_count++]))
            return false;

    const char *fault = class_fault(parser->schema, &class, id);
    if (fault)
        return tsdl_fail(&start, parser->error, "bad event class '%s': %s", class.name, fault);

    class.key_field = trace_class_field(&class, class_entry(parser, ENV_KEY_PREFIX, id));
    class.label_field = trace_class_field(&class, class_entry(parser, ENV_LABEL_PREFIX, id));
    class.aborts = class_entry(parser, ENV_ABORTS_PREFIX, id) != NULL;
    class.format = class_entry(parser, ENV_FORMAT_PREFIX, id);
    trace_schema_add(parser->schema, &class);
    return expect(parser, "}; };");
}

bool metadata_parse(struct trace_schema *schema, const char *file, const char *text, size_t size,
                    struct error *error)
{
    struct metadata_parser parser = {.schema = schema, .error = error};

    tsdl_start(&parser.lexer, file, text + text_bom_length(text, size));

    bool ok = parse_env(&parser) && parse_clock(&parser) &&
              expect(&parser, template_layout_1_tsdl) && parse_class(&parser);
    while (ok && parser.lexer.token < text + size)
        ok = parse_class(&parser);
    map_free(&parser.class_entries);
    return ok;
}
