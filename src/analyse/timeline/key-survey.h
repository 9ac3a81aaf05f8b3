/*
 * Finds out whether a pair without a key needs one. While the matcher takes its spans to nest, the
 * survey follows each argument that the two probes share, and counts how often an end has the value
 * of its thread's latest beginning, of another open one, or of none.
 */
#pragma once

#include "analyse/timeline/roles.h"

/* One thread's open beginnings of one pair. A zeroed value has none. */
struct survey_stack {
    /* Rows of one value for each shared argument. The first repeats the latest beginning. */
    VEC(uint64_t) values;
    bool has_fired;
};

static inline void survey_stack_clear(struct survey_stack *stack)
{
    stack->values.count = 0;
    stack->has_fired = false;
}

enum survey_verdict {
    SURVEY_NO_EVIDENCE,
    SURVEY_NESTS, /* an argument shows that the spans nest */
    SURVEY_DOUBT, /* an argument suggests that they do not, but cannot be trusted as a key */
    SURVEY_KEY,
};

struct key_survey;

/* The pair must have shared arguments. */
NEVER_NULL struct key_survey *key_survey_new(const struct pair *pair);
/* Accepts NULL. */
void key_survey_free(struct key_survey *survey);

/* Returns true if there is now so much evidence that the verdict is unlikely to change. */
bool key_survey_take(struct key_survey *survey, struct survey_stack *stack,
                     const struct span_role *role, const struct trace_value *values,
                     const struct recorded_process *process);
/* Whether any argument may yet turn out to be a key. */
bool key_survey_is_open(const struct key_survey *survey);
/* `argument` is set to the one that the verdict is about. */
enum survey_verdict key_survey_judge(const struct key_survey *survey,
                                     struct pair_argument *argument);
