/*
 * Writes and parses the metadata file, which holds a trace's schema in CTF's language, TSDL. It has
 * an env block, a clock block, the text of layout-VERSION.tsdl, and an event block for each class.
 * The parser compares a stored trace with that text, so never change a released layout file.
 */
#pragma once

#include "base/error.h"
#include "trace/schema.h"

enum {
    MAX_METADATA_SIZE = 128 << 20,
};

/* Entries in the env block with this prefix belong to the format. The others are properties. */
#define ENV_PREFIX "sdtkit_"
#define ENV_FORMAT_PREFIX ENV_PREFIX "printf_"
#define ENV_KEY_PREFIX ENV_PREFIX "key_"
#define ENV_LABEL_PREFIX ENV_PREFIX "label_"
#define ENV_ABORTS_PREFIX ENV_PREFIX "aborts_"
#define THREAD_CONTEXT "context := struct { u32 _pid; u32 _tid; };"

/* The TSDL name of each enum trace_type. */
extern const char *const metadata_type_names[TRACE_STRING + 1];

void metadata_put(struct buf *out, const struct trace_schema *schema);
/* Fills an empty schema, which must be freed even on failure. text[size] must be a NUL. */
bool metadata_parse(struct trace_schema *schema, const char *file, const char *text, size_t size,
                    struct error *error);
