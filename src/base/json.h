/* Writes JSON as it goes. Any bytes make a valid string, which is safe to show on a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"
#include "base/vec.h"

struct json {
    struct buf *out;
    bool indent; /* if not set, each top-level value takes one line */
    unsigned depth;
    bool needs_comma;
};

/* `key` is NULL for an element of an array and for a top-level value. `bracket` is { [ } or ]. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* NULL is written as null. Bytes that are not UTF-8 become the text \xNN. */
void json_string(struct json *json, const char *key, const char *value);
void json_strings(struct json *json, const char *key, const string_list *values);
void json_number(struct json *json, const char *key, uint64_t value);
/* What is not finite becomes the string "nan", "inf" or "-inf". */
void json_real(struct json *json, const char *key, double value);
void json_boolean(struct json *json, const char *key, bool value);
/* Appends only the quoted string, for a caller that writes the JSON around it by hand. */
void json_put_string(struct buf *out, const char *text);
/* As json_string(), but leaves the key out if the value is NULL. */
void json_optional(struct json *json, const char *key, const char *value);
