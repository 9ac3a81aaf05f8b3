/*
 * The metadata file, which is a schema in TSDL: an env block, a clock block, the text of
 * layout-VERSION.tsdl, and an event block for each class. Stored traces are matched against their
 * version's layout, so a layout file never changes.
 */
#pragma once

#include "base/error.h"
#include "trace/schema.h"

enum {
    MAX_METADATA_SIZE = 128 << 20,
};

/* Entries of env with this prefix are the format's own; the others are properties. */
#define ENV_PREFIX "sdtkit_"
#define ENV_FORMAT_PREFIX ENV_PREFIX "printf_"
#define THREAD_CONTEXT "context := struct { u32 _pid; u32 _tid; };"

/* By enum trace_type. */
extern const char *const metadata_type_names[TRACE_STRING + 1];

void metadata_put(struct buf *out, const struct trace_schema *schema);
/* Fills an empty schema, which must be freed even on failure. A NUL follows the text. */
bool metadata_parse(struct trace_schema *schema, const char *file, const char *text, size_t size,
                    struct error *error);
