/* What a header depends on besides its provider file. m4/sdtkit.m4 checks it without sdtkit. */
#pragma once

#include "provider/model.h"

/* Adds to model->included each of the package's own files that cpp's output says it has read. */
void inputs_find(struct model *model, const char *cpp_output);
/*
 * Appends a C comment that names those files, with a checksum of their contents and of `flags`.
 * Appends nothing if `flags` is NULL or empty.
 */
void inputs_put(struct buf *out, const struct model *model, const char *flags);
