/* What a command asks of a session, and the calls through which it hears of sites and hits. */
#pragma once

#include "record/agent/rings.h"
#include "record/output/clock.h"
#include "record/process/hit.h"

struct observer {
    /* Called once for each new site. Sets `is_wanted`, and the class of the site's events. */
    void (*found)(void *context, struct target *target);
    void (*hit)(void *context, const struct hit *hit);
    void *context;

    /* The rest may be NULL. */

    /* Called at every tick, and a last time when watching is over. False stops the watching. */
    bool (*poll)(void *context, bool is_last);
    /* Called when a process has loaded or unloaded files, after the rings have been emptied. */
    void (*loaded)(void *context, pid_t pid, pid_t tid, uint32_t address_space);
    /* Called when a nested `sdtkit cover` reports that a site fired. */
    void (*fired)(void *context, struct target *target, const char *sample);
    /* Called once, when a process gets breakpoints because it has changed from root to `user`. */
    void (*changed_user)(void *context, pid_t pid, uid_t user);
    /* Called once, when a process that still has root's buffers is seen to have become `user`. */
    void (*dropped_root)(void *context, pid_t pid, uid_t user);
    /* Called when a process that is our child or tracee has ended. The status is as from wait(). */
    void (*exited)(void *context, pid_t pid, int status);
    /* Empties the kernel's buffers. Returns the nanoseconds within which to call it again. */
    uint64_t (*drain)(void *context);
    /*
     * Called when the probes stop firing. Removing them takes a while, so the last poll is later.
     */
    void (*end)(void *context);
};

struct session_settings {
    struct observer observer;
    struct ring_consumer consumer; /* takes the events that went through rings */
    struct shared_options sharing;
    const struct model *declared; /* from provider files */
    const struct clock *clock;
    double duration; /* in seconds, or 0 for no limit */
    bool arms_sleds; /* see struct objects */
};
