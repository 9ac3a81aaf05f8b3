/* What a header depends on besides its provider file. m4/sdtkit.m4 checks it without sdtkit. */
#pragma once

#include "provider/model.h"

/* Adds the package's own files that the line markers in the preprocessor's output name. */
void inputs_find(struct model *model, const char *cpp_output);
/* Appends a comment with those files, and a checksum of them and the flags, if there are flags. */
void inputs_put(struct buf *out, const struct model *model, const char *flags);
