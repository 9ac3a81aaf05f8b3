#include "record/patch/stub-space.h"

#include <string.h>

#include "base/order.h"

#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

enum {
    POOL_SIZE = 64 * 1024,
};

static const uint64_t lowest = MIB; /* so that a null pointer with an offset still faults */
#ifdef __aarch64__
static const uint64_t reach = 127 * MIB, highest = (UINT64_C(1) << 48) - MIB;
/* Here stubs only ever go right beside another mapping, which is never in ASan's shadow. */
static const uint64_t shadow_start = 0, shadow_end = 0;
#else
static const uint64_t reach = GIB, highest = (UINT64_C(1) << 47) - MIB;
static const uint64_t shadow_start = 0x7fff0000, shadow_end = UINT64_C(1) << 44; /* ASan's */
#endif
static const uint64_t stack_room = 4 * GIB, heap_room = 64 * GIB;

static bool overlaps(uint64_t start, uint64_t end, uint64_t other_start, uint64_t other_end)
{
    return start < other_end && other_start < end;
}

static struct region pages_around(uint64_t address, size_t size)
{
    uint64_t start = address & -(uint64_t)AGENT_PAGE;

    return (struct region){start, (address + size - start + AGENT_PAGE - 1) & -AGENT_PAGE, false};
}

static struct stub_space_region *region_over(const struct stub_space *space, uint64_t address,
                                             size_t size)
{
    VEC_EACH (each, &space->regions)
        if (overlaps(address, address + size, each->region.address,
                     each->region.address + each->region.size))
            return each;
    return NULL;
}

static bool is_in_heaps_way(struct stub_space *space, struct region region, bool cutting_heap)
{
    if (!space->heap_start) {
        space->heap_start = proc_memory_bounds(space->pid).start_brk;

        const struct mapping *heap = maps_from(space->maps, space->heap_start);
        space->heap_end = heap && !strcmp(heap->path, "[heap]") ? heap->end : space->heap_start;
    }
    if (cutting_heap && space->can_move_heap)
        return false;
    return overlaps(region.address, region.address + region.size, space->heap_start,
                    space->heap_end + heap_room);
}

static bool can_map(struct stub_space *space, struct region region, bool cutting_heap)
{
    uint64_t start = region.address, end = start + region.size;
    const struct mapping *next = maps_from(space->maps, start);

    if (!space->new_allowed || start < lowest || start > highest ||
        overlaps(start, end, shadow_start, shadow_end) || region_over(space, start, region.size))
        return false;
    if (next && next->start < end + (strcmp(next->path, "[stack]") ? 0 : stack_room))
        return false;
    return !is_in_heaps_way(space, region, cutting_heap);
}

void stub_space_add_region(struct stub_space *space, struct region region)
{
    VEC_PUSH(&space->regions,
             (struct stub_space_region){region, xcalloc(region.size / 8 + 1, 1), 0, false});
}

static void add_new_region(struct stub_space *space, struct region region)
{
    stub_space_add_region(space, region);
    space->regions.items[space->regions.count - 1].is_new = true;
    space->new_allowed--;
}

void stub_space_mark_used(struct stub_space *space, uint64_t address, size_t size)
{
    const struct stub_space_region *own = region_over(space, address, size);

    for (size_t at = address - own->region.address; size--; at++)
        own->used[at / 8] |= 1 << at % 8;
}

static bool is_unused(const struct stub_space_region *own, size_t offset, size_t size)
{
    for (size_t at = offset; at < offset + size; at++)
        if (own->used[at / 8] >> at % 8 & 1)
            return false;
    return true;
}

bool stub_space_is_free(struct stub_space *space, uint64_t address, size_t size, bool cutting_heap)
{
    /* Most trials end here, before any search. */
    if (address > highest || is_in_heaps_way(space, pages_around(address, size), cutting_heap))
        return false;

    const struct stub_space_region *own = region_over(space, address, size);
    if (!own)
        return can_map(space, pages_around(address, size), cutting_heap);

    /* A place is judged alike before and after its region is mapped, so that plans repeat. */
    uint64_t offset = address - own->region.address;
    return offset < own->region.size && size <= own->region.size - offset &&
           is_unused(own, offset, size) && !is_in_heaps_way(space, own->region, cutting_heap);
}

static uint64_t distance(uint64_t from, uint64_t to)
{
    return from < to ? to - from : from - to;
}

static uint64_t find_in_pools(struct stub_space *space, uint64_t address, size_t size)
{
    VEC_EACH (pool, &space->regions) {
        if (!pool->region.is_pool || distance(address, pool->region.address) > reach)
            continue;
        for (; pool->cursor + size <= pool->region.size; pool->cursor += STUB_ALIGNMENT)
            if (is_unused(pool, pool->cursor, size))
                return pool->region.address + pool->cursor;
    }
    return 0;
}

/* Makes `start` the best place for a pool, if it is free and the nearest so far to `address`. */
static void consider(struct stub_space *space, uint64_t start, bool cutting_heap, uint64_t address,
                     uint64_t *best)
{
    uint64_t limit = *best ? distance(address, *best) : reach;

    if (distance(address, start) < limit &&
        can_map(space, (struct region){start, POOL_SIZE, true}, cutting_heap))
        *best = start;
}

/*
 * A Go program for aarch64 is linked too low to leave room for a pool below it. A pool above it may
 * be in the heap's way, so this is the last resort.
 */
static uint64_t find_above_mappings(struct stub_space *space, uint64_t address)
{
    uint64_t best = 0;

    VEC_EACH (mapping, &space->maps->list)
        consider(space, mapping->end > lowest ? mapping->end : lowest, true, address, &best);
    return best;
}

uint64_t stub_space_find_near(struct stub_space *space, uint64_t address, size_t size)
{
    uint64_t best = find_in_pools(space, address, size);

    if (best || size > POOL_SIZE)
        return best;
    VEC_EACH (mapping, &space->maps->list)
        consider(space, mapping->start - POOL_SIZE, false, address, &best);
    VEC_EACH (own, &space->regions)
        consider(space, own->region.address - POOL_SIZE, false, address, &best);
    if (!best)
        best = find_above_mappings(space, address);
    if (best)
        add_new_region(space, (struct region){best, POOL_SIZE, true});
    return best;
}

void stub_space_put(struct stub_space *space, uint64_t address, const void *bytes, size_t size)
{
    if (!region_over(space, address, size))
        add_new_region(space, pages_around(address, size));
    stub_space_mark_used(space, address, size);
    VEC_PUSH(&space->writes, (struct stub_space_write){address, space->bytes.length, size});
    buf_append(&space->bytes, bytes, size);
}

uint64_t stub_space_heap_needed(const struct stub_space *space)
{
    uint64_t start = 0;

    VEC_EACH (own, &space->regions) {
        uint64_t end = own->region.address + own->region.size;

        if (own->is_new && end > start &&
            overlaps(own->region.address, end, space->heap_start, space->heap_end + heap_room))
            start = end;
    }
    return start;
}

static int compare_writes(const void *left, const void *right)
{
    const struct stub_space_write *a = left, *b = right;

    return compare_numbers(a->address, b->address);
}

/* Each write is a system call, so neighbours are joined. */
bool stub_space_write(struct stub_space *space, int memory)
{
    AUTO_BUF run = {0};

    VEC_SORT(&space->writes, compare_writes);
    for (size_t i = 0; i < space->writes.count; i++) {
        const struct stub_space_write *write = &space->writes.items[i];
        uint64_t end = write->address + write->size;

        buf_append(&run, space->bytes.data + write->offset, write->size);
        if (i + 1 < space->writes.count && write[1].address == end)
            continue;
        if (!memory_put(memory, end - run.length, run.data, run.length))
            return false;
        buf_truncate(&run, 0);
    }
    return true;
}

void stub_space_free(struct stub_space *space)
{
    VEC_EACH (own, &space->regions)
        free(own->used);
    VEC_FREE(&space->regions);
    VEC_FREE(&space->writes);
    buf_free(&space->bytes);
}
