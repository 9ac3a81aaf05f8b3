/* Fills in the templates that the build embeds. */
#pragma once

#include "base/buf.h"
#include "templates.h"

struct field {
    const char *name;
    const char *text;
};

/* Appends the template with each @NAME@ replaced. An @NAME@ inside a field's text stays. */
void template_fill(struct buf *out, const char *template, const struct field *fields, size_t count);

#define TEMPLATE_FILL(out, template, ...)                                                          \
    do {                                                                                           \
        const struct field fields_[] = {__VA_ARGS__};                                              \
        template_fill(out, template, fields_, COUNT_OF(fields_));                                  \
    } while (0)
