#include "record/kernel/snapshot.h"

#include <string.h>
#include <unistd.h>

#include "trace/kernel.h"

enum {
    PF_EXITING = 0x4,
    FIELDS_BEFORE_FLAGS = 7, /* from the end of the name, in /proc/PID/stat */
};

void snapshot_list(const pid_list *pids, pid_list *threads)
{
    pid_list processes = {0};

    if (pids->count)
        proc_trees(pids, &processes);
    else
        proc_all(&processes);
    VEC_EACH (each, &processes)
        if (!pids->count || *each != getpid())
            proc_threads(*each, threads);
    VEC_FREE(&processes);
}

static void list_forks(const struct queues *queues, pid_list *children)
{
    VEC_EACH (queue, &queues->all) {
        const struct record *record;

        for (size_t offset = 0; (record = queue_at(*queue, offset)); offset += record->size)
            if (record->kind == RECORD_FORK)
                VEC_PUSH(children, (pid_t)record->words[1]);
    }
}

static enum kernel_wait wait_of(char state)
{
    return state == 'R'                   ? KERNEL_WAITS_FOR_CPU
           : state == 'D'                 ? KERNEL_BLOCKS
           : state == 'T' || state == 't' ? KERNEL_STOPS
                                          : KERNEL_SLEEPS;
}

void snapshot_take(const pid_list *threads, uint64_t time, const struct queues *queues,
                   struct queue *queue)
{
    AUTO_BUF command = {0};
    struct proc_status status;
    pid_list newborn = {0};
    pid_t described = 0;

    list_forks(queues, &newborn);
    VEC_EACH (tid, threads) {
        bool is_new = false;

        VEC_EACH (child, &newborn)
            is_new |= *child == *tid;
        if (is_new || !proc_status(*tid, &status) || strchr("ZX", status.state))
            continue;
        if (status.pid != described)
            proc_command(*tid, &command);
        described = status.pid;
        queue_push(queue, time, status.pid, *tid,
                   &(struct record_parts){RECORD_SNAPSHOT,
                                          .words = {status.parent, wait_of(status.state)},
                                          status.name, buf_text(&command)});
    }
    VEC_FREE(&newborn);
}

bool snapshot_is_running_on(pid_t tid)
{
    AUTO_BUF text = {0};
    const char *at = proc_read(tid, "stat", &text) ? strrchr(buf_text(&text), ')') : NULL;

    for (int i = 0; at && i < FIELDS_BEFORE_FLAGS; i++)
        at = strchr(at + 1, ' ');
    return at && !(strtoul(at, NULL, 10) & PF_EXITING);
}
