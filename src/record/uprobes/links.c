#include "record/uprobes/links.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/kernel/perf.h"
#include "record/process/objects.h"

enum {
    UPROBE_MULTI = 48, /* BPF_TRACE_UPROBE_MULTI, of Linux 6.6 */
    SEMAPHORE_SHIFT = 32,
};

/* Part of union bpf_attr that older headers lack. */
struct link_attributes {
    uint32_t program, target, type, flags;
    uint64_t path, offsets, semaphores, cookies;
    uint32_t count, uprobe_flags;
    int32_t pid;
    uint32_t unused;
};

/* What links_add() was asked for. */
struct order {
    const char *path;
    struct target *const *targets;
    size_t count;
    pid_t pid;
};

static uint64_t site_offset(const struct target *target)
{
    return object_file_offset(target->object, target->code.address);
}

static uint64_t semaphore_offset(const struct target *target)
{
    return object_file_offset(target->object, target->plan.semaphore);
}

static int load(const struct links *links, struct target *const *targets, size_t count,
                uint32_t attach_type, bool may_sleep)
{
    program written = {.may_sleep = may_sleep};
    union bpf_attr request;

    program_write(&written, targets, count, &links->maps);
    memset(&request, 0, sizeof request);
    request.prog_type = BPF_PROG_TYPE_KPROBE;
    request.expected_attach_type = attach_type;
    request.prog_flags = may_sleep ? BPF_F_SLEEPABLE : 0;
    request.insns = (uintptr_t)written.code.items;
    request.insn_cnt = written.code.count;
    request.license = (uintptr_t) "Dual MIT/GPL";

    int loaded = (int)syscall(SYS_bpf, BPF_PROG_LOAD, &request, sizeof request);
    VEC_FREE(&written.code);
    return loaded;
}

static int create_link(struct link_attributes *link)
{
    return (int)syscall(SYS_bpf, BPF_LINK_CREATE, link, sizeof *link);
}

/* One link for all the sites, which the kernel removes as quickly as it does one uprobe. */
static bool link_together(struct links *links, const struct order *order)
{
    size_t count = order->count;
    AUTO_FREE uint64_t *words = xcalloc(3 * count, sizeof *words);
    AUTO_CLOSE loaded = load(links, order->targets, count, UPROBE_MULTI, true);
    struct link_attributes link = {loaded,
                                   .type = UPROBE_MULTI,
                                   .path = (uintptr_t)order->path,
                                   (uintptr_t)words,
                                   (uintptr_t)(words + count),
                                   (uintptr_t)(words + 2 * count),
                                   count,
                                   .pid = -1};

    for (size_t i = 0; i < count; i++) {
        words[i] = site_offset(order->targets[i]);
        words[count + i] = semaphore_offset(order->targets[i]);
        words[2 * count + i] = order->targets[i]->plan.site;
    }
    if (loaded < 0)
        return false;
    /* Some kernels fire only in a process's first thread. Those also fail to refuse pid -1. */
    if (order->pid && (create_link(&link) >= 0 || errno != EINVAL))
        return false;
    link.pid = order->pid;

    int descriptor = create_link(&link);
    if (descriptor >= 0)
        VEC_PUSH(&links->descriptors, descriptor);
    return descriptor >= 0;
}

static bool link_by_perf(struct links *links, const struct order *order, struct target *target)
{
    struct perf_event_attr attributes = {
        .type = perf_source_type("uprobe"),
        .size = sizeof attributes,
        .config = semaphore_offset(target) << SEMAPHORE_SHIFT,
        .uprobe_path = (uintptr_t)order->path,
        .probe_offset = site_offset(target),
    };
    AUTO_CLOSE loaded = load(links, &target, 1, 0, true);

    /* A uprobe's program may sleep only from Linux 6.0. */
    if (loaded < 0 && (loaded = load(links, &target, 1, 0, false)) < 0)
        return false;

    /* The program runs on every CPU, whichever one the event is for. */
    int event = order->pid ? perf_open_event(&attributes, order->pid, -1)
                           : perf_open_event(&attributes, -1, sched_getcpu());
    if (event < 0)
        return false;
    VEC_PUSH(&links->descriptors, event);
    return ioctl(event, PERF_EVENT_IOC_SET_BPF, loaded) == 0;
}

static void close_down_to(struct links *links, size_t count)
{
    while (links->descriptors.count > count)
        close(links->descriptors.items[--links->descriptors.count]);
}

bool links_add(struct links *links, int file, struct target *const *targets, size_t count,
               pid_t pid)
{
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", file);
    const struct order order = {path, targets, count, pid};
    size_t before = links->descriptors.count;

    if (link_together(links, &order))
        return true;
    for (size_t i = 0; i < count; i++) {
        if (!link_by_perf(links, &order, targets[i])) {
            close_down_to(links, before);
            return false;
        }
    }
    return true;
}

void links_free(struct links *links)
{
    close_down_to(links, 0);
    VEC_FREE(&links->descriptors);
}
