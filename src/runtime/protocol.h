/*
 * What the recorder and its agents share. An agent has no file descriptor, environment variable or
 * thread: it attaches System V segments, and both sides sleep on futexes in them.
 *
 * An agent asks for something by claiming a request, filling it in, setting its bit in `posted` and
 * ringing the bell. It frees the request once it has read the answer.
 */
#pragma once

#include <linux/futex.h>
#include <linux/prctl.h>

#include "runtime/fast-start-table.h"
#include "runtime/ring.h"

enum {
    MAX_REQUESTS = 16,
    MAX_SITES = 1 << 20,
    AGENT_PAGE = 4096, /* the smallest: within one, all bytes have the same permissions */
#ifdef __aarch64__
    LARGEST_PAGE = 65536, /* for what must be aligned, whichever size the kernel was built for */
#else
    LARGEST_PAGE = AGENT_PAGE,
#endif
    MAX_REGIONS = 2048,
};

enum request_kind {
    REQUEST_START,       /* a program has just been executed */
    REQUEST_LOAD,        /* the dynamic loader has added or removed objects */
    REQUEST_EXEC,        /* follow this thread through the exec that it is about to call */
    REQUEST_EXEC_FAILED, /* let it go again */
    REQUEST_HIT,         /* an event from a thread that has no ring for it */
    REQUEST_DISCARD,     /* the program is about to discard pages that may have patches */
    REQUEST_UNSEEN_LOAD, /* a program whose loader has no hook has mapped code from a file */
    REQUEST_CHECK,       /* code is about to go: has anything overwritten its jumps? */
    REQUEST_DROP,        /* the process is about to give up root, and needs its new user's memory */
    REQUEST_STRANDED,    /* it has given up root without that memory, so its agent will be silent */
};

struct region {
    uint64_t address;
    uint32_t size;
    bool is_pool; /* for any nearby stubs, not for a jump's fixed landing place */
};

/*
 * Asks the recorder to patch newly loaded code. If the answer lists regions, the agent maps them
 * and asks again, listing those that it could map.
 */
struct load_request {
    uint64_t agent; /* the address of its image */
    /* The recorder's number for the files that this process has. A fork inherits it. */
    uint32_t address_space;
    uint32_t round;
    uint64_t loader_state; /* answers where r_debug.r_state is, or 0 */
    uint64_t rseq_offset; /* answers where __rseq_offset is, if hooks see all changes of mappings */
    bool has_sites;
    bool needs_rings;
    /* If the answer has a `brk`, the heap must first be moved there, out of the regions' way. */
    struct prctl_mm_map heap;
    bool is_heap_fixed; /* moving the heap has failed */
    uint32_t region_count;
    uint32_t patched_count; /* the last answer has this many regions, of code that was patched */
    struct region regions[MAX_REGIONS];
};

struct discard_request {
    uint32_t address_space;
    uint64_t start;
    uint64_t end; /* the answer lowers it to the first page that has a patch */
};

struct unseen_load_request {
    uint32_t address_space;
};

struct check_request {
    uint64_t number_address; /* where the agent keeps the number of its address space */
};

struct drop_request {
    uint32_t user;           /* the real id that it will have */
    uint32_t effective_user; /* the one that it has now */
    /* The rest is the answer. */
    int32_t control_segment; /* or -1 */
    uint64_t secret;         /* of that control block */
    bool is_in_parents_memory;
};

struct exec_request {
    int32_t directory; /* as for execveat() */
    char path[4096];
};

struct hit_request {
    uint32_t site;
    uint32_t address_space;
    uint32_t unreadable;
    uint64_t time;
    uint64_t stack_site; /* as in the plan */
    uint64_t registers;  /* the address at which the thread has saved them */
    uint32_t size;
    int32_t ring; /* 0 asks for a ring; the answer is its index, or -1 */
    uint8_t fields[CAPTURE_MAX_SIZE];
};

/*
 * A thread's id means nothing in another PID namespace. So the sender keeps this in its own memory,
 * and the recorder reads it there to check which thread is asking.
 */
struct proof {
    uint64_t ticket;
    uint64_t secret;
};

struct request {
    _Alignas(64) int32_t owner; /* a tid, or 0 if it is free */
    uint32_t is_answered;       /* a futex */
    uint32_t kind;
    int32_t pid;
    uint64_t ticket;
    uint64_t proof_address;
    union {
        struct load_request load;
        struct exec_request exec;
        struct discard_request discard;
        struct unseen_load_request unseen_load;
        struct check_request check;
        struct drop_request drop;
        struct hit_request hit;
    };
};

struct process_identity {
    int32_t pid;
    char name[16];
};

/* Says who has a ring. A thread may take a free one without asking, and then fills this in. */
struct ring_claim {
    int32_t tid;   /* set first; 0 while the ring is free */
    int32_t pid;   /* set last */
    char name[16]; /* the thread's */
    uint32_t address_space;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): writers get their own cache lines
struct control {
    uint64_t secret;
    /* The recorder's tid, as a robust futex: the kernel clears it if the recorder dies. */
    uint32_t recorder;
    int32_t ring_segment; /* or -1 */
    uint32_t ring_count;
    uint32_t rings_used; /* no higher one has ever been handed out */
    uint64_t ring_size;  /* a power of two */
    uint32_t page_size;
    bool once;         /* a site is wanted only until its first hit */
    bool discard;      /* a full ring drops events rather than wait */
    bool uses_counter; /* time is the processor's counter, not CLOCK_MONOTONIC */
    bool has_thread_pointer;
    bool skips_leaves; /* an exec of a leaf need not be reported */
    bool is_roots;     /* a process that gives up root must leave this memory; see users.c */
    int32_t recorder_pid;

    _Alignas(128) uint32_t bell; /* a futex */
    uint32_t is_asleep;
    uint64_t posted;
    uint64_t tickets;
    uint64_t started;   /* the bits of the programs that started without a request */
    uint32_t claimants; /* how many wait for a free request */
    uint32_t releases;  /* a futex on which those threads wait */
    /* The first process whose seccomp filter kept its agent from reporting something. */
    struct process_identity silenced;

    struct ring_claim claims[MAX_RINGS];
    struct request requests[MAX_REQUESTS];
};

/* Returns the index of the first of `count` rings that was free, or -1. */
static inline int control_claim_ring(struct control *control, unsigned count, int32_t tid)
{
    for (unsigned i = 0; i < count; i++) {
        int32_t *taker = &control->claims[i].tid, nobody = 0;

        if (__atomic_load_n(taker, __ATOMIC_RELAXED) ||
            !__atomic_compare_exchange_n(taker, &nobody, tid, false, __ATOMIC_ACQUIRE,
                                         __ATOMIC_RELAXED))
            continue;

        uint32_t used = __atomic_load_n(&control->rings_used, __ATOMIC_RELAXED);
        while (used <= i && !__atomic_compare_exchange_n(&control->rings_used, &used, i + 1, false,
                                                         __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
            continue;
        return (int)i;
    }
    return -1;
}

static inline bool control_is_open(const struct control *control)
{
    return __atomic_load_n(&control->recorder, __ATOMIC_RELAXED) & FUTEX_TID_MASK;
}

/* The start of the agent's image. Each member is an offset from there. */
struct agent_header {
    uint32_t start;
    uint32_t probe_entry;
    uint32_t hook_entry;
    uint32_t boot; /* code for the recorder to copy, ending in a struct agent_boot */
    uint32_t boot_end;
    uint32_t fast_start_table;
    uint32_t hook_backs;    /* an address for each hook that the agent set itself */
    uint32_t address_space; /* the number of the process's address_space */
    uint32_t pool;          /* a page for the recorder's first stubs, and the last of the image */
    uint32_t syscall_entry;
};

struct agent_boot {
    uint64_t entry; /* the program's own */
    int32_t code_segment;
    int32_t control_segment;
    uint64_t start_bit; /* for control.started, or 0 if the agent must make a request */
};
