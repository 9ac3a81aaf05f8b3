#include "record/patch/patch.h"

#include <string.h>

#include "base/order.h"
#include "record/process/machine.h"
#include "record/process/target.h"

enum {
    MAX_SHARING = 64,
};

bool patch_arms(const struct patch *patch, size_t target)
{
    return patch->wanted >> target & 1;
}

/* A process that has been killed meanwhile will reach no site. */
static void fail(const struct patch *patch, int memory, const char *reason)
{
    if (memory_is_gone(memory))
        return;
    for (size_t i = 0; i < patch->target_count; i++)
        if (patch_arms(patch, i))
            patch->targets[i]->failure = reason;
}

static bool make_trap(struct patch *patch, const struct arch *arch)
{
    const uint8_t *trap;
    size_t size = machine_trap(arch, &trap);

    patch->way = WAY_TRAP;
    patch->rewrite = (struct rewrite){.end = size};
    if (size)
        memcpy(patch->rewrite.bytes, trap, size);
    return size;
}

/* Whether the bytes that a patch changes or relies on are as in the file. */
static bool is_intact(const struct patch *patch, const uint8_t *present)
{
    const struct rewrite *rewrite = &patch->rewrite;
    size_t end = rewrite->end > rewrite->borrowed ? rewrite->end : rewrite->borrowed;

    return !memcmp(present + rewrite->start, patch->original->bytes + rewrite->start,
                   end - rewrite->start);
}

static bool is_hook_useful(enum hook hook, const struct patching *patching)
{
    /* Only the loader's hook can be a breakpoint, and so work without the agent. */
    if (!patching->agent)
        return hook == HOOK_LOADER;
    return !hook_is_for_rings(hook) || patching->has_rings;
}

static void plan_hooks(struct instance *instance, const struct patching *patching)
{
    const struct object *object = instance->object;

    instance->reports_execs =
        patching->agent && (object->hooks[HOOK_EXECVE].address || object->is_static);
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++) {
        struct code code = object->hooks[hook];

        if (!code.address || !is_hook_useful(hook, patching))
            continue;
        code.address += instance->bias;

        struct patch patch = {code.address, .original = &object->hooks[hook], .way = WAY_JUMP};
        bool is_read = memory_get(patching->memory, code.address, code.bytes, code.size);
        if (is_read && patching->agent && jump_leads_to_agent(patching->agent, &code)) {
            instance->reports_loads |= hook == HOOK_LOADER;
            continue;
        }

        bool jumps =
            is_read && patching->agent &&
            jump_from_hook(patching->space, patching->agent, hook, &code, &patch.rewrite) &&
            is_intact(&patch, code.bytes);
        if (hook == HOOK_LOADER)
            instance->reports_loads = jumps;
        else if (hook <= HOOK_SYSCALL)
            instance->reports_execs &= jumps;
        instance->hides_mappings |= !jumps && hook_changes_mappings(hook);

        bool may_trap = !jumps && hook == HOOK_LOADER && is_read;
        bool traps = may_trap && make_trap(&patch, object->arch) && is_intact(&patch, code.bytes);
        if (jumps || traps)
            VEC_PUSH(&instance->patches, patch);
    }
}

/* Returns false unless the agent will hear of every watched call that the file makes itself. */
static bool plan_syscall_hooks(struct instance *instance, const struct patching *patching)
{
    const struct object *object = instance->object;

    if (object->hides_syscalls)
        return false;
    VEC_EACH (original, &object->syscalls) {
        struct patch patch = {original->address + instance->bias, .original = original,
                              .way = WAY_JUMP};
        struct code code = {patch.address, .size = original->size};

        if (!patching->agent ||
            !memory_get(patching->memory, code.address, code.bytes, code.size) ||
            !jump_from_syscall(patching->space, patching->agent, object, &code, &patch.rewrite) ||
            !is_intact(&patch, code.bytes))
            return false;
        VEC_PUSH(&instance->patches, patch);
    }
    return true;
}

static struct patch *find_site(const struct instance *instance, uint64_t address)
{
    struct patch *patches = instance->patches.items;
    size_t count = instance->patches.count;
    size_t at = BISECT(i, instance->hook_count, count, patches[i].address <= address);

    return at < count && patches[at].address == address ? &patches[at] : NULL;
}

const struct patch *instance_patch_at(const struct instance *instance, uint64_t address)
{
    for (size_t i = 0; i < instance->hook_count; i++)
        if (instance->patches.items[i].address == address)
            return &instance->patches.items[i];
    return find_site(instance, address);
}

/*
 * Another site's byte can be borrowed only once it is a jump: any tracer may put a breakpoint on a
 * nop that has a note.
 */
static void look_ahead(const struct instance *instance, const struct patch *patch,
                       struct jump_site *site)
{
    const struct object *object = instance->object;

    site->movable = site->stable = site->code.size;
    for (struct target *const *next = patch->targets + patch->target_count;
         next < object->targets.items + object->targets.count; next++) {
        uint64_t offset = (*next)->code.address - patch->original->address;
        const struct patch *other = find_site(instance, patch->address + offset);

        if (!(*next)->code.address)
            continue;
        if (offset >= site->stable)
            break;
        if (offset < site->movable)
            site->movable = offset;
        if (!other || other->way != WAY_JUMP || other->rewrite.switch_at)
            site->stable = offset;
        for (size_t i = 0; offset < site->stable && i < other->rewrite.end; i++)
            if (offset + i < site->code.size)
                site->code.bytes[offset + i] = other->rewrite.bytes[i];
    }
    for (size_t i = 0; i < instance->hook_count; i++) {
        uint64_t offset = instance->patches.items[i].address - patch->address;

        if (offset < site->stable)
            site->stable = offset;
    }
    if (site->movable > site->stable)
        site->movable = site->stable;
    if (object->relocates_its_code)
        site->stable = 1;
}

/* A file that is mapped only to be read has no data to write to. */
static bool has_semaphore(const struct patching *patching, uint64_t address)
{
    const struct mapping *mapping = maps_from(patching->maps, address);

    return mapping && mapping->start <= address && mapping->is_writable && !mapping->is_shared;
}

static bool follows_wanted_site(const struct object *object, const struct patch *patch)
{
    for (struct target *const *at = patch->targets;
         at > object->targets.items && at[-1]->code.address + 1 == patch->original->address; at--)
        if (at[-1]->is_wanted)
            return true;
    return false;
}

static bool plan_jump(struct instance *instance, const struct patching *patching,
                      struct patch *patch)
{
    AUTO_FREE struct capture_plan *plans = xcalloc(patch->target_count, sizeof *plans);
    struct jump_site site = {*patch->original, .plans = plans,
                             .may_move_faults = !patch->targets[0]->handles_faults,
                             .follows_site = follows_wanted_site(instance->object, patch)};

    site.code.address = patch->address;
    for (size_t i = 0; i < patch->target_count; i++)
        if (patch_arms(patch, i))
            plans[site.plan_count++] = target_plan(patch->targets[i], instance->bias);
    look_ahead(instance, patch, &site);
    if (!jump_from_site(patching->space, patching->agent, &site, &patch->rewrite))
        return false;
    patch->way = WAY_JUMP;
    for (size_t offset = site.movable; offset < patch->rewrite.borrowed; offset++) {
        struct patch *other = find_site(instance, patch->address + offset);

        if (other)
            other->is_pinned = true;
    }
    return true;
}

/* Returns why the site cannot be armed, or NULL. */
static const char *plan_site(struct instance *instance, const struct patching *patching,
                             struct patch *patch)
{
    uint8_t present[CODE_WINDOW];

    if (!patch->original->address)
        return "its note does not point at a nop";
    for (size_t i = 0; i < patch->target_count; i++) {
        uint64_t semaphore = patch->targets[i]->plan.semaphore;

        if (patch_arms(patch, i) && semaphore &&
            !has_semaphore(patching, semaphore + instance->bias))
            return "its semaphore is not in writable memory";
    }
    if (!memory_get(patching->memory, patch->address, present, patch->original->size))
        return "its code cannot be read";
    if (patching->agent && plan_jump(instance, patching, patch) && is_intact(patch, present))
        return NULL;
    if (!make_trap(patch, instance->object->arch))
        return "its processor is not supported";
    return is_intact(patch, present) ? NULL : "another tracer has changed its code";
}

void instance_plan(struct instance *instance, const struct patching *patching)
{
    struct target *const *targets = instance->object->targets.items;
    size_t first_write = patching->space->writes.count;

    plan_hooks(instance, patching);
    instance->misses_syscalls = !plan_syscall_hooks(instance, patching);
    instance->hook_count = instance->patches.count;
    for (size_t end = instance->object->targets.count, start; end; end = start) {
        const struct code *code = &targets[end - 1]->code;

        for (start = end - 1; start && end - start < MAX_SHARING &&
                              targets[start - 1]->code.address == code->address;)
            start--;

        struct patch patch = {code->address + instance->bias, targets + start, end - start, code,
                              .wanted = 0};
        for (size_t i = start; i < end; i++)
            patch.wanted |= (uint64_t)targets[i]->is_wanted << (i - start);
        if (!patch.wanted)
            continue;

        const char *failure = find_site(instance, patch.address)
                                  ? "too many probes share its address"
                                  : plan_site(instance, patching, &patch);
        if (failure)
            fail(&patch, patching->memory, failure);
        else
            VEC_PUSH(&instance->patches, patch);
    }
    for (size_t i = first_write; i < patching->space->writes.count; i++) {
        const struct stub_space_write *write = &patching->space->writes.items[i];

        VEC_PUSH(&instance->stubs, (struct region){write->address, write->size, false});
    }
}

bool instance_has_traps(const struct instance *instance, size_t first_patch)
{
    for (size_t i = first_patch; i < instance->patches.count; i++)
        if (instance->patches.items[i].way == WAY_TRAP)
            return true;
    return false;
}

static void move_semaphores(const struct patch *patch, uint64_t bias, int memory, int step)
{
    for (size_t i = 0; i < patch->target_count; i++) {
        uint64_t address = patch->targets[i]->plan.semaphore;
        uint16_t count;

        if (!address || !patch_arms(patch, i) ||
            !memory_get(memory, address + bias, &count, sizeof count) || (step < 0 && !count))
            continue;
        count += step;
        memory_put(memory, address + bias, &count, sizeof count);
    }
}

void instance_arm(struct instance *instance, int memory, const char *trap_failure)
{
    VEC_EACH (patch, &instance->patches) {
        const struct rewrite *rewrite = &patch->rewrite;

        if (patch->way == WAY_TRAP && trap_failure) {
            fail(patch, memory, trap_failure);
        } else if (!memory_put(memory, patch->address + rewrite->start,
                               rewrite->bytes + rewrite->start, rewrite->end - rewrite->start)) {
            fail(patch, memory, "its code cannot be written");
        } else {
            move_semaphores(patch, instance->bias, memory, 1);
            for (size_t i = 0; i < patch->target_count; i++)
                patch->targets[i]->ways |= patch_arms(patch, i) ? patch->way : 0;
        }
    }
}

void patch_disarm(const struct patch *patch, const struct instance *instance, int memory)
{
    const uint8_t *trap;
    size_t at = patch->rewrite.switch_at, size = machine_trap(instance->object->arch, &trap);
    uint8_t present[MACHINE_MAX_TRAP];

    if (patch->is_pinned || !memory_get(memory, patch->address + at, present, size) ||
        memcmp(present, patch->rewrite.bytes + at, size) != 0)
        return;
    memory_put(memory, patch->address + at, patch->original->bytes + at, size);
    if (patch->way == WAY_TRAP)
        move_semaphores(patch, instance->bias, memory, -1);
}

void instance_free(struct instance *instance)
{
    VEC_FREE(&instance->patches);
    VEC_FREE(&instance->stubs);
    free(instance);
}
