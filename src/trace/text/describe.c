#include "trace/text/describe.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/printable.h"
#include "base/text.h"
#include "trace/added-fields.h"
#include "trace/text/meanings.h"
#include "trace/text/message.h"
#include "trace/text/numbers.h"

struct describer {
    enum meaning **meanings; /* by class id, then by field; NULL until a class is first described */
    struct buf scratch;
    struct arena arena;
};

typedef void string_printer(struct buf *out, const char *text);

struct describer *describer_new(const struct trace_schema *schema)
{
    struct describer *describer = xcalloc(1, sizeof *describer);

    describer->meanings = xcalloc(schema->classes.count, sizeof *describer->meanings);
    return describer;
}

void describer_free(struct describer *describer)
{
    if (!describer)
        return;
    free(describer->meanings);
    buf_free(&describer->scratch);
    arena_free(&describer->arena);
    free(describer);
}

static const enum meaning *find_meanings(struct describer *describer,
                                         const struct trace_class *class)
{
    enum meaning *meanings = describer->meanings[class->id];

    if (meanings)
        return meanings;
    meanings = arena_alloc(&describer->arena, (class->field_count + 1) * sizeof *meanings);
    for (size_t i = 0; i < class->field_count; i++)
        meanings[i] = meaning_of(class, i);
    describer->meanings[class->id] = meanings;
    return meanings;
}

static void put_string(struct buf *out, const struct trace_value *value, string_printer *print)
{
    if (value->state == TRACE_STRING_UNREADABLE) {
        buf_puts(out, UNREADABLE_MARK);
        return;
    }
    print(out, value->string);
    if (value->state == TRACE_STRING_CUT)
        buf_puts(out, CUT_MARK);
}

static void put_number(struct buf *out, enum trace_type type, const struct trace_value *value)
{
    if (type == TRACE_DOUBLE)
        buf_printf(out, "%f", value->real);
    else if (type == TRACE_POINTER)
        buf_printf(out, "0x%" PRIx64, value->unsigned_integer);
    else if (trace_type_is_signed(type))
        buf_put_signed(out, value->signed_integer);
    else
        buf_put_unsigned(out, value->unsigned_integer);
}

/* `meanings` may be NULL, and then every number is printed as a number. */
static void put_fields(struct buf *out, const struct trace_class *class,
                       const struct trace_value *values, const enum meaning *meanings,
                       string_printer *print_string)
{
    uint32_t symbols = 0; /* a bit for each field that was printed in its pointer's place */

    for (size_t i = 0; i < class->field_count; i++) {
        const struct trace_field *field = &class->fields[i];
        size_t shown = trace_class_shown_field(class, i);

        if (symbols >> i & 1)
            continue;
        symbols |= UINT32_C(1) << shown;
        if (i > 0)
            buf_puts(out, ", ");
        buf_puts(out, field->name);
        buf_putc(out, '=');
        if (class->fields[shown].type == TRACE_STRING)
            put_string(out, &values[shown], print_string);
        else if (!meanings || !meaning_put(out, meanings[i], values[i].signed_integer))
            put_number(out, field->type, &values[i]);
    }
}

void describe_raw_fields(struct buf *out, const struct trace_class *class,
                         const struct trace_value *values)
{
    put_fields(out, class, values, NULL, buf_puts);
}

void describe_raw_value(struct buf *out, enum trace_type type, const struct trace_value *value)
{
    if (type == TRACE_STRING)
        put_string(out, value, buf_puts);
    else
        put_number(out, type, value);
}

/* Returns how many of the fields a marker's message has used, or -1 if there is no message. */
static int put_message(struct buf *out, const struct trace_class *class,
                       const struct trace_value *values)
{
    struct trace_class arguments = *class;

    buf_truncate(out, 0);
    if (message_put(out, class, values))
        return (int)class->field_count;
    if (!class->field_count || trace_class_field(class, TRACE_STACK_FIELD) != class->field_count)
        return -1;
    arguments.field_count--;
    buf_truncate(out, 0);
    return message_put(out, &arguments, values) ? (int)arguments.field_count : -1;
}

const char *describe_message(struct describer *describer, const struct trace_class *class,
                             const struct trace_value *values)
{
    if (!class->format || put_message(&describer->scratch, class, values) < 0)
        return NULL;
    return buf_text(&describer->scratch);
}

bool describe_event(struct describer *describer, struct buf *out, const struct trace_class *class,
                    const struct trace_value *values)
{
    struct buf *message = &describer->scratch;
    int used = class->format ? put_message(message, class, values) : -1;

    if (used < 0) {
        put_fields(out, class, values, find_meanings(describer, class), buf_put_printable);
        return class->field_count > 0;
    }
    if (text_ends_with(buf_text(message), "\n"))
        buf_truncate(message, message->length - 1);
    buf_put_printable(out, buf_text(message));
    if ((size_t)used < class->field_count) {
        buf_puts(out, ", " TRACE_STACK_FIELD "=");
        put_string(out, &values[used], buf_put_printable);
    }
    return true;
}

/* A field's name is an identifier, so it needs no escapes. */
static void put_json_key(struct buf *out, const char *name)
{
    buf_putc(out, '"');
    buf_puts(out, name);
    buf_puts(out, "\":");
}

static void put_json_value(struct buf *out, enum trace_type type, const struct trace_value *value,
                           uint64_t largest_number)
{
    bool is_too_large = type == TRACE_U64 && value->unsigned_integer > largest_number;

    if (type == TRACE_STRING) {
        json_put_string(out, value->state == TRACE_STRING_UNREADABLE ? NULL : value->string);
    } else if (type == TRACE_DOUBLE) {
        json_real(&(struct json){.out = out, .depth = 1}, NULL, value->real);
    } else if (type == TRACE_POINTER || is_too_large) {
        buf_putc(out, '"');
        put_number(out, type, value);
        buf_putc(out, '"');
    } else {
        put_number(out, type, value);
    }
}

void describe_args(struct buf *out, const struct trace_class *class,
                   const struct trace_value *values, uint64_t largest_number)
{
    for (size_t i = 0; i < class->field_count; i++) {
        if (i > 0)
            buf_putc(out, ',');
        put_json_key(out, class->fields[i].name);
        put_json_value(out, class->fields[i].type, &values[i], largest_number);
    }
}

void describe_meanings(struct describer *describer, struct buf *out, const char *key,
                       const struct trace_class *class, const struct trace_value *values)
{
    const enum meaning *meanings = find_meanings(describer, class);
    struct buf *word = &describer->scratch;
    bool is_open = false;

    for (size_t i = 0; i < class->field_count; i++) {
        if (meanings[i] == MEANS_NOTHING)
            continue;
        buf_truncate(word, 0);
        if (!meaning_put(word, meanings[i], values[i].signed_integer))
            continue;
        buf_putc(out, ',');
        if (!is_open) {
            put_json_key(out, key);
            buf_putc(out, '{');
            is_open = true;
        }
        put_json_key(out, class->fields[i].name);
        json_put_string(out, word->data);
    }
    if (is_open)
        buf_putc(out, '}');
}
