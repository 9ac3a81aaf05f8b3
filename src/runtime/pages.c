#include "runtime/pages.h"

#include <time.h>

enum {
    FIRST_TICKET = PAGE_TICKET & -PAGE_TICKET,
    NAP_NANOSECONDS = 100 * 1000,
    MAX_NAPS = 2000,
};

/* The start of the kernel's struct rseq. */
struct rseq_area {
    uint32_t first_cpu;
    int32_t cpu; /* negative if the thread is not registered */
    uint64_t sequence;
};

/* The kernel's struct rseq_cs. The assembly hands it to the kernel. */
struct sequence {
    _Alignas(32) uint32_t version;
    uint32_t flags;
    uint64_t start, size, abandoned;
} copy_sequence;

extern const char copy_start[], copy_end[], copy_abandoned[];

uint16_t page_nodes[MAX_NODES][NODE_ENTRIES];
static uint32_t last_node;
static uint64_t rseq_offset_address;
static bool is_disabled;
static bool has_tested; /* until then, a change of mappings needs no system call of ours */

void pages_enable(uint64_t rseq_offset)
{
    if (is_disabled || rseq_offset_address ||
        SYSCALL(membarrier, MEMBARRIER_REGISTER_SEQUENCES) < 0)
        return;
    copy_sequence.start = (uintptr_t)copy_start;
    copy_sequence.size = (uintptr_t)copy_end - (uintptr_t)copy_start;
    copy_sequence.abandoned = (uintptr_t)copy_abandoned;
    __atomic_store_n(&rseq_offset_address, rseq_offset, __ATOMIC_RELEASE);
}

bool pages_are_enabled(void)
{
    return rseq_offset_address && !is_disabled;
}

void pages_disable(void)
{
    __atomic_store_n(&is_disabled, true, __ATOMIC_SEQ_CST);
    pages_begin_change();
    pages_withdraw(0, PAGES_END, 0, 0);
    pages_end_change();
}

// NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes
static bool replace(uint16_t *entry, uint16_t old, unsigned next)
{
    return __atomic_compare_exchange_n(entry, &old, next, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}

/* Returns an entry for a new node whose pages all have the state, or 0 if there is no room. */
static unsigned new_node(unsigned state)
{
    if (__atomic_load_n(&last_node, __ATOMIC_RELAXED) >= MAX_NODES)
        return 0;

    uint32_t number = __atomic_add_fetch(&last_node, 1, __ATOMIC_RELAXED);
    if (number >= MAX_NODES)
        return 0;
    for (unsigned i = 0; state && i < NODE_ENTRIES; i++)
        __atomic_store_n(&page_nodes[number][i], state, __ATOMIC_RELAXED);
    return PAGE_NODE + (number << 1);
}

struct page_update {
    uint64_t start, end;
    unsigned kept, added;
    unsigned found;
};

/* The node's entries each span 1 << shift bytes, from `base`. */
// NOLINTNEXTLINE(misc-no-recursion): the tree has four levels
static void update_node(struct page_update *update, uint16_t *node, uint64_t base, int shift)
{
    uint64_t span = UINT64_C(1) << shift;
    uint64_t i = update->start > base ? (update->start - base) >> shift : 0;

    while (i < NODE_ENTRIES && base + i * span < update->end) {
        uint64_t start = base + i * span;
        unsigned old = __atomic_load_n(&node[i], __ATOMIC_SEQ_CST);
        unsigned next = (old & update->kept) | update->added;

        if (old & PAGE_NODE) {
            update_node(update, page_node(old), start, shift - NODE_BITS);
            i++;
            continue;
        }

        bool is_partial = start < update->start || start + span > update->end;
        if (is_partial && next != old) {
            next = new_node(old);
            if (!next)
                next = PAGE_EXCLUDED;
        }
        update->found |= old;
        if ((next == old || replace(&node[i], old, next)) && !(next & PAGE_NODE))
            i++;
    }
}

/* As the kernel does, this ignores a tag in the address's top byte, and takes whole pages. */
static struct page_update update_pages(uint64_t start, uint64_t size, unsigned kept, unsigned added)
{
    uint64_t page = agent.control->page_size;

    start = start << 8 >> 8;

    uint64_t end = size < PAGES_END ? (start + size + page - 1) & -page : PAGES_END;
    struct page_update update = {start & -page, end, kept, added, 0};
    if (size)
        update_node(&update, page_nodes[0], 0, ROOT_SHIFT);
    return update;
}

void pages_update(uint64_t start, uint64_t size, unsigned kept, unsigned added)
{
    update_pages(start, size, kept, added);
}

void pages_begin_change(void)
{
    __atomic_add_fetch(&threads.changes, 1, __ATOMIC_SEQ_CST);
}

void pages_end_change(void)
{
    __atomic_sub_fetch(&threads.changes, 1, __ATOMIC_SEQ_CST);
}

/*
 * A sequence that has taken a page fault, as for a page that was swapped out, is abandoned only
 * once the kernel has dealt with the fault. The wait has a limit, because the hit may instead have
 * been interrupted by a signal whose handler waits for us, or never returns.
 */
static void await_reader(struct ring *ring, const struct page_update *update)
{
    static const struct timespec nap = {.tv_nsec = NAP_NANOSECONDS};
    uint64_t address = __atomic_load_n(&ring->reading, __ATOMIC_ACQUIRE);

    if (!address || address < update->start || address >= update->end ||
        ring->tid == SYSCALL(gettid))
        return;
    for (int i = 0; i < MAX_NAPS; i++) {
        SYSCALL(futex, &(uint32_t){0}, FUTEX_WAIT, 0, &nap);
        if (__atomic_load_n(&ring->reading, __ATOMIC_ACQUIRE) != address)
            return;
    }
    __atomic_store_n(&ring->reading, 0, __ATOMIC_RELAXED);
}

unsigned pages_withdraw(uint64_t start, uint64_t size, unsigned kept, unsigned added)
{
    struct page_update update =
        update_pages(start, size, kept & ~(PAGE_READABLE | PAGE_TICKET), added);

    /* Another thread may have cleared the same pages, and not yet have stopped their readers. */
    bool may_have_readers =
        update.found & PAGE_READABLE || __atomic_load_n(&threads.changes, __ATOMIC_SEQ_CST) > 1;
    if (!may_have_readers || !__atomic_load_n(&has_tested, __ATOMIC_SEQ_CST))
        return update.found;
    SYSCALL(membarrier, MEMBARRIER_RESTART_SEQUENCES);
    for (unsigned i = 0; i < MAX_RINGS; i++) {
        struct ring *ring = buffers_own_ring(i);

        if (ring)
            await_reader(ring, &update);
    }
    return update.found;
}

/* A task that shares its thread pointer has a ring without a key, and no rseq area of its own. */
static void find_sequence(struct ring *ring)
{
    uint64_t offset_address = __atomic_load_n(&rseq_offset_address, __ATOMIC_ACQUIRE), offset = 0;
    struct rseq_area area;

    if (!offset_address || !ring->key || ring->has_sought_sequence)
        return;
    ring->has_sought_sequence = true;
    memory_read(ring->tid, &offset, offset_address, sizeof offset);

    uint64_t address = (ring->key ^ ring->token) + offset;
    if (offset && memory_read(ring->tid, &area, address, sizeof area) == sizeof area &&
        area.cpu >= 0)
        ring->sequence = &((struct rseq_area *)address)->sequence; // NOLINT(performance-*)
}

static bool awaits_test(unsigned state)
{
    return state & (PAGE_MAPPED | PAGE_LOADED) &&
           !(state & (PAGE_NODE | PAGE_READABLE | PAGE_EXCLUDED));
}

/* Returns the page's own entry, which it makes if need be; or NULL if it is not to be tested. */
static uint16_t *entry_to_test(uint64_t address)
{
    if (address >= PAGES_END ||
        !awaits_test(__atomic_load_n(pages_find(address), __ATOMIC_RELAXED)))
        return NULL;

    uint16_t *entry = &page_nodes[0][address >> ROOT_SHIFT];
    for (int shift = ROOT_SHIFT - NODE_BITS; shift >= PAGE_BITS; shift -= NODE_BITS) {
        unsigned value = __atomic_load_n(entry, __ATOMIC_ACQUIRE);
        unsigned node = value & PAGE_NODE ? value : new_node(value);

        if (!node || (node != value && !replace(entry, value, node)))
            return NULL;
        entry = &page_node(node)[address >> shift & (NODE_ENTRIES - 1)];
    }
    return entry;
}

/*
 * The page gets a ticket before the read. A change that begins later removes the ticket, and one
 * that began earlier is still counted, so the page becomes readable only if neither met the read.
 */
size_t pages_read(struct ring *ring, void *to, uint64_t from, size_t size)
{
    static uint32_t tickets;

    find_sequence(ring);

    uint16_t *entry = ring->sequence ? entry_to_test(from) : NULL;
    if (!entry)
        return memory_read(ring->tid, to, from, size);
    __atomic_store_n(&has_tested, true, __ATOMIC_SEQ_CST);

    unsigned state = __atomic_load_n(entry, __ATOMIC_RELAXED), kind = state & ~PAGE_TICKET;
    unsigned ticket = (__atomic_add_fetch(&tickets, FIRST_TICKET, __ATOMIC_RELAXED) & PAGE_TICKET);
    bool is_test = ticket && awaits_test(state) && replace(entry, state, kind | ticket) &&
                   !__atomic_load_n(&threads.changes, __ATOMIC_SEQ_CST) &&
                   !__atomic_load_n(&is_disabled, __ATOMIC_SEQ_CST);
    size_t done = memory_read(ring->tid, to, from, size);

    if (is_test && done)
        replace(entry, kind | ticket, kind | PAGE_READABLE);
    return done;
}
