/* Skips the round trip to the recorder if no loaded file has a probe to record. */
#include "runtime/agent.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>

// NOLINTBEGIN(performance-no-int-to-ptr)

uint64_t agent_hook_backs[HOOK_COUNT];
static uint64_t vdso, loader;

const struct fast_start_file *fast_start_look_up(const char *path)
{
    struct stat status;
    uint32_t slot;

    if (SYSCALL(newfstatat, AT_FDCWD, path, &status, 0) < 0)
        return NULL;

    struct file_identity identity = file_identity_of(&status);
    return fast_start_find(&agent_fast_start_table, &identity, &slot);
}

static const struct hook_set *hooks_of(const struct fast_start_file *file)
{
    return file && file->hook_set ? &agent_fast_start_table.hook_sets[file->hook_set - 1] : NULL;
}

static bool can_hook(const struct ready_hook *hook, uint64_t bias)
{
    uint8_t *code = (uint8_t *)(hook->address + bias);

    for (size_t i = 0; i < HOOK_JUMP_SIZE; i++)
        if (machine_read_for_writing(&code[i]) != hook->original[i])
            return false;
    return machine_can_jump(code, hook->stub);
}

/* Sets all the hooks, or none. No other thread exists yet. */
static bool set_hooks(const struct hook_set *set, uint64_t bias)
{
    bool is_possible = true;

    if (SYSCALL(mprotect, set->code + bias, set->code_size, PROT_READ | PROT_WRITE | PROT_EXEC) < 0)
        return false;
    for (size_t i = 0; i < HOOK_COUNT; i++)
        if (set->hooks[i].address)
            is_possible &= !agent_hook_backs[i] && can_hook(&set->hooks[i], bias);
    for (size_t i = 0; i < HOOK_COUNT && is_possible; i++) {
        const struct ready_hook *hook = &set->hooks[i];

        if (hook->address) {
            agent_hook_backs[i] = hook->back + bias;
            machine_put_jump((uint8_t *)(hook->address + bias), hook->stub);
        }
    }
    SYSCALL(mprotect, set->code + bias, set->code_size, PROT_READ | PROT_EXEC);
    return is_possible;
}

static const char *loader_name(void)
{
    const ElfW(Phdr) *headers = (const void *)agent_auxiliary(AT_PHDR), *own = NULL, *name = NULL;

    for (uint64_t i = agent_auxiliary(AT_PHNUM); headers && i--;) {
        own = headers[i].p_type == PT_PHDR ? &headers[i] : own;
        name = headers[i].p_type == PT_INTERP ? &headers[i] : name;
    }
    return own && name ? (const char *)headers - own->p_vaddr + name->p_vaddr : NULL;
}

bool fast_start_begin(void)
{
    const struct fast_start_file *program = fast_start_look_up("/proc/self/exe");

    vdso = agent_auxiliary(AT_SYSINFO_EHDR);
    loader = agent_auxiliary(AT_BASE);
    if (!program || program->hook_set || !loader)
        return false;

    const struct hook_set *set = hooks_of(fast_start_look_up(loader_name()));
    if (!set || !set->hooks[HOOK_LOADER].address || !set_hooks(set, loader))
        return false;
    agent.loader_state = set->loader_state ? (const int *)(set->loader_state + loader) : NULL;
    return true;
}

bool fast_start_finish(void)
{
    const struct link_map *program = agent_first_object();
    bool reports_execs = false;

    if (!program || !loader)
        return false;
    for (const struct link_map *map = program->l_next; map; map = map->l_next) {
        if (map->l_addr == vdso || map->l_addr == loader)
            continue;

        /* The name may have come to lead to another file since the loader opened it. */
        const struct fast_start_file *file = fast_start_look_up(map->l_name);
        if (!file || !file->head || !map->l_addr ||
            file->head != head_hash((const uint64_t *)map->l_addr))
            return false;

        const struct hook_set *set = hooks_of(file);
        if (set && !set_hooks(set, map->l_addr))
            return false;
        reports_execs |= set && set->hooks[HOOK_EXECVE].address;
    }
    return reports_execs;
}

// NOLINTEND(performance-no-int-to-ptr)
