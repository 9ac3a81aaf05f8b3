#include "live/live-spans.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"

const struct rule unknown_name_rule = {
    "unknown-name", SEVERITY_WARNING, "An option names no span or probe that was recorded",
    "a span is named as in sdtkit report, such as app:request, and --probes must include both its "
    "probes"};

/* The counts are since the latest refresh. */
struct live_stack {
    struct span_stack spans;
    uint64_t matched;
    uint64_t unbegun;
    uint64_t unended;
};

struct live_thread {
    struct hash_link link;
    struct recorded_thread thread;
    /* The matcher knows a process by its index alone, so each thread can have a copy. */
    struct recorded_process process;
    VEC(struct live_stack *) stacks; /* by the pair's index; NULL for those that it has not used */
    uint64_t lost_at;
    uint64_t dead_at; /* a time at which it no longer existed, or 0 */
};

static struct live_thread *seek_thread(struct live_spans *live, const struct trace_event *event,
                                       uint64_t hash)
{
    struct live_thread *thread = (struct live_thread *)hash_index_find(&live->threads_by_id, hash);

    if (thread)
        return thread;
    thread = xcalloc(1, sizeof *thread);
    thread->process = (struct recorded_process){.index = event->pid, .pid = event->pid};
    memcpy(thread->process.name, event->process, TRACE_NAME_SIZE);
    thread->thread = (struct recorded_thread){.process = &thread->process, .tid = event->tid};
    hash_index_add(&live->threads_by_id, &thread->link, hash);
    VEC_PUSH(&live->threads, thread);
    return thread;
}

static inline struct live_thread *find_thread(struct live_spans *live,
                                              const struct trace_event *event)
{
    uint64_t hash = hash_mix(0, (uint64_t)event->pid << 32 | event->tid);

    if (!live->last_thread || live->last_thread->link.hash != hash)
        live->last_thread = seek_thread(live, event, hash);
    return live->last_thread;
}

static void put_stack(struct live_thread *thread, const struct pair *pair, struct live_stack *stack)
{
    while (thread->stacks.count <= pair->index)
        VEC_PUSH(&thread->stacks, NULL);
    thread->stacks.items[pair->index] = stack;
}

static inline void forget(struct live_spans *live, struct open_span *span)
{
    matcher_close(&live->matcher, span);
    matcher_recycle(&live->matcher, span);
    live->open_count--;
}

/* Counts the stack's spans that began before `time` as never ended. The stack may be NULL. */
static void abandon_before(struct live_spans *live, struct live_stack *stack, uint64_t time)
{
    for (struct open_span *span = stack ? stack->spans.latest : NULL, *earlier; span;
         span = earlier) {
        earlier = span->earlier;
        if (span->start < time) {
            forget(live, span);
            stack->unended++;
        }
    }
}

static void abandon_oldest(struct live_spans *live)
{
    for (uint64_t age = live->now; live->open_count > MAX_LIVE_SPANS / 2; age /= 2)
        VEC_EACH (thread, &live->threads)
            VEC_EACH (stack, &(*thread)->stacks)
                abandon_before(live, *stack, live->now + 1 - age);
}

__attribute__((cold)) static struct live_stack *add_stack(struct live_thread *thread,
                                                          const struct pair *pair)
{
    struct live_stack *stack = xcalloc(1, sizeof *stack);

    span_stack_start(&stack->spans, &thread->thread, pair);
    put_stack(thread, pair, stack);
    return stack;
}

static inline struct live_stack *find_stack(struct live_thread *thread, const struct pair *pair)
{
    if (pair->index < thread->stacks.count && thread->stacks.items[pair->index])
        return thread->stacks.items[pair->index];
    return add_stack(thread, pair);
}

static inline void begin_span(struct live_spans *live, const struct span_hit *hit)
{
    while (span_stack_has_aborted(hit->stack))
        forget(live, hit->stack->latest);
    if (live->open_count == MAX_LIVE_SPANS)
        abandon_oldest(live);
    matcher_begin(&live->matcher, hit, sizeof(struct open_span));
    live->open_count++;
}

static inline void take_role(struct live_spans *live, struct live_thread *thread,
                             const struct span_role *role, const struct trace_event *event)
{
    struct live_stack *stack = find_stack(thread, role->pair);
    struct span_hit hit = {&stack->spans, role, event, live->values};
    bool is_surveyed = pairing_is_surveying(&live->pairing, role->pair);

    if (role->key_field || is_surveyed)
        trace_event_values(event, live->values);
    /* A survey costs more than the matching, and one round of it is evidence enough. */
    if (is_surveyed && pairing_take(&live->pairing, &hit))
        pairing_conclude(&live->pairing, role->pair);
    if (!role->is_end) {
        begin_span(live, &hit);
        return;
    }

    struct open_span *span = matcher_find(&live->matcher, &hit, thread->lost_at);
    if (!span) {
        stack->unbegun++;
        return;
    }
    stack->matched++;
    if (event->time - span->start >= live->least_length)
        live->ended(live->context, span, &hit);
    forget(live, span);
}

static void abandon_thread(struct live_spans *live, struct live_thread *thread)
{
    thread->lost_at = live->now;
    VEC_EACH (stack, &thread->stacks)
        abandon_before(live, *stack, UINT64_MAX);
}

/* The ends of open spans may be among the lost events. A CPU's buffer holds no probes. */
static void take_loss(struct live_spans *live, const struct trace_event *event)
{
    if (event->cpu != TRACE_NO_CPU)
        return;
    live->has_losses = true;
    if (!trace_loss_is_shared(event)) {
        abandon_thread(live, find_thread(live, event));
        return;
    }
    VEC_EACH (thread, &live->threads)
        abandon_thread(live, *thread);
}

static void take_abort(struct live_spans *live, const struct trace_event *event)
{
    struct live_thread *thread = find_thread(live, event);

    VEC_EACH (stack, &thread->stacks)
        if (*stack && span_stack_abort(&(*stack)->spans, event) && live->aborted)
            live->aborted(live->context, (*stack)->spans.latest);
}

void live_spans_take(struct live_spans *live, struct trace_event *event)
{
    const span_roles *roles = &live->tables.roles.by_class[event->class->id];

    event->time = live->now = time_later(live->now, event->time);
    if (event->class->id == TRACE_LOSS_CLASS)
        take_loss(live, event);
    VEC_EACH (role, roles)
        take_role(live, find_thread(live, event), role, event);
    if (event->class->aborts)
        take_abort(live, event);
}

void live_spans_visit_open(const struct live_spans *live, span_visitor *visit, void *context)
{
    VEC_EACH (thread, &live->threads) {
        VEC_EACH (stack, &(*thread)->stacks) {
            const struct open_span *span = *stack ? (*stack)->spans.latest : NULL;

            for (; span; span = span->earlier)
                if (!span->superseded_at && !span->aborted_at)
                    visit(context, span);
        }
    }
}

bool live_span_may_end(const struct open_span *span)
{
    const struct recorded_thread *thread = span->stack->thread;
    pid_t pid = (pid_t)thread->process->pid;
    long result =
        span->role->pair->key.begin ? kill(pid, 0) : syscall(SYS_tgkill, pid, thread->tid, 0);

    return result == 0 || errno != ESRCH;
}

static bool has_probe(const struct live_spans *live, const char *name)
{
    VEC_EACH (class, &live->schema->classes)
        if (!(*class)->names_thread && text_equal((*class)->name, name))
            return true;
    return false;
}

static void keep_known(const struct live_spans *live, const argument_requests *all,
                       argument_requests *known)
{
    VEC_EACH (request, all)
        if (probe_table_find_pair(&live->tables.table, request->span))
            VEC_PUSH(known, *request);
}

static bool fill_tables(struct live_spans *live, struct error *error)
{
    struct live_tables *tables = &live->tables;
    size_t count = live->schema->classes.count;
    struct selection probes = {
        .schema = live->schema,
        .has_class = arena_alloc(&tables->table.arena, count * sizeof *probes.has_class),
        .tasks.kinds = arena_alloc(&tables->table.arena, count * sizeof *probes.tasks.kinds),
    };
    struct span_options known = {0};

    VEC_EACH (class, &live->schema->classes)
        probes.has_class[(*class)->id] = !(*class)->names_thread;
    VEC_EACH (request, &live->options->pairs)
        if (has_probe(live, request->begin) && has_probe(live, request->end))
            VEC_PUSH(&known.pairs, *request);

    bool ok = probe_table_fill(&tables->table, &probes, &known.pairs, error);
    keep_known(live, &live->options->keys, &known.keys);
    keep_known(live, &live->options->labels, &known.labels);
    ok = ok && role_table_fill(&tables->roles, &tables->table, &probes, &known,
                               &live->inferred_keys, error);
    span_options_free(&known);
    return ok;
}

static void free_tables(struct live_tables *tables)
{
    role_table_free(&tables->roles);
    probe_table_free(&tables->table);
}

/* Returns NULL if the pair has just been given a key, for then the wrong spans are open. */
static const struct span_role *find_new_role(const struct live_spans *live,
                                             const struct span_role *old)
{
    VEC_EACH (role, &live->tables.roles.by_class[old->class->id])
        if (!role->is_end && text_equal(role->pair->name, old->pair->name) &&
            role->key_field == old->key_field)
            return role;
    return NULL;
}

/* Gives the stack's spans their roles in the new tables, and shows them to the new survey. */
static void renew_spans(struct live_spans *live, struct span_stack *stack)
{
    struct open_span *span = stack->latest;

    while (span && span->earlier)
        span = span->earlier;
    survey_stack_clear(&stack->survey);
    for (struct open_span *later; span; span = later) {
        const struct span_role *role = find_new_role(live, span->role);

        later = span->later;
        if (!role) {
            forget(live, span);
            continue;
        }
        span->role = role;
        if (pairing_is_surveying(&live->pairing, role->pair)) {
            trace_decode_fields(role->class, span->fields, live->values);
            pairing_take(&live->pairing, &(struct span_hit){stack, role, .values = live->values});
        }
    }
}

/* Events lag behind, so a dead thread's spans stay until they reach the time it was found dead. */
static void check_alive(struct live_spans *live, struct live_thread *thread,
                        struct live_stack *stack, const struct clock *clock)
{
    if (!stack->spans.latest || live_span_may_end(stack->spans.latest))
        return;
    if (!thread->dead_at)
        thread->dead_at = clock_ticks(clock);
    if (thread->dead_at < live->now)
        abandon_before(live, stack, UINT64_MAX);
}

/* Keeps only the thread's stacks that have open spans, under their pairs' new indexes. */
static void prune_stacks(struct live_spans *live, struct live_thread *thread,
                         const struct clock *clock)
{
    AUTO_FREE struct live_stack **old = thread->stacks.items;
    size_t count = thread->stacks.count;

    memset(&thread->stacks, 0, sizeof thread->stacks);
    for (size_t i = 0; i < count; i++) {
        struct live_stack *stack = old[i];

        if (!stack)
            continue;
        check_alive(live, thread, stack, clock);
        renew_spans(live, &stack->spans);
        if (stack->spans.latest) {
            *stack = (struct live_stack){.spans = stack->spans};
            put_stack(thread, stack->spans.latest->role->pair, stack);
        } else {
            VEC_FREE(&stack->spans.survey.values);
            free(stack);
        }
    }
}

static void prune_threads(struct live_spans *live, const struct clock *clock)
{
    size_t kept = 0;

    VEC_EACH (thread, &live->threads) {
        prune_stacks(live, *thread, clock);
        if ((*thread)->stacks.count) {
            live->threads.items[kept++] = *thread;
        } else {
            hash_index_remove(&live->threads_by_id, &(*thread)->link);
            free(*thread);
        }
    }
    live->threads.count = kept;
    live->last_thread = NULL;
}

static void forget_all(struct live_spans *live)
{
    VEC_EACH (thread, &live->threads)
        abandon_thread(live, *thread);
    prune_threads(live, NULL);
}

bool live_spans_refresh(struct live_spans *live, const struct clock *clock, struct error *error)
{
    struct live_tables old = live->tables;

    if (live->pairing.table) {
        pairing_list_keys(&live->pairing, NULL, &live->inferred_keys, &live->key_arena);
        pairing_free(&live->pairing);
    }
    live->tables = (struct live_tables){0};

    bool ok = fill_tables(live, error);
    pairing_start(&live->pairing, &live->tables.table);
    if (ok)
        prune_threads(live, clock);
    else
        forget_all(live);
    free_tables(&old);
    live->has_losses = false;
    live->next_refresh = live->now + live->schema->clock.frequency;
    return ok;
}

void live_spans_judge(struct live_spans *live)
{
    const struct probe_table *table = &live->tables.table;
    AUTO_FREE struct match_counts *by_pair = xcalloc(table->pairs.count, sizeof *by_pair);

    VEC_EACH (thread, &live->threads) {
        for (size_t i = 0; i < (*thread)->stacks.count; i++) {
            const struct live_stack *stack = (*thread)->stacks.items[i];

            if (stack)
                match_counts_add(&by_pair[i], stack->matched, stack->unbegun, stack->unended);
        }
    }
    VEC_EACH (pair, &table->pairs)
        pairing_judge(&live->pairing, *pair, &by_pair[(*pair)->index], live->has_losses);
}

static void list_unknown_spans(const struct live_spans *live, const argument_requests *requests,
                               string_list *names)
{
    VEC_EACH (request, requests)
        if (!probe_table_find_pair(&live->tables.table, request->span))
            VEC_PUSH(names, request->span);
}

void live_spans_list_unknown(const struct live_spans *live, string_list *names)
{
    VEC_EACH (request, &live->options->pairs) {
        if (!has_probe(live, request->begin))
            VEC_PUSH(names, request->begin);
        if (!has_probe(live, request->end))
            VEC_PUSH(names, request->end);
    }
    list_unknown_spans(live, &live->options->keys, names);
    list_unknown_spans(live, &live->options->labels, names);
}

void warn_of_unknown_names(struct findings *findings, const string_list *names)
{
    VEC_EACH (name, names)
        findings_add(findings, &unknown_name_rule, NULL, NULL,
                     "nothing that was recorded fits '%s'", *name);
}

void live_spans_free(struct live_spans *live)
{
    forget_all(live);
    VEC_FREE(&live->threads);
    hash_index_free(&live->threads_by_id);
    matcher_free(&live->matcher);
    if (live->pairing.table)
        pairing_free(&live->pairing);
    free_tables(&live->tables);
    VEC_FREE(&live->inferred_keys);
    arena_free(&live->key_arena);
}
