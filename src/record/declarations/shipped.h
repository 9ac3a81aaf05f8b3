/*
 * The declarations that sdtkit carries for well-known programs, in the provider files of this
 * folder. They are the last resort, after --against and a binary's own note.
 */
#pragma once

#include "provider/model.h"
#include "scan/binary.h"

enum {
    MAX_SHIPPED_FILES = 16,
};

/* A zeroed value is ready for use. A file is parsed when one of its providers is first met. */
struct shipped {
    struct model models[MAX_SHIPPED_FILES];
};

/*
 * Returns NULL unless there is a declaration that agrees with all the binary's sites of that probe,
 * in the number and the widths of the arguments.
 */
const struct probe *shipped_find(struct shipped *shipped, const struct binary *binary,
                                 const struct site *site, unsigned pointer_size);
void shipped_free(struct shipped *shipped);
