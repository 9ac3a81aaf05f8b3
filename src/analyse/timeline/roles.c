#include "analyse/timeline/roles.h"

#include "base/text.h"
#include "trace/added-fields.h"

/* The roles of one pair, which point into the table. */
struct pair_classes {
    VEC(struct span_role *) begins;
    VEC(struct span_role *) ends;
};

static void add_role(span_roles *roles, const struct trace_class *class, struct pair *pair,
                     bool is_end)
{
    if (pair)
        VEC_PUSH(roles, (struct span_role){pair, class, .is_end = is_end});
}

/* A requested pair usually encloses automatic ones, so it begins first and ends last. */
static void add_roles(span_roles *roles, const struct trace_class *class,
                      const struct traced_probe *probe, struct pair_classes *by_pair)
{
    add_role(roles, class, probe->automatic.ends, true);
    add_role(roles, class, probe->requested.ends, true);
    add_role(roles, class, probe->requested.begins, false);
    add_role(roles, class, probe->automatic.begins, false);
    VEC_EACH (role, roles) {
        if (role->is_end)
            VEC_PUSH(&by_pair[role->pair->index].ends, role);
        else
            VEC_PUSH(&by_pair[role->pair->index].begins, role);
    }
}

static bool begins_have(const struct pair_classes *classes, const char *name)
{
    VEC_EACH (role, &classes->begins)
        if (trace_class_field((*role)->class, name))
            return true;
    return false;
}

static bool ends_have(const struct pair_classes *classes, const char *name)
{
    VEC_EACH (role, &classes->ends)
        if (trace_class_field((*role)->class, name))
            return true;
    return false;
}

/* The last request for a span wins. Returns NULL if there is none. */
static const struct pair_argument *find_request(const argument_requests *requests,
                                                const struct pair *pair)
{
    for (size_t i = requests->count; i-- > 0;)
        if (text_equal(requests->items[i].span, pair->name))
            return &requests->items[i].argument;
    return NULL;
}

static void take_tags(const struct span_role *role, const char **key, const char **label)
{
    const struct trace_class *class = role->class;

    if (class->key_field && !*key)
        *key = class->fields[class->key_field - 1].name;
    if (class->label_field && !*label)
        *label = class->fields[class->label_field - 1].name;
}

static void use_tags(struct pair *pair, const struct pair_classes *classes)
{
    struct pair_argument key = {0};

    VEC_EACH (role, &classes->begins)
        take_tags(*role, &key.begin, &pair->label.begin);
    VEC_EACH (role, &classes->ends)
        take_tags(*role, &key.end, &pair->label.end);
    if (pair->label.begin)
        pair->label.end = NULL;

    key = (struct pair_argument){key.begin ?: key.end, key.end ?: key.begin};
    if (begins_have(classes, key.begin) && ends_have(classes, key.end)) {
        pair->key = key;
        pair->key_source = KEY_FROM_TAG;
    }
}

/* Adds a hint that lists the probe's arguments. Returns false. */
static bool hint_arguments(const struct span_role *role, struct error *error)
{
    const struct trace_class *class = role->class;
    AUTO_BUF names = {0};

    for (size_t i = 0; i < class->field_count; i++)
        buf_printf(&names, "%s%s", i ? ", " : "", class->fields[i].name);
    return error_hint(error, "%s has %s", class->name, names.data ?: "no arguments");
}

static bool use_key(struct pair *pair, const struct pair_classes *classes,
                    const struct pair_argument *key, const char *path, struct error *error)
{
    pair->key_source = KEY_FROM_OPTION;
    pair->key = (struct pair_argument){0};
    if (text_equal(key->begin, NO_ARGUMENT) && !begins_have(classes, key->begin))
        return true;
    if (!begins_have(classes, key->begin)) {
        error_set(error, path, "--key: %s has no argument '%s'", pair->begin, key->begin);
        return hint_arguments(classes->begins.items[0], error);
    }
    if (!ends_have(classes, key->end)) {
        error_set(error, path, "--key: %s has no argument '%s'", pair->ends.items[0], key->end);
        return error_hint(error, "if its name differs there, give both: --key=SPAN=BEGIN,END");
    }
    pair->key = *key;
    return true;
}

static bool use_label(struct pair *pair, const struct pair_classes *classes, const char *name,
                      const char *path, struct error *error)
{
    pair->label = (struct pair_argument){0};
    if (begins_have(classes, name))
        pair->label.begin = name;
    else if (ends_have(classes, name))
        pair->label.end = name;
    else if (!text_equal(name, NO_ARGUMENT)) {
        error_set(error, path, "--by: no probe of %s has an argument '%s'", pair->name, name);
        return hint_arguments(classes->begins.items[0], error);
    }
    return true;
}

/* Returns the end's field of the same name or, if neither has the other's name, in that place. */
static const char *find_counterpart(const struct trace_class *begin, size_t field,
                                    const struct trace_class *end)
{
    if (trace_class_field(end, begin->fields[field].name))
        return begin->fields[field].name;
    if (field < end->field_count && !trace_class_field(begin, end->fields[field].name))
        return end->fields[field].name;
    return NULL;
}

static void find_shared(struct pair *pair, const struct pair_classes *classes)
{
    const struct trace_class *begin = classes->begins.items[0]->class;

    VEC_EACH (end, &pair->ends)
        if (text_equal(*end, pair->begin))
            return;
    for (size_t i = 0; i < begin->field_count && pair->shared.count < MAX_SHARED_ARGUMENTS; i++) {
        const char *name = NULL;

        VEC_EACH (end, &classes->ends)
            name = name ?: find_counterpart(begin, i, (*end)->class);
        if (name)
            VEC_PUSH(&pair->shared, (struct pair_argument){begin->fields[i].name, name});
    }
}

static bool choose_arguments(struct pair *pair, const struct pair_classes *classes,
                             const struct span_options *options,
                             const argument_requests *inferred_keys, const char *path,
                             struct error *error)
{
    const struct pair_argument *key = find_request(&options->keys, pair);
    const struct pair_argument *label = find_request(&options->labels, pair);
    const struct pair_argument *inferred = find_request(inferred_keys, pair);

    use_tags(pair, classes);
    if (inferred) {
        pair->key = *inferred;
        pair->key_source = KEY_INFERRED;
    }
    if (key && !use_key(pair, classes, key, path, error))
        return false;
    if (pair->key_source == KEY_NOT_CHOSEN)
        find_shared(pair, classes);
    return !label || use_label(pair, classes, label->begin, path, error);
}

static unsigned find_field(const struct span_role *role, const struct pair_argument *argument)
{
    return trace_class_field(role->class, role->is_end ? argument->end : argument->begin);
}

static void find_fields(struct span_role *role)
{
    const struct pair *pair = role->pair;

    role->key_field = find_field(role, &pair->key);
    /* A pair may have several ends, and each may tag an argument of its own. */
    if (pair->key_source == KEY_FROM_TAG && role->class->key_field)
        role->key_field = role->class->key_field;
    role->label_field = find_field(role, &pair->label);
    if (role->label_field)
        role->label_field = trace_class_shown_field(role->class, role->label_field - 1) + 1;
    for (size_t i = 0; i < pair->shared.count; i++)
        role->shared_fields[i] = find_field(role, &pair->shared.items[i]);
    role->needs_values = role->key_field || role->label_field;
}

static bool check_span_names(const struct probe_table *table, const argument_requests *requests,
                             const char *path, struct error *error)
{
    VEC_EACH (request, requests) {
        if (!probe_table_find_pair(table, request->span)) {
            error_set(error, path, "no span is called '%s'", request->span);
            return error_hint(error, "use a name from the SPAN table of `sdtkit report`");
        }
    }
    return true;
}

bool role_table_fill(struct role_table *roles, struct probe_table *table,
                     const struct selection *selection, const struct span_options *options,
                     const argument_requests *inferred_keys, struct error *error)
{
    AUTO_FREE struct pair_classes *by_pair = xcalloc(table->pairs.count, sizeof *by_pair);
    bool ok = check_span_names(table, &options->keys, selection->path, error) &&
              check_span_names(table, &options->labels, selection->path, error);

    roles->class_count = selection->schema->classes.count;
    roles->by_class = xcalloc(roles->class_count, sizeof *roles->by_class);
    for (size_t id = 0; id < roles->class_count; id++)
        if (table->by_class[id])
            add_roles(&roles->by_class[id], selection->schema->classes.items[id],
                      table->by_class[id], by_pair);
    VEC_EACH (pair, &table->pairs) {
        struct pair_classes *classes = &by_pair[(*pair)->index];

        ok = ok && choose_arguments(*pair, classes, options, inferred_keys, selection->path, error);
        VEC_FREE(&classes->begins);
        VEC_FREE(&classes->ends);
    }
    for (size_t id = 0; id < roles->class_count; id++)
        VEC_EACH (role, &roles->by_class[id])
            find_fields(role);
    return ok;
}

void role_table_free(struct role_table *roles)
{
    for (size_t id = 0; id < roles->class_count; id++)
        VEC_FREE(&roles->by_class[id]);
    free(roles->by_class);
}
