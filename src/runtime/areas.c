#include "runtime/areas.h"

#include <sys/mman.h>

struct areas stub_areas, patched_areas;

void areas_add(struct areas *areas, uint64_t start, uint64_t end)
{
    for (; areas; areas = areas->more) {
        for (uint64_t i = 0; i < areas->count; i++)
            if (areas->items[i].start <= start && end <= areas->items[i].end)
                return;
        if (areas->count < AREAS_IN_BLOCK) {
            areas->items[areas->count] = (struct area){start, end};
            __atomic_store_n(&areas->count, areas->count + 1, __ATOMIC_RELEASE);
            return;
        }
        if (!areas->more)
            __atomic_store_n(&areas->more,
                             memory_map(NULL, sizeof *areas, PROT_READ | PROT_WRITE, 0),
                             __ATOMIC_RELEASE);
    }
}

bool areas_overlap(const struct areas *areas, uint64_t start, uint64_t end)
{
    for (; areas; areas = __atomic_load_n(&areas->more, __ATOMIC_ACQUIRE))
        for (uint64_t i = __atomic_load_n(&areas->count, __ATOMIC_ACQUIRE); i--;)
            if (areas->items[i].start < end && start < areas->items[i].end)
                return true;
    return false;
}
