#pragma once

#include "verify/tapset-parser.h"
#include "verify/tapset.h"

struct point_parser {
    struct script_parser *script;
    struct arena *arena; /* for the points' strings */
    size_t point_count;  /* in the whole file, which has a limit */
};

/* Reads what lies between "probe" and the block: the names of the aliases, and the points. */
bool script_parse_probe_head(struct point_parser *parser, struct tapset_probe *probe);
