#include "library/event-writer.h"

#include <errno.h>

#include "library/collection.h"
#include "library/readers.h"

__thread struct own_ring own_ring;

void event_lose(void)
{
    struct recorder_call call;

    if (trace_current() && call_begin(&call, (enum request_kind)COLLECT_LOSS)) {
        call_send(&call);
        call_end(&call);
    }
}

/* The class's id in this trace, for which the collector is asked once. Returns 0 on failure. */
static uint32_t class_id(const struct sdtkit_class *class, uint32_t trace)
{
    uint64_t *registration = (uint64_t *)&class->registration;
    uint64_t known = __atomic_load_n(registration, __ATOMIC_RELAXED);
    struct recorder_call call;

    if (known >> 32 == trace)
        return (uint32_t)known;
    if (!call_begin(&call, (enum request_kind)COLLECT_CLASS))
        return 0;

    struct hit_request *hit = &call.request->hit;
    hit->size = class->text_size;
    sanitizer_acquire(class);
    sanitizer_acquire(hit);
    memcpy(hit->fields, class->text, class->text_size);
    sanitizer_release(hit);

    uint32_t id = call_send(&call) ? hit->site : 0;
    call_end(&call);
    if (id)
        __atomic_store_n(registration, (uint64_t)trace << 32 | id, __ATOMIC_RELAXED);
    return id;
}

static bool begin_in_request(struct event *event, uint32_t id)
{
    if (!call_begin(&event->call, (enum request_kind)COLLECT_EVENT))
        return false;

    struct hit_request *hit = &event->call.request->hit;
    event->ring = NULL;
    event->start = hit->fields;
    event->at = trace_put_header(event->start, id, event_now(), 0);
    return true;
}

static bool begin_in_ring(struct event *event, struct ring *ring, uint32_t id, size_t size)
{
    event_hold_ring(event, ring);
    if (!ring_reserve(ring, size)) {
        ring_release(ring);
        return false;
    }
    event_start_in_ring(event, ring, id);
    return true;
}

/* An event that interrupts another takes a different ring, or a request if there is none. */
bool event_begin_slowly(struct event *event, const struct sdtkit_class *class)
{
    uint32_t trace = trace_current();

    if (!trace || !control_is_open(agent.control))
        return false;

    uint32_t id = class_id(class, trace);
    if (!id) {
        event_lose();
        return false;
    }

    struct ring *ring = event_own_ring();
    event->is_plain = false;
    if (ring && ring->holder)
        ring = buffers_find(ring->tid);
    return ring ? begin_in_ring(event, ring, id, class->max_size) : begin_in_request(event, id);
}

static void send_request(struct event *event)
{
    struct hit_request *hit = &event->call.request->hit;
    int tid = (int)SYSCALL(gettid);

    hit->ring = buffers_are_lacking(tid) ? 0 : -1;
    hit->size = event->at - event->start;
    if (!call_send(&event->call) || hit->ring < 0)
        return;
    readers_see_departed();

    struct ring *ring = buffers_adopt(hit->ring, tid);
    if (ring)
        own_ring = (struct own_ring){ring, __atomic_load_n(&threads.token, __ATOMIC_RELAXED)};
}

void event_end_slowly(struct event *event, bool is_kept)
{
    if (event->ring) {
        if (is_kept)
            ring_commit(event->ring, event->at - event->start, event->time);
        ring_release(event->ring);
    } else {
        if (is_kept)
            send_request(event);
        call_end(&event->call);
    }
    if (!is_kept)
        event_lose();
}

uint8_t *event_put_string(uint8_t *at, const char *text, int precision)
{
    if (!text)
        return trace_finish_string(at, 0, false);

    size_t most = (unsigned)precision <= CAPTURE_MAX_STRING ? precision : CAPTURE_MAX_STRING + 1;
    size_t length = 0;

    /* Each byte is read once, so text that another thread changes cannot spoil later events. */
    for (uint8_t byte; length < most && (byte = text[length]); length++)
        at[1 + length] = byte;
    return length > CAPTURE_MAX_STRING ? trace_finish_string(at, CAPTURE_MAX_STRING, false)
                                       : trace_finish_string(at, length, true);
}

void event_write_arguments(struct event *event, const struct sdtkit_class *class, va_list arguments)
{
    uint64_t value = 0;

    if (!event_begin(event, class))
        return;

    uint8_t *at = event->at;
    for (uint32_t i = 0, count = class->count; i < count; i++) {
        const struct format_argument *field = &class->fields[i];
        unsigned size = class->sizes[i];

        if (!size) {
            at = event_put_string(at, va_arg(arguments, const char *),
                                  field->precision == FORMAT_ARGUMENT ? (int)value
                                                                      : field->precision);
            continue;
        }
        if (size <= sizeof(int))
            value = va_arg(arguments, unsigned);
        else if (field->type == TRACE_DOUBLE)
            value = sdtkit_real_bits_(va_arg(arguments, double));
        else if (field->type == TRACE_POINTER)
            value = (uintptr_t)va_arg(arguments, void *);
        else
            value = va_arg(arguments, uint64_t);
        at = trace_put_integer(at, value, size);
    }
    if (__builtin_expect(class->has_errno, 0))
        at = trace_put_integer(at, errno, sizeof(int32_t));
    event->at = at;
    event_commit(event);
}
