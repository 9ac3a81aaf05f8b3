/* The files that are generated from a model. Each function appends one to `out`. */
#pragma once

#include "provider/model.h"

struct emit_options {
    const char *source; /* the input's base name */
    bool travel; /* --travel: the project commits the file, and its build fills in the rest */
    string_list binaries;     /* absolute paths of the programs and libraries with the probes */
    bool for_recent_bpftrace; /* the script may need bpftrace 0.24 */
};

typedef void emitter(struct buf *out, const struct model *model,
                     const struct emit_options *options);

emitter emit_header;
emitter emit_tapset;
emitter emit_bpftrace;
emitter emit_markdown;
emitter emit_manual;
emitter emit_tracepoints;
emitter emit_declarations;

/* For sdtkit-dtrace: the header, and the C that its object is compiled from. */
void emit_dtrace_header(struct buf *out, const struct model *model);
void emit_dtrace_source(struct buf *out, const struct model *model);

/* Appends the name of the tapset's variable for an argument. */
void put_tapset_variable(struct buf *out, const struct probe *probe, size_t index);
