#include "verify/uses.h"

void use_index_add(struct use_index *index, const char *name, struct use use)
{
    void **slot = name_slot(&index->by_name, name);
    struct use_list *list = *slot;

    if (!list) {
        *slot = list = xcalloc(1, sizeof *list);
        list->name = name;
        VEC_PUSH(&index->lists, list);
    }
    VEC_PUSH(&list->uses, use);
}

const struct use_list *use_index_find(const struct use_index *index, const char *name)
{
    return name_get(&index->by_name, name);
}

void use_index_free(struct use_index *index)
{
    VEC_EACH (list, &index->lists) {
        VEC_FREE(&(*list)->uses);
        free(*list);
    }
    VEC_FREE(&index->lists);
    map_free(&index->by_name);
}

struct location use_location(const struct use *use)
{
    const struct probe *probe = use->site->declaration;

    if (!probe || !probe->line)
        return use->binary->location;
    return (struct location){.file = probe->file, .line = probe->line, .column = probe->column};
}

bool use_is_live(const struct use *use)
{
    return use->site->place != SITE_DEAD && use->file->spare == NOT_SPARE;
}

bool use_is_live_on(const struct use *use, const struct arch *arch)
{
    return use_is_live(use) && (!arch || use->binary->arch == arch);
}

struct uses uses_of(const struct use_list *list)
{
    return list ? (struct uses){list->uses.items, list->uses.count} : (struct uses){0};
}

struct uses uses_in_file(const struct use_list *list, size_t start)
{
    struct uses run = {list->uses.items + start, 1};

    while (start + run.count < list->uses.count && run.items[run.count].file == run.items->file)
        run.count++;
    return run;
}

struct uses uses_in_binary(const struct use_list *list, size_t start)
{
    struct uses run = {list->uses.items + start, 1};

    while (start + run.count < list->uses.count && run.items[run.count].binary == run.items->binary)
        run.count++;
    return run;
}
