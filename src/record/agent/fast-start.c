#include "record/agent/fast-start.h"

#include "record/patch/jump.h"

static bool needs_recorder(const struct object *object)
{
    VEC_EACH (target, &object->targets)
        if ((*target)->is_wanted)
            return true;
    return !object->identity.inode || object->bypasses_libc || object->hides_mappings ||
           object->checks_leaks || object->hides_its_program;
}

/* Returns false unless one segment has them all. */
static bool find_code(const struct object *object, uint64_t address, struct hook_set *set)
{
    VEC_EACH (load, &object->loads) {
        if (!set->code_size && address - load->p_vaddr < load->p_filesz &&
            load->p_flags == (PF_R | PF_X)) {
            set->code = load->p_vaddr & -(uint64_t)AGENT_PAGE;
            set->code_size = load->p_vaddr + load->p_filesz - set->code;
        }
    }
    return address - set->code < set->code_size;
}

static bool prepare_hooks(const struct shared *shared, const struct object *object,
                          struct hook_set *set)
{
    *set = (struct hook_set){.loader_state = object->loader_state};
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++) {
        const struct code *code = &object->hooks[hook];
        struct ready_hook *ready = &set->hooks[hook];

        if (!code->address || (hook_is_for_rings(hook) && !shared->ring_count))
            continue;
        if (!find_code(object, code->address, set) ||
            !jump_prepare_hook(hook, code, ready->stub - (uint8_t *)shared->code, ready))
            return false;
    }
    return true;
}

static bool has_hooks(const struct object *object)
{
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
        if (object->hooks[hook].address)
            return true;
    return false;
}

static uint64_t read_head(const struct instance *instance, int memory)
{
    const GElf_Phdr *first = instance->object->loads.items;
    uint64_t words[HEAD_WORDS];

    if (first->p_vaddr || !(first->p_flags & PF_R) ||
        !memory_get(memory, instance->bias, words, sizeof words))
        return 0;
    return head_hash(words);
}

void fast_start_follow_leaves(struct fast_start *fast_start, const struct shared *shared)
{
    fast_start->follows_leaves = true;
    __atomic_store_n(&shared->control->skips_leaves, false, __ATOMIC_SEQ_CST);
}

/* A leaf runs the system's loader and C library, so those must be known to need no recorder. */
static void judge_leaves(struct fast_start *fast_start, const struct shared *shared,
                         const struct object *object)
{
    bool is_libc = object->hooks[HOOK_EXECVE].address && !object->is_loader;

    if (!object->is_system || !(is_libc || object->is_loader))
        return;
    if (needs_recorder(object))
        fast_start_follow_leaves(fast_start, shared);
    else if (is_libc && !fast_start->follows_leaves)
        __atomic_store_n(&shared->control->skips_leaves, true, __ATOMIC_RELAXED);
}

void fast_start_offer(struct fast_start *fast_start, const struct shared *shared,
                      const struct instance *instance, int memory)
{
    struct object *object = instance->object;
    struct fast_start_table *table = shared->fast_start_table;
    struct fast_start_file file = {.identity = object->identity, .is_leaf = object->is_leaf};
    uint32_t slot;

    judge_leaves(fast_start, shared, object);
    if (!table || object->was_offered || fast_start->file_count == MAX_FAST_START_FILES ||
        needs_recorder(object))
        return;
    object->was_offered = true;
    file.head = read_head(instance, memory);
    if (has_hooks(object)) {
        /* A static program may have hooks too, but always needs the recorder. */
        if (object->is_static || fast_start->hook_set_count == MAX_HOOK_SETS ||
            !prepare_hooks(shared, object, &table->hook_sets[fast_start->hook_set_count]))
            return;
        file.hook_set = ++fast_start->hook_set_count;
    }
    fast_start_find(table, &file.identity, &slot);
    table->files[fast_start->file_count++] = file;
    __atomic_store_n(&table->slots[slot], fast_start->file_count, __ATOMIC_RELEASE);
}
