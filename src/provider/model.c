#include "provider/model.h"

#include <string.h>

struct probe *probe_new(struct model *model, const char *provider, const char *name,
                        const struct argument *arguments, size_t argument_count)
{
    struct probe *probe = arena_alloc(&model->arena, sizeof *probe);
    char *full_name = arena_alloc(&model->arena, strlen(provider) + strlen(name) + 2);
    size_t size = argument_count * sizeof *arguments;

    stpcpy(stpcpy(stpcpy(full_name, provider), ":"), name);
    *probe = (struct probe){
        .provider = provider,
        .name = name,
        .full_name = full_name,
        .description = "",
        .argument_count = argument_count,
        .arguments = memcpy(arena_alloc(&model->arena, size), arguments, size),
        .site_provider = provider,
        .site_name = name,
    };
    return probe;
}

struct probe *model_add(struct model *model, struct probe *probe)
{
    void **slot = map_slot(&model->by_full_name, probe->full_name, strlen(probe->full_name));

    if (*slot)
        return *slot;
    *slot = probe;
    VEC_PUSH(&model->probes, probe);
    return NULL;
}

void put_declared_spelling(struct buf *out, const char *name)
{
    for (const char *hyphen; (hyphen = strchr(name, '-')); name = hyphen + 1) {
        buf_append(out, name, hyphen - name);
        buf_puts(out, "__");
    }
    buf_puts(out, name);
}

/*
 * This is the one rule that matches a site to its declaration. In DTrace's language batch__done
 * declares the probe batch-done, and Rust's usdt crate writes the hyphen into its notes.
 */
const struct probe *model_find(const struct model *model, const char *provider, const char *name)
{
    AUTO_BUF full_name = {0};

    if (!model->by_full_name.count)
        return NULL;
    put_declared_spelling(&full_name, provider);
    buf_putc(&full_name, ':');
    put_declared_spelling(&full_name, name);
    return map_get(&model->by_full_name, full_name.data, full_name.length);
}

struct argument *probe_find_argument(const struct probe *probe, const char *name, size_t length)
{
    for (size_t i = 0; i < probe->argument_count; i++) {
        const char *declared = probe->arguments[i].name;

        if (declared && !strncmp(declared, name, length) && !declared[length])
            return &probe->arguments[i];
    }
    return NULL;
}

void model_free(struct model *model)
{
    VEC_EACH (probe, &model->probes)
        VEC_FREE(&(*probe)->binaries);
    VEC_FREE(&model->probes);
    VEC_FREE(&model->included);
    map_free(&model->by_full_name);
    arena_free(&model->arena);
}

unsigned argument_width(const struct argument *argument, unsigned pointer_size)
{
    if (argument->kind == ARGUMENT_UNKNOWN)
        return 0;
    return argument->size ? argument->size : pointer_size;
}
