#include "analyse/timeline/pairing.h"

enum {
    /* Fewer unmatched probes than this may be a recursion that the trace's edges cut. */
    SUSPICIOUS_UNMATCHED = 8,
};

void pairing_start(struct pairing *pairing, struct probe_table *table)
{
    *pairing =
        (struct pairing){table, .surveys = xcalloc(table->pairs.count, sizeof *pairing->surveys)};
    pairing->is_concluded = xcalloc(table->pairs.count, sizeof *pairing->is_concluded);
    VEC_EACH (pair, &table->pairs) {
        if ((*pair)->shared.count) {
            pairing->surveys[(*pair)->index] = key_survey_new(*pair);
            pairing->open_count++;
        }
    }
}

void pairing_free(struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->table->pairs.count; i++)
        key_survey_free(pairing->surveys[i]);
    free(pairing->surveys);
    free(pairing->is_concluded);
}

static enum survey_verdict judge(const struct pairing *pairing, const struct pair *pair,
                                 struct pair_argument *argument)
{
    const struct key_survey *survey = pairing->surveys[pair->index];

    return survey ? key_survey_judge(survey, argument) : SURVEY_NO_EVIDENCE;
}

bool pairing_take(struct pairing *pairing, const struct span_hit *hit)
{
    const struct span_role *role = hit->role;
    struct key_survey *survey = pairing->surveys[role->pair->index];
    struct pair_argument argument;

    if (!key_survey_take(survey, &hit->stack->survey, role, hit->values,
                         hit->stack->thread->process))
        return false;
    if (key_survey_judge(survey, &argument) == SURVEY_KEY)
        pairing->settled = role->pair;
    if (!key_survey_is_open(survey)) {
        key_survey_free(survey);
        pairing->surveys[role->pair->index] = NULL;
        pairing->open_count--;
    }
    return true;
}

void pairing_conclude(struct pairing *pairing, const struct pair *pair)
{
    pairing->open_count -= pairing_is_surveying(pairing, pair);
    pairing->is_concluded[pair->index] = true;
}

void pairing_take_gap(struct pairing *pairing)
{
    VEC_EACH (each, &pairing->table->pairs) {
        const struct pair *pair = *each;
        struct key_survey **survey = &pairing->surveys[pair->index];
        struct pair_argument argument;
        enum survey_verdict verdict = judge(pairing, pair, &argument);

        if (!pairing_is_surveying(pairing, pair))
            continue;
        if (verdict == SURVEY_NO_EVIDENCE) {
            key_survey_free(*survey);
            *survey = key_survey_new(pair);
        } else {
            pairing_conclude(pairing, pair);
        }
    }
}

void pairing_list_keys(const struct pairing *pairing, const struct pair *only,
                       argument_requests *keys, struct arena *arena)
{
    VEC_EACH (pair, &pairing->table->pairs) {
        struct pair_argument key;

        if ((only && *pair != only) || judge(pairing, *pair, &key) != SURVEY_KEY)
            continue;
        key = (struct pair_argument){arena_strdup(arena, key.begin), arena_strdup(arena, key.end)};
        VEC_PUSH(keys, (struct argument_request){arena_strdup(arena, (*pair)->name), key});
    }
}

void match_counts_add(struct match_counts *counts, uint64_t matched, uint64_t unbegun,
                      uint64_t unended)
{
    counts->matched += matched;
    counts->unbegun += unbegun;
    counts->more_unbegun += unbegun ? unbegun - 1 : 0;
    counts->more_unended += unended ? unended - 1 : 0;
}

static bool is_suspicious(uint64_t unmatched, const struct match_counts *counts)
{
    return unmatched >= SUSPICIOUS_UNMATCHED && 10 * unmatched > counts->matched + counts->unbegun;
}

static void doubt(const struct pairing *pairing, struct pair *pair, const char *reason,
                  const struct pair_argument *likely_key)
{
    AUTO_BUF key = {0};

    pair_argument_put(&key, likely_key);
    pair->doubt = arena_printf(&pairing->table->arena,
                               "the times of %s are in doubt, since %s; pass --key=%s=%s if that "
                               "identifies a span, or --key=%s=" NO_ARGUMENT " if they nest",
                               pair->name, reason, pair->name, key.data, pair->name);
}

void pairing_judge(const struct pairing *pairing, struct pair *pair,
                   const struct match_counts *counts, bool has_losses)
{
    struct pair_argument argument;
    enum survey_verdict verdict = judge(pairing, pair, &argument);
    bool has_stray_ends = !has_losses && is_suspicious(counts->more_unbegun, counts);

    if (verdict == SURVEY_DOUBT || verdict == SURVEY_KEY)
        doubt(pairing, pair, "its spans seem to overlap or to end in other threads", &argument);
    if (pair->doubt || verdict == SURVEY_NESTS || !has_stray_ends)
        return;
    if (pair->key_source == KEY_INFERRED)
        doubt(pairing, pair, "many ends match no beginning", &pair->key);
    if (pair->key_source == KEY_NOT_CHOSEN && is_suspicious(counts->more_unended, counts))
        doubt(pairing, pair, "its spans seem to end in other threads",
              &(struct pair_argument){"ARGUMENT", "ARGUMENT"});
}
