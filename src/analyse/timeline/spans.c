#include "analyse/timeline/spans.h"

#include <string.h>

#include "analyse/timeline/time-window.h"
#include "base/order.h"

struct open_span {
    struct thread_pair *owner;
    struct span_node *node; /* NULL if the tree has no room for it */
    /* These link all of the thread's open spans, in the order in which they began. */
    struct open_span *outer;
    struct open_span *inner;
    struct open_span
        *earlier; /* the previous open span of its pair; or the next in the free list */
    uint64_t start;
    bool may_start_in_call;

    uint64_t accounted_until; /* `self` and `shares` cover the span up to this time */
    uint64_t self;
    span_shares shares;

    /* The pair's total when the span began. Any growth since then is from recursion inside it. */
    uint64_t total_at_start;
    /* One element with kernel events, and none without. */
    struct splits_at_start {
        struct time_split thread;
        struct time_split pair;
    } splits[];
};

static struct thread_pair *find_pair(struct span_tree *tree, struct thread_spans *thread,
                                     const struct pair *pair)
{
    struct thread_pair **known = thread->pairs.items;

    /* Most threads use all pairs, and then a pair's index is also its position. */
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

/* Adds the child if it is new. Returns NULL if `parent` is NULL or the tree has no room. */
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

static void add_share(span_shares *shares, const struct pair *pair, uint64_t time)
{
    VEC_EACH (share, shares) {
        if (share->pair == pair) {
            share->time += time;
            return;
        }
    }
    VEC_PUSH(shares, (struct span_share){pair, time});
}

/*
 * Accounts for the span's time up to `end`. Time in which no span was open inside it is self time.
 * Any other time goes to the earliest span that was open inside it, so this must be called before
 * `inner` changes.
 */
static void account_time(const struct span_tree *tree, struct open_span *span, uint64_t end)
{
    const uint64_t *shares_until = tree->observer->shares_until;
    uint64_t start = span->accounted_until;

    if (end <= start)
        return;
    span->accounted_until = end;
    if (!span->inner)
        span->self += end - start;
    if (shares_until && start < *shares_until)
        add_share(&span->shares, span->inner ? span->inner->owner->figures.pair : NULL,
                  time_earlier(end, *shares_until) - start);
}

/* Moves a span to the free list. `link` is the pointer to it in its pair's list of open spans. */
static void release(struct span_tree *tree, struct thread_spans *thread, struct open_span **link,
                    uint64_t time)
{
    struct open_span *span = *link;

    *link = span->earlier;
    if (span->inner)
        span->inner->outer = span->outer;
    else
        thread->innermost = span->outer;
    if (span->outer) {
        account_time(tree, span->outer, time);
        span->outer->inner = span->inner;
    }
    span->owner->open_count--;
    span->earlier = tree->spare;
    tree->spare = span;
}

/*
 * Tells the observer of a span. The caller sets the members of `reported` that depend on its end.
 */
static void report_span(const struct span_tree *tree, const struct thread_spans *thread,
                        const struct open_span *span, struct timeline_span *reported)
{
    if (!tree->observer->span)
        return;
    reported->thread = thread->thread;
    reported->pair = span->owner->figures.pair;
    reported->start = span->start;
    reported->end = time_later(reported->end, span->start);
    reported->shares = &span->shares;
    tree->observer->span(tree->observer->context, reported);
}

/* Counts a pair's open spans as never ended, except for the `kept` latest. */
static void abandon_all_but(struct span_tree *tree, struct thread_spans *thread,
                            struct thread_pair *owner, size_t kept, uint64_t time)
{
    struct open_span **link = &owner->latest;

    for (size_t i = 0; i < kept; i++)
        link = &(*link)->earlier;
    while (*link) {
        account_time(tree, *link, time);
        report_span(tree, thread, *link, &(struct timeline_span){.end = time});
        release(tree, thread, link, time);
        owner->figures.unended++;
    }
    if (kept == 0)
        owner->open_calls.count = 0;
}

/* Only the span's `shares` are set: they are empty, and may have memory from an earlier use. */
static struct open_span *allocate_span(struct span_tree *tree, bool has_splits)
{
    struct open_span *span = tree->spare;

    if (!span)
        return arena_alloc(&tree->arena, sizeof *span + (has_splits ? sizeof *span->splits : 0));
    tree->spare = span->earlier;
    span->shares.count = 0;
    return span;
}

static struct span_node *find_node(struct span_tree *tree, const struct thread_spans *thread,
                                   const struct thread_pair *owner)
{
    if (owner->latest)
        return owner->latest->node;

    struct span_node *parent = thread->innermost ? thread->innermost->node : &tree->root;
    return find_child(tree, parent, owner->figures.pair);
}

void span_begin(struct span_tree *tree, struct thread_spans *thread, const struct pair *pair,
                uint64_t time)
{
    struct thread_pair *owner = find_pair(tree, thread, pair);

    if (owner->open_count == MAX_OPEN_SPANS)
        abandon_all_but(tree, thread, owner, MAX_OPEN_SPANS / 2, time);

    struct open_span *outer = thread->innermost;
    struct open_span *span = allocate_span(tree, thread->time != NULL);
    *span = (struct open_span){
        .owner = owner,
        .node = find_node(tree, thread, owner),
        .outer = outer,
        .earlier = owner->latest,
        .start = time,
        .may_start_in_call = thread->may_be_in_call,
        .accounted_until = time,
        .shares = span->shares,
        .total_at_start = owner->figures.times.total,
    };
    if (thread->time)
        *span->splits = (struct splits_at_start){*thread->time, owner->figures.split};
    if (outer) {
        account_time(tree, outer, time);
        outer->inner = span;
    }
    thread->innermost = owner->latest = span;
    owner->open_count++;
}

static void add_times(struct span_times *times, struct span_times more)
{
    times->total += more.total;
    times->self += more.self;
}

/*
 * Adds a span's states and system calls to its pair's figures, and returns the span's split. The
 * pair's split restarts from its value when the span began, so recursion is not counted twice.
 */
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
    struct open_span *span = owner->latest;

    if (!span) {
        figures->unbegun++;
        return;
    }
    account_time(tree, span, time);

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

    bool may_cross_call = span->may_start_in_call || thread->may_be_in_call;
    struct timeline_span reported = {
        .end = time,
        .has_end = true,
        .nests = !span->inner && !may_cross_call,
        .split = thread->time ? &split : NULL,
    };
    report_span(tree, thread, span, &reported);
    distribution_add(&figures->durations, duration);
    add_times(&figures->times, times);
    if (span->node) {
        span->node->count++;
        add_times(&span->node->times, times);
    } else {
        tree->left_out++;
    }
    release(tree, thread, &owner->latest, time);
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
    for (struct open_span *span = tree->spare; span; span = span->earlier)
        VEC_FREE(&span->shares);
    free_children(&tree->root);
    arena_free(&tree->arena);
}
