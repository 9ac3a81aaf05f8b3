/* Spares the recorder an exec that can lead to no probe. See record/process/leaf.h. */
#include "runtime/hooks.h"

// NOLINTBEGIN(performance-no-int-to-ptr)

enum {
    REMEMBERED_PAGES = 16,
    PREFIX_SIZE = 3,
};

/* A bad address must fail the exec, and not crash the program. Each page is tested only once. */
struct reader {
    int tid;
    uint64_t pages[REMEMBERED_PAGES];
};

static bool can_read(struct reader *reader, uint64_t address)
{
    uint64_t page = address / SMALLEST_PAGE, *known = &reader->pages[page % REMEMBERED_PAGES];
    char byte;

    if (!page || (*known != page && memory_read(reader->tid, &byte, address, 1) != 1))
        return false;
    *known = page;
    return true;
}

static bool can_read_all(struct reader *reader, const void *start, size_t size)
{
    return can_read(reader, (uintptr_t)start) && can_read(reader, (uintptr_t)start + size - 1);
}

/* Whether the environment may have LD_PRELOAD, GCONV_PATH or the like. */
static bool may_add_libraries(const char *const *environment)
{
    struct reader reader;

    /* For an initialiser, clang would call memset(), which the agent does not have. */
    reader.tid = (int)SYSCALL(gettid);
    for (size_t i = 0; i < REMEMBERED_PAGES; i++)
        reader.pages[i] = 0;
    for (; can_read_all(&reader, environment, sizeof *environment); environment++) {
        const char *name = *environment;

        if (!name)
            return false;
        if (!can_read_all(&reader, name, PREFIX_SIZE))
            return true;
        if ((name[0] == 'L' && name[1] == 'D' && name[2] == '_') ||
            (name[0] == 'G' && name[1] == 'C' && name[2] == 'O'))
            return true;
    }
    return true;
}

bool exec_is_of_leaf(const char *path, const char *const *environment)
{
    if (!__atomic_load_n(&agent.control->skips_leaves, __ATOMIC_RELAXED))
        return false;

    const struct fast_start_file *program = fast_start_look_up(path);
    return program && program->is_leaf && !may_add_libraries(environment);
}

// NOLINTEND(performance-no-int-to-ptr)
