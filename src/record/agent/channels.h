/*
 * A channel is one user's shared memory, with the recorder's state for reading it. A recording
 * starts with one. Root's gains another for each user that its processes become without an exec.
 */
#pragma once

#include "record/agent/requests.h"
#include "record/agent/rings.h"

struct channel {
    struct shared *shared;
    struct rings rings;
    struct request_watch request_watches[MAX_REQUESTS];
    struct relay *relay; /* NULL in the first channel */
};

/* Set the consumer, and zero the rest. */
struct channels {
    struct ring_consumer consumer;
    VEC(struct channel *) list;
};

/* Makes the first channel. The caller frees `first`, after channels_free(). */
void channels_open(struct channels *channels, struct shared *first);
/* Finds or makes the memory for processes that leave root to be `user`. Returns NULL on failure. */
const struct shared *channels_memory_for(struct channels *channels, uid_t user,
                                         const struct shared_options *options);

/* These do for every channel what rings.h, requests.h and shared.h do for one. */
void channels_drain(struct channels *channels, bool all);
void channels_reclaim(struct channels *channels, pid_t replaced);
void channels_tidy_requests(struct channels *channels);
void channels_close(struct channels *channels);

size_t channels_broken_rings(const struct channels *channels);
void channels_free(struct channels *channels);
