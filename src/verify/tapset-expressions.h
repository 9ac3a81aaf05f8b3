#pragma once

#include "verify/tapset-parser.h"

bool script_parse_expression(struct script_parser *parser);
/* An array's name or a histogram, as after "in". */
bool script_parse_array(struct script_parser *parser);
/* What follows an array's '[': expressions or '*', and the ']'. */
bool script_parse_indexes(struct script_parser *parser);
/* Moves past a token for which builtin_is_unknown(), and any arguments that it has. */
bool script_parse_unknown(struct script_parser *parser);
