#include "trace/text/describe.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/printable.h"
#include "base/text.h"
#include "trace/text/meanings.h"
#include "trace/text/message.h"
#include "trace/text/pieces.h"

struct field_label {
    struct piece text; /* what comes before the value */
    struct piece json;
    enum meaning meaning;
};

struct describer {
    struct field_label **labels; /* by class, each made when it is first needed */
    struct buf scratch;
    struct arena arena;
};

struct describer *describer_new(const struct trace_schema *schema)
{
    struct describer *describer = xcalloc(1, sizeof *describer);

    describer->labels = xcalloc(schema->classes.count, sizeof *describer->labels);
    return describer;
}

void describer_free(struct describer *describer)
{
    if (!describer)
        return;
    free(describer->labels);
    buf_free(&describer->scratch);
    arena_free(&describer->arena);
    free(describer);
}

static struct field_label *make_labels(struct arena *arena, const struct trace_class *class)
{
    struct field_label *labels = arena_alloc(arena, (class->field_count + 1) * sizeof *labels);
    AUTO_BUF text = {0};

    for (size_t i = 0; i < class->field_count; i++) {
        buf_printf(&text, "%s%s=", i ? ", " : "", class->fields[i].name);
        labels[i].text = take_piece(arena, &text);
        buf_printf(&text, "%s\"%s\":", i ? "," : "", class->fields[i].name);
        labels[i].json = take_piece(arena, &text);
        labels[i].meaning = meaning_of(class, i);
    }
    return labels;
}

static inline const struct field_label *find_labels(struct describer *describer,
                                                    const struct trace_class *class)
{
    struct field_label **labels = &describer->labels[class->id];

    return *labels ?: (*labels = make_labels(&describer->arena, class));
}

static void put_string(struct buf *out, const struct trace_value *value, bool as_json)
{
    if (as_json) {
        json_put_string(out, value->state == TRACE_STRING_UNREADABLE ? NULL : value->string);
    } else if (value->state == TRACE_STRING_UNREADABLE) {
        buf_puts(out, "<unreadable>");
    } else if (value->state != TRACE_STRING_EMPTY) {
        buf_put_printable(out, value->string);
        if (value->state == TRACE_STRING_CUT)
            buf_puts(out, "<cut>");
    }
}

static void put_real(struct buf *out, double value, bool as_json)
{
    if (as_json)
        json_real(&(struct json){.out = out, .depth = 1}, NULL, value);
    else
        buf_printf(out, "%f", value);
}

/* `at` is from put_piece(). */
TRACE_INLINE void put_value(struct buf *out, char *at, enum trace_type type,
                            const struct trace_value *value, bool as_json)
{
    if (trace_type_is_signed(type)) {
        commit(out, put_signed(at, value->signed_integer));
    } else if (type <= TRACE_U64) {
        commit(out, put_unsigned(at, value->unsigned_integer));
    } else if (type == TRACE_POINTER) {
        *at = '"';
        at = put_hexadecimal(at + as_json, value->unsigned_integer);
        *at = '"';
        commit(out, at + as_json);
    } else {
        commit(out, at);
        if (type == TRACE_STRING)
            put_string(out, value, as_json);
        else
            put_real(out, value->real, as_json);
    }
}

const char *describe_message(struct describer *describer, const struct trace_class *class,
                             const struct trace_value *values)
{
    if (!class->format)
        return NULL;
    buf_truncate(&describer->scratch, 0);
    return message_put(&describer->scratch, class, values) ? buf_text(&describer->scratch) : NULL;
}

bool describe_event(struct describer *describer, struct buf *out, const struct trace_event *event)
{
    const struct trace_class *class = event->class;
    const struct field_label *labels = find_labels(describer, class);
    struct trace_value values[TRACE_MAX_FIELDS];

    trace_event_values(event, values);
    if (describe_message(describer, class, values)) {
        struct buf *message = &describer->scratch;

        if (text_ends_with(buf_text(message), "\n"))
            buf_truncate(message, message->length - 1);
        buf_put_printable(out, buf_text(message));
        return true;
    }
    for (size_t i = 0; i < class->field_count; i++) {
        char *at = put_piece(out, labels[i].text.text, labels[i].text.length);

        if (labels[i].meaning != MEANS_NOTHING) {
            commit(out, at);
            if (meaning_put(out, labels[i].meaning, values[i].signed_integer))
                continue;
        }
        put_value(out, at, class->fields[i].type, &values[i], false);
    }
    return class->field_count > 0;
}

TRACE_INLINE void put_args(struct describer *describer, struct buf *out,
                           const struct trace_class *class, const struct trace_value *values,
                           uint64_t largest_number)
{
    const struct field_label *labels = find_labels(describer, class);

    for (size_t i = 0; i < class->field_count; i++) {
        char *at = put_piece(out, labels[i].json.text, labels[i].json.length);

        if (class->fields[i].type == TRACE_U64 && values[i].unsigned_integer > largest_number) {
            commit(out, at);
            buf_printf(out, "\"%" PRIu64 "\"", values[i].unsigned_integer);
        } else {
            put_value(out, at, class->fields[i].type, &values[i], true);
        }
    }
}

void describe_args(struct describer *describer, struct buf *out, const struct trace_class *class,
                   const struct trace_value *values)
{
    put_args(describer, out, class, values, UINT64_MAX);
}

void describe_args_for_perfetto(struct describer *describer, struct buf *out,
                                const struct trace_class *class, const struct trace_value *values)
{
    put_args(describer, out, class, values, INT64_MAX);
}

void describe_meanings(struct describer *describer, struct buf *out,
                       const struct trace_class *class, const struct trace_value *values,
                       const char *before, const char *after)
{
    const struct field_label *labels = find_labels(describer, class);
    struct buf *word = &describer->scratch;
    size_t count = 0;

    for (size_t i = 0; i < class->field_count; i++) {
        if (labels[i].meaning == MEANS_NOTHING)
            continue;
        buf_truncate(word, 0);
        if (!meaning_put(word, labels[i].meaning, values[i].signed_integer))
            continue;
        buf_puts(out, count++ ? "," : before);
        buf_append(out, labels[i].json.text + (i > 0), labels[i].json.length - (i > 0));
        json_put_string(out, word->data);
    }
    if (count)
        buf_puts(out, after);
}
