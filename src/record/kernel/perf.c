#include "record/kernel/perf.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "record/kernel/perf-records.h"

enum {
    RING_SIZE = 4 << 20,
    MAPPINGS_RING_SIZE = 512 << 10,
    MIN_RING_SIZE = 64 << 10,
    FORMAT_LOST = 1 << 4, /* PERF_FORMAT_LOST, of Linux 6.0 */
};

struct perf_ring {
    VEC(int) events; /* the first has the ring */
    struct perf_event_mmap_page *page;
    struct perf_reader reader;
};

struct perf {
    VEC(struct perf_ring) rings; /* by CPU */
    uint64_t ring_size;
    uint64_t read_format;
    unsigned groups;
    bool starts_at_exec;
};

struct perf_event_attr perf_counter(int counter)
{
    return (struct perf_event_attr){PERF_TYPE_SOFTWARE, sizeof(struct perf_event_attr), counter,
                                    .sample_period = 1};
}

int perf_source_type(const char *name)
{
    AUTO_FREE char *path = xasprintf("/sys/bus/event_source/devices/%s/type", name);
    AUTO_CLOSE file = open(path, O_RDONLY | O_CLOEXEC);
    char text[16] = "";

    return read(file, text, sizeof text - 1) > 0 ? (int)strtol(text, NULL, 10) : -1;
}

int perf_open_event(const struct perf_event_attr *attributes, pid_t tid, int cpu)
{
    return (int)syscall(SYS_perf_event_open, attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool add_event(struct perf *perf, int cpu, pid_t tid, int counter, uint64_t sample_type)
{
    struct perf_event_attr event = perf_counter(counter);

    event.sample_type = sample_type;
    event.disabled = event.exclude_kernel = event.exclude_hv = true;
    event.inherit = tid >= 0;
    event.enable_on_exec = perf->starts_at_exec;
    event.use_clockid = event.sample_id_all = true;
    event.clockid = CLOCK_MONOTONIC;
    event.read_format = perf->read_format;
    if (counter == PERF_COUNT_SW_DUMMY) {
        event.mmap = event.mmap2 = event.comm = event.comm_exec = event.task = true;
        event.context_switch = (perf->groups & GROUP_SCHED) != 0;
    }

    int fd = perf_open_event(&event, tid, cpu);
    if (fd < 0 && errno == EINVAL && perf->read_format) {
        event.read_format = perf->read_format = 0;
        fd = perf_open_event(&event, tid, cpu);
    }
    if (fd >= 0)
        VEC_PUSH(&perf->rings.items[cpu].events, fd);
    /* A thread may have ended, and a CPU may be off. */
    return fd >= 0 || errno == ESRCH || errno == ENODEV;
}

static bool add_thread(struct perf *perf, pid_t tid)
{
    for (int cpu = 0; cpu < (int)perf->rings.count; cpu++) {
        if (!add_event(perf, cpu, tid, PERF_COUNT_SW_DUMMY, SAMPLE_COMMON))
            return false;
        if (perf->groups & GROUP_FAULTS &&
            !(add_event(perf, cpu, tid, PERF_COUNT_SW_PAGE_FAULTS, SAMPLE_FAULT_ENTRY) &&
              add_event(perf, cpu, tid, PERF_COUNT_SW_PAGE_FAULTS_MIN, SAMPLE_MINOR_FAULT) &&
              add_event(perf, cpu, tid, PERF_COUNT_SW_PAGE_FAULTS_MAJ, SAMPLE_MAJOR_FAULT)))
            return false;
    }
    return true;
}

static void unmap_rings(struct perf *perf)
{
    VEC_EACH (ring, &perf->rings) {
        if (ring->page)
            munmap(ring->page, getpagesize() + perf->ring_size);
        ring->page = NULL;
    }
}

static bool map_rings(struct perf *perf)
{
    VEC_EACH (ring, &perf->rings) {
        if (!ring->events.count)
            continue;

        void *page = mmap(NULL, getpagesize() + perf->ring_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                          ring->events.items[0], 0);
        if (page == MAP_FAILED)
            return false;
        ring->page = page;
    }
    return true;
}

/* The rings are locked memory, so an ordinary user may get only small ones. */
static bool share_rings(struct perf *perf)
{
    while (!map_rings(perf)) {
        if (perf->ring_size <= MIN_RING_SIZE)
            return false;
        unmap_rings(perf);
        perf->ring_size /= 2;
    }
    VEC_EACH (ring, &perf->rings)
        for (size_t i = 1; i < ring->events.count; i++)
            if (ioctl(ring->events.items[i], PERF_EVENT_IOC_SET_OUTPUT, ring->events.items[0]) != 0)
                return false;
    return true;
}

struct perf *perf_open(const struct kernel_options *options, unsigned groups,
                       const pid_list *threads, struct queues *queues)
{
    struct perf *perf = xcalloc(1, sizeof *perf);
    bool ok = true;

    perf->groups = groups;
    perf->read_format = FORMAT_LOST;
    perf->starts_at_exec = !threads->count && !options->watches_all;
    perf->ring_size = !groups                ? MAPPINGS_RING_SIZE
                      : options->buffer_size ? options->buffer_size
                                             : RING_SIZE;
    for (int cpu = 0, cpus = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < cpus; cpu++)
        VEC_PUSH(&perf->rings, (struct perf_ring){.reader = {queues_add(queues, cpu),
                                                             .gives_only_mappings = !groups}});
    if (!threads->count)
        ok = add_thread(perf, options->watches_all ? -1 : 0);
    VEC_EACH (tid, threads)
        ok = ok && add_thread(perf, *tid);
    if (ok && share_rings(perf))
        return perf;

    int number = errno;
    perf_free(perf);
    errno = number;
    return NULL;
}

void perf_set_recording(struct perf *perf, bool is_recording)
{
    if (is_recording && perf->starts_at_exec)
        return;
    VEC_EACH (ring, &perf->rings)
        VEC_EACH (event, &ring->events)
            ioctl(*event, is_recording ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static void drain(const struct perf *perf, struct perf_ring *ring)
{
    static uint64_t whole[(UINT16_MAX + 1) / sizeof(uint64_t)];
    const char *data = (const char *)ring->page + ring->page->data_offset;
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);

    for (uint64_t tail = ring->page->data_tail; tail < head;) {
        size_t offset = tail & (perf->ring_size - 1), room = perf->ring_size - offset;
        const struct perf_event_header *header = (const void *)(data + offset);

        if (header->size > room) {
            memcpy(mempcpy(whole, header, room), data, header->size - room);
            header = (const void *)whole;
        }
        perf_reader_take(&ring->reader, header);
        tail += header->size;
    }
    __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}

/* The kernel reports a loss with the next record, and now there will be none. */
static void count_last_losses(const struct perf *perf, struct perf_ring *ring)
{
    uint64_t lost = 0, values[2];

    VEC_EACH (event, &ring->events)
        if (perf->read_format && read(*event, values, sizeof values) == sizeof values)
            lost += values[1];
    if (lost > ring->reader.lost)
        perf_reader_lose(&ring->reader, lost - ring->reader.lost);
}

void perf_drain(struct perf *perf, bool is_last)
{
    VEC_EACH (ring, &perf->rings) {
        if (ring->page)
            drain(perf, ring);
        if (is_last)
            count_last_losses(perf, ring);
    }
}

void perf_free(struct perf *perf)
{
    if (!perf)
        return;
    unmap_rings(perf);
    VEC_EACH (ring, &perf->rings) {
        VEC_EACH (event, &ring->events)
            close(*event);
        VEC_FREE(&ring->events);
    }
    VEC_FREE(&perf->rings);
    free(perf);
}
