#include "record/patch/address-space.h"

#include <string.h>

#include "base/map.h"
#include "base/order.h"

struct address_space *address_spaces_add(struct address_spaces *address_spaces)
{
    struct address_space *address_space = xcalloc(1, sizeof *address_space);

    address_space->number = address_spaces->next_number++;
    VEC_PUSH(&address_spaces->list, address_space);
    return address_space;
}

static struct address_space *find_address_space(const struct address_spaces *address_spaces,
                                                uint32_t number)
{
    struct address_space *const *list = address_spaces->list.items;
    size_t at = BISECT(i, 0, address_spaces->list.count, list[i]->number >= number);

    return at < address_spaces->list.count && list[at]->number == number ? list[at] : NULL;
}

const struct address_space *address_spaces_get(struct address_spaces *address_spaces,
                                               uint32_t number)
{
    if (!address_spaces->list.count)
        return address_spaces_add(address_spaces);

    const struct address_space *address_space = find_address_space(address_spaces, number);
    bool is_valid = address_space && address_space->is_for_agent;
    return is_valid ? address_space : address_spaces->list.items[0];
}

static void address_space_free(struct address_space *address_space)
{
    VEC_FREE(&address_space->instances);
    VEC_FREE(&address_space->regions);
    free(address_space);
}

void address_spaces_keep(struct address_spaces *address_spaces, uint32_t number)
{
    struct address_space *address_space = find_address_space(address_spaces, number);

    if (address_space)
        address_space->is_kept = true;
}

static void drop_unused_instances(struct address_spaces *address_spaces)
{
    struct map used = {0};
    size_t count = 0;

    VEC_EACH (address_space, &address_spaces->list)
        VEC_EACH (instance, &(*address_space)->instances)
            *map_slot(&used, (const char *)instance, sizeof(void *)) = *instance;
    VEC_EACH (instance, &address_spaces->instances) {
        if (map_get(&used, (const char *)instance, sizeof(void *)))
            address_spaces->instances.items[count++] = *instance;
        else
            instance_free(*instance);
    }
    address_spaces->instances.count = count;
    map_free(&used);
}

void address_spaces_drop_unkept(struct address_spaces *address_spaces)
{
    size_t count = 0;

    address_spaces_keep(address_spaces, 0);
    if (address_spaces->proposal.asking)
        address_spaces_keep(address_spaces, address_spaces->proposal.asking->number);
    VEC_EACH (each, &address_spaces->list) {
        struct address_space *address_space = *each;

        /* One sweep can miss a process that is forked meanwhile, by a parent that then ends. */
        if (!address_space->is_kept && address_space->was_missed) {
            address_space_free(address_space);
            continue;
        }
        address_space->was_missed = !address_space->is_kept;
        address_space->is_kept = false;
        address_spaces->list.items[count++] = address_space;
    }
    address_spaces->list.count = count;
    address_spaces->growth = 0;
    drop_unused_instances(address_spaces);
}

void proposal_withdraw(struct proposal *proposal)
{
    VEC_EACH (instance, &proposal->instances)
        instance_free(*instance);
    VEC_FREE(&proposal->instances);
    stub_space_free(&proposal->space);
    proposal->space = (struct stub_space){0};
    proposal->asking = NULL;
}

void address_spaces_free(struct address_spaces *address_spaces)
{
    VEC_EACH (address_space, &address_spaces->list)
        address_space_free(*address_space);
    VEC_EACH (instance, &address_spaces->instances)
        instance_free(*instance);
    proposal_withdraw(&address_spaces->proposal);
    maps_free(&address_spaces->proposal.maps);
    VEC_FREE(&address_spaces->list);
    VEC_FREE(&address_spaces->instances);
}

const struct patch *address_space_patch_at(const struct address_space *address_space,
                                           uint64_t address, const struct instance **instance)
{
    VEC_EACH (each, &address_space->instances) {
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

uint64_t address_space_first_patched(const struct address_space *address_space, int memory,
                                     uint64_t start, uint64_t end)
{
    VEC_EACH (instance, &address_space->instances) {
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

bool address_space_has_lost_traps(const struct address_space *address_space, int memory)
{
    uint64_t checked_page = 0;
    uint8_t byte;

    VEC_EACH (instance, &address_space->instances) {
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

bool instance_is_mapped(const struct instance *instance, const struct maps *maps)
{
    for (const struct mapping *mapping = maps_from(maps, instance->start);
         mapping && mapping < maps->list.items + maps->list.count && mapping->start < instance->end;
         mapping++)
        if (is_part_of(mapping, instance))
            return true;
    return false;
}

bool address_space_has_mapping(const struct address_space *address_space,
                               const struct mapping *mapping)
{
    VEC_EACH (instance, &address_space->instances)
        if (is_part_of(mapping, *instance))
            return true;
    return false;
}

static bool is_wanted(const struct patch *patch)
{
    for (size_t i = 0; i < patch->target_count; i++)
        if (patch->targets[i]->is_wanted)
            return true;
    return false;
}

void address_space_disarm(const struct address_space *address_space, const struct target *target,
                          pid_t tid)
{
    VEC_EACH (each, &address_space->instances) {
        const struct instance *instance = *each;

        if (instance->object != target->object)
            continue;

        const struct patch *patch =
            instance_patch_at(instance, target->code.address + instance->bias);
        if (patch && !is_wanted(patch)) {
            AUTO_CLOSE memory = memory_open(tid);

            patch_disarm(patch, instance, memory);
        }
    }
}
