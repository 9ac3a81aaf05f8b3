#include "record/agent/shared.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "record/patch/jump.h"
#include "record/process/machine.h"
#include "record/process/privileges.h"

enum {
    RING_BUDGET = 256 << 20, /* for all the threads of a recording */
    FEWEST_RINGS = 16,
};

/* Linux lets a removed segment be attached, and frees it with its last user. */
static void *create_segment(size_t size, int mode, int *id)
{
    *id = shmget(IPC_PRIVATE, size, IPC_CREAT | SHM_NORESERVE | mode);
    if (*id < 0)
        return NULL;

    void *memory = shmat(*id, NULL, 0);
    shmctl(*id, IPC_RMID, NULL);
    return (intptr_t)memory == -1 ? NULL : memory;
}

/* This takes the place of the C library's list of robust mutexes, of which we have none. */
static bool announce_death(uint32_t *futex)
{
    static _Thread_local struct robust_list_head head;
    static _Thread_local struct robust_list entry;

    *futex = syscall(SYS_gettid);
    head = (struct robust_list_head){{&entry}, (long)((uintptr_t)futex - (uintptr_t)&entry), NULL};
    entry.next = &head.list;
    return syscall(SYS_set_robust_list, &head, sizeof head) == 0;
}

static bool create_rings(struct shared *shared, uint64_t size)
{
    uint64_t count = RING_BUDGET / size;

    shared->ring_size = size;
    shared->ring_count = count > MAX_RINGS      ? MAX_RINGS
                         : count < FEWEST_RINGS ? FEWEST_RINGS
                                                : count;
    shared->ring_memory =
        create_segment(shared->ring_count * (size + RING_OVERHEAD), 0600, &shared->ring_segment);
    return shared->ring_memory;
}

/* `code_size` is 0 if there is to be no agent. */
static bool create_segments(struct shared *shared, const struct shared_options *options,
                            size_t code_size)
{
    bool has_ring_writers = code_size || options->for_library || options->dropped_to;

    shared->control = create_segment(sizeof *shared->control, 0600, &shared->control_segment);
    if (!shared->control)
        return false;
    if (code_size) {
        shared->code = create_segment(code_size, 0700, &shared->code_segment);
        if (!shared->code)
            return false;
    }
    if (has_ring_writers && options->ring_size)
        return create_rings(shared, options->ring_size);
    return true;
}

bool shared_open(struct shared *shared, const struct shared_options *options, bool uses_counter,
                 struct error *error)
{
    size_t image_size = 0;
    bool has_code = !options->only_traps && !options->dropped_to;
    const struct agent_header *image = has_code ? jump_agent_image(&image_size) : NULL;
    size_t code_size = image ? image->fast_start_table + sizeof *shared->fast_start_table : 0;

    *shared = (struct shared){.code_segment = -1, .ring_segment = -1, .user = geteuid()};
    shared->has_user = !options->may_be_lent || !image || shared->user != 0;
    if (options->dropped_to) {
        shared->user = options->dropped_to;
        shared->is_lent = shared->is_for_droppers = true;
    }
    if (!create_segments(shared, options, code_size))
        return error_errno(error, NULL, "create shared memory");
    if (getrandom(&shared->secret, sizeof shared->secret, 0) < 0 ||
        !announce_death(&shared->control->recorder))
        return error_errno(error, NULL, "prepare shared memory");
    if (image) {
        memcpy(shared->code, image, image_size);
        shared->fast_start_table = (void *)((char *)shared->code + image->fast_start_table);
    }

    struct control *control = shared->control;
    control->secret = shared->secret;
    control->ring_segment = shared->ring_segment;
    control->ring_count = shared->ring_count;
    control->ring_size = shared->ring_size;
    control->page_size = getpagesize();
    control->once = options->once;
    control->discard = options->discard;
    control->uses_counter = uses_counter;
    control->has_thread_pointer = machine_has_thread_pointer();
    control->is_roots = shared->user == 0;
    control->recorder_pid = getpid();
    return true;
}

static bool set_permissions(int segment, uid_t user, gid_t group, mode_t mode)
{
    struct shmid_ds settings = {.shm_perm = {.uid = user, .gid = group, .mode = mode}};

    return segment < 0 || shmctl(segment, IPC_SET, &settings) == 0;
}

void shared_choose_user(struct shared *shared, uid_t user, gid_t group)
{
    shared->has_user = true;
    if (user == shared->user)
        return;
    shared->is_lent = true;
    shared->user = user;
    shared->control->is_roots = false;

    /* The code stays root's, since an owner could make it writable. */
    bool is_given = set_permissions(shared->code_segment, 0, group, 0750) &&
                    set_permissions(shared->control_segment, user, group, 0600) &&
                    set_permissions(shared->ring_segment, user, group, 0600);
    if (!is_given)
        shared->code_segment = -1;
}

bool mapping_is_of_segment(const struct mapping *mapping, int segment)
{
    return mapping->inode == (uint64_t)segment && text_starts_with(mapping->path, "/SYSV");
}

void shared_open_to_user(const struct shared *shared)
{
    set_permissions(shared->control_segment, shared->user, 0, 0600);
    set_permissions(shared->ring_segment, shared->user, 0, 0600);
}

bool shared_is_attached_to(const struct shared *shared, pid_t tid)
{
    AUTO_MAPS maps = {0};

    maps_read(&maps, tid);
    VEC_EACH (mapping, &maps.list)
        if (mapping_is_of_segment(mapping, shared->control_segment))
            return true;
    return false;
}

bool shared_may_serve(const struct shared *shared, pid_t tid)
{
    /* A process that has dropped root is closed to its user, but relies on this memory. */
    if (shared->is_for_droppers)
        return shared_is_attached_to(shared, tid);
    return !shared->is_lent || is_open_to_user(tid, shared->user);
}

bool shared_may_name(const struct shared *shared, pid_t pid, pid_t tid)
{
    struct proc_status status;

    if (!shared->is_lent)
        return true;
    if (proc_status(tid, &status) && status.pid != pid)
        return false;
    if (!proc_status(pid, &status) || status.real_user == shared->user)
        return true;
    /* A raw system call changes the user of only one thread. */
    return shared->is_for_droppers && shared_is_attached_to(shared, pid);
}

uint32_t shared_bell(const struct shared *shared)
{
    return __atomic_load_n(&shared->control->bell, __ATOMIC_SEQ_CST);
}

void shared_sleep(const struct shared *shared, uint32_t bell, uint64_t nanoseconds)
{
    struct control *control = shared->control;

    __atomic_store_n(&control->is_asleep, 1, __ATOMIC_SEQ_CST);
    if (shared_bell(shared) == bell)
        syscall(SYS_futex, &control->bell, FUTEX_WAIT, bell,
                &(struct timespec){.tv_nsec = (long)nanoseconds});
    __atomic_store_n(&control->is_asleep, 0, __ATOMIC_SEQ_CST);
}

void shared_ring_bell(const struct shared *shared)
{
    __atomic_add_fetch(&shared->control->bell, 1, __ATOMIC_SEQ_CST);
}

void shared_wake_sleeper(const struct shared *shared)
{
    shared_ring_bell(shared);
    if (__atomic_load_n(&shared->control->is_asleep, __ATOMIC_SEQ_CST))
        shared_wake(&shared->control->bell);
}

void shared_wake(uint32_t *futex)
{
    syscall(SYS_futex, futex, FUTEX_WAKE, 1);
}

void shared_close(struct shared *shared)
{
    __atomic_store_n(&shared->control->recorder, 0, __ATOMIC_SEQ_CST);
    /* Plain events look at nothing else. */
    for (unsigned i = 0; i < shared->ring_count && i < shared->control->rings_used; i++)
        __atomic_store_n(&shared_ring(shared, i)->limit, 0, __ATOMIC_RELAXED);
}

void shared_free(struct shared *shared)
{
    const void *segments[] = {shared->control, shared->ring_memory, shared->code};

    for (size_t i = 0; i < COUNT_OF(segments); i++)
        if (segments[i])
            shmdt(segments[i]);
}
