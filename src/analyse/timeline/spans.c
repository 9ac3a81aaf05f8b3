#include "analyse/timeline/spans.h"

#include "base/order.h"

/* The time of one label of one pair in one thread. It exists while such a span is open. */
struct label_coverage {
    struct hash_link link;
    size_t open_count;
    struct coverage coverage;
};

struct timed_span {
    struct open_span open;
    struct span_node *node; /* NULL if the tree has no room for it */
    /* These link all of the thread's open spans, in the order in which they began. */
    struct timed_span *outer;
    struct timed_span *inner;
    uint64_t serial;
    bool may_start_in_call;

    uint64_t label;
    bool has_label; /* its beginning has a label, which is summed */
    /* NULL while it has been its pair's only open span in the thread, as most spans are. */
    struct label_coverage *label_coverage;

    uint64_t accounted_until; /* `self` and `shares` cover the span up to this time */
    uint64_t self;
    span_shares shares;
    uint64_t probe_cost_at_start;
    void *tag;
    /* Of the spans that have ended inside it, the one with the most self time; or NULL. */
    struct timed_span *costliest;
    struct span_wait
        longest_wait; /* until `inner` began, and in the spans that have ended inside */

    /* The thread's time when the span began: one element with kernel events, and none without. */
    struct time_split time_at_start[];
};

/* Accepts NULL. */
static inline struct timed_span *timed(struct open_span *span)
{
    return (struct timed_span *)span;
}

static inline struct thread_pair *owner_of(const struct timed_span *span)
{
    return thread_pair_of(span->open.stack);
}

struct thread_pair *spans_seek_pair(struct span_tree *tree, struct thread_spans *thread,
                                    const struct pair *pair)
{
    struct thread_pair **known = thread->pairs.items;
    size_t at = BISECT(i, 0, thread->pairs.count, known[i]->figures.pair->index >= pair->index);
    if (at < thread->pairs.count && known[at]->figures.pair == pair)
        return known[at];

    struct thread_pair *added = arena_alloc(&tree->arena, sizeof *added);
    span_stack_start(&added->stack, thread->thread, pair);
    added->figures.pair = pair;
    added->thread = thread;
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
static inline void account_time(const struct span_tree *tree, struct timed_span *span, uint64_t end)
{
    const uint64_t *shares_until = tree->observer->shares_until;
    uint64_t start = span->accounted_until;

    if (end <= start)
        return;
    span->accounted_until = end;
    if (!span->inner)
        span->self += end - start;
    if (shares_until && start < *shares_until)
        add_share(&span->shares, span->inner ? span->inner->open.role->pair : NULL,
                  time_earlier(end, *shares_until) - start);
}

static inline struct label_coverage *open_label(struct span_tree *tree,
                                                const struct timed_span *span)
{
    uint64_t hash = hash_mix(hash_mix(0, (uintptr_t)owner_of(span)), span->label);
    struct label_coverage *label = (struct label_coverage *)hash_index_find(&tree->by_label, hash);

    if (!label) {
        if (tree->spare_coverages.count)
            label = tree->spare_coverages.items[--tree->spare_coverages.count];
        else
            label = arena_alloc(&tree->arena, sizeof *label);
        label->coverage.marks.count = 0;
        hash_index_add(&tree->by_label, &label->link, hash);
    }
    label->open_count++;
    coverage_begin(&label->coverage, span->serial, span->open.start, NULL);
    return label;
}

static void release_label(struct span_tree *tree, struct label_coverage *label)
{
    if (--label->open_count > 0)
        return;
    hash_index_remove(&tree->by_label, &label->link);
    VEC_PUSH(&tree->spare_coverages, label);
}

/* Keeps an ended span as the costliest in `outer`, which may be NULL, or else recycles it. */
static inline void pass_outward(struct span_tree *tree, struct timed_span *outer,
                                struct timed_span *ended)
{
    struct timed_span *unwanted = ended;

    if (outer && (!outer->costliest || ended->self > outer->costliest->self)) {
        unwanted = outer->costliest;
        outer->costliest = ended;
    }
    if (unwanted)
        matcher_recycle(&tree->matcher, &unwanted->open);
}

static inline void keep_longer_wait(struct span_wait *longest, const struct span_wait *wait)
{
    if (wait->duration > longest->duration)
        *longest = *wait;
}

/* Takes a span off the lists of open ones. The caller must recycle it or pass it outward. */
static inline void close_span(struct span_tree *tree, struct timed_span *span, uint64_t time)
{
    matcher_close(&tree->matcher, &span->open);
    if (span->label_coverage)
        release_label(tree, span->label_coverage);
    if (span->inner)
        span->inner->outer = span->outer;
    else
        owner_of(span)->thread->innermost = span->outer;
    if (span->outer) {
        account_time(tree, span->outer, time);
        span->outer->inner = span->inner;
        keep_longer_wait(&span->outer->longest_wait, &span->longest_wait);
    }
    if (span->costliest)
        pass_outward(tree, span->outer, span->costliest);
}

static inline void describe_span(struct timeline_span *out, const struct timed_span *span,
                                 uint64_t end)
{
    span_describe(out, &span->open, end);
    out->self = span->self;
    out->tag = span->tag;
    out->shares = &span->shares;
}

/* A span that began inside this one and outlives it, as a transaction may, has its own costliest.
 */
static const struct timed_span *find_costliest(const struct timed_span *span)
{
    const struct timed_span *own = span->costliest, *inner = span->inner;

    if (!inner || inner->open.stack == span->open.stack || !inner->costliest)
        return own;
    return own && own->self >= inner->costliest->self ? own : inner->costliest;
}

static void add_to_longest(const struct span_tree *tree, struct longest_spans *longest,
                           const struct timed_span *open, struct timeline_span span)
{
    const struct timed_span *costliest = find_costliest(open);
    struct timeline_span inside;

    /* After a missing end or a handover, the thread's later spans belong to other work. */
    bool is_one_stretch = span.has_end && span.end_thread == span.thread;
    if (is_one_stretch)
        span.longest_wait = open->longest_wait;
    if (is_one_stretch && open->inner)
        keep_longer_wait(&span.longest_wait, &open->inner->longest_wait);
    if (is_one_stretch && costliest) {
        describe_span(&inside, costliest, costliest->accounted_until);
        inside.longest_wait = costliest->longest_wait;
        span.inside = &inside;
    }
    longest_spans_add(longest, &span, tree->options->slowest);
}

static inline void report_span(const struct span_tree *tree, const struct timed_span *open,
                               const struct timeline_span *span)
{
    struct span_details *details = &tree->details[span->pair->index];
    struct longest_spans *longest = span->has_end ? &details->slowest : &details->unended;

    if (span->is_aborted)
        longest = &details->aborted;
    if (span->end - span->start >= longest->least && tree->options->slowest)
        add_to_longest(tree, longest, open, *span);
    if (tree->observer->span)
        tree->observer->span(tree->observer->context, span);
}

static void abandon(struct span_tree *tree, struct timed_span *span, uint64_t time)
{
    struct thread_pair *owner = owner_of(span);
    struct label_coverage *label = span->label_coverage;
    struct timeline_span reported;

    account_time(tree, span, time);
    describe_span(&reported, span, span->open.aborted_at ?: time);
    reported.is_aborted = span->open.aborted_at != 0;
    report_span(tree, span, &reported);
    if (tree->abandoned)
        VEC_PUSH(tree->abandoned, span->serial);
    coverage_abandon(&owner->coverage, span->serial, owner->stack.count - 1);
    if (label)
        coverage_abandon(&label->coverage, span->serial, label->open_count - 1);
    close_span(tree, span, time);
    matcher_recycle(&tree->matcher, &span->open);
    if (reported.is_aborted)
        owner->figures.aborted++;
    else
        owner->figures.unended++;
    if (owner->stack.count == 0)
        owner->open_calls.count = 0;
}

/* Closes the pair's aborted spans, and those of other pairs that were aborted inside them. */
static void close_aborted(struct span_tree *tree, struct thread_pair *owner, uint64_t time)
{
    for (struct timed_span *span = owner->thread->innermost, *outer;
         span && span_stack_has_aborted(&owner->stack); span = outer) {
        outer = span->outer;
        if (span->open.aborted_at)
            abandon(tree, span, time);
    }
}

/* Counts a pair's open spans as never ended, except for the `kept` latest. */
static void abandon_all_but(struct span_tree *tree, struct thread_pair *owner, size_t kept,
                            uint64_t time)
{
    struct open_span *span = owner->stack.latest;

    for (size_t i = 0; i < kept; i++)
        span = span->earlier;
    while (span) {
        struct open_span *earlier = span->earlier;

        abandon(tree, timed(span), time);
        span = earlier;
    }
}

static struct span_node *find_node(struct span_tree *tree, const struct thread_spans *thread,
                                   const struct thread_pair *owner)
{
    if (owner->stack.latest)
        return timed(owner->stack.latest)->node;

    struct span_node *parent = thread->innermost ? thread->innermost->node : &tree->root;
    return find_child(tree, parent, owner->figures.pair);
}

static void keep_label(struct span_tree *tree, struct timed_span *span, const struct span_hit *hit)
{
    const struct span_role *role = hit->role;
    struct timed_span *earlier = timed(span->open.earlier);

    span->label_coverage = NULL;
    if (earlier && earlier->has_label && !earlier->label_coverage)
        earlier->label_coverage = open_label(tree, earlier);
    span->has_label = role->label_field && tree->options->sums_labels;
    if (!span->has_label)
        return;
    span->label = role_value(role, hit->values, role->label_field);
    span_groups_prefetch(&tree->details[role->pair->index].groups, span->label);
    if (earlier)
        span->label_coverage = open_label(tree, span);
}

void span_begin(struct span_tree *tree, const struct span_hit *hit)
{
    struct thread_pair *owner = thread_pair_of(hit->stack);
    struct thread_spans *thread = owner->thread;
    uint64_t time = hit->event->time;
    uint64_t serial = ++tree->serial;
    span_serials *skipped = tree->skipped;

    if (span_stack_has_aborted(&owner->stack))
        close_aborted(tree, owner, time);
    if (skipped && skipped->count && skipped->items[skipped->count - 1] == serial) {
        skipped->count--;
        return;
    }
    if (owner->stack.count == MAX_OPEN_SPANS)
        abandon_all_but(tree, owner, MAX_OPEN_SPANS / 2, time);

    size_t size = sizeof(struct timed_span) + (thread->time ? sizeof(struct time_split) : 0);
    struct span_node *node = find_node(tree, thread, owner);
    struct timed_span *span = timed(matcher_begin(&tree->matcher, hit, size));
    span->node = node;
    span->outer = thread->innermost;
    span->inner = NULL;
    span->serial = serial;
    span->accounted_until = time;
    span->may_start_in_call = thread->may_be_in_call;
    span->self = span->longest_wait.duration = 0;
    span->shares.count = 0;
    span->probe_cost_at_start = thread->probe_cost.total;
    span->tag = span->costliest = NULL;
    keep_label(tree, span, hit);
    if (thread->time) {
        *span->time_at_start = *thread->time;
        coverage_begin(&owner->coverage, span->serial, time,
                       &(struct coverage_splits){*thread->time, owner->figures.split});
    } else {
        coverage_begin(&owner->coverage, span->serial, time, NULL);
    }
    if (span->outer) {
        account_time(tree, span->outer, time);
        span->outer->inner = span;
    }
    thread->innermost = span;
    if (tree->observer->span_start) {
        struct timeline_span begun;

        describe_span(&begun, span, time);
        span->tag = tree->observer->span_start(tree->observer->context, &begun,
                                               span->outer ? span->outer->tag : NULL);
    }
}

static void add_times(struct span_times *times, struct span_times more)
{
    times->total += more.total;
    times->self += more.self;
}

/*
 * Adds a span's states and system calls to its pair's figures, without the time that other spans of
 * the pair have already added. Returns how much the span adds to the pair's total.
 */
static uint64_t add_kernel_figures(const struct timed_span *span, uint64_t time,
                                   bool is_handed_over)
{
    struct thread_pair *owner = owner_of(span);
    const struct time_split *now = owner->thread->time;
    size_t at = coverage_find(&owner->coverage, span->serial);
    const struct coverage_splits *then = &owner->coverage.splits.items[at];
    struct coverage_splits splits = {*now, owner->figures.split};

    if (!is_handed_over) {
        splits.covered = split_difference(now, &then->thread);
        split_add(&splits.covered, &then->covered);
        calls_merge(&owner->figures.calls, &owner->open_calls);
    } else {
        splits.covered.in[STATE_UNKNOWN] += coverage_gain(&owner->coverage, at, time);
    }
    owner->figures.split = splits.covered;
    owner->open_calls.count = 0;
    return coverage_end(&owner->coverage, span->serial, time, &splits);
}

static void add_to_group(struct span_tree *tree, const struct timed_span *span,
                         const struct span_hit *hit, const struct timeline_span *ended)
{
    struct span_groups *groups = &tree->details[ended->pair->index].groups;
    struct span_times times = {ended->end - ended->start, span->self};
    unsigned end_field = hit->role->label_field;

    if (span->label_coverage)
        times.total = coverage_end(&span->label_coverage->coverage, span->serial, ended->end, NULL);
    if (span->has_label) {
        span_groups_add(groups, span->label, ended, times);
    } else if (end_field) {
        span_groups_add(groups, role_value(hit->role, hit->values, end_field), ended, times);
    } else {
        span_groups_add_other(groups, ended, times);
    }
}

void span_end(struct span_tree *tree, struct open_span *open, const struct span_hit *hit)
{
    struct timed_span *span = timed(open);
    struct thread_pair *owner = owner_of(span);
    const struct thread_spans *thread = owner->thread;
    struct span_figures *figures = &owner->figures;
    uint64_t time = hit->event->time, duration = time - open->start;
    bool is_handed_over = open->stack != hit->stack;
    bool may_cross_call = span->may_start_in_call || thread->may_be_in_call;
    bool is_longest = figures->durations.count == 0 || duration > figures->durations.max;
    struct timeline_span ended;
    struct time_split split;

    account_time(tree, span, time);
    describe_span(&ended, span, time);
    ended.probe_cost = time_earlier(thread->probe_cost.total - span->probe_cost_at_start, duration);
    span_describe_end(&ended, hit);
    ended.nests = !span->inner && !may_cross_call && !is_handed_over;

    struct span_times times = {.self = span->self};
    if (thread->time) {
        /* The trace does not say which thread had the work at each moment of a handover. */
        if (is_handed_over)
            split = (struct time_split){.in[STATE_UNKNOWN] = duration};
        else
            split = split_difference(thread->time, span->time_at_start);
        ended.split = &split;
        times.total = add_kernel_figures(span, time, is_handed_over);
    } else {
        times.total = coverage_end(&owner->coverage, span->serial, time, NULL);
    }
    if (is_longest)
        figures->longest_start = open->start;
    if (is_longest && thread->time)
        figures->longest_split = split;

    report_span(tree, span, &ended);
    if (tree->options->sums_labels && pair_has_label(ended.pair))
        add_to_group(tree, span, hit, &ended);
    distribution_add(&figures->durations, duration);
    add_times(&figures->times, times);
    figures->probe_cost += ended.probe_cost;
    if (span->node) {
        span->node->count++;
        add_times(&span->node->times, times);
    } else {
        tree->left_out++;
    }
    close_span(tree, span, time);

    /* Requests that overlap in one thread are not parts of each other. */
    bool is_apart = is_handed_over || (open->role->key_field && owner->stack.count > 0);
    pass_outward(tree, is_apart ? NULL : span->outer, span);
}

void spans_abandon(struct span_tree *tree, struct thread_spans *thread, uint64_t time)
{
    thread->abandoned_at = time;
    while (thread->innermost)
        abandon_all_but(tree, owner_of(thread->innermost), 0, time);
}

void spans_abandon_unkeyed(struct span_tree *tree, struct thread_spans *thread, uint64_t time)
{
    VEC_EACH (owner, &thread->pairs)
        if (!(*owner)->figures.pair->key.begin)
            abandon_all_but(tree, *owner, 0, time);
}

void spans_add_call(struct thread_spans *thread, const struct call_figures *call)
{
    if (thread->innermost)
        VEC_EACH (owner, &thread->pairs)
            if ((*owner)->stack.count)
                calls_add(&(*owner)->open_calls, call);
}

void spans_add_wait(struct thread_spans *thread, const struct span_wait *wait)
{
    if (thread->innermost)
        keep_longer_wait(&thread->innermost->longest_wait, wait);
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
    figures->probe_cost += other->probe_cost;
    figures->aborted += other->aborted;
    figures->unended += other->unended;
    figures->unbegun += other->unbegun;
}

void span_details_finish(struct span_details *details, size_t slowest)
{
    span_groups_finish(&details->groups);
    longest_spans_finish(&details->slowest, slowest);
    longest_spans_finish(&details->aborted, slowest);
    longest_spans_finish(&details->unended, slowest);
}

void span_details_free(struct span_details *details)
{
    span_groups_free(&details->groups);
    longest_spans_free(&details->slowest);
    longest_spans_free(&details->aborted);
    longest_spans_free(&details->unended);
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
        VEC_FREE(&(*owner)->stack.survey.values);
        coverage_free(&(*owner)->coverage);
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
    for (struct open_span *span = tree->matcher.spare; span; span = span->earlier)
        VEC_FREE(&timed(span)->shares);
    matcher_free(&tree->matcher);
    VEC_EACH (label, &tree->spare_coverages)
        coverage_free(&(*label)->coverage);
    VEC_FREE(&tree->spare_coverages);
    hash_index_free(&tree->by_label);
    free_children(&tree->root);
    arena_free(&tree->arena);
}
