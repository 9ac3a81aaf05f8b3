/* The recorder's side of the memory that it shares with agents. See runtime/protocol.h. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "record/process/proc.h"
#include "runtime/protocol.h"

enum {
    UNKNOWN_ID = -1, /* in place of one that an agent may not name */
};

struct shared_options {
    bool once;
    bool discard;
    bool only_traps;    /* no process gets the agent */
    uint64_t ring_size; /* a power of two, or 0 for no rings */
    bool for_library;   /* libsdtkit writes to the rings, so they need no agent */
    bool may_be_lent;   /* see shared_choose_user() */
    uid_t dropped_to;   /* if not 0, it is for the processes that leave root to be this user */
};

/* A traced program can overwrite the control block, so the recorder keeps its own copy of sizes. */
struct shared {
    struct control *control;
    uint8_t *ring_memory;
    uint64_t ring_size;
    unsigned ring_count;
    uint64_t secret;
    uid_t user;    /* whose processes may have the agent */
    bool has_user; /* that is settled */
    bool is_lent;  /* to a user who is not the recorder's, so that nothing in it can be believed */
    bool is_for_droppers; /* lent to processes that attach it as root; it has no code */
    int code_segment;     /* -1 if there is to be no agent */
    int control_segment;
    int ring_segment;
    void *code;
    struct fast_start_table *fast_start_table; /* in the code segment, or NULL */
};

static inline struct ring *shared_ring(const struct shared *shared, unsigned index)
{
    return (void *)(shared->ring_memory + index * (shared->ring_size + RING_OVERHEAD));
}

bool shared_open(struct shared *shared, const struct shared_options *options, bool uses_counter,
                 struct error *error);

/*
 * Whoever can write to this memory can read and change all the events in it, so it only ever has
 * one user. Root may choose another than itself, once, before any process has the agent.
 */
void shared_choose_user(struct shared *shared, uid_t user, gid_t group);
/* Lets every process of the memory's user attach it, for one that is about to drop root. */
void shared_open_to_user(const struct shared *shared);
bool mapping_is_of_segment(const struct mapping *mapping, int segment);
/* False too if the thread's maps cannot be read. */
bool shared_is_attached_to(const struct shared *shared, pid_t tid);
/* Whether the memory's writers could change the thread without us, so that it may be served. */
bool shared_may_serve(const struct shared *shared, pid_t tid);
/* Whether an agent may give these ids as its own. They must not be another user's. */
bool shared_may_name(const struct shared *shared, pid_t pid, pid_t tid);

/*
 * The bell is a futex that wakes the recorder. Read it before looking for work, and give that value
 * to shared_sleep(), which then returns at once if the bell has rung since.
 */
uint32_t shared_bell(const struct shared *shared);
void shared_sleep(const struct shared *shared, uint32_t bell, uint64_t nanoseconds);
/* Safe in a signal handler. */
void shared_ring_bell(const struct shared *shared);
/* Rings the bell from another thread than the one that sleeps on it. */
void shared_wake_sleeper(const struct shared *shared);
void shared_wake(uint32_t *futex);

/* Tells every agent that recording has ended. */
void shared_close(struct shared *shared);
void shared_free(struct shared *shared);
