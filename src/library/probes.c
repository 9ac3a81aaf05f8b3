#include "library/probes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "library/readers.h"
#include "library/sanitizer.h"
#include "library/wishes.h"

struct list {
    struct list *next; /* once it has been replaced */
    size_t count;
    struct sdtkit_probe_ probes[];
};

static struct list *replaced; /* since `waiting` was set aside */
static struct list *waiting;  /* for the readers from before the epoch */
static unsigned long waiting_epoch;

static struct list *list_of(const struct sdtkit_point_ *point)
{
    const struct sdtkit_probe_ *probes = sdtkit_probes_(point);

    return probes ? (struct list *)((char *)probes - offsetof(struct list, probes)) : NULL;
}

static void publish(struct sdtkit_point_ *point, struct list *list)
{
    struct list *old = list_of(point);

    sanitizer_release(&point->probes);
    __atomic_store_n(&point->probes, list ? list->probes : NULL, __ATOMIC_RELEASE);
    if (old) {
        old->next = replaced;
        replaced = old;
    }
}

void probes_clear(struct sdtkit_point_ *point)
{
    publish(point, NULL);
}

int probes_update(struct sdtkit_point_ *point)
{
    const struct list *old = list_of(point);
    size_t count = wishes_probes(point, NULL);
    struct list *list = count ? calloc(1, sizeof *list + (count + 1) * sizeof *list->probes) : NULL;

    if (!list) {
        probes_clear(point);
        return count ? -ENOMEM : 0;
    }
    list->count = wishes_probes(point, list->probes);
    if (old && old->count == count &&
        !memcmp(old->probes, list->probes, count * sizeof *old->probes))
        free(list);
    else
        publish(point, list);
    return 0;
}

void probes_collect(void)
{
    if (waiting && !readers_have_left(waiting_epoch))
        return;
    for (struct list *list; (list = waiting);) {
        waiting = list->next;
        free(list);
    }
    waiting = replaced;
    replaced = NULL;
    if (waiting)
        waiting_epoch = readers_advance();
}
