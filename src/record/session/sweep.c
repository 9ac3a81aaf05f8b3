#include "record/session/sweep.h"

#include <time.h>
#include <unistd.h>

#include "record/patch/other-tracers.h"

enum {
    LEAST_GROWTH = 128 * 1024,
    REST_PER_WORK = 25, /* a sweep reads all of /proc, which is slow on a crowded machine */
    SECOND = 1000 * 1000 * 1000,
};

/* In nanoseconds, for a sweep that began at that processor time. */
static uint64_t rest_after(clock_t start)
{
    return REST_PER_WORK * (uint64_t)(clock() - start) * (SECOND / CLOCKS_PER_SEC);
}

/* Where the agent in this mapping keeps the number of its address space, or 0 if it is no agent. */
static uint64_t number_address_in(const struct mapping *mapping, const struct shared *shared)
{
    const struct agent_header *header = shared->code;
    bool is_agent = mapping_is_of_segment(mapping, shared->code_segment) && !mapping->offset;

    return is_agent ? mapping->start + header->address_space : 0;
}

/* Returns false if the thread's memory cannot be read, or it has none. */
static bool keep_for_thread(struct address_spaces *address_spaces, const struct shared *shared,
                            pid_t tid)
{
    AUTO_MAPS maps = {0};
    uint32_t number;

    if (!maps_read(&maps, tid) || !maps.list.count)
        return false;
    VEC_EACH (mapping, &maps.list) {
        uint64_t address = number_address_in(mapping, shared);

        if (!address)
            continue;
        if (memory_peek(tid, address, &number, sizeof number) != sizeof number)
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
                          const struct channels *channels, const struct tracees *tracees,
                          uint64_t now)
{
    if (address_spaces->growth < LEAST_GROWTH || now < sweep->not_before)
        return;

    const struct shared *shared = channels->list.items[0]->shared;
    clock_t start = clock();
    pid_list processes = {0};

    VEC_EACH (channel, &channels->list)
        keep_for_requests(address_spaces, (*channel)->shared->control);
    VEC_EACH (task, &tracees->tasks)
        if (task->process)
            address_spaces_keep(address_spaces, task->process->address_space->number);
    if (shared->code)
        proc_descendants(getpid(), &processes);
    VEC_EACH (pid, &processes)
        keep_for_process(address_spaces, shared, *pid);
    VEC_FREE(&processes);
    address_spaces_drop_unkept(address_spaces);
    sweep->not_before = now + rest_after(start);
}

/* Returns whether the process was seen to have the first control block. */
static bool check_for_uprobes(struct address_spaces *address_spaces, const struct shared *shared,
                              pid_t pid)
{
    AUTO_MAPS maps = {0};
    bool has_control = false;

    maps_read(&maps, pid);
    VEC_EACH (mapping, &maps.list) {
        uint64_t address = number_address_in(mapping, shared);

        if (address)
            other_tracers_check(address_spaces, pid, address, &maps);
        has_control |= mapping_is_of_segment(mapping, shared->control_segment);
    }
    return has_control;
}

static bool has_ring(const struct rings *rings, pid_t pid)
{
    for (unsigned i = 0; i < rings->used; i++)
        if (rings->readers[i].origin.pid == (uint32_t)pid)
            return true;
    return false;
}

static void forget_the_dead(pid_list *processes)
{
    for (size_t i = processes->count; i--;)
        if (!proc_is_alive(processes->items[i]))
            processes->items[i] = processes->items[--processes->count];
}

void sweep_expect_drop(struct sweep *sweep, pid_t pid)
{
    if (!pid_list_has(&sweep->expected_drops, pid))
        VEC_PUSH(&sweep->expected_drops, pid);
}

static void check_user(struct sweep *sweep, pid_t pid)
{
    struct proc_status status;

    if (proc_status(pid, &status) && status.user != 0 && status.real_user != 0 &&
        !pid_list_has(&sweep->expected_drops, pid)) {
        sweep->dropper = pid;
        sweep->droppers_user = status.user;
    }
}

static bool has_jump_sites(const struct address_spaces *address_spaces)
{
    VEC_EACH (address_space, &address_spaces->list)
        if ((*address_space)->has_jump_sites)
            return true;
    return false;
}

void sweep_check_processes(struct sweep *sweep, struct address_spaces *address_spaces,
                           const struct channels *channels, uint64_t now)
{
    const struct rings *rings = &channels->list.items[0]->rings;
    const struct shared *shared = rings->shared;
    clock_t start = clock();
    pid_list processes = {0};

    forget_the_dead(&sweep->expected_drops);
    if (shared->code && has_jump_sites(address_spaces))
        proc_descendants(getpid(), &processes);
    VEC_EACH (pid, &processes) {
        /* Without CAP_SYS_PTRACE, as in a container, root cannot read another user's maps. */
        bool has_buffers = check_for_uprobes(address_spaces, shared, *pid) || has_ring(rings, *pid);

        if (has_buffers && shared->user == 0 && !sweep->dropper)
            check_user(sweep, *pid);
    }
    VEC_FREE(&processes);
    /* This goes on for the whole recording, so it rests for longer: 1% of a processor at most. */
    sweep->next_check = now + SECOND / 10 + 4 * rest_after(start);
}
