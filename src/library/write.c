/* sdtkit_write(3): events that the program writes itself, by format or field by field. */
#include <errno.h>

#include "library/guard.h"

/* What the opaque struct sdtkit_event holds. */
struct __attribute__((may_alias)) reservation {
    struct event event;
    struct sdtkit_hold_ hold;
    const struct sdtkit_class *class;
    uint32_t next; /* the index of a field */
    bool has_wrong_field;
};

_Static_assert(sizeof(struct reservation) <= sizeof(struct sdtkit_event), "it must fit");

int sdtkit_vwrite(const char *name, const char *format, va_list arguments)
{
    if (!trace_current())
        return 0;

    GUARD(guard);
    const struct sdtkit_class *class = name && format ? class_with_format(name, format) : NULL;

    if (!class) {
        event_lose();
        return -EINVAL;
    }
    event_write_arguments(&guard.event, class, arguments);
    return 0;
}

int sdtkit_write(const char *name, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int result = sdtkit_vwrite(name, format, arguments);
    va_end(arguments);
    return result;
}

bool sdtkit_reserve(struct sdtkit_event *event, const struct sdtkit_class *event_class)
{
    struct reservation *reservation = (struct reservation *)event;

    if (!trace_current())
        return false;
    reservation->hold = sdtkit_acquire_();
    reservation->class = event_class;
    reservation->next = 0;
    reservation->has_wrong_field = false;
    if (!event_class)
        event_lose();
    else if (event_begin(&reservation->event, event_class))
        return true;
    sdtkit_release_(&reservation->hold);
    return false;
}

/* Steps to the next field, if it has a type from `first` to `last`. */
static inline bool take_field(struct reservation *reservation, enum trace_type first,
                              enum trace_type last)
{
    const struct sdtkit_class *class = reservation->class;
    uint32_t index = reservation->next;

    if (index == class->count || class->fields[index].type < first ||
        class->fields[index].type > last) {
        reservation->has_wrong_field = true;
        return false;
    }
    reservation->next++;
    return true;
}

static inline void put_number(struct sdtkit_event *event, uint64_t bits, enum trace_type first,
                              enum trace_type last)
{
    struct reservation *reservation = (struct reservation *)event;

    if (take_field(reservation, first, last))
        reservation->event.at = trace_put_integer(reservation->event.at, bits,
                                                  reservation->class->sizes[reservation->next - 1]);
}

void sdtkit_put_integer(struct sdtkit_event *event, uint64_t value)
{
    put_number(event, value, TRACE_U8, TRACE_POINTER);
}

void sdtkit_put_double(struct sdtkit_event *event, double value)
{
    put_number(event, sdtkit_real_bits_(value), TRACE_DOUBLE, TRACE_DOUBLE);
}

void sdtkit_put_string(struct sdtkit_event *event, const char *text)
{
    struct reservation *reservation = (struct reservation *)event;

    if (take_field(reservation, TRACE_STRING, TRACE_STRING))
        reservation->event.at = event_put_string(reservation->event.at, text, FORMAT_ABSENT);
}

int sdtkit_commit(struct sdtkit_event *event)
{
    struct reservation *reservation = (struct reservation *)event;
    bool is_sound = !reservation->has_wrong_field && reservation->next == reservation->class->count;

    if (is_sound)
        event_commit(&reservation->event);
    else
        event_end_slowly(&reservation->event, false);
    sdtkit_release_(&reservation->hold);
    return is_sound ? 0 : -EINVAL;
}
