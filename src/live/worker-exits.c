#include "live/worker-exits.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    POLLS_PER_SCAN = 4,
    INFO_EXIT = 1 << 3,
};

/* The first version of the kernel's struct pidfd_info, which older headers lack. */
struct process_info {
    uint64_t mask;
    uint64_t cgroup;
    uint32_t ids[11];
    int32_t status;
};

#define GET_PROCESS_INFO _IOWR(0xff, 11, struct process_info)

struct worker {
    struct hash_link link;
    pid_t pid;
    int pidfd;
    bool is_zombie;
    bool is_told;
};

static int open_pidfd(pid_t pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

static struct worker *find_worker(const struct worker_exits *exits, pid_t pid)
{
    return (struct worker *)hash_index_find(&exits->by_pid, hash_mix(0, pid));
}

void worker_exits_watch(struct worker_exits *exits, pid_t pid)
{
    if (exits->workers.count >= exits->max_count || find_worker(exits, pid))
        return;

    int pidfd = open_pidfd(pid);
    if (pidfd < 0)
        return;

    struct worker *worker = xcalloc(1, sizeof *worker);
    *worker = (struct worker){.pid = pid, .pidfd = pidfd};
    hash_index_add(&exits->by_pid, &worker->link, hash_mix(0, pid));
    VEC_PUSH(&exits->workers, worker);
}

static void tell(const struct worker_exits *exits, struct worker *worker, int status)
{
    if (!worker->is_told)
        exits->ended(exits->context, worker->pid, status);
    worker->is_told = true;
}

void worker_exits_take(struct worker_exits *exits, pid_t pid, int status)
{
    /* Its last events may arrive while it is still a zombie. */
    worker_exits_watch(exits, pid);
    tell(exits, find_worker(exits, pid) ?: &(struct worker){.pid = pid}, status);
}

/* Half of the descriptors are left for the trace and the processes' memory. */
static size_t find_max_count(void)
{
    AUTO_CLOSE self = open_pidfd(getpid());

    if (ioctl(self, GET_PROCESS_INFO, &(struct process_info){0}) != 0)
        return 0;
    return raise_descriptor_limit() / 2;
}

static void watch_trees(struct worker_exits *exits)
{
    pid_list processes = {0};

    proc_all(&exits->scanned);
    if (exits->roots->count)
        proc_trees(exits->roots, &processes);
    else
        proc_descendants(getpid(), &processes);
    VEC_EACH (pid, &processes)
        worker_exits_watch(exits, *pid);
    VEC_FREE(&processes);
}

/* Reading every process's status each time would be slow. /proc lists them in order of id. */
static void watch_new_children(struct worker_exits *exits)
{
    pid_list old = exits->scanned;
    struct proc_status status;
    size_t at = 0;

    exits->scanned = (pid_list){0};
    proc_all(&exits->scanned);
    VEC_EACH (pid, &exits->scanned) {
        while (at < old.count && old.items[at] < *pid)
            at++;
        if (at < old.count && old.items[at] == *pid)
            continue;
        if (proc_status(*pid, &status) &&
            (status.parent == getpid() || find_worker(exits, status.parent)))
            worker_exits_watch(exits, *pid);
    }
    VEC_FREE(&old);
}

static void remove_worker(struct worker_exits *exits, struct worker *worker)
{
    hash_index_remove(&exits->by_pid, &worker->link);
    close(worker->pidfd);
    free(worker);
}

static void take_reaped(const struct worker_exits *exits, struct worker *worker)
{
    struct process_info info = {.mask = INFO_EXIT};

    if (ioctl(worker->pidfd, GET_PROCESS_INFO, &info) == 0 && info.mask & INFO_EXIT)
        tell(exits, worker, info.status);
}

/* Its parent may be too busy to wait for it before the ring has moved on. */
static void take_zombie(const struct worker_exits *exits, struct worker *worker)
{
    int status = proc_zombie_status(worker->pid);

    worker->is_zombie = true;
    if (status)
        tell(exits, worker, status);
}

void worker_exits_poll(struct worker_exits *exits)
{
    bool is_first = exits->poll_count++ == 0;

    if (is_first)
        exits->max_count = find_max_count();
    if (exits->max_count == 0)
        return;
    if (is_first)
        watch_trees(exits);
    else if (exits->poll_count % POLLS_PER_SCAN == 0)
        watch_new_children(exits);

    size_t count = exits->workers.count, kept = 0;
    AUTO_FREE struct pollfd *pidfds = xcalloc(count, sizeof *pidfds);

    /* A pidfd is readable when its process has ended, and hangs up when that has been waited for.
     */
    for (size_t i = 0; i < count; i++) {
        const struct worker *worker = exits->workers.items[i];

        pidfds[i] = (struct pollfd){worker->pidfd, .events = worker->is_zombie ? 0 : POLLIN};
    }
    if (poll(pidfds, count, 0) <= 0)
        return;
    for (size_t i = 0; i < count; i++) {
        struct worker *worker = exits->workers.items[i];

        if (pidfds[i].revents & POLLHUP) {
            take_reaped(exits, worker);
            remove_worker(exits, worker);
            continue;
        }
        if (pidfds[i].revents & POLLIN)
            take_zombie(exits, worker);
        exits->workers.items[kept++] = worker;
    }
    exits->workers.count = kept;
}

void worker_exits_free(struct worker_exits *exits)
{
    VEC_EACH (worker, &exits->workers)
        remove_worker(exits, *worker);
    VEC_FREE(&exits->workers);
    VEC_FREE(&exits->scanned);
    hash_index_free(&exits->by_pid);
}
