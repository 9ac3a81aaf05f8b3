#include "live/backlog.h"

#include <malloc.h>

#include "analyse/timeline/time-window.h"
#include "trace/decode.h"

enum {
    /* The most that a packet takes in a file besides its events: with padding, and an empty one. */
    PACKET_OVERHEAD = 3 * PACKET_HEADER_SIZE,
    KEPT_FREE_SIZE = 64 << 20,
    READING_SIZE = 128 << 10, /* the least that is worth reading at once */
    POLLS_PER_TRIM = 100,
};

struct held_packet {
    struct held_packet *next;
    size_t size; /* of this allocation */
    /* The part that has been neither written nor dropped. */
    struct packet packet;
    const uint8_t *events;
    /* At the next event for backlog_read(), if `has_event`. */
    struct event_cursor cursor;
    bool has_event;
    bool is_read;
    uint8_t bytes[];
};

/* Moves the limit past about `size` more bytes, if they have settled. */
static void raise_limit(struct backlog *backlog, uint64_t size)
{
    uint64_t total = 0, limit = backlog->settled;

    VEC_EACH (held, &backlog->unread) {
        if ((total += (*held)->size) >= size) {
            limit = time_earlier(limit, (*held)->packet.last_time + 1);
            break;
        }
    }
    backlog->limit = time_later(backlog->limit, limit);
}

static void keep_pace(struct backlog *backlog)
{
    if (!backlog->usual_unread_size)
        backlog->usual_unread_size = backlog->unread_size;
    if (backlog->limit == backlog->settled ||
        backlog->unread_size < backlog->usual_unread_size + READING_SIZE)
        return;
    raise_limit(backlog, backlog->unread_size - backlog->usual_unread_size);
    backlog->read_more(backlog->context, backlog->limit);
}

static void hold(void *context, const struct packet *packet, const void *events)
{
    struct backlog *backlog = context;
    struct output *output = backlog->output;

    /* Only a program that overwrote its buffer has events in the future. They would never leave. */
    if (packet->last_time > clock_ticks(output->clock) + backlog->schema->clock.frequency) {
        output->has_damage = true;
        return;
    }

    size_t size = sizeof(struct held_packet) + packet->events_size;
    struct held_packet *held = xreallocarray(NULL, size, 1);
    *held = (struct held_packet){
        .size = size,
        .packet = *packet,
        .events = held->bytes,
        .cursor = {held->bytes, held->bytes + packet->events_size, .time = packet->first_time},
    };
    memcpy(held->bytes, events, packet->events_size);
    *backlog->end = held;
    backlog->end = &held->next;
    backlog->size += size;
    backlog->arrived += size;
    VEC_PUSH(&backlog->unread, held);
    if (packet->first_time < backlog->earliest_arrival)
        backlog->earliest_arrival = packet->first_time;
    backlog->unread_size += size;
    if (backlog->note_origin)
        backlog->note_origin(backlog->context, &packet->origin);
    keep_pace(backlog);
}

void backlog_start(struct backlog *backlog, struct output *output)
{
    /* Memory that went back to the kernel after each poll would cost page faults in the next. */
    mallopt(M_MMAP_THRESHOLD, 2 * PACKET_MAX_EVENTS_SIZE);
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE_SIZE);
    *backlog = (struct backlog){
        .output = output,
        .schema = trace_writer_schema(output->writer),
        .end = &backlog->oldest,
        .earliest_arrival = UINT64_MAX,
        .last_poll = output->clock->start_ticks,
    };
    trace_writer_divert(output->writer, hold, backlog);
}

/*
 * The buffers have been emptied since the previous poll. An event from before that poll can still
 * be missing only if its thread was stopped in the middle of the hit.
 */
uint64_t backlog_settle(struct backlog *backlog)
{
    /* What was left for the time between two polls waits no longer. */
    backlog->limit = backlog->settled;
    backlog->settled = backlog->last_poll;
    backlog->usual_unread_size = 0;
    raise_limit(backlog, backlog->read_more ? READING_SIZE : UINT64_MAX);

    /* Otherwise the recorder would stay as large as its greatest burst of events made it. */
    if (++backlog->poll_count % POLLS_PER_TRIM == 0)
        malloc_trim(0);
    backlog->last_poll = clock_ticks(backlog->output->clock);
    return backlog->limit;
}

/* The writer has checked these events, so a step cannot fail. */
static inline bool seek_wanted(struct event_cursor *cursor, const struct trace_schema *schema,
                               const bool *wanted)
{
    while (cursor->next < cursor->end && !event_cursor_step(cursor, schema))
        if (wanted[cursor->class->id])
            return true;
    return false;
}

static void sift_down(struct held_packet **heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        struct held_packet *parent = heap[at];

        child += child + 1 < count && heap[child + 1]->cursor.time < heap[child]->cursor.time;
        if (parent->cursor.time <= heap[child]->cursor.time)
            break;
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

/*
 * Passes on the packet's next event, and any more before `limit`. The cursor is copied so that it
 * can stay in registers.
 */
__attribute__((flatten)) static void pass_on(struct held_packet *held, uint64_t limit,
                                             const struct trace_schema *schema, const bool *wanted,
                                             backlog_reader *reader, void *context)
{
    struct event_cursor cursor = held->cursor;
    struct trace_event event = {0};
    bool has_event;

    do {
        event.time = event.ticks = cursor.time;
        trace_event_fill(&event, &cursor, &held->packet.origin);
        reader(context, &event);
        has_event = seek_wanted(&cursor, schema, wanted);
    } while (has_event && cursor.time < limit);
    held->cursor = cursor;
    held->has_event = has_event;
}

static void merge(struct backlog *backlog, uint64_t limit, const bool *wanted,
                  backlog_reader *reader, void *context)
{
    AUTO_FREE struct held_packet **heap = xcalloc(backlog->unread.count, sizeof *heap);
    size_t count = 0;

    VEC_EACH (each, &backlog->unread) {
        struct held_packet *held = *each;

        if (held->packet.first_time >= limit)
            continue;
        if (!held->has_event)
            held->has_event = seek_wanted(&held->cursor, backlog->schema, wanted);
        if (held->has_event)
            heap[count++] = held;
    }
    for (size_t i = count / 2; i-- > 0;)
        sift_down(heap, count, i);
    while (count > 0 && heap[0]->cursor.time < limit) {
        uint64_t turn_end = limit;

        for (size_t child = 1; child < count && child <= 2; child++)
            turn_end = time_earlier(turn_end, heap[child]->cursor.time);
        pass_on(heap[0], turn_end, backlog->schema, wanted, reader, context);
        if (!heap[0]->has_event)
            heap[0] = heap[--count];
        sift_down(heap, count, 0);
    }
}

void backlog_read(struct backlog *backlog, uint64_t limit, const bool *wanted,
                  backlog_reader *reader, void *context)
{
    size_t kept = 0;

    if (wanted)
        merge(backlog, limit, wanted, reader, context);
    VEC_EACH (held, &backlog->unread) {
        (*held)->is_read = (*held)->packet.last_time < limit;
        if ((*held)->is_read)
            backlog->unread_size -= (*held)->size;
        else
            backlog->unread.items[kept++] = *held;
    }
    backlog->unread.count = kept;
}

static void remove_packet(struct backlog *backlog, struct held_packet **link)
{
    struct held_packet *held = *link;

    *link = held->next;
    if (!held->next)
        backlog->end = link;
    backlog->size -= held->size;
    free(held);
}

void backlog_shrink(struct backlog *backlog, uint64_t capacity)
{
    capacity += backlog->unread_size;
    for (struct held_packet **link = &backlog->oldest; *link && backlog->size > capacity;) {
        const struct packet *packet = &(*link)->packet;

        if (!(*link)->is_read) {
            link = &(*link)->next;
            continue;
        }
        if (packet->last_time >= backlog->horizon)
            backlog->horizon = packet->last_time + 1;
        backlog->dropped += packet->event_count;
        remove_packet(backlog, link);
    }
}

/* Describes the packet's events before `limit`, and sets the time of the one after them. */
static struct packet find_front(const struct backlog *backlog, const struct held_packet *held,
                                uint64_t limit, uint64_t *next_time)
{
    struct packet front = held->packet;
    struct event_cursor cursor = {held->events, held->events + front.events_size,
                                  .time = front.first_time};

    if (front.last_time < limit)
        return front;
    front.events_size = front.event_count = 0;
    while (!event_cursor_step(&cursor, backlog->schema) && cursor.time < limit) {
        front.events_size = cursor.next - held->events;
        front.event_count++;
        front.last_time = cursor.time;
    }
    *next_time = cursor.time;
    return front;
}

/*
 * Takes the events before `limit` off each packet. What is left needs no new encoding: the low bits
 * in its first header agree with the packet's new first time.
 */
static void take_fronts(struct backlog *backlog, uint64_t limit, bool writes)
{
    struct output *output = backlog->output;

    for (struct held_packet **link = &backlog->oldest; *link;) {
        struct held_packet *held = *link;
        struct packet *rest = &held->packet;

        if (rest->first_time < limit) {
            struct packet front = find_front(backlog, held, limit, &rest->first_time);

            if (writes)
                trace_write_packet(output->writer, &front, held->events, &output->failure);
            else
                backlog->dropped += front.event_count;
            held->events += front.events_size;
            rest->events_size -= front.events_size;
            rest->event_count -= front.event_count;
        }
        if (rest->events_size == 0)
            remove_packet(backlog, link);
        else
            link = &held->next;
    }
}

void backlog_cut_at_horizon(struct backlog *backlog)
{
    take_fronts(backlog, backlog->horizon, false);
}

void backlog_write(struct backlog *backlog, uint64_t limit)
{
    take_fronts(backlog, limit, true);
    backlog->earliest_arrival = UINT64_MAX;
}

uint64_t backlog_estimate_limit(const struct backlog *backlog, uint64_t size)
{
    uint64_t total = 0;

    for (const struct held_packet *held = backlog->oldest; held; held = held->next)
        if ((total += held->size) > size)
            return held->packet.last_time + 1;
    return UINT64_MAX;
}

static uint64_t size_before(const struct backlog *backlog, uint64_t limit)
{
    uint64_t size = 0, next_time;

    for (const struct held_packet *held = backlog->oldest; held; held = held->next)
        if (held->packet.first_time < limit)
            size += PACKET_OVERHEAD + find_front(backlog, held, limit, &next_time).events_size;
    return size;
}

uint64_t backlog_fit(const struct backlog *backlog, uint64_t limit, uint64_t room)
{
    uint64_t fitting = 0;

    if (room == UINT64_MAX || size_before(backlog, limit) <= room)
        return limit;
    while (limit - fitting > 1) {
        uint64_t middle = fitting + (limit - fitting) / 2;

        if (size_before(backlog, middle) <= room)
            fitting = middle;
        else
            limit = middle;
    }
    return fitting;
}

void backlog_free(struct backlog *backlog)
{
    while (backlog->oldest)
        remove_packet(backlog, &backlog->oldest);
    VEC_FREE(&backlog->unread);
}
