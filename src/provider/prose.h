/*
 * The text of a probe's comments, as UTF-8. It leaves out comment marks, lines of dashes or stars,
 * and declarations of probes that have been commented out.
 */
#pragma once

#include "provider/lexer.h"
#include "provider/model.h"

struct prose {
    struct probe *probe;
    struct arena *arena;
    struct buf text;         /* each line ends in \n */
    bool has_disabled_probe; /* a commented-out declaration was left out */
};

void prose_add_comment(struct prose *prose, const struct comment *comment);
