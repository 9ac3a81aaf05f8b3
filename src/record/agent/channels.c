#include "record/agent/channels.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

enum {
    MAX_CHANNELS = 256, /* each takes two of the system's segments, of which there are 4,096 */
    RELAY_PATIENCE = 100 * 1000 * 1000,
};

/*
 * The recorder can sleep on only one futex, the first channel's bell. So each other channel has a
 * thread that passes its bell on. That thread also opens the memory, since the kernel tells of the
 * recorder's death through a list that belongs to a thread.
 */
struct relay {
    struct shared shared;
    struct shared *first;
    const struct shared_options *options;
    pthread_t thread;
    sem_t has_started;
    bool is_open;
    bool must_stop;
};

static void *run_relay(void *context)
{
    struct relay *relay = context;
    bool uses_counter = relay->first->control->uses_counter;
    AUTO_ERROR error = {0};
    uint32_t heard = 0;

    relay->is_open = shared_open(&relay->shared, relay->options, uses_counter, &error);
    sem_post(&relay->has_started);
    while (relay->is_open && !__atomic_load_n(&relay->must_stop, __ATOMIC_SEQ_CST)) {
        shared_sleep(&relay->shared, heard, RELAY_PATIENCE);

        uint32_t bell = shared_bell(&relay->shared);
        if (bell != heard)
            shared_wake_sleeper(relay->first);
        heard = bell;
    }
    return NULL;
}

static void relay_free(struct relay *relay)
{
    if (!relay)
        return;
    __atomic_store_n(&relay->must_stop, true, __ATOMIC_SEQ_CST);
    if (relay->is_open)
        shared_wake_sleeper(&relay->shared);
    pthread_join(relay->thread, NULL);
    shared_free(&relay->shared);
    free(relay);
}

/* Returns NULL on failure. */
static struct relay *relay_start(struct shared *first, const struct shared_options *options)
{
    struct relay *relay = xcalloc(1, sizeof *relay);
    sigset_t all, mask;

    relay->first = first;
    relay->options = options;
    sem_init(&relay->has_started, 0, 0);

    /* Signals must reach the main thread, to end its sleep. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);

    bool is_running = pthread_create(&relay->thread, NULL, run_relay, relay) == 0;
    while (is_running && sem_wait(&relay->has_started) != 0)
        continue;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (relay->is_open)
        return relay;
    if (is_running)
        relay_free(relay);
    else
        free(relay);
    return NULL;
}

static void add_channel(struct channels *channels, struct shared *shared, struct relay *relay)
{
    struct channel *channel = xcalloc(1, sizeof *channel);

    channel->shared = shared;
    channel->rings.shared = shared;
    channel->rings.consumer = channels->consumer;
    channel->relay = relay;
    VEC_PUSH(&channels->list, channel);
}

void channels_open(struct channels *channels, struct shared *first)
{
    add_channel(channels, first, NULL);
}

const struct shared *channels_memory_for(struct channels *channels, uid_t user,
                                         const struct shared_options *options)
{
    VEC_EACH (channel, &channels->list)
        if ((*channel)->relay && (*channel)->shared->user == user)
            return (*channel)->shared;
    if (channels->list.count == MAX_CHANNELS)
        return NULL;

    struct shared_options own = *options;
    own.dropped_to = user;

    struct relay *relay = relay_start(channels->list.items[0]->shared, &own);
    if (!relay)
        return NULL;
    add_channel(channels, &relay->shared, relay);
    return &relay->shared;
}

void channels_drain(struct channels *channels, bool all)
{
    VEC_EACH (channel, &channels->list)
        rings_drain(&(*channel)->rings, all);
}

void channels_reclaim(struct channels *channels, pid_t replaced)
{
    VEC_EACH (channel, &channels->list)
        rings_reclaim(&(*channel)->rings, replaced);
}

void channels_tidy_requests(struct channels *channels)
{
    VEC_EACH (channel, &channels->list)
        requests_tidy((*channel)->shared->control, (*channel)->request_watches);
}

void channels_close(struct channels *channels)
{
    VEC_EACH (channel, &channels->list)
        shared_close((*channel)->shared);
}

size_t channels_broken_rings(const struct channels *channels)
{
    size_t count = 0;

    VEC_EACH (channel, &channels->list)
        count += (*channel)->rings.broken_count;
    return count;
}

void channels_free(struct channels *channels)
{
    VEC_EACH (channel, &channels->list) {
        relay_free((*channel)->relay);
        free(*channel);
    }
    VEC_FREE(&channels->list);
}
