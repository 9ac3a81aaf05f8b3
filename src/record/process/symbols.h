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
    bool has_statics; /* the table still lists what is local to a source file; set with the index */
};

#define AUTO_SYMBOLS __attribute__((cleanup(symbols_free))) struct symbols

/* Returns the address, or 0. That is also the answer if several things have the name. */
uint64_t symbols_find(struct symbols *symbols, const char *name, bool is_function);
/*
 * Finds a variable that a site's operand names. A stripped file may have lost that variable and
 * kept an exported one of the same name. So there a match counts only if code near the site uses
 * it.
 */
uint64_t symbols_find_operand(struct symbols *symbols, const char *name, uint64_t site);
void symbols_free(struct symbols *symbols);
