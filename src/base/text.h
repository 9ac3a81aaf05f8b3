/* Small tests and measures of strings. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static inline bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);

    return length >= suffix_length && !strcmp(text + length - suffix_length, suffix);
}

/* Either may be NULL. */
static inline bool text_equal(const char *left, const char *right)
{
    return left && right ? !strcmp(left, right) : left == right;
}

/* Returns the text after any of these characters that start it. */
static inline const char *text_skip(const char *text, const char *characters)
{
    return text + strspn(text, characters);
}

/* The ending of a regular noun: "%zu probe%s". */
static inline const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* The length of the UTF-8 byte order mark that starts the bytes, or 0. */
static inline size_t text_bom_length(const char *bytes, size_t size)
{
    return size >= 3 && !memcmp(bytes, "\xef\xbb\xbf", 3) ? 3 : 0;
}
