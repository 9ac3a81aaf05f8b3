/* Functions and global variables. Each parser starts after the keyword. */
#pragma once

#include "base/map.h"
#include "verify/tapset-parser.h"

bool script_parse_function(struct script_parser *parser);
/* `declared` has the names of the file's globals so far, and gains the new ones. */
bool script_parse_globals(struct script_parser *parser, struct map *declared);
