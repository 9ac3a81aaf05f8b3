#include "trace/reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "trace/data-file.h"
#include "trace/metadata.h"

/*
 * A data file in the merge, with the time of its current event. Until the file's current packet is
 * loaded, that is the time in the packet's header.
 */
struct merge_head {
    uint64_t ticks;
    struct data_file *file;
};

struct merged_file {
    struct data_file file;
    struct data_file scout; /* reads the headers ahead, while the trace is incomplete */
    bool is_in_heap;
};

struct trace_reader {
    struct trace_directory directory;
    struct trace_schema schema;
    VEC(struct merged_file *) files;
    struct map files_by_name;
    struct arena arena;
    VEC(struct merge_head) heads; /* a binary heap, earliest first */
    bool top_is_used; /* the caller has had the earliest file's event, so that file must advance */

    uint64_t start_ticks;
    double tick_length; /* in nanoseconds */
    uint64_t from;
    uint64_t to;
    uint64_t last_serial; /* later packets are not read */
    bool follows;
    uint64_t newest_ticks;  /* the latest time that a scout has seen */
    uint64_t settled_ticks; /* later events are not read yet */
    uint64_t packet_count;
    struct error damage;
    struct error later_damage; /* takes any damage after the first, which is not reported */
};

static uint64_t to_nanoseconds(const struct trace_reader *reader, uint64_t ticks)
{
    double length = (double)ticks * reader->tick_length + 0.5;

    return length < 0x1p63 ? (uint64_t)(int64_t)length : INT64_MAX;
}

static uint64_t time_of(const struct trace_reader *reader, uint64_t ticks)
{
    return to_nanoseconds(reader, ticks - reader->start_ticks);
}

static struct error *place_for_damage(struct trace_reader *reader)
{
    return reader->damage.message ? &reader->later_damage : &reader->damage;
}

static bool precedes(const struct merge_head *left, const struct merge_head *right)
{
    return left->ticks != right->ticks ? left->ticks < right->ticks
                                       : left->file->packet.serial < right->file->packet.serial;
}

static void sift_down(struct trace_reader *reader, size_t at)
{
    struct merge_head *heads = reader->heads.items;
    size_t count = reader->heads.count;

    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        struct merge_head parent = heads[at];

        child += child + 1 < count && precedes(&heads[child + 1], &heads[child]);
        if (!precedes(&heads[child], &parent))
            break;
        heads[at] = heads[child];
        heads[child] = parent;
    }
}

/*
 * Moves to the file's next packet. If there is none, or it is later than `last_serial`, the file
 * stays where it was, so that it can be tried again when it has grown.
 */
static bool try_next_packet(struct data_file *file, uint64_t last_serial, struct error *damage)
{
    struct packet packet = file->packet;
    off_t offset = file->offset;

    if (data_file_next_packet(file, damage) && file->packet.serial <= last_serial)
        return true;
    file->packet = packet;
    file->offset = offset;
    return false;
}

static bool next_packet(struct trace_reader *reader, struct merge_head *head)
{
    struct merged_file *merged = (struct merged_file *)head->file;
    /* The header after the scout's packet may be half written. */
    bool is_at_scout = reader->follows && merged->file.offset == merged->scout.offset &&
                       merged->file.packet.size == merged->scout.packet.size;

    merged->is_in_heap =
        !is_at_scout && try_next_packet(head->file, reader->last_serial, place_for_damage(reader));
    if (!merged->is_in_heap)
        return false;
    reader->packet_count++;
    head->ticks = head->file->packet.first_time;
    return true;
}

static bool read_metadata(const struct trace_directory *directory, struct trace_schema *schema,
                          struct error *error)
{
    AUTO_FREE char *path = xasprintf("%s/" METADATA_FILE, directory->path);
    AUTO_BUF text = {0};
    int fd = directory_open_file(directory, METADATA_FILE, O_RDONLY, NULL, error);

    if (fd < 0)
        return error_hint(error, "a trace is the directory that 'sdtkit record -o' makes");

    bool is_read = file_read_fd(fd, path, MAX_METADATA_SIZE, &text, error);
    close(fd);
    return is_read && metadata_parse(schema, path, buf_text(&text), text.length, error);
}

/* Takes what the metadata has gained. The classes that are known stay where they are. */
static bool update_schema(struct trace_reader *reader, struct error *error)
{
    struct trace_schema latest = {0};
    bool ok = read_metadata(&reader->directory, &latest, error);

    if (ok && latest.clock.start_time != reader->schema.clock.start_time)
        ok = error_set(error, reader->directory.path, "the trace was replaced while it was read");
    if (ok)
        trace_schema_update(&reader->schema, &latest);
    trace_schema_free(&latest);
    return ok;
}

static bool find_new_files(struct trace_reader *reader, struct error *error)
{
    if (!directory_list(&reader->directory, error))
        return false;
    VEC_EACH (name, &reader->directory.names) {
        if (!is_data_file(*name) || map_get(&reader->files_by_name, *name, strlen(*name)))
            continue;

        struct merged_file *added = arena_alloc(&reader->arena, sizeof *added);
        const char *copy = arena_strdup(&reader->arena, *name);
        added->file = added->scout = (struct data_file){
            .directory = &reader->directory, .schema = &reader->schema, .name = copy, .fd = -1};
        *map_slot(&reader->files_by_name, copy, strlen(copy)) = added;
        VEC_PUSH(&reader->files, added);
    }
    return true;
}

/* Finds the latest packet, and the latest time. Damage is left for the merge to find. */
static void scout_files(struct trace_reader *reader)
{
    AUTO_ERROR ignored = {0};

    VEC_EACH (each, &reader->files) {
        struct data_file *scout = &(*each)->scout;

        scout->stays_open = true;
        while (try_next_packet(scout, UINT64_MAX, &ignored)) {
            if (scout->packet.serial > reader->last_serial)
                reader->last_serial = scout->packet.serial;
            if (scout->packet.last_time > reader->newest_ticks)
                reader->newest_ticks = scout->packet.last_time;
        }
        data_file_close(scout);
    }
}

static void fill_heap(struct trace_reader *reader)
{
    VEC_EACH (each, &reader->files) {
        struct merge_head head = {.file = &(*each)->file};

        if ((*each)->is_in_heap)
            continue;
        head.file->stays_open = false;
        if (!next_packet(reader, &head))
            continue;
        head.file->stays_open = reader->heads.count < MAX_OPEN_DATA_FILES;
        VEC_PUSH(&reader->heads, head);
        if (head.ticks < reader->start_ticks)
            reader->start_ticks = head.ticks;
    }
    for (size_t i = reader->heads.count / 2; i-- > 0;)
        sift_down(reader, i);
}

/*
 * An incomplete trace may still be growing, so its latest packet is found first. All earlier
 * packets, their files and their classes were written before that one. So a reading that stops at
 * that packet sees the trace as it was at one moment.
 */
static bool catch_up(struct trace_reader *reader, struct error *error)
{
    if (!reader->schema.is_complete) {
        if (!find_new_files(reader, error))
            return false;
        scout_files(reader);
        if (!update_schema(reader, error))
            return false;
    }
    if (!find_new_files(reader, error))
        return false;
    if (reader->schema.is_complete) {
        reader->last_serial = UINT64_MAX;
        reader->follows = false;
    }
    reader->tick_length = trace_tick_length(&reader->schema.clock);
    fill_heap(reader);
    return true;
}

struct trace_reader *trace_reader_open(const char *path, struct error *error)
{
    struct trace_reader *reader = xcalloc(1, sizeof *reader);

    if (directory_open(&reader->directory, path, error) &&
        read_metadata(&reader->directory, &reader->schema, error)) {
        reader->start_ticks = reader->schema.clock.start_ticks;
        reader->to = reader->settled_ticks = UINT64_MAX;
        if (catch_up(reader, error))
            return reader;
    }
    trace_reader_close(reader);
    return NULL;
}

bool trace_reader_follow(struct trace_reader *reader)
{
    bool is_past_window = reader->follows && reader->settled_ticks > reader->start_ticks &&
                          time_of(reader, reader->settled_ticks) > reader->to;

    reader->settled_ticks = reader->follows ? reader->newest_ticks : 0;
    reader->follows = !is_past_window && directory_has_writer(&reader->directory);
    if (reader->damage.message || !catch_up(reader, &reader->damage))
        reader->follows = false;
    if (!reader->follows)
        reader->settled_ticks = UINT64_MAX;
    return reader->follows;
}

void trace_reader_close(struct trace_reader *reader)
{
    if (!reader)
        return;
    VEC_EACH (each, &reader->files)
        data_file_close(&(*each)->file);
    VEC_FREE(&reader->files);
    map_free(&reader->files_by_name);
    arena_free(&reader->arena);
    VEC_FREE(&reader->heads);
    trace_schema_free(&reader->schema);
    directory_close(&reader->directory);
    error_free(&reader->damage);
    error_free(&reader->later_damage);
    free(reader);
}

const struct trace_schema *trace_reader_schema(const struct trace_reader *reader)
{
    return &reader->schema;
}

uint64_t trace_reader_start(const struct trace_reader *reader)
{
    const struct trace_clock *clock = &reader->schema.clock;

    return clock->start_time - time_of(reader, clock->start_ticks);
}

uint64_t trace_reader_end(const struct trace_reader *reader)
{
    uint64_t ticks = reader->schema.end_ticks;

    return ticks > reader->start_ticks ? time_of(reader, ticks) : 0;
}

void trace_reader_set_window(struct trace_reader *reader, uint64_t from, uint64_t to)
{
    reader->from = from;
    reader->to = to;
}

static bool next_event(struct trace_reader *reader, struct merge_head *head)
{
    if (!data_file_next_event(head->file, place_for_damage(reader)))
        return false;
    head->ticks = head->file->cursor.time;
    return true;
}

/* Moves to the next event, or to the next packet without loading it. */
static bool advance(struct trace_reader *reader, struct merge_head *head)
{
    struct data_file *file = head->file;

    if (file->events && file->cursor.next < file->cursor.end)
        return next_event(reader, head);
    if (file->events)
        return next_packet(reader, head);
    if (time_of(reader, file->packet.last_time) < reader->from)
        return next_packet(reader, head);
    return data_file_load_packet(file, place_for_damage(reader)) && next_event(reader, head);
}

bool trace_read_event(struct trace_reader *reader, struct trace_event *event)
{
    struct merge_head *top = reader->heads.items;

    while (reader->heads.count > 0) {
        if (reader->top_is_used) {
            if (!advance(reader, top)) {
                data_file_close(top->file);
                *top = top[--reader->heads.count];
            }
            sift_down(reader, 0);
            reader->top_is_used = false;
            continue;
        }
        event->ticks = top->ticks;
        event->time = time_of(reader, top->ticks);
        if (event->time > reader->to || top->ticks > reader->settled_ticks)
            break;
        reader->top_is_used = true;
        if (top->file->events && event->time >= reader->from) {
            trace_event_fill(event, &top->file->cursor, &top->file->packet.origin);
            event->size = top->file->cursor.next - top->file->event;
            return true;
        }
    }
    return false;
}

bool trace_reader_check(const struct trace_reader *reader, struct error *error)
{
    const struct trace_schema *schema = &reader->schema;

    if (reader->damage.message)
        return error_set(error, reader->damage.place, "%s", reader->damage.message);
    if (reader->heads.count > 0 || !schema->is_complete ||
        reader->packet_count == schema->packet_count)
        return true;
    error_set(error, reader->directory.path,
              "the trace was written with %" PRIu64 " packets, but has %" PRIu64,
              schema->packet_count, reader->packet_count);
    return error_hint(error, "was it copied whole?");
}

void trace_event_values(const struct trace_event *event, struct trace_value *values)
{
    trace_decode_fields(event->class, event->fields, values);
}

uint64_t trace_event_number(const struct trace_event *event, size_t field)
{
    return trace_decode_number(event->class, event->fields, field);
}

uint64_t trace_event_loss(const struct trace_event *event)
{
    return trace_event_number(event, 0);
}
