/* The provider language; doc/providers.md describes it. */
#pragma once

#include "provider/model.h"

/* `text` has been through lexer_normalize(), and through cpp if the options say so. */
bool parse_providers(struct model *model, const char *name, const char *text,
                     const struct load_options *options, struct error *error);
