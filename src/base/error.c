#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/diagnostic.h"

/* The new texts are made first, since they may quote the failure that they replace. */
static bool replace(struct error *error, char *place, char *message)
{
    error_free(error);
    error->place = place;
    error->message = message;
    return false;
}

bool error_set(struct error *error, const char *place, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);
    return replace(error, place ? xstrdup(place) : NULL, message);
}

bool error_at(struct error *error, const char *file, unsigned line, unsigned column,
              const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);
    return replace(error, xasprintf("%s:%u:%u", file, line, column), message);
}

bool error_errno(struct error *error, const char *place, const char *action)
{
    return error_set(error, place, "cannot %s: %s", action, strerror(errno));
}

bool error_hint(struct error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *hint = xvasprintf(format, arguments);
    va_end(arguments);
    free(error->hint);
    error->hint = hint;
    return false;
}

void error_print(const struct error *error, FILE *stream)
{
    diagnostic_print(stream, error->place ? error->place : program_invocation_short_name,
                     SEVERITY_ERROR, error->message, error->hint);
}

void error_free(struct error *error)
{
    free(error->place);
    free(error->message);
    free(error->hint);
    *error = (struct error){0};
}
