/* The files that are generated from a model. Each function appends one to `out`. */
#pragma once

#include "provider/model.h"

struct emit_options {
    const char *source;   /* the provider file's base name */
    bool travel;          /* for a project that commits the file and has configure complete it */
    string_list binaries; /* absolute paths of what carries the probes */
};

typedef void emitter(struct buf *out, const struct model *model,
                     const struct emit_options *options);

emitter emit_header;
emitter emit_tapset;

/* What the tapset calls an argument. */
void put_tapset_variable(struct buf *out, const struct probe *probe, size_t index);
