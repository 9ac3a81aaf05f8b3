/*
 * A system call instruction needs a hook if its number is a watched one, or is an argument, as in
 * syscall(). The hook replaces one instruction before it, so no jump can land inside the hook.
 */
#include "record/process/own-syscalls.h"

#if (defined __x86_64__ || defined __AARCH64EL__) && defined __LP64__
#include <string.h>

#include "record/process/approach.h"

enum {
    REACH = 256,            /* how far before a system call its number is sought */
    NAMED_HOOK_SIZE = 9,    /* as far as the jump of a hook by name may reach into its function */
    NAMED_HOOK_REACH = 256, /* a function that is hooked by name makes its call within this */
};

size_t own_syscalls_watched(const struct object *object, uint32_t numbers[MAX_WATCHED_SYSCALLS])
{
    size_t count = 0;

    numbers[count++] = SYS_execve;
    numbers[count++] = SYS_execveat;
    numbers[count++] = SYS_seccomp;
    numbers[count++] = SYS_prctl;
    numbers[count++] = SYS_setuid;
    numbers[count++] = SYS_setreuid;
    numbers[count++] = SYS_setresuid;
    if (object->hides_its_loader)
        numbers[count++] = SYS_mmap;
    return count;
}

static bool is_watched(const struct object *object, uint64_t number)
{
    uint32_t numbers[MAX_WATCHED_SYSCALLS];

    for (size_t i = own_syscalls_watched(object, numbers); i--;)
        if (numbers[i] == number)
            return true;
    return false;
}

static const uint8_t *start_of_reach(const uint8_t *code, const uint8_t *call)
{
    return call - code > REACH ? call - REACH : code;
}

bool own_syscalls_include_exec(const struct image *image)
{
    VEC_EACH (load, &image->loads) {
        const uint8_t *code = image->bytes + load->p_offset, *end = code + load->p_filesz;

        for (const uint8_t *at = code; load->p_flags & PF_X && (at = approach_find_call(at, end));
             at++)
            if (approach_may_load_exec(start_of_reach(code, at), at))
                return true;
    }
    return false;
}

static bool needs_hook(const struct object *object, const struct approach *approach)
{
    if (approach->source == FROM_CONSTANT)
        return is_watched(object, approach->constant);
    if (approach->source == FROM_REGISTER)
        return approach->exec_registers & approach->from;
    return approach->source == FROM_ARGUMENT;
}

/* Whether an exec's number may reach the call by a jump, or by a way that is not followed here. */
static bool may_evade_hook(const struct approach *approach)
{
    if (approach->source == FROM_ELSEWHERE)
        return approach->exec_registers;

    bool is_plain_exec = approach->source == FROM_CONSTANT && syscall_is_exec(approach->constant);
    return approach->exec_registers & NUMBER_REGISTER_BIT && !is_plain_exec;
}

static bool is_in_hooked_function(const struct object *object, enum hook hook, uint64_t address)
{
    return object->hooks[hook].address && address - object->hooks[hook].address < NAMED_HOOK_REACH;
}

/* Such a call must not be hooked again: the agent would take one seccomp filter for two. */
static bool is_hooked_by_name(const struct object *object, const struct approach *approach,
                              uint64_t address)
{
    static const uint32_t numbers[HOOK_COUNT] = {
        [HOOK_PRCTL] = SYS_prctl,
        [HOOK_SETUID] = SYS_setuid,
        [HOOK_SETREUID] = SYS_setreuid,
        [HOOK_SETRESUID] = SYS_setresuid,
    };

    if (approach->source != FROM_CONSTANT)
        return approach->source == FROM_ARGUMENT &&
               is_in_hooked_function(object, HOOK_SYSCALL, address);
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
        if (numbers[hook] == approach->constant && is_in_hooked_function(object, hook, address))
            return true;
    return false;
}

/* One section of code. */
struct scan {
    struct object *object;
    const uint8_t *code, *end;
    uint64_t address;
    bool has_go_wrapper;
};

static bool add_hook(const struct scan *scan, const uint8_t *first, const uint8_t *call)
{
    if (!first || call + SYSCALL_SIZE - first > CODE_WINDOW)
        return false;

    /* Two patches must not share bytes. */
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
        if (scan->address + (first - scan->code) - scan->object->hooks[hook].address <
            NAMED_HOOK_SIZE)
            return false;

    struct code code = {scan->address + (first - scan->code), .size = call + SYSCALL_SIZE - first};
    memcpy(code.bytes, first, code.size);
    VEC_PUSH(&scan->object->syscalls, code);
    return true;
}

static bool is_plainly_unwatched(const struct scan *scan, const uint8_t *start, const uint8_t *call)
{
    int64_t number = approach_plain_number(start, call);

    return number >= 0 && !is_watched(scan->object, number) && !approach_may_load_exec(start, call);
}

/* Returns false if the candidate needs a hook and can have none. */
static bool take_candidate(struct scan *scan, const uint8_t *call)
{
    const uint8_t *start = start_of_reach(scan->code, call);
    const uint8_t *go_wrapper = scan->object->is_go ? approach_go_wrapper(start, call) : NULL;
    struct approach approach;

    if (go_wrapper) {
        scan->has_go_wrapper = true;
        return add_hook(scan, go_wrapper, call);
    }
    if (is_plainly_unwatched(scan, start, call) ||
        !approach_read(&approach, start, call, scan->end))
        return true;
    if (may_evade_hook(&approach))
        return false;
    if (!needs_hook(scan->object, &approach) ||
        is_hooked_by_name(scan->object, &approach, scan->address + (call - scan->code)))
        return true;
    return add_hook(scan, approach.replaceable, call);
}

/*
 * Returns false as soon as `take` does. It goes by sections, because a segment of code may hold the
 * program's constants too, and those must not be patched whatever they look like.
 */
static bool scan_code(struct scan *scan, const struct image *image,
                      bool (*take)(struct scan *, const uint8_t *call))
{
    VEC_EACH (section, &image->sections) {
        if (!section_has_code(section))
            continue;
        scan->code = image->bytes + section->header.sh_offset;
        scan->end = scan->code + section->header.sh_size;
        scan->address = section->header.sh_addr;
        for (const uint8_t *at = scan->code; (at = approach_find_call(at, scan->end)); at++)
            if (!take(scan, at))
                return false;
    }
    return true;
}

bool own_syscalls_find(struct object *object, const struct image *image)
{
    struct scan scan = {object, .has_go_wrapper = false};

    /* A packed program has no sections, and its real code appears only as it runs. */
    if (image->arch->machine != APPROACH_MACHINE || image->arch->pointer_size != 8 ||
        !image_section(image, ".text"))
        return false;
    return scan_code(&scan, image, take_candidate) && (scan.has_go_wrapper || !object->is_go);
}

/*
 * A static program has the C library's code too. That gets its first memory with brk and mmap, has
 * a second madvise in posix_madvise(), and keeps the numbers of harmless calls in registers.
 */
static bool may_take_pages(const struct object *object, const struct approach *approach)
{
    if (approach->source == FROM_REGISTER)
        return !object->is_static;
    if (approach->source != FROM_CONSTANT)
        return approach->source == FROM_ARGUMENT;

    uint64_t number = approach->constant;
    if (number == SYS_brk || number == SYS_mmap || number == SYS_madvise)
        return !object->is_static;
    return number == SYS_munmap || number == SYS_mremap || number == SYS_mprotect ||
           number == SYS_pkey_mprotect;
}

static bool hides_no_change(struct scan *scan, const uint8_t *call)
{
    const uint8_t *start = start_of_reach(scan->code, call);
    int64_t number = approach_plain_number(start, call);
    struct approach approach = {.source = FROM_CONSTANT, .constant = number};

    for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
        if (hook_changes_mappings(hook) &&
            is_in_hooked_function(scan->object, hook, scan->address + (call - scan->code)))
            return true;
    if (number < 0 && !approach_read(&approach, start, call, scan->end))
        return true;
    return !may_take_pages(scan->object, &approach);
}

bool own_syscalls_change_mappings(struct object *object, const struct image *image)
{
    struct scan scan = {object, .has_go_wrapper = false};

    return !scan_code(&scan, image, hides_no_change);
}
#else
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Without an agent every process stays under ptrace, which sees each exec. */
bool own_syscalls_include_exec(const struct image *image)
{
    return false;
}

bool own_syscalls_find(struct object *object, const struct image *image)
{
    return false;
}

bool own_syscalls_change_mappings(struct object *object, const struct image *image)
{
    return false;
}

size_t own_syscalls_watched(const struct object *object, uint32_t numbers[MAX_WATCHED_SYSCALLS])
{
    return 0;
}
#endif
