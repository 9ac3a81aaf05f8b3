/*
 * Works out what each class of events does to spans: which pairs it begins or ends, and which of
 * its fields are their keys and labels.
 */
#pragma once

#include "analyse/timeline/hash-index.h"
#include "analyse/timeline/pairs.h"

enum {
    MAX_SHARED_ARGUMENTS = 12,
};

/* Fields are counted from 1, and 0 means that the class has no such field. */
struct span_role {
    struct pair *pair;
    const struct trace_class *class;
    bool is_end;
    unsigned key_field;
    unsigned label_field;
    uint8_t shared_fields[MAX_SHARED_ARGUMENTS]; /* for each of the pair's `shared` arguments */
    bool needs_values;                           /* it has any of those fields */
};

/* In the order in which they apply. */
typedef VEC(struct span_role) span_roles;

struct role_table {
    span_roles *by_class;
    size_t class_count;
};

/*
 * Also fills in each pair's key, label and shared arguments. Fails if an option names a span or an
 * argument that the trace lacks; the table must be freed even then.
 */
bool role_table_fill(struct role_table *roles, struct probe_table *table,
                     const struct selection *selection, const struct span_options *options,
                     const argument_requests *inferred_keys, struct error *error);
void role_table_free(struct role_table *roles);

/* Returns a number that is the same for equal values: the value itself, or a string's hash. */
static inline uint64_t role_value(const struct span_role *role, const struct trace_value *values,
                                  unsigned field)
{
    const struct trace_value *value = &values[field - 1];

    /* The state tells an unreadable string from an empty one. */
    if (role->class->fields[field - 1].type == TRACE_STRING)
        return hash_text(value->string, value->length) + (value->state == TRACE_STRING_UNREADABLE);
    return value->unsigned_integer;
}
