/*
 * Watches the program's mappings, so that pages.c knows which pages it can trust.
 *
 * Memory counts as the C library's or the loader's only if the agent has seen it come from there.
 * So what an allocator maps with system calls of its own is never read directly.
 */
#include "runtime/hooks.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "runtime/pages.h"

// NOLINTBEGIN(performance-no-int-to-ptr)

enum {
    ALL_BITS = UINT16_MAX,
    FIRST_STACK_SIZE = 8 << 20, /* the kernel puts no other mapping this near */
};

static bool has_failed(long result)
{
    return result == (long)MAP_FAILED;
}

/* Keeps hits off the pages while the call runs. Sets `found` to the bits that they had. */
static long change(struct hook_call *call, unsigned kept, unsigned added, unsigned *found)
{
    const long *given = hook_system_arguments(call);

    pages_begin_change();
    *found = pages_withdraw(given[0], given[1], kept, added);

    long result = hook_pass_on(call);
    pages_end_change();
    return result;
}

/* Tags for memory, and whatever else a processor adds, may make a read fault. */
static bool is_ordinary(long protection)
{
    return !((int)protection & ~(PROT_READ | PROT_WRITE | PROT_EXEC));
}

/*
 * HotSpot maps its archive of classes as the loader maps a library, and could no more survive its
 * truncation. It has the names of the JDK's classes and methods, and so most of Java's strings.
 */
static bool is_class_archive(int flags, unsigned fd)
{
    static const char directory[] = "/proc/self/fd/", suffix[] = ".jsa";
    char link[32] = "", path[256], *start = link + sizeof link - 1;
    uint32_t found, wanted;

    if (flags != (MAP_PRIVATE | MAP_FIXED) || !pages_are_enabled())
        return false;
    for (; fd; fd /= 10)
        *--start = (char)('0' + fd % 10);
    start -= sizeof directory - 1;
    memory_copy(start, (uintptr_t)directory, sizeof directory - 1);

    long length = SYSCALL(readlinkat, AT_FDCWD, start, path, sizeof path);
    if (length < (long)sizeof found || length == sizeof path)
        return false;
    __builtin_memcpy(&found, path + length - sizeof found, sizeof found);
    __builtin_memcpy(&wanted, suffix, sizeof wanted);
    return found == wanted;
}

/* A file can be truncated, and a huge page that was not reserved may not be there. */
static long map(struct hook_call *call)
{
    const long *given = hook_system_arguments(call);
    int flags = (int)given[3];
    bool may_lack_pages = flags & MAP_HUGETLB && flags & MAP_NORESERVE;
    bool will_last = flags & MAP_ANONYMOUS ? !may_lack_pages : is_class_archive(flags, given[4]);
    bool is_safe = will_last && is_ordinary(given[2]);
    unsigned found;

    long result = flags & MAP_FIXED ? change(call, 0, PAGE_EXCLUDED, &found) : hook_pass_on(call);
    if (!has_failed(result))
        pages_update(result, given[1], 0, is_safe ? PAGE_MAPPED : PAGE_EXCLUDED);
    return result;
}

static long remap(struct hook_call *call)
{
    const long *given = hook_system_arguments(call);
    unsigned found;

    pages_begin_change();
    if (given[3] & MREMAP_FIXED)
        pages_withdraw(given[4], given[2], 0, PAGE_EXCLUDED);
    found = pages_withdraw(given[0], given[1], 0, 0);

    long result = hook_pass_on(call);
    bool is_safe = (found & (PAGE_MAPPED | PAGE_EXCLUDED)) == PAGE_MAPPED;
    if (!has_failed(result))
        pages_update(result, given[2], 0, is_safe ? PAGE_MAPPED : PAGE_EXCLUDED);
    pages_end_change();
    return result;
}

static long protect(struct hook_call *call, bool has_key)
{
    long protection = hook_system_arguments(call)[2];
    unsigned found;

    if (has_key || !is_ordinary(protection))
        return change(call, 0, PAGE_EXCLUDED, &found);
    return protection & PROT_READ ? hook_pass_on(call) : change(call, ALL_BITS, 0, &found);
}

/* The C library's brk() does not return the break, so the kernel is asked. */
static long move_break(struct hook_call *call)
{
    uint64_t wanted = hook_system_arguments(call)[0];

    if (!wanted)
        return hook_pass_on(call);

    long before = SYSCALL(brk, 0);
    if (before < 0) {
        pages_disable();
        return hook_pass_on(call);
    }

    uint64_t page = agent.control->page_size, page_end = (wanted + page - 1) & -page;
    pages_begin_change();
    if (page_end < (uint64_t)before)
        pages_withdraw(page_end, before - page_end, 0, 0);

    long result = hook_pass_on(call);
    if (wanted > (uint64_t)before && (uint64_t)SYSCALL(brk, 0) == wanted)
        pages_update(before, wanted - before, ALL_BITS, PAGE_MAPPED);
    pages_end_change();
    return result;
}

/* Any advice makes the pages be tested again, since some, such as a guard, makes them unreadable.
 */
static long advise(struct hook_call *call)
{
    const long *given = hook_system_arguments(call);
    bool child_lacks_them = (int)given[2] == MADV_DONTFORK;

    pages_begin_change();
    pages_withdraw(given[0], given[1], ALL_BITS, child_lacks_them ? PAGE_EXCLUDED : 0);

    long result = agent_advise(call);
    pages_end_change();
    return result;
}

long mappings_change(struct hook_call *call, int number)
{
    const long *given = hook_system_arguments(call);
    unsigned found;

    switch (number) {
    case SYS_mmap:
        return map(call);
    case SYS_munmap:
        return change(call, 0, 0, &found);
    case SYS_mremap:
        return remap(call);
    case SYS_mprotect:
        return protect(call, false);
    case SYS_pkey_mprotect:
        return protect(call, (int)given[3] > 0);
    case SYS_brk:
        return move_break(call);
    case SYS_madvise:
        return advise(call);
    case SYS_shmat:
        if (given[2] & SHM_REMAP)
            pages_disable();
        return hook_pass_on(call);
    default:
        /* The call is rare, and what it does is hard to follow. */
        pages_disable();
        return hook_pass_on(call);
    }
}

/* Takes the address at which a loaded file's ELF header is expected. */
static void add_file(int tid, uint64_t address)
{
    ElfW(Ehdr) file;

    if (address % SMALLEST_PAGE || memory_read(tid, &file, address, sizeof file) < sizeof file)
        return;

    const ElfW(Phdr) *first = (const void *)(address + sizeof file), *end = first + file.e_phnum;
    bool is_elf = file.e_ident[EI_MAG0] == ELFMAG0 && file.e_phoff == sizeof file;
    if (!is_elf || (uintptr_t)end > address + SMALLEST_PAGE)
        return;
    while (first < end && first->p_type != PT_LOAD)
        first++;
    for (const ElfW(Phdr) *header = first; header < end && first->p_offset == 0; header++)
        if (header->p_type == PT_LOAD)
            pages_update(address + header->p_vaddr - first->p_vaddr, header->p_memsz, ALL_BITS,
                         PAGE_LOADED);
}

void mappings_add_loaded(void)
{
    if (!pages_are_enabled())
        return;

    uint64_t bottom = agent.first_stack - FIRST_STACK_SIZE, top = agent_auxiliary(AT_EXECFN);
    int tid = (int)SYSCALL(gettid);
    if (top > agent.first_stack)
        pages_update(bottom, top - bottom, ALL_BITS, PAGE_MAPPED);
    add_file(tid, agent_auxiliary(AT_PHDR) - sizeof(ElfW(Ehdr)));
    for (const struct link_map *map = agent_first_object(); map; map = map->l_next)
        if (map->l_addr)
            add_file(tid, map->l_addr);
}

void mappings_remove_loaded(void)
{
    if (!pages_are_enabled())
        return;
    pages_begin_change();
    pages_withdraw(0, PAGES_END, ALL_BITS & ~PAGE_LOADED, 0);
    pages_end_change();
}

// NOLINTEND(performance-no-int-to-ptr)
