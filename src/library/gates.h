/* Opens and closes the gates of sites, by changing one byte of code. See sdtkit/site.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A run of changes, which keeps one page writable at a time. A zeroed one is ready. */
struct gates {
    uint8_t *page;
    bool has_opened;
};

bool gate_is_open(const uint8_t *gate);
/* Returns 0, or an errno value negated if the code cannot be written. */
int gates_set(struct gates *gates, uint8_t *gate, bool open);
/* After this, every thread sees the gates that were opened. */
void gates_finish(struct gates *gates);
