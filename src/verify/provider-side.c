#include "verify/provider-side.h"

#include "verify/baseline.h"

enum {
    ASSUMED_POINTER_SIZE = 8, /* where no processor is known */
};

static struct site make_site(struct binary *binary, const struct probe *probe)
{
    unsigned pointer_size = binary->arch->pointer_size;
    struct operand *operands =
        arena_alloc(&binary->arena, probe->argument_count * sizeof *operands);

    for (size_t i = 0; i < probe->argument_count; i++) {
        const struct argument *argument = &probe->arguments[i];

        /* Headers differ in how they pass a float, so its width is left unstated. */
        if (argument->kind == ARGUMENT_FLOAT)
            continue;
        operands[i].size =
            argument_width(argument, pointer_size ? pointer_size : ASSUMED_POINTER_SIZE);
        operands[i].is_signed = argument->is_signed;
    }
    return (struct site){
        .provider = probe->provider,
        .name = probe->name,
        .full_name = probe->full_name,
        .operands = operands,
        .operand_count = probe->argument_count,
        .declaration = probe,
    };
}

static void add_processor(struct scanned_file *file, const struct model *model,
                          const struct arch *arch)
{
    VEC_EACH (known, &file->binaries)
        if ((*known)->arch == arch)
            return;

    struct binary *binary = binary_new(&file->location, arch);
    VEC_EACH (probe, &model->probes)
        VEC_PUSH(&binary->sites, make_site(binary, *probe));
    VEC_PUSH(&file->binaries, binary);
}

void provider_side_add(struct set *set, const char *path, const struct model *model,
                       const struct set *other)
{
    struct scanned_file file = {.kind = FILE_CODE, .location.file = path, .path = path};

    VEC_EACH (each, &other->files)
        VEC_EACH (binary, &(*each)->binaries)
            add_processor(&file, model, (*binary)->arch);
    if (!file.binaries.count)
        add_processor(&file, model, &unstated_arch);
    set_add_file(set, &file);
    scanned_file_clear(&file);
}
