/*
 * All rings are in one segment, but a process maps only those that its threads use. It keeps the
 * start of the segment mapped, as an anchor from which mremap() can reach any other part. Unlike
 * shmat(), that still works after the process has changed its user or its IPC namespace.
 */
#include "runtime/buffers.h"

#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

enum {
    ANCHOR_SIZE = RING_OVERHEAD,
    LONGEST_STEP = 8 << 20,
    ADDRESS_SPACE_SHARE = 16, /* rings take at most one part in this many of a limit */
};

struct threads threads;

/* A fork inherits these with the mappings. */
static struct mapped_ring {
    struct ring *ring;
    int tid; /* of the last thread that adopted it */
} mapped[MAX_RINGS];
static size_t mapped_size;
static bool is_given_up; /* root's rings must not be attached again */

/* In the cache, it stands for a thread pointer that several tasks have. It matches no thread. */
static struct ring ambiguous;

static size_t ring_span(void)
{
    return agent.ring_mask + 1 + RING_OVERHEAD;
}

/* Whether the program has had mlockall() fill every new mapping. */
static bool fills_new_mappings(void)
{
    void *page = memory_map(NULL, AGENT_PAGE, PROT_READ | PROT_WRITE, 0);
    uint8_t state = 0;

    if (!page)
        return false;

    bool is_filled = SYSCALL(mincore, page, 1, &state) == 0 && state & 1;
    SYSCALL(munmap, page, AGENT_PAGE);
    return is_filled;
}

/*
 * Filling the segment would take 272 MB. Without MCL_CURRENT, these calls change no mapping.
 * libsdtkit does not know its program's seccomp filters, many of which kill for mincore().
 */
static uint8_t *attach_unfilled(int segment)
{
    bool is_deferred = !__STDC_HOSTED__ && fills_new_mappings() &&
                       SYSCALL(mlockall, MCL_FUTURE | MCL_ONFAULT) == 0;
    uint8_t *memory = mapping_or_null(SYSCALL(shmat, segment, NULL, 0));

    if (is_deferred)
        SYSCALL(mlockall, MCL_FUTURE);
    return memory;
}

uint8_t *buffers_map_anchor(const struct control *control)
{
    if (SYSCALL(madvise, &threads, sizeof threads, MADV_WIPEONFORK) < 0)
        return NULL;

    uint8_t *segment = attach_unfilled(control->ring_segment);
    if (!segment)
        return NULL;
    agent.ring_mask = control->ring_size - 1;
    SYSCALL(munmap, segment + ANCHOR_SIZE, control->ring_count * ring_span() - ANCHOR_SIZE);
    SYSCALL(madvise, segment, ANCHOR_SIZE, MADV_DONTDUMP);
    return segment;
}

void buffers_unmap_anchor(uint8_t *anchor)
{
    if (anchor)
        SYSCALL(munmap, anchor, ANCHOR_SIZE);
}

void buffers_restart(uint8_t *anchor)
{
    const struct control *control = agent.control;

    agent.ring_anchor = anchor;
    agent.lacks_room = !anchor;
    agent.is_fast =
        anchor && control->uses_counter && control->has_thread_pointer && !agent.lacks_counter;
}

void buffers_attach(void)
{
    if (!agent.ring_anchor && !is_given_up)
        buffers_restart(buffers_map_anchor(agent.control));
}

/* Maps the part of the segment that lies `offset` bytes after the part that is mapped at `from`. */
static uint8_t *map_beyond(const uint8_t *from, size_t offset, size_t size)
{
    uint8_t *copy = mapping_or_null(SYSCALL(mremap, from, 0, offset + size, MREMAP_MAYMOVE));

    if (!copy)
        return NULL;
    if (offset)
        SYSCALL(munmap, copy, offset);
    return copy + offset;
}

/* A far part is reached in steps, because each step takes address space for a moment. */
static uint8_t *map_part(size_t offset, size_t size)
{
    uint8_t *at = agent.ring_anchor;

    /* A copy of a locked mapping would count against the program's limit on locked memory. */
    SYSCALL(munlock, at, ANCHOR_SIZE);
    for (bool is_last = false; at && !is_last; offset -= LONGEST_STEP) {
        is_last = offset <= LONGEST_STEP;

        uint8_t *next =
            is_last ? map_beyond(at, offset, size) : map_beyond(at, LONGEST_STEP, ANCHOR_SIZE);
        if (at != agent.ring_anchor)
            SYSCALL(munmap, at, ANCHOR_SIZE);
        at = next;
    }
    return at;
}

/* Under a limit on address space, the rings must not take what the program needs. */
static uint8_t *map_rings(unsigned first, unsigned count)
{
    uint64_t limits[2] = {UINT64_MAX, UINT64_MAX}; /* soft and hard */
    size_t size = count * ring_span();
    uint8_t *rings = NULL;

    SYSCALL(prlimit64, 0, RLIMIT_AS, NULL, limits);
    if (__atomic_add_fetch(&mapped_size, size, __ATOMIC_RELAXED) <= limits[0] / ADDRESS_SPACE_SHARE)
        rings = map_part(first * ring_span(), size);
    if (!rings)
        __atomic_sub_fetch(&mapped_size, size, __ATOMIC_RELAXED);
    return rings;
}

/* Returns the mapping that the ring has now, which another thread may have made first. */
static struct ring *note_mapping(unsigned index, void *memory)
{
    struct ring *earlier = NULL;

    return __atomic_compare_exchange_n(&mapped[index].ring, &earlier, memory, false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)
               ? memory
               : earlier;
}

void buffers_map_all(void)
{
    unsigned count = agent.control->ring_count;
    bool is_done = __atomic_load_n(&mapped_size, __ATOMIC_RELAXED) >= count * ring_span();
    uint8_t *rings = agent.ring_anchor && !is_done ? map_rings(0, count) : NULL;

    for (unsigned i = 0; rings && i < count; i++)
        note_mapping(i, rings + i * ring_span());
}

/* Returns the ring's mapping, if it has one. */
static struct ring *forget_mapping(unsigned index)
{
    __atomic_store_n(&mapped[index].tid, 0, __ATOMIC_RELAXED);
    return __atomic_exchange_n(&mapped[index].ring, NULL, __ATOMIC_ACQ_REL);
}

void buffers_detach(void)
{
    for (unsigned i = 0; i < MAX_RINGS; i++) {
        struct ring *ring = forget_mapping(i);

        if (ring)
            SYSCALL(munmap, ring, ring_span());
    }
    buffers_unmap_anchor(agent.ring_anchor);
    mapped_size = 0;
    threads.token = 0;
}

/* An interrupted hit may resume at any instruction, so the memory has to stay writable. */
static void make_private(unsigned index)
{
    if (mapped[index].ring && memory_map(mapped[index].ring, ring_span(), PROT_READ | PROT_WRITE,
                                         MAP_FIXED | MAP_NORESERVE))
        forget_mapping(index);
}

void buffers_leave_to_parent(int parent_tid)
{
    for (unsigned i = 0; i < MAX_RINGS; i++)
        if (mapped[i].tid == parent_tid)
            make_private(i);
}

/* Returns NULL unless this process had adopted the ring while it had the token. */
static struct ring *ring_with_token(unsigned index, uint64_t token)
{
    struct ring *ring = __atomic_load_n(&mapped[index].ring, __ATOMIC_ACQUIRE);
    bool was_adopted = ring && __atomic_load_n(&mapped[index].tid, __ATOMIC_RELAXED);

    return was_adopted && token && ring->token == token ? ring : NULL;
}

/* A hit of the calling thread's own has been interrupted, and cannot end meanwhile. */
static void await_holders(uint64_t token)
{
    int tid = (int)SYSCALL(gettid), naps = 0;

    for (unsigned i = 0; i < MAX_RINGS; i++) {
        const struct ring *ring = ring_with_token(i, token);

        while (ring && ring->tid != tid && __atomic_load_n(&ring->holder, __ATOMIC_ACQUIRE) &&
               naps++ < PATIENCE_IN_NAPS)
            agent_nap();
    }
}

/*
 * Without its token no thread finds its rings. One that has just found a ring holds it next, and
 * then looks at its limit or `is_adopted`. After the barrier, either it sees that the ring has been
 * given up, or we see that it holds it.
 */
void buffers_give_up(void)
{
    agent_pause();
    is_given_up = true;

    uint8_t *anchor = __atomic_exchange_n(&agent.ring_anchor, NULL, __ATOMIC_SEQ_CST);
    uint64_t token = __atomic_exchange_n(&threads.token, 0, __ATOMIC_SEQ_CST);
    for (unsigned i = 0; i < MAX_RINGS; i++) {
        struct ring *ring = ring_with_token(i, token);

        if (ring) {
            __atomic_store_n(&ring->is_adopted, false, __ATOMIC_SEQ_CST);
            __atomic_store_n(&ring->limit, 0, __ATOMIC_SEQ_CST);
        }
    }
    agent_resume();
    if (token && SYSCALL(membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) == 0)
        SYSCALL(membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED);
    await_holders(token);
    for (unsigned i = 0; i < MAX_RINGS; i++)
        make_private(i);
    buffers_unmap_anchor(anchor);
    mapped_size = 0;
}

uint64_t buffers_now(void)
{
    struct timespec now = {0};

    if (agent.control->uses_counter)
        return machine_counter();
    SYSCALL(clock_gettime, CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static bool has_tid_at(uint64_t thread, int32_t offset, int tid)
{
    int32_t found = 0;

    memory_read(tid, &found, thread + offset, sizeof found);
    return found == tid;
}

/* Returns 0 for an unknown C library, with which every hit has to ask the kernel for its id. */
static int32_t find_tid_offset(uint64_t thread, int tid)
{
    static const int32_t offsets[] = {MACHINE_TID_OFFSETS};
    uint64_t address = 0;

    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++)
        if (has_tid_at(thread, offsets[i], tid))
            return offsets[i];

    /* glibc has told the kernel where the id is, to have it cleared when the thread ends. */
    SYSCALL(prctl, PR_GET_TID_ADDRESS, &address);

    bool is_near = address - thread + AGENT_PAGE < 2 * AGENT_PAGE;
    int32_t offset = (int32_t)(address - thread);
    return is_near && has_tid_at(thread, offset, tid) ? offset : 0;
}

static void set_key(struct ring *ring)
{
    uint64_t thread = machine_thread_pointer();
    int32_t offset = __atomic_load_n(&threads.tid_offset, __ATOMIC_RELAXED);

    /* The loader's first probes fire before the thread has its pointer. */
    if (!thread || ring->has_sought_key)
        return;
    ring->has_sought_key = true;
    if (!offset)
        __atomic_compare_exchange_n(&threads.tid_offset, &offset,
                                    find_tid_offset(thread, ring->tid), false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
    offset = __atomic_load_n(&threads.tid_offset, __ATOMIC_RELAXED);
    if (offset && has_tid_at(thread, offset, ring->tid))
        ring->key = thread ^ threads.token;
}

static void put_in_cache(uint64_t thread, struct ring *ring)
{
    struct ring **slot = buffers_cache_slot(thread);
    struct ring *present = __atomic_load_n(slot, __ATOMIC_RELAXED);

    while (present != &ambiguous &&
           !__atomic_compare_exchange_n(slot, &present, ring, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
        continue;
}

void buffers_prefer(struct ring *ring)
{
    static uint64_t turns;

    ring->turn = __atomic_add_fetch(&turns, 1, __ATOMIC_RELAXED);
    if (agent.control->has_thread_pointer)
        set_key(ring);
    if (ring->key)
        put_in_cache(ring->key ^ threads.token, ring);
}

void buffers_share_thread_pointer(bool is_for_good)
{
    if (agent.control->has_thread_pointer && agent.control->ring_count)
        put_in_cache(machine_thread_pointer(), is_for_good ? &ambiguous : NULL);
}

struct ring *buffers_own_ring(unsigned index)
{
    return ring_with_token(index, __atomic_load_n(&threads.token, __ATOMIC_RELAXED));
}

unsigned buffers_list(int tid, struct ring *rings[MAX_RINGS_OF_THREAD])
{
    unsigned used = agent.control->rings_used, count = 0;

    for (unsigned i = 0; i < used && count < MAX_RINGS_OF_THREAD; i++) {
        if (__atomic_load_n(&mapped[i].tid, __ATOMIC_RELAXED) != tid)
            continue;

        /* The recorder may have given it to someone else since an earlier thread had that id. */
        struct ring *ring = buffers_own_ring(i);
        if (ring && __atomic_load_n(&ring->tid, __ATOMIC_RELAXED) == tid)
            rings[count++] = ring;
    }
    return count;
}

struct ring *buffers_find(int tid)
{
    struct ring *rings[MAX_RINGS_OF_THREAD];
    unsigned count = buffers_list(tid, rings);

    for (unsigned i = 0; i < count; i++)
        if (!rings[i]->holder)
            return rings[i];
    return NULL;
}

bool buffers_are_lacking(int tid)
{
    struct ring *rings[MAX_RINGS_OF_THREAD];

    return agent.ring_anchor && !__atomic_load_n(&agent.lacks_room, __ATOMIC_RELAXED) &&
           !buffers_find(tid) && buffers_list(tid, rings) < MAX_RINGS_OF_THREAD;
}

struct ring *buffers_adopt(unsigned index, int tid)
{
    struct control *control = agent.control;
    struct ring *ring = __atomic_load_n(&mapped[index].ring, __ATOMIC_ACQUIRE);
    uint64_t none = 0, ticket = __atomic_add_fetch(&control->tickets, 1, __ATOMIC_RELAXED);

    if (!ring)
        ring = note_mapping(index, map_rings(index, 1));
    if (!ring) {
        __atomic_store_n(&agent.lacks_room, true, __ATOMIC_RELAXED);
        return NULL;
    }
    __atomic_compare_exchange_n(&threads.token, &none, ticket * UINT64_C(0xd1342543de82ef95), false,
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    ring->token = __atomic_load_n(&threads.token, __ATOMIC_RELAXED);
    ring->is_adopted = true;
    __atomic_store_n(&ring->tid, tid, __ATOMIC_RELAXED);
    __atomic_store_n(&mapped[index].tid, tid, __ATOMIC_RELAXED);
    buffers_prefer(ring);
    return ring;
}

static uint64_t room(const struct ring *ring)
{
    return __atomic_load_n(&ring->tail, __ATOMIC_SEQ_CST) + agent.ring_mask + 1 - ring->head;
}

bool ring_reserve(struct ring *ring, size_t size)
{
    const struct control *control = agent.control;

    while (control_is_open(control)) {
        if (room(ring) >= size)
            return true;
        if (control->discard) {
            __atomic_store_n(&ring->lost, ring->lost + 1, __ATOMIC_RELAXED);
            break;
        }
        __atomic_store_n(&ring->is_waiting, 1, __ATOMIC_SEQ_CST);
        recorder_wake();
        if (room(ring) < size)
            recorder_wait(&ring->is_waiting, 1);
    }
    return false;
}

/* The recorder is woken at each quarter of the ring, and plain events never cross one. */
void ring_commit(struct ring *ring, size_t size, uint64_t time)
{
    uint64_t quarter_mask = agent.ring_mask >> 2, head = ring->head + size;
    uint64_t changed = ring->head ^ head, next_quarter = (head | quarter_mask) + 1;

    ring->limit = 0;
    if (changed > agent.ring_mask)
        ring->lap_end = head;
    ring_commit_plain(ring, size, time);
    if (changed > quarter_mask)
        recorder_wake();

    uint64_t full = head + room(ring);
    ring->limit = (full < next_quarter ? full : next_quarter) - CAPTURE_MAX_PLAIN_SIZE;
}
