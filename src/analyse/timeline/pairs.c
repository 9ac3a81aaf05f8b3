#include "analyse/timeline/pairs.h"

#include "base/text.h"

/* The last words that make two probes a pair. If a probe fits several rows, the first one wins. */
static const struct pair_request last_words[] = {
    {"start", "done"},     {"entry", "return"},
    {"begin", "end"},      {"start", "end"},
    {"start", "finish"},   {"entry", "exit"},
    {"enter", "entered"},  {"enter", "exit"},
    {"entry", "acquired"}, {"before_dispatch", "after_dispatch"},
};

static const char separators[] = "_-:";

static struct traced_probe *find(const struct probe_table *table, const char *name)
{
    return map_get(&table->by_name, name, strlen(name));
}

static void add_class(struct probe_table *table, const struct trace_class *class,
                      enum kernel_event kind)
{
    void **slot = map_slot(&table->by_name, class->name, strlen(class->name));

    if (!*slot) {
        struct traced_probe *probe = *slot = arena_alloc(&table->arena, sizeof *probe);

        probe->name = class->name;
        probe->kind = kind;
        VEC_PUSH(&table->probes, probe);
    }
    table->by_class[class->id] = *slot;
}

/* If the name's last word is `word`, returns the length of all before it. Otherwise returns 0. */
static size_t length_before(const char *name, const char *word)
{
    size_t length = text_ends_with(name, word) ? strlen(name) - strlen(word) : 0;

    return length && strchr(separators, name[length - 1]) ? length : 0;
}

static const char *name_pair(struct probe_table *table, const char *begin)
{
    for (size_t i = 0; i < COUNT_OF(last_words); i++) {
        size_t length = length_before(begin, last_words[i].begin);

        while (length && strchr(separators, begin[length - 1]))
            length--;
        if (length)
            return arena_strndup(&table->arena, begin, length);
    }
    return begin;
}

static struct pair *add_pair(struct probe_table *table, const struct traced_probe *begin)
{
    struct pair *pair = arena_alloc(&table->arena, sizeof *pair);

    *pair = (struct pair){name_pair(table, begin->name), begin->name, .index = table->pairs.count};
    VEC_PUSH(&table->pairs, pair);
    return pair;
}

static void join_by_words(struct probe_table *table, const struct pair_request *words)
{
    VEC_EACH (each, &table->probes) {
        struct traced_probe *begin = *each;
        size_t length = length_before(begin->name, words->begin);

        if (!length || begin->automatic.begins || begin->kind != NOT_A_KERNEL_EVENT)
            continue;

        AUTO_FREE char *name = xasprintf("%.*s%s", (int)length, begin->name, words->end);
        struct traced_probe *end = find(table, name);
        if (!end || end->automatic.ends)
            continue;

        struct pair *pair = add_pair(table, begin);
        VEC_PUSH(&pair->ends, end->name);
        begin->automatic.begins = end->automatic.ends = pair;
    }
}

/*
 * An end such as x_abort is another way for the automatic pair of x_start to end. An end that is in
 * an automatic pair itself marks a different stretch of time, which needs a pair of its own.
 */
static struct pair *choose_requested_pair(struct probe_table *table, struct traced_probe *begin,
                                          const struct traced_probe *end)
{
    bool end_is_paired = end->automatic.begins || end->automatic.ends;

    if (begin->automatic.begins && !end_is_paired)
        return begin->automatic.begins;
    if (!begin->requested.begins)
        begin->requested.begins = add_pair(table, begin);
    begin->requested.begins->is_requested = true;
    return begin->requested.begins;
}

static bool join_requested(struct probe_table *table, const struct pair_request *request,
                           const char *path, struct error *error)
{
    struct traced_probe *begin = find(table, request->begin), *end = find(table, request->end);

    if (!begin || !end)
        return error_set(error, path, "cannot pair '%s': no selected event has this name",
                         begin ? request->end : request->begin);
    if (end->automatic.ends && end->automatic.ends == begin->automatic.begins)
        return true;

    struct pair *pair = choose_requested_pair(table, begin, end);
    if (end->requested.ends == pair)
        return true;
    if (end->requested.ends)
        return error_set(error, path, "'%s' cannot end two pairs", end->name);
    VEC_PUSH(&pair->ends, end->name);
    end->requested.ends = pair;
    return true;
}

/* If two pairs would have one name, the later is named after its whole beginning probe. */
static void make_names_unique(struct probe_table *table)
{
    struct map taken = {0};

    VEC_EACH (pair, &table->pairs) {
        void **slot = map_slot(&taken, (*pair)->name, strlen((*pair)->name));

        if (*slot)
            (*pair)->name = (*pair)->begin;
        *slot = *pair;
    }
    map_free(&taken);
}

bool probe_table_fill(struct probe_table *table, const struct selection *selection,
                      const pair_requests *requests, struct error *error)
{
    table->by_class = xcalloc(selection->schema->classes.count, sizeof *table->by_class);
    VEC_EACH (class, &selection->schema->classes)
        if ((*class)->id != TRACE_LOSS_CLASS && selection->has_class[(*class)->id])
            add_class(table, *class, selection->tasks.kinds[(*class)->id]);
    for (size_t i = 0; i < COUNT_OF(last_words); i++)
        join_by_words(table, &last_words[i]);
    VEC_EACH (request, requests)
        if (!join_requested(table, request, selection->path, error))
            return false;
    make_names_unique(table);
    return true;
}

const struct pair *probe_table_find_pair(const struct probe_table *table, const char *name)
{
    VEC_EACH (pair, &table->pairs)
        if (text_equal((*pair)->name, name))
            return *pair;
    return NULL;
}

void pair_argument_put(struct buf *out, const struct pair_argument *argument)
{
    buf_puts(out, argument->begin);
    if (!text_equal(argument->begin, argument->end))
        buf_printf(out, ",%s", argument->end);
}

void probe_table_free(struct probe_table *table)
{
    VEC_EACH (pair, &table->pairs) {
        VEC_FREE(&(*pair)->ends);
        VEC_FREE(&(*pair)->shared);
    }
    VEC_FREE(&table->pairs);
    VEC_FREE(&table->probes);
    free(table->by_class);
    map_free(&table->by_name);
    arena_free(&table->arena);
}
