#include "scan/binary-facts.h"

struct binary *binary_new(const struct location *location, const struct arch *arch)
{
    struct binary *binary = xcalloc(1, sizeof *binary);

    binary->location = location_copy(location, &binary->arena);
    binary->label = location_label(location, &binary->arena);
    binary->arch = arch;
    return binary;
}

void binary_free(struct binary *binary)
{
    if (!binary)
        return;
    VEC_FREE(&binary->sites);
    VEC_FREE(&binary->sleds);
    VEC_FREE(&binary->semaphore_symbols);
    VEC_FREE(&binary->unnamed_semaphores);
    model_free(&binary->declared);
    arena_free(&binary->arena);
    free(binary);
}
