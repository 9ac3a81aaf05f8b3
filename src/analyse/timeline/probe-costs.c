#include "analyse/timeline/probe-costs.h"

#include "base/text.h"

/* In nanoseconds, rounded from what bench/recording measures. */
enum {
    IN_PROCESS_COST = 20,
    STRING_COST = 20,
    UPROBE_COST = 1000,
    BREAKPOINT_COST = 60000,
};

/* `way` is NULL for a probe that was recorded in process. */
static uint32_t typical_cost(const struct trace_class *class, const char *way)
{
    uint32_t cost = IN_PROCESS_COST;

    if (way)
        return text_equal(way, "uprobe") ? UPROBE_COST : BREAKPOINT_COST;
    for (size_t i = 0; i < class->field_count; i++)
        if (class->fields[i].type == TRACE_STRING)
            cost += STRING_COST;
    return cost;
}

uint32_t *probe_costs_by_class(const struct selection *selection, struct arena *arena)
{
    const struct trace_schema *schema = selection->schema;
    const char *slow_probes = trace_schema_property(schema, "slow_probes");
    struct map ways = {0};

    if (!slow_probes)
        return NULL;
    for (char *rest = arena_strdup(arena, slow_probes), *word; (word = strsep(&rest, " "));) {
        char *equals = strrchr(word, '=');

        if (equals)
            *map_slot(&ways, word, equals - word) = equals + 1;
    }

    uint32_t *costs = arena_alloc(arena, schema->classes.count * sizeof *costs);
    VEC_EACH (each, &schema->classes) {
        const struct trace_class *class = *each;
        bool is_kernel = selection->tasks.kinds[class->id] != NOT_A_KERNEL_EVENT;

        if (!is_kernel && class->id != TRACE_LOSS_CLASS)
            costs[class->id] =
                typical_cost(class, map_get(&ways, class->name, strlen(class->name)));
    }
    map_free(&ways);
    return costs;
}
