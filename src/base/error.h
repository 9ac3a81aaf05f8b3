/* Library code reports a failure by filling in an error and returning false; only tools print. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/buf.h"

/* A zeroed error holds no failure. */
struct error {
    char *place; /* "FILE", "FILE:LINE:COLUMN" or NULL */
    char *message;
    char *hint; /* what to do next, or NULL */
};

#define AUTO_ERROR __attribute__((cleanup(error_free))) struct error

/* These replace an earlier failure, and return false so that a caller can return their result. */
PRINTF_LIKE(3) bool error_set(struct error *error, const char *place, const char *format, ...);
PRINTF_LIKE(5)
bool error_at(struct error *error, const char *file, unsigned line, unsigned column,
              const char *format, ...);
/* "PLACE: error: cannot ACTION: strerror(errno)" */
bool error_errno(struct error *error, const char *place, const char *action);

PRINTF_LIKE(2) bool error_hint(struct error *error, const char *format, ...);

void error_print(const struct error *error, FILE *stream);
void error_free(struct error *error);
