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

struct live_thread {
    struct hash_link link;
    struct recorded_thread thread;
    /* The matcher knows a process by its index alone, so each thread can have a copy. */
    struct recorded_process process;
    struct thread_spans spans;
    uint64_t dead_at; /* a time at which it no longer existed, or 0 */
};

/* The beginning of an open span, on its way from one matcher to the next. */
struct carried_span {
    struct trace_event event;
    size_t order;
    const char *pair_name;
    bool has_key;
    uint64_t superseded_at;
    uint64_t dead_at;
};

struct luggage {
    VEC(struct carried_span) spans;
    const struct live_thread *thread; /* whose spans are being packed */
    const struct clock *clock;
    struct arena arena;
};

static struct live_thread *find_thread(struct live_spans *live, const struct trace_event *event)
{
    uint64_t hash = hash_mix(0, (uint64_t)event->pid << 32 | event->tid);
    struct live_thread *thread = live->last_thread;

    if (thread && thread->link.hash == hash)
        return thread;
    thread = (struct live_thread *)hash_index_find(&live->threads_by_id, hash);
    if (!thread) {
        thread = arena_alloc(&live->arena, sizeof *thread);
        thread->process = (struct recorded_process){.index = event->pid, .pid = event->pid};
        memcpy(thread->process.name, event->process, TRACE_NAME_SIZE);
        thread->thread =
            (struct recorded_thread){live->threads.count, &thread->process, .tid = event->tid};
        thread->spans.thread = &thread->thread;
        hash_index_add(&live->threads_by_id, &thread->link, hash);
        VEC_PUSH(&live->threads, thread);
    }
    return live->last_thread = thread;
}

static void take_role(struct live_spans *live, struct live_thread *thread,
                      const struct span_role *role, const struct trace_event *event)
{
    struct trace_value values[TRACE_MAX_FIELDS];
    struct thread_pair *owner = spans_of_pair(&live->tree, &thread->spans, role->pair);
    struct span_hit hit = {owner, role, event, values};
    bool is_surveyed = live->pairing.surveys[role->pair->index];

    if (role->needs_values || is_surveyed)
        trace_event_values(event, values);
    if (is_surveyed)
        pairing_take(&live->pairing, owner, role, values);
    if (!role->is_end) {
        span_begin(&live->tree, &hit);
        return;
    }

    struct open_span *span = span_match(&live->tree, &hit);
    if (span)
        span_end(&live->tree, span, &hit);
}

static void abandon_all(struct live_spans *live)
{
    VEC_EACH (thread, &live->threads)
        spans_abandon(&live->tree, &(*thread)->spans, live->now);
}

/* The ends of open spans may be among the lost events. A CPU's buffer holds no probes. */
static void take_loss(struct live_spans *live, const struct trace_event *event)
{
    if (event->cpu != TRACE_NO_CPU)
        return;
    live->has_losses = true;
    if (trace_loss_is_shared(event))
        abandon_all(live);
    else
        spans_abandon(&live->tree, &find_thread(live, event)->spans, live->now);
}

void live_spans_take(struct live_spans *live, const struct trace_event *event)
{
    struct trace_event in_order = *event;

    if (event->time > live->now)
        live->now = event->time;
    in_order.time = live->now;
    if (event->class->id == TRACE_LOSS_CLASS)
        take_loss(live, event);
    VEC_EACH (role, &live->roles.by_class[event->class->id])
        take_role(live, find_thread(live, event), role, &in_order);
}

struct visit {
    span_visitor *visit;
    void *context;
};

static void visit_unless_superseded(void *context, const struct timeline_span *span)
{
    const struct visit *visit = context;

    if (!span->superseded_at)
        visit->visit(visit->context, span);
}

void live_spans_visit_open(struct live_spans *live, span_visitor *visit, void *context)
{
    VEC_EACH (thread, &live->threads)
        spans_visit_open(&(*thread)->spans, live->now, visit_unless_superseded,
                         &(struct visit){visit, context});
}

bool live_span_may_end(const struct timeline_span *span)
{
    pid_t pid = (pid_t)span->thread->process->pid;
    long result =
        span->pair->key.begin ? kill(pid, 0) : syscall(SYS_tgkill, pid, span->thread->tid, 0);

    return result == 0 || errno != ESRCH;
}

/* Events lag behind, so a dead thread's spans stay until they reach the moment it was found dead.
 */
static void pack(void *context, const struct timeline_span *span)
{
    struct luggage *luggage = context;
    const struct live_thread *thread = luggage->thread;
    struct arena *arena = &luggage->arena;
    uint64_t dead_at = 0;

    if (!live_span_may_end(span))
        dead_at = thread->dead_at ?: clock_ticks(luggage->clock);
    if (dead_at && dead_at < span->end)
        return;

    struct trace_event event = {
        .time = span->start,
        .class = span->first.role->class,
        .pid = thread->process.pid,
        .tid = thread->thread.tid,
        .process = arena_copy(arena, thread->process.name, TRACE_NAME_SIZE),
        .fields = span->first.size ? arena_copy(arena, span->first.fields, span->first.size) : NULL,
        .fields_size = span->first.size,
    };
    VEC_PUSH(&luggage->spans,
             (struct carried_span){event, luggage->spans.count,
                                   arena_strdup(arena, span->pair->name),
                                   span->pair->key.begin != NULL, span->superseded_at, dead_at});
}

static int compare_starts(const void *left, const void *right)
{
    const struct carried_span *a = left, *b = right;

    /* A thread's spans are visited from the innermost. */
    return compare_numbers(a->event.time, b->event.time) ?: compare_numbers(b->order, a->order);
}

static void unpack(struct live_spans *live, const struct carried_span *span)
{
    VEC_EACH (role, &live->roles.by_class[span->event.class->id]) {
        const struct pair *pair = role->pair;
        /* If the pair has just been given a key, the wrong spans were taken to be open. */
        bool is_matched_alike = span->has_key == (pair->key.begin != NULL);

        if (role->is_end || !text_equal(pair->name, span->pair_name) || !is_matched_alike)
            continue;

        struct live_thread *thread = find_thread(live, &span->event);
        take_role(live, thread, role, &span->event);
        span_supersede_latest(spans_of_pair(&live->tree, &thread->spans, pair),
                              span->superseded_at);
        thread->dead_at = span->dead_at ?: thread->dead_at;
    }
}

static void clear(struct live_spans *live)
{
    abandon_all(live);
    VEC_EACH (thread, &live->threads)
        thread_spans_free(&(*thread)->spans);
    VEC_FREE(&live->threads);
    hash_index_free(&live->threads_by_id);
    for (size_t i = 0; live->tree.details && i < live->table.pairs.count; i++)
        span_details_free(&live->tree.details[i]);
    span_tree_free(&live->tree);
    if (live->pairing.table)
        pairing_free(&live->pairing);
    role_table_free(&live->roles);
    probe_table_free(&live->table);
    arena_free(&live->arena);
    *live = (struct live_spans){live->schema,
                                live->options,
                                live->ended,
                                live->context,
                                .now = live->now,
                                .inferred_keys = live->inferred_keys,
                                .key_arena = live->key_arena};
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
        if (probe_table_find_pair(&live->table, request->span))
            VEC_PUSH(known, *request);
}

static bool fill_tables(struct live_spans *live, struct error *error)
{
    size_t count = live->schema->classes.count;
    struct selection probes = {
        .schema = live->schema,
        .has_class = arena_alloc(&live->arena, count * sizeof *probes.has_class),
        .tasks.kinds = arena_alloc(&live->arena, count * sizeof *probes.tasks.kinds),
    };
    struct span_options known = {0};

    VEC_EACH (class, &live->schema->classes)
        probes.has_class[(*class)->id] = !(*class)->names_thread;
    VEC_EACH (request, &live->options->pairs)
        if (has_probe(live, request->begin) && has_probe(live, request->end))
            VEC_PUSH(&known.pairs, *request);

    bool ok = probe_table_fill(&live->table, &probes, &known.pairs, error);
    keep_known(live, &live->options->keys, &known.keys);
    keep_known(live, &live->options->labels, &known.labels);
    ok = ok &&
         role_table_fill(&live->roles, &live->table, &probes, &known, &live->inferred_keys, error);
    span_options_free(&known);
    return ok;
}

static void report_if_ended(void *context, const struct timeline_span *span)
{
    const struct live_spans *live = context;

    if (span->has_end)
        live->ended(live->context, span);
}

static void start_matcher(struct live_spans *live)
{
    static const struct span_options no_details;

    live->observer = (struct timeline_observer){live, .span = report_if_ended};
    live->tree = (struct span_tree){
        .observer = &live->observer,
        .options = &no_details,
        .details = arena_alloc(&live->arena, live->table.pairs.count * sizeof *live->tree.details),
    };
    pairing_start(&live->pairing, &live->table);
}

bool live_spans_restart(struct live_spans *live, const struct clock *clock, struct error *error)
{
    struct luggage luggage = {.clock = clock};

    VEC_EACH (thread, &live->threads) {
        luggage.thread = *thread;
        spans_visit_open(&(*thread)->spans, live->now, pack, &luggage);
    }
    VEC_SORT(&luggage.spans, compare_starts);
    if (live->pairing.table)
        pairing_list_keys(&live->pairing, NULL, &live->inferred_keys, &live->key_arena);
    clear(live);

    bool ok = fill_tables(live, error);
    if (ok) {
        size_t count = luggage.spans.count;

        start_matcher(live);
        for (size_t i = count > MAX_CARRIED_SPANS ? count - MAX_CARRIED_SPANS : 0; i < count; i++)
            unpack(live, &luggage.spans.items[i]);
    }
    VEC_FREE(&luggage.spans);
    arena_free(&luggage.arena);
    return ok;
}

void live_spans_judge(struct live_spans *live)
{
    AUTO_FREE struct match_counts *by_pair = xcalloc(live->table.pairs.count, sizeof *by_pair);

    VEC_EACH (thread, &live->threads)
        VEC_EACH (owner, &(*thread)->spans.pairs)
            match_counts_add(&by_pair[(*owner)->figures.pair->index], &(*owner)->figures);
    VEC_EACH (pair, &live->table.pairs)
        pairing_judge(&live->pairing, *pair, &by_pair[(*pair)->index], live->has_losses);
}

static void list_unknown_spans(const struct live_spans *live, const argument_requests *requests,
                               string_list *names)
{
    VEC_EACH (request, requests)
        if (!probe_table_find_pair(&live->table, request->span))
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
    clear(live);
    VEC_FREE(&live->inferred_keys);
    arena_free(&live->key_arena);
}
