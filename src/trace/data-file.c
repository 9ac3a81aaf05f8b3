#include "trace/data-file.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    PREFETCH_DISTANCE = 192,
};

static const char cut_short[] = "the file ends inside a packet";

/* Reports damage at an event, or at the current packet if `event` is NULL. Returns false. */
static bool report_damage(const struct data_file *file, const uint8_t *event, const char *damage,
                          struct error *error)
{
    AUTO_FREE char *place = xasprintf("%s/%s", file->directory->path, file->name);
    off_t offset = file->offset + (event ? PACKET_HEADER_SIZE + (event - file->events) : 0);

    return error_set(error, place, "at byte %jd, %s", (intmax_t)offset, damage);
}

static void close_descriptor(struct data_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

/*
 * A file shrinks when its recording ends, which would raise SIGBUS if it were mapped and not read.
 */
static ssize_t read_at(struct data_file *file, void *bytes, size_t size, off_t offset,
                       struct error *error)
{
    if (file->fd < 0)
        file->fd = directory_open_file(file->directory, file->name, O_RDONLY, &file->size, error);
    if (file->fd < 0)
        return -1;

    ssize_t count = pread(file->fd, bytes, size, offset);
    if (count < 0)
        directory_fail(file->directory, file->name, "read", error);
    if (!file->stays_open)
        close_descriptor(file);
    return count;
}

static const char *take_header(struct data_file *file, const uint8_t header[PACKET_HEADER_SIZE])
{
    uint64_t previous_time = file->packet.last_time;
    const char *damage = packet_decode(&file->packet, header);

    if (damage)
        return damage;
    if (file->packet.first_time < previous_time)
        return "a packet begins before the previous one ends";
    return NULL;
}

bool data_file_next_packet(struct data_file *file, struct error *error)
{
    free(file->events);
    file->events = NULL;
    do {
        uint8_t header[PACKET_HEADER_SIZE];

        file->offset += (off_t)file->packet.size;

        ssize_t count = read_at(file, header, sizeof header, file->offset, error);
        if (count <= 0)
            return false;

        const char *damage = count < PACKET_HEADER_SIZE ? cut_short : take_header(file, header);
        if (damage)
            return report_damage(file, NULL, damage, error);
    } while (file->packet.events_size == 0);
    return true;
}

bool data_file_load_packet(struct data_file *file, struct error *error)
{
    size_t size = file->packet.events_size;

    /* Check the size first, so that a small damaged file cannot make us allocate much memory. */
    if (file->size - file->offset < PACKET_HEADER_SIZE + (off_t)size)
        return report_damage(file, NULL, cut_short, error);
    file->events = xreallocarray(NULL, size, 1);

    ssize_t count = read_at(file, file->events, size, file->offset + PACKET_HEADER_SIZE, error);
    if (count < 0)
        return false;
    file->cursor =
        (struct event_cursor){file->events, file->events + size, .time = file->packet.first_time};
    return (size_t)count == size || report_damage(file, NULL, cut_short, error);
}

bool data_file_next_event(struct data_file *file, struct error *error)
{
    uint64_t previous_time = file->cursor.time;

    file->event = file->cursor.next;
    /* The processor's own prefetcher cannot follow a merge of many files. */
    if (file->cursor.end - file->event > PREFETCH_DISTANCE)
        __builtin_prefetch(file->event + PREFETCH_DISTANCE);

    const char *damage = event_cursor_step(&file->cursor, file->schema);
    if (damage)
        return report_damage(file, file->event, damage, error);
    if (file->cursor.time < previous_time || file->cursor.time > file->packet.last_time)
        return report_damage(file, file->event, "an event's time is out of order", error);
    return true;
}

void data_file_close(struct data_file *file)
{
    close_descriptor(file);
    free(file->events);
    file->events = NULL;
}
