/* What an active site calls. */
#include "library/collection.h"
#include "library/guard.h"
#include "library/point.h"

static const struct sdtkit_class *remembered(const struct sdtkit_point_ *point)
{
    return __atomic_load_n(&point->event_class, __ATOMIC_ACQUIRE);
}

static bool remember(struct sdtkit_point_ *point, const struct sdtkit_class *class)
{
    if (class)
        __atomic_store_n(&point->event_class, class, __ATOMIC_RELEASE);
    else
        event_lose();
    return class;
}

void sdtkit_record_(struct sdtkit_point_ *point, const uint64_t *values)
{
    GUARD(guard);
    struct event *event = &guard.event;
    const struct sdtkit_class *class = remembered(point);

    if (__builtin_expect(!class, 0)) {
        class = class_with_fields(point_name(point), point_types(point), point_field_names(point));
        if (!remember(point, class))
            return;
    }
    if (!event_begin(event, class))
        return;

    uint8_t *at = event->at;
    for (uint32_t i = 0, count = class->count; i < count; i++) {
        if (__builtin_expect(class->sizes[i], 1))
            at = trace_put_integer(at, values[i], class->sizes[i]);
        else // NOLINTNEXTLINE(performance-no-int-to-ptr)
            at = event_put_string(at, (const char *)(uintptr_t)values[i], FORMAT_ABSENT);
    }
    event->at = at;
    event_commit(event);
}

/*
 * For a marker whose format cannot be recorded. Strings become pointers, because only the format
 * could tell whether the text ends with a NUL.
 */
static const struct sdtkit_class *class_without_format(const struct sdtkit_point_ *point)
{
    const char *letters = marker_argument_types(point);
    char types[SDTKIT_MAX_FIELDS + 1] = "";

    for (size_t i = 0; i < SDTKIT_MAX_FIELDS && letters[i]; i++)
        types[i] = (char)(letters[i] == FIRST_TYPE_LETTER + SDTKIT_STRING
                              ? FIRST_TYPE_LETTER + SDTKIT_POINTER
                              : letters[i]);
    return class_with_fields(point_name(point), types, "");
}

/* A marker's sites may differ in their formats, so the remembered class has to be checked. */
static void record_marker(struct sdtkit_point_ *point, const char *format, va_list arguments)
{
    GUARD(guard);
    const struct sdtkit_class *class = remembered(point);

    sanitizer_acquire(class);
    if (__builtin_expect(!class || !class->format || strcmp(class->format, format) != 0, 0)) {
        class = class_with_format(point_name(point), format);
        class = class ? class : class_without_format(point);
        if (!remember(point, class))
            return;
    }
    event_write_arguments(&guard.event, class, arguments);
}

void sdtkit_mark_(struct sdtkit_point_ *point, const char *format, ...)
{
    va_list arguments;

    if (sdtkit_activity_(point) & SDTKIT_RECORDS_) {
        va_start(arguments, format);
        record_marker(point, format, arguments);
        va_end(arguments);
    }
    if (!(sdtkit_activity_(point) & SDTKIT_CALLS_))
        return;

    SDTKIT_HOLD_;
    for (const struct sdtkit_probe_ *probe = sdtkit_probes_(point); probe && probe->function;
         probe++) {
        va_start(arguments, format);
        ((sdtkit_marker_probe *)probe->function)(probe->data, point_name(point), format, arguments);
        va_end(arguments);
    }
}

int sdtkit_marker_connect(const char *pattern, sdtkit_marker_probe *function, void *data)
{
    return sdtkit_connect_(pattern, MARKER_TYPES, (void (*)(void))function, data);
}

int sdtkit_marker_disconnect(const char *pattern, sdtkit_marker_probe *function, void *data)
{
    return sdtkit_disconnect_(pattern, MARKER_TYPES, (void (*)(void))function, data);
}
