#include "record/patch/update.h"

#include <errno.h>

enum {
    MAX_ROUNDS = 4,
};

/* Works out where the whole file is from one mapping of its code. */
static void place(struct instance *instance, struct object *object, const struct mapping *mapping)
{
    VEC_EACH (load, &object->loads) {
        if (load->p_flags & PF_X && mapping->offset < load->p_offset + load->p_filesz &&
            load->p_offset < mapping->offset + (mapping->end - mapping->start)) {
            const GElf_Phdr *last = &object->loads.items[object->loads.count - 1];

            instance->object = object;
            instance->bias = mapping->start - mapping->offset + load->p_offset - load->p_vaddr;
            instance->start = instance->bias + object->loads.items[0].p_vaddr;
            instance->end = instance->bias + last->p_vaddr + last->p_memsz;
            return;
        }
    }
}

/* Adds the instances that are still there, and then the new ones. Returns how many were kept. */
static size_t find_instances(const struct patcher *patcher, const struct update *update,
                             const struct maps *maps, struct address_space *address_space)
{
    VEC_EACH (instance, &update->address_space->instances)
        if (instance_is_mapped(*instance, maps))
            VEC_PUSH(&address_space->instances, *instance);

    size_t kept = address_space->instances.count;
    VEC_EACH (mapping, &maps->list) {
        if (!mapping_may_have_probes(mapping) || address_space_has_mapping(address_space, mapping))
            continue;

        struct object *object = objects_find(patcher->objects, update->tid, maps, mapping);
        struct instance *instance = xcalloc(1, sizeof *instance);
        *instance = (struct instance){.inode = mapping->inode, mapping->start, mapping->end};
        if (object)
            place(instance, object, mapping);
        if (instance->object && update->is_start && update->pid == patcher->command_pid)
            object->is_command = true;
        if (object && object->hides_its_program)
            untraced_add(patcher->untraced, update->pid, NULL, object->hides_its_program);
        VEC_PUSH(&address_space->instances, instance);
    }
    return kept;
}

static void take_regions(struct address_space *address_space, const struct update *update)
{
    struct load_request *request = update->request;

    VEC_EACH (region, &update->address_space->regions)
        VEC_PUSH(&address_space->regions, *region);
    for (size_t i = 0; request && i < request->region_count && i < MAX_REGIONS; i++)
        VEC_PUSH(&address_space->regions, request->regions[i]);
    if (request)
        request->region_count = 0;
}

static void prepare_space(struct stub_space *space, const struct address_space *address_space,
                          size_t kept)
{
    VEC_EACH (region, &address_space->regions)
        stub_space_add_region(space, *region);
    for (size_t i = 0; i < kept && address_space->instances.items; i++)
        VEC_EACH (stub, &address_space->instances.items[i]->stubs)
            stub_space_mark_used(space, stub->address, stub->size);
}

static bool ask_for_regions(struct load_request *request, const struct stub_space *space)
{
    uint64_t heap = stub_space_heap_needed(space);
    size_t count = 0;

    request->heap = heap ? proc_memory_bounds(space->pid) : (struct prctl_mm_map){0};
    request->heap.start_brk = request->heap.brk = heap;
    VEC_EACH (own, &space->regions)
        if (own->is_new)
            request->regions[count++] = own->region;
    request->region_count = count;
    return count;
}

/* A static program that lacks one of these has lost some of its symbols. */
static bool has_hooks_for_malloc(const struct object *object)
{
    const struct code *hooks = object->hooks;

    return hooks[HOOK_MMAP].address && hooks[HOOK_MUNMAP].address && hooks[HOOK_MREMAP].address &&
           hooks[HOOK_MPROTECT].address && hooks[HOOK_MADVISE].address;
}

/* Returns 0 unless the agent will hear of every change that the C library makes to mappings. */
static uint64_t find_rseq_offset(const struct address_space *address_space)
{
    uint64_t address = 0;

    VEC_EACH (each, &address_space->instances) {
        const struct instance *instance = *each;
        const struct object *object = instance->object;

        if (!object)
            continue;
        if (instance->hides_mappings || object->hides_mappings)
            return 0;

        /* A C library that is not loaded yet will get all its hooks, or be reported. */
        bool is_watched =
            object->is_static ? has_hooks_for_malloc(object) : instance->reports_loads;
        if (object->rseq_offset && is_watched && !address)
            address = object->rseq_offset + instance->bias;
    }
    return address;
}

static void summarise(struct address_space *address_space)
{
    address_space->rseq_offset = find_rseq_offset(address_space);
    VEC_EACH (each, &address_space->instances) {
        const struct instance *instance = *each;

        if (!instance->object)
            continue;
        if (instance->object->is_loader && instance->object->loader_state)
            address_space->loader_state = instance->object->loader_state + instance->bias;
        address_space->has_jump_sites |= instance->patches.count > instance->hook_count;
        address_space->has_traps |= instance_has_traps(instance, 0);
        address_space->has_trap_sites |= instance_has_traps(instance, instance->hook_count);
        address_space->checks_leaks |= instance->object->checks_leaks;
        address_space->misses_loads |= instance->object->hides_its_loader;
    }
}

static bool needs_ptrace(const struct address_space *address_space, size_t kept, bool is_start)
{
    bool has_loader = false, reports_execs = false, must_hold = false;

    for (size_t i = 0; i < address_space->instances.count; i++) {
        const struct instance *instance = address_space->instances.items[i];

        if (!instance->object)
            continue;
        has_loader |= instance->reports_loads && instance->object->is_loader;
        reports_execs |= instance->reports_execs;
        must_hold |= i >= kept && (instance->misses_syscalls || instance_has_traps(instance, 0));
    }
    if (must_hold)
        return true;
    /* At the start the C library is not loaded yet, so it is enough that its load will be seen. */
    return !reports_execs && !(is_start && has_loader);
}

void update_give_up(const struct patcher *patcher, const struct update *update, const char *reason)
{
    if (!proc_has_exited(update->tid))
        untraced_add(patcher->untraced, update->pid, NULL, reason);
}

static void tell_what_is_patched(struct load_request *request,
                                 const struct address_space *address_space)
{
    size_t count = 0;

    VEC_EACH (instance, &address_space->instances) {
        uint64_t start = UINT64_MAX, end = 0;

        VEC_EACH (patch, &(*instance)->patches) {
            start = patch->address < start ? patch->address : start;
            if (patch->address + patch->rewrite.end > end)
                end = patch->address + patch->rewrite.end;
        }
        if (end && count < MAX_REGIONS)
            request->regions[count++] = (struct region){start, end - start, false};
    }
    request->patched_count = count;
}

/* Returns how many of the address space's instances are not new. */
static size_t propose(const struct patcher *patcher, const struct update *update,
                      struct address_space *address_space, int memory)
{
    struct proposal *proposal = &patcher->address_spaces->proposal;
    const struct load_request *request = update->request;
    struct patching patching = {&proposal->space, &proposal->maps, memory,
                                request ? request->agent : 0, patcher->has_rings};
    size_t kept = find_instances(patcher, update, &proposal->maps, address_space);

    proposal->space = (struct stub_space){
        update->tid, &proposal->maps,
        .new_allowed = request && request->round < MAX_ROUNDS ? MAX_REGIONS : 0,
        .can_move_heap = request && update->is_start && !request->is_heap_fixed};
    objects_announce(patcher->objects);
    prepare_space(&proposal->space, address_space, kept);
    for (size_t i = kept; i < address_space->instances.count; i++)
        if (address_space->instances.items[i]->object)
            instance_plan(address_space->instances.items[i], &patching);
    return kept;
}

static void postpone(struct proposal *proposal, struct address_space *address_space, size_t kept)
{
    for (size_t i = kept; i < address_space->instances.count; i++)
        VEC_PUSH(&proposal->instances, address_space->instances.items[i]);
    address_space->instances.count = kept;
    summarise(address_space);
}

static bool is_granted(const struct proposal *proposal, const struct update *update)
{
    return update->request && update->address_space == proposal->asking &&
           update->tid == proposal->space.pid &&
           update->request->region_count == proposal->asked_count;
}

/* Resumes the postponed plan. Returns how many of the instances are not new. */
static size_t take_up(struct proposal *proposal, struct address_space *address_space)
{
    VEC_EACH (instance, &proposal->asking->instances)
        VEC_PUSH(&address_space->instances, *instance);
    VEC_EACH (instance, &proposal->instances)
        VEC_PUSH(&address_space->instances, *instance);
    proposal->instances.count = 0;
    return proposal->asking->instances.count;
}

enum update_result update_prepare(const struct patcher *patcher, const struct update *update,
                                  struct prepared_update *prepared)
{
    struct proposal *proposal = &patcher->address_spaces->proposal;
    struct load_request *request = update->request;
    struct address_space *address_space = address_spaces_add(patcher->address_spaces);
    bool is_planned = is_granted(proposal, update);

    if (!is_planned)
        proposal_withdraw(proposal);
    take_regions(address_space, update);
    address_space->made_for = update->pid;
    address_space->is_for_agent = request != NULL;
    patcher->address_spaces->growth += sizeof *address_space +
                                       address_space->regions.count * sizeof(struct region) +
                                       update->address_space->instances.count * sizeof(void *);

    int memory = memory_open(update->tid);
    *prepared = (struct prepared_update){.address_space = address_space, .memory = memory};
    if (memory < 0 || (!is_planned && !maps_read(&proposal->maps, update->tid))) {
        if (errno == EACCES || errno == EPERM)
            update_give_up(patcher, update, "its memory is closed to other processes");
        return UPDATE_FAILED;
    }
    /* The sender was checked, but could have run a set-user-ID program before its memory was open.
     */
    if (request && !patcher->may_patch(patcher->context, update->tid))
        return UPDATE_FAILED;

    size_t kept = is_planned ? take_up(proposal, address_space)
                             : propose(patcher, update, address_space, memory);
    proposal->asking = NULL;
    if (!is_planned && request && ask_for_regions(request, &proposal->space)) {
        proposal->asking = address_space;
        proposal->asked_count = request->region_count;
        postpone(proposal, address_space, kept);
        return UPDATE_POSTPONED;
    }
    prepared->first_new = kept;
    prepared->writes_code = proposal->space.writes.count > 0;
    for (size_t i = kept; i < address_space->instances.count; i++)
        prepared->writes_code |= address_space->instances.items[i]->patches.count > 0;
    return UPDATE_READY;
}

bool update_write_stubs(const struct patcher *patcher, const struct update *update,
                        struct prepared_update *prepared)
{
    struct proposal *proposal = &patcher->address_spaces->proposal;
    struct address_space *address_space = prepared->address_space;

    if (!stub_space_write(&proposal->space, prepared->memory)) {
        update_give_up(patcher, update,
                       "its code cannot be written, as when a debugger has it on Linux 7.1");
        postpone(proposal, address_space, prepared->first_new);
        return false;
    }
    summarise(address_space);
    prepared->needs_ptrace = needs_ptrace(address_space, prepared->first_new, update->is_start);
    return true;
}

void update_arm(const struct patcher *patcher, const struct update *update,
                const struct prepared_update *prepared, const char *trap_failure)
{
    const struct address_space *address_space = prepared->address_space;
    struct address_spaces *all = patcher->address_spaces;

    for (size_t i = prepared->first_new; i < address_space->instances.count; i++) {
        struct instance *instance = address_space->instances.items[i];

        instance_arm(instance, prepared->memory, trap_failure);
        VEC_PUSH(&all->instances, instance);
        all->growth += sizeof *instance + instance->patches.count * sizeof(struct patch);
    }
    if (update->request)
        tell_what_is_patched(update->request, address_space);
}

void update_report_missed_loads(const struct patcher *patcher, pid_t pid,
                                const struct address_space *address_space)
{
    AUTO_MAPS maps = {0};

    maps_read(&maps, pid);
    VEC_EACH (mapping, &maps.list) {
        const struct object *object =
            mapping_may_have_probes(mapping) && !address_space_has_mapping(address_space, mapping)
                ? objects_find(patcher->objects, pid, &maps, mapping)
                : NULL;

        objects_announce(patcher->objects);
        for (size_t i = 0; object && i < object->targets.count; i++)
            if (object->targets.items[i]->is_wanted)
                untraced_add(
                    patcher->untraced, pid, NULL,
                    "it is static and stripped, so the libraries that it loaded were not seen");
    }
}
