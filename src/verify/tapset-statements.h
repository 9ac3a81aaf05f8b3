#pragma once

#include "verify/tapset-parser.h"

/* "{" { statement } "}" */
bool script_parse_block(struct script_parser *parser);
/* "(" expression ")" */
bool script_parse_condition(struct script_parser *parser);
