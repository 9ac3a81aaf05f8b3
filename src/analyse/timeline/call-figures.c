#include "analyse/timeline/call-figures.h"

#include <string.h>

#include "base/order.h"

/* Finds or adds a row. Until calls_finish(), the rows are sorted by their names' addresses. */
static struct call_figures *find(call_table *table, const char *name)
{
    size_t at = BISECT(i, 0, table->count, (uintptr_t)table->items[i].name >= (uintptr_t)name);

    if (at == table->count || table->items[at].name != name)
        VEC_INSERT(table, at, (struct call_figures){.name = name});
    return &table->items[at];
}

void call_figures_add(struct call_figures *figures, const struct call_figures *more)
{
    figures->count += more->count;
    figures->errors += more->errors;
    figures->total += more->total;
    figures->scheduled += more->scheduled;
}

void calls_add(call_table *table, const struct call_figures *more)
{
    call_figures_add(find(table, more->name), more);
}

void calls_merge(call_table *table, const call_table *other)
{
    VEC_EACH (figures, other)
        calls_add(table, figures);
}

static int compare_calls(const void *left, const void *right)
{
    const struct call_figures *a = left, *b = right;

    return compare_numbers(b->total, a->total) ?: strcmp(a->name, b->name);
}

void calls_finish(call_table *table)
{
    VEC_SORT(table, compare_calls);
}
