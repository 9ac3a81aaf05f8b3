#include "record/session/sweep.h"

#include <time.h>
#include <unistd.h>

#include "base/text.h"

enum {
    LEAST_GROWTH = 128 * 1024,
    REST_PER_WORK = 25, /* a sweep reads all of /proc, which is slow on a crowded machine */
};

/* Returns false if the thread's memory cannot be read, or it has none. */
static bool keep_for_thread(struct address_spaces *address_spaces, const struct shared *shared,
                            pid_t tid)
{
    const struct agent_header *header = shared->code;
    AUTO_MAPS maps = {0};
    uint32_t number;

    if (!maps_read(&maps, tid) || !maps.list.count)
        return false;
    VEC_EACH (mapping, &maps.list) {
        if (mapping->inode != (uint64_t)shared->code_segment || mapping->offset ||
            !text_starts_with(mapping->path, "/SYSV"))
            continue;
        if (memory_peek(tid, mapping->start + header->address_space, &number, sizeof number) !=
            sizeof number)
            return false;
        address_spaces_keep(address_spaces, number);
    }
    return true;
}

static void keep_for_process(struct address_spaces *address_spaces, const struct shared *shared,
                             pid_t pid)
{
    bool is_read = keep_for_thread(address_spaces, shared, pid);
    pid_list threads = {0};

    /* The main thread may have ended before the others. */
    if (!is_read)
        proc_threads(pid, &threads);
    for (size_t i = 0; i < threads.count && !is_read; i++)
        is_read = keep_for_thread(address_spaces, shared, threads.items[i]);
    VEC_FREE(&threads);

    /* Its memory is closed, but it may open it again. */
    VEC_EACH (address_space, &address_spaces->list)
        if (!is_read && (*address_space)->made_for == pid)
            address_spaces_keep(address_spaces, (*address_space)->number);
}

/* An agent that is stopped in a request may not have taken its answer yet. */
static void keep_for_requests(struct address_spaces *address_spaces, const struct control *control)
{
    for (size_t i = 0; i < MAX_REQUESTS; i++) {
        const struct request *request = &control->requests[i];

        if (request->owner && (request->kind == REQUEST_START || request->kind == REQUEST_LOAD))
            address_spaces_keep(address_spaces, request->load.address_space);
    }
}

void sweep_address_spaces(struct sweep *sweep, struct address_spaces *address_spaces,
                          const struct shared *shared, const struct tracees *tracees, uint64_t now)
{
    if (address_spaces->growth < LEAST_GROWTH || now < sweep->not_before)
        return;

    clock_t start = clock();
    pid_list processes = {0};

    keep_for_requests(address_spaces, shared->control);
    VEC_EACH (task, &tracees->tasks)
        if (task->process)
            address_spaces_keep(address_spaces, task->process->address_space->number);
    if (shared->code)
        proc_descendants(getpid(), &processes);
    VEC_EACH (pid, &processes)
        keep_for_process(address_spaces, shared, *pid);
    VEC_FREE(&processes);
    address_spaces_drop_unkept(address_spaces);

    uint64_t work = (uint64_t)(clock() - start) * (1000000000 / CLOCKS_PER_SEC);
    sweep->not_before = now + REST_PER_WORK * work;
}
