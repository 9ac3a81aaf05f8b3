/* Finds what a file defines, by name, without reading all its symbols for each name. */
#pragma once

#include "base/map.h"
#include "scan/image.h"

/* Set the first members, and zero the rest. */
struct symbols {
    const struct image *image;
    const struct section *table; /* may be NULL */

    struct map numbers; /* for a table that has no hash table in the file */
    bool is_indexed;
};

#define AUTO_SYMBOLS __attribute__((cleanup(symbols_free))) struct symbols

/* Returns the address, or 0. That is also the answer if several things have the name. */
uint64_t symbols_find(struct symbols *symbols, const char *name, bool is_function);
bool symbols_import(const struct symbols *symbols, const char *name);
void symbols_free(struct symbols *symbols);
