/* What the macros need from the library. A program must not use these names itself. */
#ifndef SDTKIT_ABI_H
#define SDTKIT_ABI_H

#include <sdtkit/sdtkit.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SDTKIT_INLINE_ static __inline__ __attribute__((__always_inline__, __unused__))

/* A connected function. */
struct sdtkit_probe_ {
    void (*function)(void);
    void *data;
};

/* The bits of a point's `activity`: a hit calls functions, or goes into the program's own trace. */
enum {
    SDTKIT_CALLS_ = 1,
    SDTKIT_RECORDS_ = 2
};

/*
 * A point: what all the sites of one tracepoint or marker in a binary share. Three strings follow
 * it in memory. The first is "provider:name". For a tracepoint, the second has a letter for each
 * argument's type, and the third has the arguments' names, each followed by a comma. For a marker,
 * the second is "*" and the third has the letters.
 */
struct sdtkit_point_ {
    const struct sdtkit_probe_ *probes; /* NULL, or ends with a null function */
    const struct sdtkit_class *event_class;
    int32_t semaphore; /* an offset from this member */
    uint32_t activity;
};

/* One for each site, in the section sdtkit_table. Each offset counts from its own member. */
struct sdtkit_entry_ {
    int32_t sled; /* the byte of the nop sled that the library changes, or 0 */
    int32_t point;
    int32_t file;
    uint32_t line; /* 0 for a use of sdtkit_tracepoint_enabled() */
};

/*
 * A hold keeps the library from freeing the list of probes or the trace that a thread is using.
 * Each thread has a word, which is 0 or the epoch in which its outermost hold began.
 */
struct sdtkit_hold_ {
    unsigned long *word;
    unsigned long before;
};

#pragma GCC visibility push(default)
extern __thread unsigned long *sdtkit_word_ __attribute__((__tls_model__("initial-exec")));
extern unsigned long sdtkit_epoch_;

struct sdtkit_hold_ sdtkit_hold_slowly_(void);
void sdtkit_load_(const struct sdtkit_entry_ *start, const struct sdtkit_entry_ *end);
void sdtkit_unload_(const struct sdtkit_entry_ *start);
int sdtkit_connect_(const char *name, const char *types, void (*function)(void), void *data);
int sdtkit_disconnect_(const char *name, const char *types, void (*function)(void), void *data);
void sdtkit_record_(struct sdtkit_point_ *point, const uint64_t *values);
void sdtkit_mark_(struct sdtkit_point_ *point, const char *format, ...);
#pragma GCC visibility pop

/* No fence is needed here: a thread that waits for holds calls membarrier(), which fences all. */
SDTKIT_INLINE_ struct sdtkit_hold_ sdtkit_hold_word_(unsigned long *word)
{
    struct sdtkit_hold_ hold = {word, __atomic_load_n(word, __ATOMIC_RELAXED)};

    if (__builtin_expect(!hold.before, 1))
        __atomic_store_n(word, __atomic_load_n(&sdtkit_epoch_, __ATOMIC_ACQUIRE), __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return hold;
}

SDTKIT_INLINE_ struct sdtkit_hold_ sdtkit_acquire_(void)
{
    unsigned long *word = sdtkit_word_;

    return __builtin_expect(!!word, 1) ? sdtkit_hold_word_(word) : sdtkit_hold_slowly_();
}

SDTKIT_INLINE_ void sdtkit_release_(const struct sdtkit_hold_ *hold)
{
    __atomic_store_n(hold->word, hold->before, __ATOMIC_RELEASE);
}

/* Takes a hold that lasts to the end of the scope, even if a probe function throws. */
#define SDTKIT_HOLD_                                                                               \
    __attribute__((__cleanup__(sdtkit_release_), __unused__)) struct sdtkit_hold_ sdtkit_held =    \
        sdtkit_acquire_()

SDTKIT_INLINE_ uint32_t sdtkit_activity_(const struct sdtkit_point_ *point)
{
    return __atomic_load_n(&point->activity, __ATOMIC_RELAXED);
}

SDTKIT_INLINE_ const struct sdtkit_probe_ *sdtkit_probes_(const struct sdtkit_point_ *point)
{
    return __atomic_load_n(&point->probes, __ATOMIC_ACQUIRE);
}

/* Reads a literal's first byte, because a tracer cannot read a page that is not mapped in yet. */
SDTKIT_INLINE_ int sdtkit_touch_(const char *text)
{
    const volatile char *first = text;

    return __builtin_object_size(text, 2) && *first;
}

SDTKIT_INLINE_ uint64_t sdtkit_real_bits_(double value)
{
    uint64_t bits;

    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

#ifdef __cplusplus
}
#endif

#endif
