#include "analyse/timeline/key-survey.h"

enum {
    /* After each round of so many ends, only the most promising argument is followed further. */
    ROUND_LENGTH = 1 << 14,
    /* A table of values that is this large forgets those that are no longer open. */
    REMEMBERED_VALUES = 1 << 11,
    MAX_OPEN_VALUES = 1 << 18,
};

struct value_count {
    uint64_t hash;
    uint32_t open;
    bool is_used;
};

struct candidate {
    size_t index; /* among the pair's shared arguments */
    struct value_count *values;
    size_t capacity;
    size_t used;
    /* The latest beginning may wait here, since most ends match it and then need no table. */
    uint64_t pending;
    bool has_pending;

    /* Each end counts in one of these three. */
    uint64_t agreed;  /* it had the value of its thread's latest beginning */
    uint64_t crossed; /* of another open beginning */
    uint64_t missed;  /* of none */

    uint64_t ambiguous; /* crossed ends that fitted several beginnings */
    uint64_t varied;    /* beginnings that differed from their thread's previous one */
    uint64_t last_miss; /* the number of that end */
    bool repeats;       /* two beginnings had one value */
};

struct key_survey {
    const struct pair *pair;
    struct candidate candidates[MAX_SHARED_ARGUMENTS];
    size_t count;
    uint64_t ends;
    uint64_t unbegun; /* ends in a thread with no open beginning */
    uint64_t
        unnested; /* the same, except a thread's first, which may have begun before the trace */
};

/* From the weakest evidence to the strongest. */
enum rating {
    USELESS,
    NEUTRAL,
    DOUBTFUL,
    LIKELY_KEY,
    SHOWS_NESTING,
    CERTAIN_KEY,
};

struct key_survey *key_survey_new(const struct pair *pair)
{
    struct key_survey *survey = xcalloc(1, sizeof *survey);

    survey->pair = pair;
    survey->count = pair->shared.count;
    for (size_t i = 0; i < survey->count; i++)
        survey->candidates[i].index = i;
    return survey;
}

void key_survey_free(struct key_survey *survey)
{
    for (size_t i = 0; survey && i < survey->count; i++)
        free(survey->candidates[i].values);
    free(survey);
}

static struct value_count *find_value(const struct candidate *candidate, uint64_t hash)
{
    for (size_t i = hash;; i++) {
        struct value_count *value = &candidate->values[i & (candidate->capacity - 1)];

        if (!value->is_used || value->hash == hash)
            return value;
    }
}

static void rebuild_values(struct candidate *candidate)
{
    AUTO_FREE struct value_count *old = candidate->values;
    size_t old_capacity = candidate->capacity, kept = 0;
    bool keeps_closed = old_capacity < REMEMBERED_VALUES;

    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].open || (keeps_closed && old[i].is_used))
            old[kept++] = old[i];
    /* Dropping all values keeps memory bounded. Their ends then count as misses. */
    if (kept > MAX_OPEN_VALUES)
        kept = 0;
    if (4 * kept >= old_capacity)
        candidate->capacity = old_capacity ? 2 * old_capacity : 16;
    candidate->values = xcalloc(candidate->capacity, sizeof *candidate->values);
    candidate->used = kept;
    for (size_t i = 0; i < kept; i++)
        *find_value(candidate, old[i].hash) = old[i];
}

static void open_value(struct candidate *candidate, uint64_t hash)
{
    if (2 * candidate->used >= candidate->capacity)
        rebuild_values(candidate);

    struct value_count *value = find_value(candidate, hash);
    if (value->is_used)
        candidate->repeats = true;
    else
        candidate->used++;
    *value = (struct value_count){hash, value->open + 1, true};
}

static void store_pending(struct candidate *candidate)
{
    if (candidate->has_pending)
        open_value(candidate, candidate->pending);
    candidate->has_pending = false;
}

/* Returns how many beginnings with this value were open. */
static uint32_t close_value(struct candidate *candidate, uint64_t hash)
{
    struct value_count *value = candidate->capacity ? find_value(candidate, hash) : NULL;

    return value && value->open ? value->open-- : 0;
}

static enum rating rate(const struct key_survey *survey, const struct candidate *candidate)
{
    bool misses_little = 10 * candidate->missed <= survey->ends;
    enum rating otherwise = misses_little ? NEUTRAL : USELESS;

    if (candidate->crossed == 0) {
        bool tells_spans_apart = candidate->varied && 10 * candidate->varied >= candidate->agreed;

        return tells_spans_apart && candidate->missed <= survey->unbegun ? SHOWS_NESTING
                                                                         : otherwise;
    }

    bool is_unique = 100 * candidate->ambiguous <= candidate->agreed + candidate->crossed;
    if (candidate->missed == 0)
        return is_unique ? CERTAIN_KEY : DOUBTFUL;

    /*
     * A key misses if spans began before the trace. But a size or a counter can also cross and
     * miss, by chance, since its values come round again.
     */
    bool may_be_chance = candidate->repeats && survey->unnested == 0;
    bool mostly_crosses = candidate->crossed > candidate->missed;
    if (may_be_chance && (!is_unique || 2 * candidate->last_miss > survey->ends))
        return otherwise;
    if (is_unique && misses_little && mostly_crosses && !may_be_chance)
        return candidate->repeats ? LIKELY_KEY : CERTAIN_KEY;

    bool crosses_often = 10 * candidate->crossed >= survey->ends;
    if (candidate->repeats)
        return crosses_often && mostly_crosses ? DOUBTFUL : otherwise;
    return crosses_often || misses_little ? DOUBTFUL : otherwise;
}

/* The survey must have a candidate. Of two that rate the same, the more varied says more. */
static const struct candidate *find_best(const struct key_survey *survey)
{
    const struct candidate *best = survey->candidates;

    for (size_t i = 1; i < survey->count; i++) {
        const struct candidate *other = &survey->candidates[i];
        int lead = (int)rate(survey, other) - (int)rate(survey, best);

        if (lead > 0 || (lead == 0 && other->varied > best->varied))
            best = other;
    }
    return best;
}

static void keep_best(struct key_survey *survey)
{
    struct candidate best = *find_best(survey);
    bool is_hopeless = rate(survey, &best) == USELESS;

    for (size_t i = 0; i < survey->count; i++)
        if (is_hopeless || survey->candidates[i].index != best.index)
            free(survey->candidates[i].values);
    survey->candidates[0] = best;
    survey->count = is_hopeless ? 0 : 1;
}

/* Adds a row for the caller to fill in, and returns it. A full stack is emptied first, so that
 * memory is bounded. */
static uint64_t *push_row(struct survey_stack *stack, size_t width)
{
    if (stack->values.count > MAX_OPEN_VALUES)
        stack->values.count = width;
    if (stack->values.count + width <= stack->values.capacity)
        stack->values.count += width;
    else
        for (size_t i = 0; i < width; i++)
            VEC_PUSH(&stack->values, 0);
    return stack->values.items + stack->values.count - width;
}

static void take_beginning(struct key_survey *survey, struct survey_stack *stack,
                           const struct span_role *role, const struct trace_value *values,
                           uint64_t seed)
{
    size_t width = survey->pair->shared.count;
    bool is_first = stack->values.count == 0;

    if (is_first)
        push_row(stack, width);

    uint64_t *row = push_row(stack, width), *previous = stack->values.items;
    for (size_t i = 0; i < survey->count; i++) {
        struct candidate *candidate = &survey->candidates[i];
        unsigned field = role->shared_fields[candidate->index];
        uint64_t hash = hash_mix(seed, field ? role_value(role, values, field) : 0);

        candidate->varied += !is_first && previous[candidate->index] != hash;
        row[candidate->index] = previous[candidate->index] = hash;
        /* In the first round all values go in the table, which shows whether they repeat. */
        if (survey->ends < ROUND_LENGTH) {
            open_value(candidate, hash);
            continue;
        }
        store_pending(candidate);
        candidate->pending = hash;
        candidate->has_pending = true;
    }
}

static void take_end(struct key_survey *survey, struct survey_stack *stack,
                     const struct span_role *role, const struct trace_value *values, uint64_t seed)
{
    size_t width = survey->pair->shared.count;
    const uint64_t *latest = NULL;

    survey->ends++;
    if (stack->values.count > width) {
        stack->values.count -= width;
        latest = stack->values.items + stack->values.count;
    } else {
        survey->unbegun++;
        survey->unnested += stack->has_fired;
    }
    for (size_t i = 0; i < survey->count; i++) {
        struct candidate *candidate = &survey->candidates[i];
        unsigned field = role->shared_fields[candidate->index];
        uint64_t nested = latest ? latest[candidate->index] : 0;
        uint64_t hash = field ? hash_mix(seed, role_value(role, values, field)) : nested;

        if (candidate->has_pending && candidate->pending == hash && latest && hash == nested) {
            candidate->has_pending = false;
            candidate->agreed++;
            continue;
        }
        store_pending(candidate);

        uint32_t open = close_value(candidate, hash);
        if (open == 0) {
            candidate->missed++;
            candidate->last_miss = survey->ends;
        } else if (latest && hash == nested) {
            candidate->agreed++;
        } else {
            candidate->crossed++;
            candidate->ambiguous += open > 1;
        }
    }
}

bool key_survey_take(struct key_survey *survey, struct survey_stack *stack,
                     const struct span_role *role, const struct trace_value *values,
                     const struct recorded_process *process)
{
    uint64_t seed = hash_mix(0, process->index + 1);

    if (role->is_end)
        take_end(survey, stack, role, values, seed);
    else
        take_beginning(survey, stack, role, values, seed);
    stack->has_fired = true;
    if (!role->is_end || survey->ends % ROUND_LENGTH != 0)
        return false;
    keep_best(survey);
    return true;
}

bool key_survey_is_open(const struct key_survey *survey)
{
    return survey->count > 0;
}

enum survey_verdict key_survey_judge(const struct key_survey *survey,
                                     struct pair_argument *argument)
{
    if (survey->count == 0)
        return SURVEY_NO_EVIDENCE;

    const struct candidate *best = find_best(survey);
    *argument = survey->pair->shared.items[best->index];
    switch (rate(survey, best)) {
    case CERTAIN_KEY:
    case LIKELY_KEY:
        return SURVEY_KEY;
    case SHOWS_NESTING:
        return SURVEY_NESTS;
    case DOUBTFUL:
        return SURVEY_DOUBT;
    default:
        return SURVEY_NO_EVIDENCE;
    }
}
