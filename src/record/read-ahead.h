/*
 * A loader maps all of a program's libraries, and then takes longer still to relocate them. We read
 * the command's meanwhile, so that it need not wait for that when the loader reports.
 */
#pragma once

#include "record/object.h"

struct read_ahead {
    pid_t pid;          /* whose loader is at work, or 0 */
    uint64_t next_look; /* 0 until the first poll */
};

/* Times are in nanoseconds. Returns how long the next call can wait. */
uint64_t read_ahead_poll(struct read_ahead *ahead, struct objects *objects, uint64_t now);
