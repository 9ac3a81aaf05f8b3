#include "library/readers.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <time.h>

#include "library/pages.h"
#include "library/sanitizer.h"
#include "runtime/agent.h"

enum {
    SLOTS_PER_BLOCK = 127,
    SLOT_SIZE = 128, /* so that no two threads write to the same cache line */
};

/* A thread takes a slot at its first hit, and keeps it for life. */
struct slot {
    _Alignas(SLOT_SIZE) unsigned long word;
    int32_t tid; /* or 0 if it is free */
};

struct block {
    struct block *next;
    struct slot slots[SLOTS_PER_BLOCK];
};

#define EACH_SLOT(each)                                                                            \
    for (struct block *block = __atomic_load_n(&blocks, __ATOMIC_ACQUIRE); block;                  \
         block = block->next)                                                                      \
        for (struct slot * (each) = block->slots; (each) < block->slots + SLOTS_PER_BLOCK; (each)++)

__thread unsigned long *sdtkit_word_;
unsigned long sdtkit_epoch_ = 1; /* always odd, and so never 0 */

static __thread struct slot *own __attribute__((tls_model("initial-exec")));
static struct block first_block, *blocks = &first_block;

static bool has_membarrier(void)
{
    static int known;
    int answer = __atomic_load_n(&known, __ATOMIC_RELAXED);

    if (!answer) {
        answer = SYSCALL(membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) == 0 ? 1 : -1;
        __atomic_store_n(&known, answer, __ATOMIC_RELAXED);
    }
    return answer > 0;
}

void readers_prepare(void)
{
    has_membarrier();
}

/* ThreadSanitizer does not understand fences, so it gets an atomic operation in place of one. */
static void fence(void)
{
    static int word;

#ifdef __SANITIZE_THREAD__
    __atomic_fetch_add(&word, 0, __ATOMIC_SEQ_CST);
#else
    (void)word;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

static void pause_for(long nanoseconds)
{
    SYSCALL(nanosleep, &(struct timespec){.tv_nsec = nanoseconds});
}

static bool is_dead(int32_t tid)
{
    long pid = SYSCALL(getpid);

    return SYSCALL(tgkill, pid, tid, 0) == -ESRCH;
}

static struct slot *take_free_slot(int32_t tid)
{
    EACH_SLOT (slot) {
        int32_t nobody = 0;

        if (!__atomic_load_n(&slot->tid, __ATOMIC_RELAXED) &&
            __atomic_compare_exchange_n(&slot->tid, &nobody, tid, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED))
            return slot;
    }
    return NULL;
}

/*
 * Frees the slots of threads that have ended. A destructor for each thread would be simpler, but
 * the first hit may come in a signal handler, which cannot register one.
 */
static unsigned free_dead_slots(int32_t caller)
{
    unsigned count = 0;

    EACH_SLOT (slot) {
        int32_t tid = __atomic_load_n(&slot->tid, __ATOMIC_RELAXED);

        if (tid && is_dead(tid) &&
            __atomic_compare_exchange_n(&slot->tid, &tid, caller, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED)) {
            __atomic_exchange_n(&slot->word, 0, __ATOMIC_ACQ_REL);
            __atomic_store_n(&slot->tid, 0, __ATOMIC_RELEASE);
            count++;
        }
    }
    return count;
}

static void add_block(void)
{
    struct block *block = pages_map(sizeof *block);

    if (!block) {
        pause_for(1000 * 1000);
        return;
    }
    block->next = __atomic_load_n(&blocks, __ATOMIC_ACQUIRE);
    while (!__atomic_compare_exchange_n(&blocks, &block->next, block, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
        continue;
}

/* Gives the thread a slot. Signals are blocked so that a handler cannot give it a second one. */
static void join(void)
{
    uint64_t mask = signals_block();
    int32_t tid = (int32_t)SYSCALL(gettid);

    while (!own && !(own = take_free_slot(tid)))
        if (free_dead_slots(tid) < SLOTS_PER_BLOCK / 2)
            add_block();
    if (has_membarrier())
        sdtkit_word_ = &own->word;
    signals_restore(mask);
}

unsigned long *readers_own_word(void)
{
    if (!own)
        join();
    return &own->word;
}

/* A thread's first hit comes here, and so does every hit if the kernel has no membarrier(). */
struct sdtkit_hold_ sdtkit_hold_slowly_(void)
{
    struct sdtkit_hold_ hold = sdtkit_hold_word_(readers_own_word());

    fence();
    return hold;
}

bool readers_include_caller(void)
{
    return own && __atomic_load_n(&own->word, __ATOMIC_RELAXED);
}

unsigned long readers_advance(void)
{
    unsigned long epoch = __atomic_add_fetch(&sdtkit_epoch_, 2, __ATOMIC_SEQ_CST);

    /*
     * A seccomp filter may have forbidden membarrier() since we registered. Then wait for longer
     * than a processor can keep a reader's store from the others.
     */
    if (has_membarrier() && SYSCALL(membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0)
        pause_for(20 * 1000 * 1000);
    fence();
    return epoch;
}

static bool is_before(const struct slot *slot, unsigned long epoch)
{
    unsigned long word = __atomic_load_n(&slot->word, __ATOMIC_ACQUIRE);

    return word && (long)(word - epoch) < 0;
}

bool readers_have_left(unsigned long epoch)
{
    EACH_SLOT (slot) {
        if (is_before(slot, epoch) && !is_dead(__atomic_load_n(&slot->tid, __ATOMIC_RELAXED)))
            return false;
        sanitizer_acquire(&slot->word);
    }
    return true;
}

void readers_see_departed(void)
{
    EACH_SLOT (slot)
        (void)__atomic_load_n(&slot->word, __ATOMIC_ACQUIRE);
}

int sdtkit_synchronize(void)
{
    if (readers_include_caller())
        return -EDEADLK;

    unsigned long epoch = readers_advance();
    long nanoseconds = 1000;

    while (!readers_have_left(epoch)) {
        pause_for(nanoseconds);
        if (nanoseconds < 1000 * 1000)
            nanoseconds *= 2;
    }
    return 0;
}

void readers_forget_others(void)
{
    EACH_SLOT (slot)
        if (slot != own && slot->tid)
            *slot = (struct slot){0};
    if (own)
        own->tid = (int32_t)SYSCALL(gettid);
}
