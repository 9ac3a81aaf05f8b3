/* The text of a probe's comments, as UTF-8 and without comment marks, rules or disabled probes. */
#pragma once

#include "provider/lexer.h"
#include "provider/model.h"

struct prose {
    struct probe *probe;
    struct arena *arena;
    struct buf text; /* each line ends in \n */
    bool has_disabled_probe;
};

void prose_add_comment(struct prose *prose, const struct comment *comment);
