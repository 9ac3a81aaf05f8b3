#include "record/uprobes/ring-buffer.h"

#include <linux/bpf.h>
#include <sys/mman.h>
#include <unistd.h>

/* The kernel maps the records twice over, so that none is split. */
static size_t produced_size(const struct ring_buffer *ring)
{
    return getpagesize() + 2 * ring->size;
}

static void *map(int descriptor, size_t size, int protection, off_t offset)
{
    void *memory = mmap(NULL, size, protection, MAP_SHARED, descriptor, offset);

    return memory == MAP_FAILED ? NULL : memory;
}

bool ring_buffer_map(struct ring_buffer *ring, int descriptor, size_t size)
{
    ring->descriptor = descriptor;
    ring->size = size;
    ring->consumed = map(descriptor, getpagesize(), PROT_READ | PROT_WRITE, 0);
    ring->produced = map(descriptor, produced_size(ring), PROT_READ, getpagesize());
    return ring->consumed && ring->produced;
}

void ring_buffer_drain(const struct ring_buffer *ring,
                       void (*take)(void *context, const void *record), void *context)
{
    const char *records = (const char *)ring->produced + getpagesize();
    uint64_t end = __atomic_load_n(ring->produced, __ATOMIC_ACQUIRE);

    for (uint64_t position = *ring->consumed; position < end;) {
        const char *record = records + position % ring->size;
        uint32_t header = __atomic_load_n((const uint32_t *)record, __ATOMIC_ACQUIRE);

        if (header & BPF_RINGBUF_BUSY_BIT)
            break;
        if (!(header & BPF_RINGBUF_DISCARD_BIT))
            take(context, record + BPF_RINGBUF_HDR_SZ);
        position += BPF_RINGBUF_HDR_SZ + ((header & ~BPF_RINGBUF_DISCARD_BIT) + 7) / 8 * 8;
        __atomic_store_n(ring->consumed, position, __ATOMIC_RELEASE);
    }
}

void ring_buffer_unmap(const struct ring_buffer *ring)
{
    if (ring->consumed)
        munmap(ring->consumed, getpagesize());
    if (ring->produced)
        munmap((void *)ring->produced, produced_size(ring));
}
