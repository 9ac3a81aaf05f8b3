#include "analyse/timeline/matcher.h"

enum {
    /* An end looks for its own thread among so many open spans with its key. */
    MAX_NAMESAKES = 64,
};

/* A key such as a pointer or a descriptor means something only within its process. */
void span_stack_start(struct span_stack *stack, const struct recorded_thread *thread,
                      const struct pair *pair)
{
    uint64_t name = hash_text(pair->name, strlen(pair->name));

    *stack = (struct span_stack){thread, .key_seed = hash_mix(name, thread->process->index)};
}

/*
 * The tag speaks only for its own provider's spans. An error in one request says nothing of the
 * others that have a key, and a pair from --pair may well outlast a statement.
 */
static bool can_abort(const struct trace_class *class, const struct pair *pair)
{
    size_t prefix_length = strcspn(class->name, ":") + 1;

    return !pair->key.begin && !pair->is_requested &&
           strncmp(class->name, pair->begin, prefix_length) == 0;
}

bool span_stack_abort(struct span_stack *stack, const struct trace_event *event)
{
    struct open_span *span = stack->latest;

    if (!span || span->aborted_at || !can_abort(event->class, span->role->pair))
        return false;
    for (; span; span = span->earlier)
        span->aborted_at = event->time;
    return true;
}

static inline uint64_t hash_key(const struct span_hit *hit)
{
    return hash_mix(hit->stack->key_seed, role_value(hit->role, hit->values, hit->role->key_field));
}

/* Returns the stack's latest span among those that have the key of `link`, which may be NULL. */
static struct open_span *find_own(struct hash_link *link, const struct span_stack *stack)
{
    for (size_t i = 0; link && i < MAX_NAMESAKES; i++) {
        if (((struct open_span *)link)->stack == stack)
            return (struct open_span *)link;
        link = hash_link_seek(link->next, link->hash);
    }
    return NULL;
}

void matcher_add_key(struct matcher *matcher, struct open_span *span, const struct span_hit *hit)
{
    uint64_t hash = hash_key(hit);

    span_supersede(find_own(hash_index_find(&matcher->by_key, hash), span->stack), span->start);
    hash_index_add(&matcher->by_key, &span->key, hash);
}

struct open_span *matcher_find_by_key(const struct matcher *matcher, const struct span_hit *hit,
                                      uint64_t lost_at)
{
    struct open_span *own = hit->stack->latest;
    uint64_t hash = hash_key(hit);

    if (own && own->role->key_field && own->key.hash == hash)
        return own;

    struct hash_link *link = hash_index_find(&matcher->by_key, hash);
    struct open_span *latest = (struct open_span *)link;
    struct open_span *own_namesake = find_own(link, hit->stack);
    if (own_namesake)
        return own_namesake;
    if (latest && latest->start >= lost_at)
        return latest;
    /* One site of a probe may lack an argument that the others have. */
    return own && !own->role->key_field ? own : NULL;
}

void matcher_free(struct matcher *matcher)
{
    for (struct open_span *span = matcher->spare; span; span = span->earlier)
        free(span->fields);
    hash_index_free(&matcher->by_key);
    arena_free(&matcher->arena);
}
