/* For processors that have no fast path. */
#include "record/patch/jump.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

const void *jump_agent_image(size_t *size)
{
    *size = 0;
    return NULL;
}

bool jump_from_site(struct stub_space *space, uint64_t agent, const struct jump_site *site,
                    struct rewrite *rewrite)
{
    return false;
}

bool jump_from_hook(struct stub_space *space, uint64_t agent, enum hook hook,
                    const struct code *code, struct rewrite *rewrite)
{
    return false;
}

bool jump_from_syscall(struct stub_space *space, uint64_t agent, const struct object *object,
                       const struct code *code, struct rewrite *rewrite)
{
    return false;
}

bool jump_prepare_hook(enum hook hook, const struct code *code, uint64_t stub,
                       struct ready_hook *ready)
{
    return false;
}

bool jump_leads_to_agent(uint64_t agent, const struct code *code)
{
    return false;
}

bool jump_to_agent(pid_t pid, uint64_t vdso, struct agent_boot boot)
{
    return false;
}
