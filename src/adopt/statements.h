/* Tells where statements end in meson.build and CMakeLists.txt, so that lines can go between them.
 */
#pragma once

#include "adopt/build-systems.h"
#include "adopt/document.h"

struct statement {
    size_t first;     /* the index of its first line */
    size_t end;       /* the index of the line after its last */
    const char *text; /* on one line, without comments */
};

typedef VEC(struct statement) statement_list;

/* Leaves out blank lines and comments. The caller frees the list. */
statement_list statements_of(const struct document *document, const struct build_system *system);
