#include "library/probes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "library/readers.h"
#include "library/sanitizer.h"
#include "library/subscriptions.h"

struct list {
    struct list *next; /* in `replaced` or `waiting` */
    size_t count;
    struct sdtkit_probe_ probes[];
};

/*
 * Old lists are freed in batches. They gather in `replaced`, and then move to `waiting` until the
 * readers that began before `waiting_epoch` have left.
 */
static struct list *replaced, *waiting;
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
    size_t count = subscriptions_list_probes(point, NULL);
    struct list *list = count ? calloc(1, sizeof *list + (count + 1) * sizeof *list->probes) : NULL;

    if (!list) {
        probes_clear(point);
        return count ? -ENOMEM : 0;
    }
    list->count = subscriptions_list_probes(point, list->probes);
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
