#include "analyse/timeline/span-groups.h"

#include "analyse/timeline/span-probes.h"
#include "base/order.h"

static uint64_t greatest_total(const struct span_group *group)
{
    return add_saturating(group->times.total, group->uncounted);
}

static int compare_greatest_totals(const void *left, const void *right)
{
    const struct span_group *a = *(void *const *)left, *b = *(void *const *)right;

    return compare_numbers(greatest_total(b), greatest_total(a)) ?: strcmp(a->label, b->label);
}

static int compare_totals(const void *left, const void *right)
{
    const struct span_group *a = *(void *const *)left, *b = *(void *const *)right;

    return compare_numbers(b->times.total, a->times.total) ?: strcmp(a->label, b->label);
}

static void add_times(struct span_group *group, struct span_times times)
{
    group->times.total += times.total;
    group->times.self += times.self;
}

static void free_group(struct span_group *group)
{
    distribution_free(&group->durations);
    free(group->label);
    free(group);
}

static void merge_smaller_half(struct span_groups *groups)
{
    if (!groups->uncounted)
        groups->uncounted = xcalloc(UNCOUNTED_SLOTS, sizeof *groups->uncounted);
    VEC_SORT(&groups->named, compare_greatest_totals);
    while (groups->named.count > MAX_GROUPS / 2) {
        struct span_group *group = groups->named.items[--groups->named.count];
        uint64_t *uncounted = &groups->uncounted[group->link.hash % UNCOUNTED_SLOTS];

        groups->threshold = greatest_total(group);
        /* The 1 marks the label as incomplete even if its spans took no time. */
        if (*uncounted <= groups->threshold)
            *uncounted = groups->threshold ?: 1;
        distribution_merge(&groups->others.durations, &group->durations);
        add_times(&groups->others, group->times);
        hash_index_remove(&groups->index, &group->link);
        free_group(group);
    }
}

/* Returns the group for a label that has none: a new one, or that of the others. */
static struct span_group *admit(struct span_groups *groups, uint64_t hash,
                                const struct timeline_span *span, uint64_t time)
{
    if (groups->named.count == MAX_GROUPS)
        merge_smaller_half(groups);

    uint64_t *uncounted = groups->uncounted ? &groups->uncounted[hash % UNCOUNTED_SLOTS] : NULL;
    if (uncounted && add_saturating(*uncounted, time) <= groups->threshold) {
        *uncounted += time ?: 1;
        return &groups->others;
    }

    struct span_group *group = xcalloc(1, sizeof *group);
    struct buf label = {0};
    span_put_label(&label, span);
    group->label = buf_take(&label);
    group->uncounted = uncounted ? *uncounted : 0;
    hash_index_add(&groups->index, &group->link, hash);
    VEC_PUSH(&groups->named, group);
    return group;
}

void span_groups_add(struct span_groups *groups, uint64_t label, const struct timeline_span *span,
                     struct span_times times)
{
    uint64_t hash = hash_mix(0, label);
    struct span_group *group = (struct span_group *)hash_index_find(&groups->index, hash);

    if (!group)
        group = admit(groups, hash, span, times.total);
    if (group->durations.count == 0 || span->end - span->start > group->durations.max)
        group->longest_start = span->start;
    distribution_add(&group->durations, span->end - span->start);
    add_times(group, times);
}

void span_groups_add_other(struct span_groups *groups, const struct timeline_span *span,
                           struct span_times times)
{
    distribution_add(&groups->others.durations, span->end - span->start);
    add_times(&groups->others, times);
}

void span_groups_finish(struct span_groups *groups)
{
    VEC_SORT(&groups->named, compare_totals);
    VEC_EACH (group, &groups->named)
        distribution_finish(&(*group)->durations);
    distribution_finish(&groups->others.durations);
}

void span_groups_free(struct span_groups *groups)
{
    VEC_EACH (group, &groups->named)
        free_group(*group);
    VEC_FREE(&groups->named);
    distribution_free(&groups->others.durations);
    hash_index_free(&groups->index);
    free(groups->uncounted);
}
