#include "analyse/timeline/spans.h"

#include <string.h>

#include "analyse/timeline/timeline.h"
#include "base/order.h"

struct open_span {
    struct thread_pair *owner;
    struct span_node *node;  /* or NULL */
    struct open_span *outer; /* the thread's open spans, in the order in which they began */
    struct open_span *inner;
    struct open_span *earlier; /* of the same pair; or the next spare */
    uint64_t start;
    uint64_t self;
    uint64_t total_at_start;
    bool may_start_in_call;
    struct splits_at_start {
        struct time_split thread;
        struct time_split pair;
    } splits[]; /* one, with kernel events */
};

static struct thread_pair *find_pair(struct span_tree *tree, struct thread_spans *thread,
                                     const struct pair *pair)
{
    struct thread_pair **known = thread->pairs.items;

    /* A thread that has used all the pairs before this one needs no search. */
    if (pair->index < thread->pairs.count && known[pair->index]->figures.pair == pair)
        return known[pair->index];

    size_t at = BISECT(i, 0, thread->pairs.count, known[i]->figures.pair->index >= pair->index);
    if (at < thread->pairs.count && known[at]->figures.pair == pair)
        return known[at];

    struct thread_pair *added = arena_alloc(&tree->arena, sizeof *added);
    added->figures.pair = pair;
    VEC_INSERT(&thread->pairs, at, added);
    return added;
}

static struct span_node *find_child(struct span_tree *tree, struct span_node *parent,
                                    const struct pair *pair)
{
    if (!parent)
        return NULL;
    VEC_EACH (child, &parent->children)
        if ((*child)->pair == pair)
            return *child;
    if (parent->depth == MAX_TREE_DEPTH || tree->node_count == MAX_TREE_NODES)
        return NULL;

    struct span_node *child = arena_alloc(&tree->arena, sizeof *child);
    *child = (struct span_node){.pair = pair, .depth = parent->depth + 1};
    VEC_PUSH(&parent->children, child);
    tree->node_count++;
    return child;
}

static void pass_time(struct thread_spans *thread, uint64_t time)
{
    if (thread->innermost)
        thread->innermost->self += time - thread->last_time;
    thread->last_time = time;
}

/* Releases the span that `link` points to in its pair's list. */
static void release(struct span_tree *tree, struct thread_spans *thread, struct open_span **link)
{
    struct open_span *span = *link;

    *link = span->earlier;
    *(span->inner ? &span->inner->outer : &thread->innermost) = span->outer;
    if (span->outer)
        span->outer->inner = span->inner;
    span->owner->open_count--;
    span->earlier = tree->spare;
    tree->spare = span;
}

static void announce(const struct span_tree *tree, const struct thread_spans *thread,
                     const struct open_span *span, struct timeline_span told)
{
    if (!tree->observer || !tree->observer->span)
        return;
    told.thread = thread->thread;
    told.pair = span->owner->figures.pair;
    told.start = span->start;
    told.end = told.end > told.start ? told.end : told.start;
    tree->observer->span(tree->observer->context, &told);
}

static void abandon_all_but(struct span_tree *tree, struct thread_spans *thread,
                            struct thread_pair *owner, size_t kept, uint64_t time)
{
    struct open_span **link = &owner->latest;

    for (size_t i = 0; i < kept; i++)
        link = &(*link)->earlier;
    for (; *link; owner->figures.unended++) {
        announce(tree, thread, *link, (struct timeline_span){.end = time});
        release(tree, thread, link);
    }
    if (kept == 0)
        owner->open_calls.count = 0;
}

void span_begin(struct span_tree *tree, struct thread_spans *thread, const struct pair *pair,
                uint64_t time)
{
    struct thread_pair *owner = find_pair(tree, thread, pair);

    if (owner->open_count == MAX_OPEN_SPANS)
        abandon_all_but(tree, thread, owner, MAX_OPEN_SPANS / 2, time);
    pass_time(thread, time);

    struct open_span *outer = thread->innermost;
    size_t size = sizeof *outer + (thread->time ? sizeof *outer->splits : 0);
    struct open_span *span = tree->spare ? tree->spare : arena_alloc(&tree->arena, size);
    tree->spare = span->earlier;
    *span = (struct open_span){
        .owner = owner,
        .node = owner->latest ? owner->latest->node
                              : find_child(tree, outer ? outer->node : &tree->root, pair),
        .outer = outer,
        .earlier = owner->latest,
        .start = time,
        .may_start_in_call = thread->may_be_in_call,
        .total_at_start = owner->figures.times.total,
    };
    if (thread->time)
        *span->splits = (struct splits_at_start){*thread->time, owner->figures.split};
    if (outer)
        outer->inner = span;
    thread->innermost = owner->latest = span;
    owner->open_count++;
}

static void add_times(struct span_times *times, struct span_times more)
{
    times->total += more.total;
    times->self += more.self;
}

/* Returns the span's own split. As in the total, recursion does not count time again. */
static struct time_split add_kernel_figures(const struct thread_spans *thread,
                                            const struct open_span *span)
{
    struct thread_pair *owner = span->owner;
    struct time_split split = split_difference(thread->time, &span->splits->thread);

    owner->figures.split = span->splits->pair;
    split_add(&owner->figures.split, &split);
    calls_merge(&owner->figures.calls, &owner->open_calls);
    owner->open_calls.count = 0;
    return split;
}

void span_end(struct span_tree *tree, struct thread_spans *thread, const struct pair *pair,
              uint64_t time)
{
    struct thread_pair *owner = find_pair(tree, thread, pair);
    struct span_figures *figures = &owner->figures;
    const struct open_span *span = owner->latest;

    if (!span) {
        figures->unbegun++;
        return;
    }
    pass_time(thread, time);

    uint64_t duration = time - span->start;
    uint64_t counted_inside = figures->times.total - span->total_at_start;
    struct span_times times = {duration - counted_inside, span->self};
    bool is_longest = figures->durations.count == 0 || duration > figures->durations.max;
    struct time_split split;
    if (thread->time)
        split = add_kernel_figures(thread, span);
    if (is_longest)
        figures->longest_start = span->start;
    if (is_longest && thread->time)
        figures->longest_split = split;
    announce(tree, thread, span,
             (struct timeline_span){.end = time,
                                    .nests = !span->inner && !span->may_start_in_call &&
                                             !thread->may_be_in_call,
                                    .has_end = true,
                                    .split = thread->time ? &split : NULL});
    distribution_add(&figures->durations, duration);
    add_times(&figures->times, times);
    if (span->node) {
        span->node->count++;
        add_times(&span->node->times, times);
    } else {
        tree->left_out++;
    }
    release(tree, thread, &owner->latest);
}

void spans_abandon(struct span_tree *tree, struct thread_spans *thread, uint64_t time)
{
    while (thread->innermost)
        abandon_all_but(tree, thread, thread->innermost->owner, 0, time);
}

void spans_add_call(struct thread_spans *thread, const struct call_figures *call)
{
    if (thread->innermost)
        VEC_EACH (owner, &thread->pairs)
            if ((*owner)->open_count)
                calls_add(&(*owner)->open_calls, call);
}

void span_figures_merge(struct span_figures *figures, const struct span_figures *other)
{
    if (other->durations.count &&
        (figures->durations.count == 0 || other->durations.max > figures->durations.max)) {
        figures->longest_start = other->longest_start;
        figures->longest_split = other->longest_split;
    }
    split_add(&figures->split, &other->split);
    calls_merge(&figures->calls, &other->calls);
    distribution_merge(&figures->durations, &other->durations);
    add_times(&figures->times, other->times);
    figures->unended += other->unended;
    figures->unbegun += other->unbegun;
}

void span_figures_free(struct span_figures *figures)
{
    distribution_free(&figures->durations);
    VEC_FREE(&figures->calls);
}

void thread_spans_free(struct thread_spans *thread)
{
    VEC_EACH (owner, &thread->pairs) {
        span_figures_free(&(*owner)->figures);
        VEC_FREE(&(*owner)->open_calls);
    }
    VEC_FREE(&thread->pairs);
}

static void free_children(struct span_node *node)
{
    VEC_EACH (child, &node->children)
        free_children(*child);
    VEC_FREE(&node->children);
}

void span_tree_free(struct span_tree *tree)
{
    free_children(&tree->root);
    arena_free(&tree->arena);
}
