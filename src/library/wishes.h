/*
 * What the program has asked of sites, including those that it has yet to load. The caller holds
 * the table's lock.
 */
#pragma once

#include <sdtkit/abi.h>

/* For a marker, the name is a glob. */
struct connection {
    const char *name;
    const char *types;
    struct sdtkit_probe_ probe;
};

int wishes_connect(const struct connection *connection);
int wishes_disconnect(const struct connection *connection);
int wishes_switch(const char *pattern, bool is_enabled);
/* NULL records nothing. */
int wishes_record(const char *pattern);

bool wishes_would_record(const struct sdtkit_point_ *point);
/* Returns how many functions the point is to call, and stores them unless `probes` is NULL. */
size_t wishes_probes(const struct sdtkit_point_ *point, struct sdtkit_probe_ *probes);

/* As fnmatch(), but quick for a pattern that is a plain name. */
bool name_matches(const char *pattern, const char *name);
