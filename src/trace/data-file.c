#include "trace/data-file.h"

#include <fcntl.h>
#include <unistd.h>

static const char cut_short[] = "the file ends inside a packet";

bool data_file_fail(const struct data_file *file, const uint8_t *event, const char *fault,
                    struct error *error)
{
    AUTO_FREE char *place = xasprintf("%s/%s", file->directory->path, file->name);
    off_t offset = file->offset + (event ? PACKET_HEADER_SIZE + (event - file->events) : 0);

    return error_set(error, place, "at byte %jd, %s", (intmax_t)offset, fault);
}

static void close_descriptor(struct data_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

/* A trace that is being recorded may shrink, so it is read and not mapped. */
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
    const char *fault = packet_decode(&file->packet, header);

    if (fault)
        return fault;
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

        const char *fault = count < PACKET_HEADER_SIZE ? cut_short : take_header(file, header);
        if (fault)
            return data_file_fail(file, NULL, fault, error);
    } while (file->packet.events_size == 0);
    return true;
}

bool data_file_load_packet(struct data_file *file, struct error *error)
{
    size_t size = file->packet.events_size;

    /* The size of the file bounds what it can make us allocate. */
    if (file->size - file->offset < PACKET_HEADER_SIZE + (off_t)size)
        return data_file_fail(file, NULL, cut_short, error);
    file->events = xreallocarray(NULL, size, 1);

    ssize_t count = read_at(file, file->events, size, file->offset + PACKET_HEADER_SIZE, error);
    if (count < 0)
        return false;
    file->cursor =
        (struct event_cursor){file->events, file->events + size, .time = file->packet.first_time};
    return (size_t)count == size || data_file_fail(file, NULL, cut_short, error);
}

void data_file_close(struct data_file *file)
{
    close_descriptor(file);
    free(file->events);
    file->events = NULL;
}
