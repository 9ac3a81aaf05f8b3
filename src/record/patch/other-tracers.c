#include "record/patch/other-tracers.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/process/machine.h"
#include "record/process/objects.h"

/* The page of a process's memory that was read last. It saves a system call for each site. */
struct page_cache {
    pid_t tid;
    uint64_t start;
    size_t size;
    uint8_t bytes[AGENT_PAGE + CODE_WINDOW];
};

/* Returns NULL if the bytes cannot be read. */
static const uint8_t *read_code(struct page_cache *cache, uint64_t address, size_t size)
{
    uint64_t page = address & -(uint64_t)AGENT_PAGE;

    if (page != cache->start) {
        cache->start = page;
        cache->size = memory_peek(cache->tid, page, cache->bytes, sizeof cache->bytes);
    }
    return address - page + size <= cache->size ? cache->bytes + (address - page) : NULL;
}

static bool is_wanted_jump(const struct patch *patch)
{
    for (size_t i = 0; patch->way == WAY_JUMP && i < patch->target_count; i++)
        if (patch_arms(patch, i) && patch->targets[i]->is_wanted && !patch->targets[i]->failure)
            return true;
    return false;
}

static bool is_overwritten(const struct patch *patch, struct page_cache *cache)
{
    const struct rewrite *rewrite = &patch->rewrite;
    size_t size = rewrite->end - rewrite->start;
    const uint8_t *present = read_code(cache, patch->address + rewrite->start, size);

    return present && memcmp(present, rewrite->bytes + rewrite->start, size) != 0;
}

/* Returns 0, the number of the empty address space, if the process has gone. */
static uint32_t read_number(pid_t tid, uint64_t address)
{
    uint32_t number;

    return memory_peek(tid, address, &number, sizeof number) == sizeof number ? number : 0;
}

static bool is_still_mapped(const struct instance *instance, pid_t tid)
{
    AUTO_MAPS maps = {0};

    return maps_read(&maps, tid) && instance_is_mapped(instance, &maps);
}

void other_tracers_find_lost_jumps(struct address_spaces *address_spaces, pid_t tid,
                                   uint64_t number_address)
{
    uint32_t number = read_number(tid, number_address);
    struct page_cache cache = {.tid = tid};

    VEC_EACH (instance, &address_spaces_get(address_spaces, number)->instances) {
        VEC_EACH (patch, &(*instance)->patches) {
            if (!is_wanted_jump(patch) || !is_overwritten(patch, &cache))
                continue;
            /* Another thread may have unloaded the file meanwhile, and even loaded it again. */
            if (!is_still_mapped(*instance, tid) || read_number(tid, number_address) != number)
                break;
            for (size_t i = 0; i < patch->target_count; i++)
                if (patch_arms(patch, i))
                    patch->targets[i]->failure =
                        "another tracer, or the program, changed its code later";
        }
    }
}

/* The kernel puts such uprobes into every new mapping of the file, so one of our own shows them. */
static void find_blocked_in_file(const struct instance *instance, int file)
{
    const struct object *object = instance->object;
    void *copy = mmap(NULL, object->identity.size, PROT_READ, MAP_PRIVATE, file, 0);
    struct page_cache cache = {.tid = getpid()};
    const uint8_t *trap;
    size_t trap_size = machine_trap(object->arch, &trap);

    if (copy == MAP_FAILED)
        return;
    VEC_EACH (patch, &instance->patches) {
        if (!is_wanted_jump(patch))
            continue;

        uint64_t offset =
            object_file_offset(object, patch->original->address + patch->rewrite.start);
        const uint8_t *present = read_code(&cache, (uintptr_t)copy + offset, trap_size);
        if (present && !memcmp(present, trap, trap_size))
            for (size_t i = 0; i < patch->target_count; i++)
                patch->targets[i]->blocks_uprobe = true;
    }
    munmap(copy, object->identity.size);
}

void other_tracers_check(struct address_spaces *address_spaces, pid_t tid, uint64_t number_address,
                         const struct maps *maps)
{
    uint32_t number = read_number(tid, number_address);

    other_tracers_find_lost_jumps(address_spaces, tid, number_address);
    VEC_EACH (each, &address_spaces_get(address_spaces, number)->instances) {
        const struct instance *instance = *each;

        if (instance->patches.count == instance->hook_count)
            continue;

        const struct mapping *mapping = maps_from(maps, instance->start);
        if (mapping && mapping->inode == instance->inode) {
            AUTO_CLOSE file = mapping_open(tid, mapping);

            find_blocked_in_file(instance, file);
        }
    }
}
