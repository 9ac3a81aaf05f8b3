#include "trace/lanes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 1 << 20,
    MAX_CAPACITY = 1 << 28, /* packet_size holds this in bits, and has 32 of them */
    GROWTH = 4,
    SECTOR_SIZE = 512,
    ALIGNMENT = 8,
};

struct lane {
    char name[sizeof DATA_FILE_PREFIX + 10]; /* empty if there is no file */
    int fd;
    off_t capacity;
    off_t end; /* where the empty packet starts */
    uint64_t last_time;
    uint64_t lost;
};

/*
 * Of the lanes that end before the packet begins, picks the one that ends last. That keeps the
 * others free for packets that begin earlier. Adds a lane if none fits.
 */
static struct lane *choose_lane(struct lanes *lanes, uint64_t first_time)
{
    struct lane *best = NULL;

    VEC_EACH (lane, &lanes->all)
        if (lane->last_time <= first_time && (!best || lane->last_time > best->last_time))
            best = lane;
    if (best)
        return best;
    VEC_PUSH(&lanes->all, (struct lane){.fd = -1});
    return &lanes->all.items[lanes->all.count - 1];
}

/*
 * Returns where the next packet starts. The padding keeps the next header within one sector, so
 * that the header is written either whole or not at all.
 */
static off_t packet_end(off_t start, size_t events_size)
{
    off_t end = (start + PACKET_HEADER_SIZE + (off_t)events_size + ALIGNMENT - 1) & -ALIGNMENT;
    off_t room = SECTOR_SIZE - end % SECTOR_SIZE;

    return room < PACKET_HEADER_SIZE ? end + room : end;
}

static bool has_room(const struct lane *lane, const struct packet *packet)
{
    return packet_end(lane->end, packet->events_size) + PACKET_HEADER_SIZE <= lane->capacity;
}

static void encode_empty_packet(const struct lane *lane, uint8_t bytes[PACKET_HEADER_SIZE])
{
    packet_encode(&(struct packet){.size = lane->capacity - lane->end,
                                   .first_time = lane->last_time,
                                   .last_time = lane->last_time,
                                   .lost = lane->lost,
                                   .origin.cpu = TRACE_NO_CPU},
                  bytes);
}

static bool open_file(const struct lanes *lanes, struct lane *lane, struct error *error)
{
    if (lane->fd < 0)
        lane->fd =
            directory_open_file(lanes->directory, lane->name, O_WRONLY | O_NOFOLLOW, NULL, error);
    return lane->fd >= 0;
}

static bool close_file(const struct lanes *lanes, struct lane *lane, struct error *error)
{
    int status = close(lane->fd);

    lane->fd = -1;
    return status == 0 || directory_fail(lanes->directory, lane->name, "write", error);
}

static bool end_file(const struct lanes *lanes, struct lane *lane, struct error *error)
{
    if (!*lane->name)
        return true;
    if (!open_file(lanes, lane, error))
        return false;

    bool is_cut = ftruncate(lane->fd, lane->end) == 0 ||
                  directory_fail(lanes->directory, lane->name, "truncate", error);
    return close_file(lanes, lane, error) && is_cut;
}

/* Limits a file's capacity to `ulimit -f`, which counts a sparse file's hole as well. */
static off_t permitted_capacity(off_t wanted)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur >= (rlim_t)wanted)
        return wanted;
    return (off_t)limit.rlim_cur & -SECTOR_SIZE;
}

static bool start_file(struct lanes *lanes, struct lane *lane, const struct packet *first,
                       struct error *error)
{
    uint8_t header[PACKET_HEADER_SIZE];
    off_t wanted = lane->capacity ? GROWTH * lane->capacity : FIRST_CAPACITY;
    struct lane next = {.fd = -1,
                        .capacity =
                            permitted_capacity(wanted < MAX_CAPACITY ? wanted : MAX_CAPACITY),
                        .last_time = first->first_time};

    snprintf(next.name, sizeof next.name, DATA_FILE_PREFIX "%u", lanes->file_count++);
    /* If `ulimit -f` stops the files from growing, fail: starting more files would defeat it. */
    bool is_limited = next.capacity < MAX_CAPACITY && next.capacity <= lane->capacity;
    if (is_limited || !has_room(&next, first)) {
        errno = EFBIG;
        return directory_fail(lanes->directory, *lane->name ? lane->name : next.name, "write",
                              error);
    }
    encode_empty_packet(&next, header);
    if (!end_file(lanes, lane, error) || !directory_publish(lanes->directory, next.name, header,
                                                            sizeof header, next.capacity, error))
        return false;
    *lane = next;
    return true;
}

static bool write_packet(struct lanes *lanes, struct lane *lane, struct packet packet,
                         const void *events, struct error *error)
{
    uint8_t header[PACKET_HEADER_SIZE], empty_header[PACKET_HEADER_SIZE];
    struct lane after = *lane;

    after.end = packet_end(lane->end, packet.events_size);
    after.last_time = packet.last_time;
    after.lost += packet.lost;
    encode_empty_packet(&after, empty_header);
    packet.size = after.end - lane->end;
    packet.lost = after.lost;
    packet.serial = lanes->packet_count;
    packet_encode(&packet, header);
    if (!write_all_at(lane->fd, events, packet.events_size, lane->end + PACKET_HEADER_SIZE) ||
        !write_all_at(lane->fd, empty_header, sizeof empty_header, after.end) ||
        !write_all_at(lane->fd, header, sizeof header, lane->end))
        return directory_fail(lanes->directory, lane->name, "write", error);
    *lane = after;
    lanes->size += packet.size;
    lanes->packet_count += packet.events_size > 0;
    return true;
}

bool lanes_append(struct lanes *lanes, struct packet packet, const void *events,
                  struct error *error)
{
    struct lane *lane = choose_lane(lanes, packet.first_time);

    if (!has_room(lane, &packet) && !start_file(lanes, lane, &packet, error))
        return false;
    if (!open_file(lanes, lane, error))
        return false;
    /*
     * CTF readers see a loss as a rise from one packet to the next, so a file's first packet must
     * not have one. Write an empty packet before it.
     */
    if (packet.lost && lane->end == 0) {
        struct packet before = packet;

        before.events_size = before.lost = 0;
        if (!write_packet(lanes, lane, before, NULL, error))
            return false;
    }
    if (!write_packet(lanes, lane, packet, events, error))
        return false;

    bool stays_open = lane - lanes->all.items < MAX_OPEN_DATA_FILES;
    return stays_open || close_file(lanes, lane, error);
}

bool lanes_close(struct lanes *lanes, struct error *error)
{
    bool ok = true;

    VEC_EACH (lane, &lanes->all)
        ok &= end_file(lanes, lane, error);
    VEC_FREE(&lanes->all);
    return ok;
}
