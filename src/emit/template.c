#include "emit/template.h"

#include <string.h>

static const struct field *field_at(const char *text, const struct field *fields, size_t count)
{
    size_t length = strchrnul(text, '@') - text;

    for (const struct field *field = fields; text[length] && field < fields + count; field++)
        if (*field->name == *text && !strncmp(field->name, text, length) && !field->name[length])
            return field;
    return NULL;
}

void template_fill(struct buf *out, const char *template, const struct field *fields, size_t count)
{
    for (const char *at; (at = strchr(template, '@'));) {
        const struct field *field = field_at(at + 1, fields, count);

        buf_append(out, template, at - template);
        buf_puts(out, field ? field->text : "@");
        template = at + 1 + (field ? strlen(field->name) + 1 : 0);
    }
    buf_puts(out, template);
}
