#include "record/patch/address-space.h"

#include <errno.h>
#include <string.h>

#include "base/map.h"
#include "base/order.h"
#include "record/session/session.h"

enum {
    MAX_ROUNDS = 4,
};

static struct layout *add_layout(struct layouts *layouts)
{
    struct layout *layout = xcalloc(1, sizeof *layout);

    layout->number = layouts->next_number++;
    VEC_PUSH(&layouts->list, layout);
    return layout;
}

static struct layout *find_layout(const struct layouts *layouts, uint32_t number)
{
    struct layout *const *list = layouts->list.items;
    size_t at = BISECT(i, 0, layouts->list.count, list[i]->number >= number);

    return at < layouts->list.count && list[at]->number == number ? list[at] : NULL;
}

const struct layout *layouts_get(struct layouts *layouts, uint32_t number)
{
    if (!layouts->list.count)
        return add_layout(layouts);

    const struct layout *layout = find_layout(layouts, number);
    return layout ? layout : layouts->list.items[0];
}

static void layout_free(struct layout *layout)
{
    VEC_FREE(&layout->instances);
    VEC_FREE(&layout->regions);
    free(layout);
}

void layouts_keep(struct layouts *layouts, uint32_t number)
{
    struct layout *layout = find_layout(layouts, number);

    if (layout)
        layout->is_kept = true;
}

static void drop_unused_instances(struct layouts *layouts)
{
    struct map used = {0};
    size_t count = 0;

    VEC_EACH (layout, &layouts->list)
        VEC_EACH (instance, &(*layout)->instances)
            *map_slot(&used, (const char *)instance, sizeof(void *)) = *instance;
    VEC_EACH (instance, &layouts->instances) {
        if (map_get(&used, (const char *)instance, sizeof(void *)))
            layouts->instances.items[count++] = *instance;
        else
            instance_free(*instance);
    }
    layouts->instances.count = count;
    map_free(&used);
}

void layouts_drop_unkept(struct layouts *layouts)
{
    size_t count = 0;

    layouts_keep(layouts, 0);
    if (layouts->proposal.asking)
        layouts_keep(layouts, layouts->proposal.asking->number);
    VEC_EACH (each, &layouts->list) {
        struct layout *layout = *each;

        /* One sweep can miss a process that is forked meanwhile, by a parent that then ends. */
        if (!layout->is_kept && layout->was_missed) {
            layout_free(layout);
            continue;
        }
        layout->was_missed = !layout->is_kept;
        layout->is_kept = false;
        layouts->list.items[count++] = layout;
    }
    layouts->list.count = count;
    layouts->growth = 0;
    drop_unused_instances(layouts);
}

static void withdraw(struct proposal *proposal)
{
    VEC_EACH (instance, &proposal->instances)
        instance_free(*instance);
    VEC_FREE(&proposal->instances);
    space_free(&proposal->space);
    proposal->space = (struct space){0};
    proposal->asking = NULL;
}

void layouts_free(struct layouts *layouts)
{
    VEC_EACH (layout, &layouts->list)
        layout_free(*layout);
    VEC_EACH (instance, &layouts->instances)
        instance_free(*instance);
    withdraw(&layouts->proposal);
    maps_free(&layouts->proposal.maps);
    VEC_FREE(&layouts->list);
    VEC_FREE(&layouts->instances);
}

const struct patch *layout_patch_at(const struct layout *layout, uint64_t address,
                                    const struct instance **instance)
{
    VEC_EACH (each, &layout->instances) {
        if (address >= (*each)->start && address < (*each)->end) {
            *instance = *each;
            return instance_patch_at(*each, address);
        }
    }
    return NULL;
}

static bool is_in_place(const struct patch *patch, int memory)
{
    const struct rewrite *rewrite = &patch->rewrite;
    size_t size = rewrite->end - rewrite->start;
    uint8_t present[sizeof rewrite->bytes];

    return memory_get(memory, patch->address + rewrite->start, present, size) &&
           !memcmp(present, rewrite->bytes + rewrite->start, size);
}

uint64_t layout_first_patched(const struct layout *layout, int memory, uint64_t start, uint64_t end)
{
    VEC_EACH (instance, &layout->instances) {
        /* Sites are in falling order, and the lowest that is found spares reading the others. */
        for (size_t i = (*instance)->patches.count; i--;) {
            const struct patch *patch = &(*instance)->patches.items[i];
            uint64_t first = patch->address + patch->rewrite.start;

            /* Its file may have been unloaded just now, and the address used again. */
            if (first < end && patch->address + patch->rewrite.end > start &&
                is_in_place(patch, memory))
                end = first < start ? start : first & -(uint64_t)AGENT_PAGE;
        }
    }
    return end;
}

static bool is_wanted_trap(const struct patch *patch)
{
    for (size_t i = 0; patch->way == WAY_TRAP && i < patch->target_count; i++)
        if (patch_arms(patch, i) && patch->targets[i]->is_wanted && !patch->targets[i]->failure &&
            !patch->targets[i]->site->is_sled)
            return true;
    return false;
}

bool layout_has_lost_traps(const struct layout *layout, int memory)
{
    uint64_t checked_page = 0;
    uint8_t byte;

    VEC_EACH (instance, &layout->instances) {
        VEC_EACH (patch, &(*instance)->patches) {
            if (patch->address / AGENT_PAGE == checked_page || !is_wanted_trap(patch))
                continue;
            checked_page = patch->address / AGENT_PAGE;
            if (!is_in_place(patch, memory) && memory_get(memory, patch->address, &byte, 1))
                return true;
        }
    }
    return false;
}

static bool is_part_of(const struct mapping *mapping, const struct instance *instance)
{
    return mapping->inode == instance->inode && mapping->start < instance->end &&
           instance->start < mapping->end;
}

static bool is_still_mapped(const struct maps *maps, const struct instance *instance)
{
    for (const struct mapping *mapping = maps_from(maps, instance->start);
         mapping && mapping < maps->list.items + maps->list.count && mapping->start < instance->end;
         mapping++)
        if (is_part_of(mapping, instance))
            return true;
    return false;
}

static bool is_known(const struct layout *layout, const struct mapping *mapping)
{
    VEC_EACH (instance, &layout->instances)
        if (is_part_of(mapping, *instance))
            return true;
    return false;
}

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
static size_t find_instances(struct session *session, const struct update *update,
                             const struct maps *maps, struct layout *layout)
{
    VEC_EACH (instance, &update->layout->instances)
        if (is_still_mapped(maps, *instance))
            VEC_PUSH(&layout->instances, *instance);

    size_t kept = layout->instances.count;
    VEC_EACH (mapping, &maps->list) {
        if (!mapping_may_have_probes(mapping) || is_known(layout, mapping))
            continue;

        struct object *object = objects_find(&session->objects, update->tid, maps, mapping);
        struct instance *instance = xcalloc(1, sizeof *instance);
        *instance = (struct instance){.inode = mapping->inode, mapping->start, mapping->end};
        if (object)
            place(instance, object, mapping);
        if (instance->object && update->is_start && update->pid == session->pid)
            object->is_command = true;
        if (object && object->hides_its_program)
            session_escape(session, update->pid, NULL, object->hides_its_program);
        VEC_PUSH(&layout->instances, instance);
    }
    return kept;
}

static void take_regions(struct layout *layout, const struct update *update)
{
    struct load_request *request = update->request;

    VEC_EACH (region, &update->layout->regions)
        VEC_PUSH(&layout->regions, *region);
    for (size_t i = 0; request && i < request->region_count && i < MAX_REGIONS; i++)
        VEC_PUSH(&layout->regions, request->regions[i]);
    if (request)
        request->region_count = 0;
}

static void prepare_space(struct space *space, const struct layout *layout, size_t kept)
{
    VEC_EACH (region, &layout->regions)
        space_add_region(space, *region);
    for (size_t i = 0; i < kept && layout->instances.items; i++)
        VEC_EACH (stub, &layout->instances.items[i]->stubs)
            space_mark_used(space, stub->address, stub->size);
}

static bool ask_for_regions(struct load_request *request, const struct space *space)
{
    uint64_t heap = space_heap_needed(space);
    size_t count = 0;

    request->heap = heap ? proc_memory_bounds(space->pid) : (struct prctl_mm_map){0};
    request->heap.start_brk = request->heap.brk = heap;
    VEC_EACH (own, &space->regions)
        if (own->is_new)
            request->regions[count++] = own->region;
    request->region_count = count;
    return count;
}

static void summarise(struct layout *layout)
{
    VEC_EACH (each, &layout->instances) {
        const struct instance *instance = *each;

        if (!instance->object)
            continue;
        if (instance->object->is_loader && instance->object->loader_state)
            layout->loader_state = instance->object->loader_state + instance->bias;
        layout->has_jump_sites |= instance->patches.count > instance->hook_count;
        layout->has_traps |= instance_has_traps(instance, 0);
        layout->has_trap_sites |= instance_has_traps(instance, instance->hook_count);
        layout->checks_leaks |= instance->object->checks_leaks;
        layout->misses_loads |= instance->object->is_static && !instance->object->bypasses_libc &&
                                !instance->object->hooks[HOOK_LOADER].address;
    }
}

static bool needs_holding(const struct layout *layout, size_t kept, bool is_start)
{
    bool has_loader = false, reports_execs = false, must_hold = false;

    for (size_t i = 0; i < layout->instances.count; i++) {
        const struct instance *instance = layout->instances.items[i];

        if (!instance->object)
            continue;
        has_loader |= instance->reports_loads && instance->object->is_loader;
        reports_execs |= instance->reports_execs;
        must_hold |=
            i >= kept && (instance->object->bypasses_libc || instance_has_traps(instance, 0));
    }
    return must_hold || !(is_start ? has_loader : reports_execs);
}

/* The thread is waiting for us, so if it has been killed meanwhile, nothing is missed. */
static void give_up(struct session *session, const struct update *update, const char *reason)
{
    if (!proc_has_exited(update->tid))
        session_escape(session, update->pid, NULL, reason);
}

static void arm(struct session *session, const struct update *update, struct layout *layout,
                size_t kept, int memory)
{
    const char *trap_failure = NULL;

    summarise(layout);
    if (needs_holding(layout, kept, update->is_start) &&
        !tracees_hold(session, update->pid, layout)) {
        trap_failure = "it needs a breakpoint, and ptrace was refused";
        give_up(session, update,
                "ptrace was refused, so the programs that it starts are not followed");
    }
    for (size_t i = kept; i < layout->instances.count; i++) {
        instance_arm(layout->instances.items[i], memory, trap_failure);
        VEC_PUSH(&session->layouts.instances, layout->instances.items[i]);
        session->layouts.growth += sizeof(struct instance) +
                                   layout->instances.items[i]->patches.count * sizeof(struct patch);
        if (layout->instances.items[i]->object)
            quiet_offer(&session->quiet, &session->shared, layout->instances.items[i], memory);
    }
}

static void tell_what_is_patched(struct load_request *request, const struct layout *layout)
{
    size_t count = 0;

    VEC_EACH (instance, &layout->instances) {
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

/* Returns how many of the layout's instances are not new. */
static size_t propose(struct session *session, const struct update *update, struct layout *layout,
                      int memory)
{
    struct proposal *proposal = &session->layouts.proposal;
    const struct load_request *request = update->request;
    struct patching patching = {&proposal->space, &proposal->maps, memory,
                                request ? request->agent : 0, session->shared.ring_count};
    size_t kept = find_instances(session, update, &proposal->maps, layout);

    proposal->space =
        (struct space){update->tid, &proposal->maps,
                       .new_allowed = request && request->round < MAX_ROUNDS ? MAX_REGIONS : 0,
                       .can_move_heap = request && update->is_start && !request->is_heap_fixed};
    session_announce(session);
    prepare_space(&proposal->space, layout, kept);
    for (size_t i = kept; i < layout->instances.count; i++)
        if (layout->instances.items[i]->object)
            instance_plan(layout->instances.items[i], &patching);
    return kept;
}

static void postpone(struct proposal *proposal, struct layout *layout, size_t kept)
{
    for (size_t i = kept; i < layout->instances.count; i++)
        VEC_PUSH(&proposal->instances, layout->instances.items[i]);
    layout->instances.count = kept;
    summarise(layout);
}

static bool is_granted(const struct proposal *proposal, const struct update *update)
{
    return update->request && update->layout == proposal->asking &&
           update->tid == proposal->space.pid &&
           update->request->region_count == proposal->asked_count;
}

/* Returns as propose() does. */
static size_t take_up(struct proposal *proposal, struct layout *layout)
{
    VEC_EACH (instance, &proposal->asking->instances)
        VEC_PUSH(&layout->instances, *instance);
    VEC_EACH (instance, &proposal->instances)
        VEC_PUSH(&layout->instances, *instance);
    proposal->instances.count = 0;
    return proposal->asking->instances.count;
}

void layout_update(struct session *session, struct update *update)
{
    struct proposal *proposal = &session->layouts.proposal;
    struct load_request *request = update->request;
    struct layout *layout = add_layout(&session->layouts);
    bool is_planned = is_granted(proposal, update);

    if (!is_planned)
        withdraw(proposal);
    take_regions(layout, update);
    layout->made_for = update->pid;
    session->layouts.growth += sizeof *layout + layout->regions.count * sizeof(struct region) +
                               update->layout->instances.count * sizeof(void *);

    AUTO_CLOSE memory = memory_open(update->tid);
    if (memory < 0 || (!is_planned && !maps_read(&proposal->maps, update->tid))) {
        if (errno == EACCES || errno == EPERM)
            give_up(session, update, "its memory is closed to other processes");
        return;
    }

    size_t kept = is_planned ? take_up(proposal, layout) : propose(session, update, layout, memory);
    proposal->asking = NULL;
    if (!is_planned && request && ask_for_regions(request, &proposal->space)) {
        proposal->asking = layout;
        proposal->asked_count = request->region_count;
        postpone(proposal, layout, kept);
    } else if (!space_write(&proposal->space, memory)) {
        give_up(session, update, "its memory cannot be written");
        postpone(proposal, layout, kept);
    } else {
        arm(session, update, layout, kept, memory);
        if (request)
            tell_what_is_patched(request, layout);
    }
    update->layout = layout;
    tracees_set_layout(&session->tracees, update->pid, layout);
}

void layout_name_missed(struct session *session, pid_t pid, const struct layout *layout)
{
    AUTO_MAPS maps = {0};

    maps_read(&maps, pid);
    VEC_EACH (mapping, &maps.list) {
        const struct object *object = mapping_may_have_probes(mapping) && !is_known(layout, mapping)
                                          ? objects_find(&session->objects, pid, &maps, mapping)
                                          : NULL;

        session_announce(session);
        for (size_t i = 0; object && i < object->targets.count; i++)
            if (object->targets.items[i]->is_wanted)
                session_escape(
                    session, pid, NULL,
                    "it is static and stripped, so the libraries that it loaded were not seen");
    }
}
