#include "base/json.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/printable.h"

static bool is_plain(unsigned char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

void json_put_string(struct buf *out, const char *text)
{
    if (!text) {
        buf_puts(out, "null");
        return;
    }
    buf_putc(out, '"');
    while (*text) {
        size_t plain = 0;

        while (is_plain(text[plain]))
            plain++;
        buf_append(out, text, plain);
        text += plain;
        if (!*text)
            break;

        unsigned char byte = *text;
        size_t length = printable_length(text);

        if (byte == '"' || byte == '\\')
            buf_putc(out, '\\');
        if (length)
            buf_append(out, text, length);
        else
            buf_printf(out, byte < 0x80 ? "\\u%04x" : "\\\\x%02x", byte);
        text += length ? length : 1;
    }
    buf_putc(out, '"');
}

static void start_line(const struct json *json)
{
    if (json->indent)
        buf_printf(json->out, "\n%*s", 2 * (int)json->depth, "");
}

static void start_value(struct json *json, const char *key)
{
    if (json->depth > 0) {
        if (json->needs_comma)
            buf_putc(json->out, ',');
        start_line(json);
    }
    if (key) {
        json_put_string(json->out, key);
        buf_puts(json->out, json->indent ? ": " : ":");
    }
    json->needs_comma = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
    start_value(json, key);
    buf_putc(json->out, bracket);
    json->depth++;
    json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
    json->depth--;
    if (json->needs_comma)
        start_line(json);
    buf_putc(json->out, bracket);
    if (json->depth == 0)
        buf_putc(json->out, '\n');
    json->needs_comma = true;
}

void json_string(struct json *json, const char *key, const char *value)
{
    start_value(json, key);
    json_put_string(json->out, value);
}

void json_strings(struct json *json, const char *key, const string_list *values)
{
    json_open(json, key, '[');
    VEC_EACH (value, values)
        json_string(json, NULL, *value);
    json_close(json, ']');
}

void json_number(struct json *json, const char *key, uint64_t value)
{
    start_value(json, key);
    buf_printf(json->out, "%" PRIu64, value);
}

void json_real(struct json *json, const char *key, double value)
{
    char text[32];

    if (isnan(value)) {
        json_string(json, key, "nan");
        return;
    }
    if (isinf(value)) {
        json_string(json, key, value < 0 ? "-inf" : "inf");
        return;
    }
    snprintf(text, sizeof text, "%.*g", DBL_DIG, value);
    if (strtod(text, NULL) != value)
        snprintf(text, sizeof text, "%.*g", DBL_DECIMAL_DIG, value);
    start_value(json, key);
    buf_puts(json->out, text);
}

void json_boolean(struct json *json, const char *key, bool value)
{
    start_value(json, key);
    buf_puts(json->out, value ? "true" : "false");
}

void json_optional(struct json *json, const char *key, const char *value)
{
    if (value)
        json_string(json, key, value);
}
