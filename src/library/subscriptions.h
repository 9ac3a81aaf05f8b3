/*
 * What the program has asked for: connected functions, enabled and disabled sites, and the sites to
 * record. All are kept by name, so that they also apply to binaries that are loaded later.
 *
 * The caller must hold the lock of the table of sites. Results are 0, or an errno value negated.
 */
#pragma once

#include <sdtkit/abi.h>

struct connection {
    const char *name; /* "provider:name", which for a marker is a glob */
    const char *types;
    struct sdtkit_probe_ probe;
};

int subscriptions_connect(const struct connection *connection);
int subscriptions_disconnect(const struct connection *connection);
int subscriptions_set_enabled(const char *pattern, bool is_enabled);
/* Chooses the sites that go into the program's own trace. NULL chooses none. */
int subscriptions_set_recorded(const char *pattern);

bool subscriptions_would_record(const struct sdtkit_point_ *point);
/* Returns how many functions the point is to call, and stores them unless `probes` is NULL. */
size_t subscriptions_list_probes(const struct sdtkit_point_ *point, struct sdtkit_probe_ *probes);
