#include "trace/marks.h"

#include <string.h>

enum {
    MAX_TEXT = 1024,
};

static const struct trace_field gap_fields[] = {{"events", TRACE_U64}};
static const struct trace_field trigger_fields[] = {{"condition", TRACE_STRING},
                                                    {"detail", TRACE_STRING}};
static const struct trace_class classes[MARK_COUNT] = {
    [MARK_GAP] = {"sdtkit:gap", gap_fields, .field_count = COUNT_OF(gap_fields)},
    [MARK_RESUME] = {"sdtkit:resume", NULL, .field_count = 0},
    [MARK_TRIGGER] = {"sdtkit:trigger", trigger_fields, .field_count = COUNT_OF(trigger_fields)},
};

enum trace_mark trace_mark_of(const struct trace_event *event)
{
    if (!trace_event_is_mark(event))
        return NOT_A_MARK;
    for (enum trace_mark mark = MARK_GAP; mark < MARK_COUNT; mark++)
        if (!strcmp(event->class->name, classes[mark].name))
            return mark;
    return NOT_A_MARK;
}

static uint8_t *put_text(uint8_t *at, const char *text)
{
    size_t length = strnlen(text, MAX_TEXT);

    memcpy(at + 1, text, length);
    return trace_finish_string(at, length, text[length] == '\0');
}

static bool write_mark(struct trace_writer *writer, enum trace_mark mark, uint64_t time,
                       const struct trace_value *values, struct error *error)
{
    const struct trace_class *class = &classes[mark];
    uint8_t event[TRACE_MAX_HEADER_SIZE + 2 * (MAX_TEXT + 2)];
    uint32_t id;

    if (!trace_writer_add_class(writer, class, &id, error))
        return false;

    uint8_t *at = trace_put_header(event, id, time, time);
    for (size_t i = 0; i < class->field_count; i++) {
        if (class->fields[i].type == TRACE_STRING)
            at = put_text(at, values[i].string);
        else
            at = trace_put_integer(at, values[i].unsigned_integer, sizeof(uint64_t));
    }

    struct packet packet = {
        .events_size = at - event,
        .event_count = 1,
        .first_time = time,
        .last_time = time,
        .origin = {.cpu = TRACE_NO_CPU, .name = "sdtkit"},
    };
    return trace_write_packet(writer, &packet, event, error);
}

bool trace_write_gap(struct trace_writer *writer, uint64_t start, uint64_t end, uint64_t events,
                     struct error *error)
{
    const struct trace_value count = {.unsigned_integer = events};

    return write_mark(writer, MARK_GAP, start, &count, error) &&
           write_mark(writer, MARK_RESUME, end, &count, error);
}

bool trace_write_trigger(struct trace_writer *writer, uint64_t time, const char *condition,
                         const char *detail, struct error *error)
{
    const struct trace_value texts[] = {{.string = condition}, {.string = detail}};

    return write_mark(writer, MARK_TRIGGER, time, texts, error);
}
