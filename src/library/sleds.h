/* Arms and disarms the nop sleds of sites, by changing one byte of code. See sdtkit/site.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * A batch of changes. It keeps the last page writable, because one pair of mprotect() calls for
 * each site would slow the start of a program with thousands. A zeroed value is ready for use.
 */
struct sleds {
    uint8_t *page;
    bool has_armed;
};

/* `sled` points at the byte that changes. */
bool sled_is_armed(const uint8_t *sled);
/* Returns 0, or an errno value negated if the code cannot be written. */
int sleds_set(struct sleds *sleds, uint8_t *sled, bool is_armed);
/* Ends the batch. Every thread then takes the jumps of the sleds that were armed. */
void sleds_finish(struct sleds *sleds);
