/*
 * The code that runs inside a traced process. It may be entered at any instruction of any thread,
 * signal handlers included, so it uses no library, no thread-local storage and no lock.
 */
#pragma once

#include "runtime/protocol.h"
#if defined __x86_64__ && defined __LP64__
#include "runtime/x86-64.h"
#elif defined __AARCH64EL__ && defined __LP64__
#include "runtime/aarch64.h"
#else
#include "runtime/portable.h"
#endif

#pragma GCC visibility push(hidden)

#define SYSCALL(name, ...) SYSCALL_(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSCALL_(number, a, b, c, d, e, f, ...)                                                    \
    agent_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

enum {
    PATIENCE_IN_NAPS = 2000, /* for another thread, which may never come back */
};

struct link_map;

struct agent {
    struct control *control;
    uint8_t *ring_anchor; /* see buffers.c; without it every hit is a request */
    bool lacks_room;      /* a ring could not be mapped, so no more are asked for */
    uint64_t ring_mask;
    uint64_t first_stack;      /* the stack pointer with which the program started */
    const uint64_t *auxiliary; /* the vector that the kernel gave it */
    const int *loader_state;   /* or NULL */
    bool is_fast;              /* there are rings, a counter and a thread pointer */
    bool lacks_counter;        /* a thread would crash if it read it, so every hit is a request */

    /* These are zero until the program installs a seccomp filter. See sandbox.c. */
    bool is_silenced; /* the filter forbids a call that the agent needs */
    struct process_identity identity;
};

extern struct agent agent;
/* The recorder's number for this process's address space. Its sweep reads this from outside. */
extern uint32_t agent_address_space;
/*
 * Whether the program's seccomp filters allow a system call; NULL if it has none. This is not in
 * `agent`, because libsdtkit clears that while other threads make calls.
 */
extern bool (*sandbox_allows)(long number, const long *arguments);
extern const struct fast_start_table agent_fast_start_table;
extern char agent_image[], agent_pool[];

/* Called from the processor's assembly, as agent_hook() is. */
void agent_start(int control_segment, const uint64_t *stack, uint64_t start_bit);
void agent_hit(const struct capture_plan *plan, const uint64_t *registers);

/* Returns a value of the auxiliary vector, or 0. */
uint64_t agent_auxiliary(uint64_t type);
/* Returns the start of the loader's list, or NULL. */
const struct link_map *agent_first_object(void);

/* These return false if the recorder must be asked: at the start, and once the libraries are in. */
#ifdef MACHINE_HAS_FAST_START
bool fast_start_begin(void);
bool fast_start_finish(void);
/* Returns NULL unless the file is in the table. */
const struct fast_start_file *fast_start_look_up(const char *path);
#else
#define fast_start_begin() false
#define fast_start_finish() false
#define fast_start_look_up(path) ((void)(path), NULL)
#endif

/* Returns -errno on failure, and -EPERM for a call that a filter would refuse. */
long agent_syscall(long number, long a, long b, long c, long d, long e, long f);
/*
 * Returns whether a seccomp filter has silenced the agent, and if so flags that for the recorder.
 */
bool agent_misses(void);

/* Converts the result of mmap() and the like: NULL for an error. */
static inline void *mapping_or_null(long result)
{
    return result < 0 && result > -AGENT_PAGE ? NULL : (void *)result; // NOLINT(performance-*)
}

/* Maps private, zeroed memory. Returns NULL on failure. */
void *memory_map(void *address, size_t size, int protection, int flags);
void memory_copy(void *to, uint64_t from, size_t size);
/* Reads this process's memory without ever faulting. */
size_t memory_read(int tid, void *to, uint64_t from, size_t size);

/* If the stack has too little room left for the agent, this overflows it while that is harmless. */
void stack_probe(void);
/* Returns the mask to restore. Until then a fault, such as a stack overflow, kills the program. */
uint64_t signals_block(void);
void signals_restore(uint64_t mask);

/*
 * These go around work that no signal handler may interrupt, and that a new seccomp filter must
 * wait for. Entering fails if the recorder is gone or out of reach, and then there is nothing to
 * leave.
 */
bool agent_enter(uint64_t *mask);
void agent_leave(uint64_t mask);
/* In between, no other thread is in such work. The caller must have blocked signals. */
void agent_pause(void);
void agent_resume(void);
/* Sleeps for a millisecond. */
void agent_nap(void);

/* Sleeps while the word has the value, but never so long as to miss the recorder's death. */
void recorder_wait(uint32_t *word, uint32_t value);
void recorder_wake(void);

/* A request in progress. Signals are blocked meanwhile, so that no handler can abandon it. */
struct recorder_call {
    struct request *request;
    uint64_t mask;
    struct proof proof;
};

/* These return false if the recorder is gone or out of reach. End the call only if it began. */
bool call_begin(struct recorder_call *call, enum request_kind kind);
bool call_send(struct recorder_call *call);
void call_end(struct recorder_call *call);

#pragma GCC visibility pop
