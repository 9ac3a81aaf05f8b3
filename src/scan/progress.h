/* One line on a terminal's standard error, shown only once a run has lasted a while. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed one is ready for use. */
struct progress {
    size_t files;
    int64_t due; /* when to show the line next, in milliseconds; 0 before the first update */
    bool shown;
};

/* Cheap enough to call for every file and every block. */
void progress_update(struct progress *progress, const char *activity);
/* Call this before writing anything else to the terminal. */
void progress_hide(struct progress *progress);
