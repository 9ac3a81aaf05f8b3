/* Compiles C with the compiler and flags that the environment names. */
#pragma once

#include "provider/model.h"

/* Appends the object file to `object`. The options give -D and -I; errors name `place`. */
bool compile_source(const struct buf *source, const struct load_options *options, const char *place,
                    struct buf *object, struct error *error);
