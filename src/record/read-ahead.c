#include "record/read-ahead.h"

/* A small program has been loaded by then. */
static const uint64_t interval = UINT64_C(1500) * 1000;

/* Returns whether there was anything new. */
static bool look(pid_t pid, struct objects *objects)
{
    size_t known = objects->list.count;
    AUTO_MAPS maps = {0};

    maps_read(&maps, pid);
    VEC_EACH (mapping, &maps.list)
        if (mapping_may_have_probes(mapping))
            objects_find(objects, pid, NULL, mapping);
    return objects->list.count > known;
}

uint64_t read_ahead_poll(struct read_ahead *ahead, struct objects *objects, uint64_t now)
{
    if (ahead->pid && now >= ahead->next_look) {
        if (ahead->next_look && !look(ahead->pid, objects))
            ahead->pid = 0;
        ahead->next_look = now + interval;
    }
    return ahead->pid ? ahead->next_look - now : UINT64_MAX;
}
