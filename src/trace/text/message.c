/* A trace may be hostile, so its formats never reach printf(). Each conversion is rebuilt here. */
#include "trace/text/message.h"

#include <stdio.h>
#include <string.h>

#include "trace/format.h"

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

struct marker_fields {
    const struct trace_class *class;
    const struct trace_value *values;
    size_t next;
    size_t count; /* of the format's arguments, which leaves out the errno field */
    const struct trace_value *error_number; /* the errno for %m, or NULL if it was not stored */
};

struct padding {
    char flags[8];
    int width;     /* negative to pad on the right */
    int precision; /* negative for none */
};

/* Resolves a width or precision. For a '*', it takes the next field. */
static bool take_amount(struct marker_fields *fields, int written, int absent, int *amount)
{
    int64_t value = written == FORMAT_ABSENT ? absent : written;

    if (written == FORMAT_ARGUMENT) {
        if (fields->next == fields->count || fields->class->fields[fields->next].type > TRACE_S64)
            return false;
        value = (int32_t)fields->values[fields->next++].signed_integer;
    }
    if (value > FORMAT_MAX_WIDTH)
        value = FORMAT_MAX_WIDTH;
    if (value < -FORMAT_MAX_WIDTH)
        value = -FORMAT_MAX_WIDTH;
    *amount = (int)value;
    return true;
}

static bool take_padding(struct marker_fields *fields, const struct conversion *conversion,
                         struct padding *padding)
{
    char *end = padding->flags;

    for (const char *flag = "-+ #0"; *flag; flag++)
        if (memchr(conversion->start + 1, *flag, conversion->flag_count))
            *end++ = *flag;
    *end = '\0';
    return take_amount(fields, conversion->width, 0, &padding->width) &&
           take_amount(fields, conversion->precision, -1, &padding->precision);
}

static void put_text(struct buf *out, const struct padding *padding, int precision,
                     const char *text)
{
    buf_printf(out, padding->flags[0] == '-' ? "%-*.*s" : "%*.*s", padding->width, precision, text);
}

static void put_string(struct buf *out, const struct padding *padding,
                       const struct trace_value *value)
{
    if (value->state == TRACE_STRING_UNREADABLE) {
        put_text(out, padding, -1, UNREADABLE_MARK);
        return;
    }
    put_text(out, padding, padding->precision, value->string);
    if (value->state == TRACE_STRING_CUT && (size_t)padding->precision >= strlen(value->string))
        buf_puts(out, CUT_MARK);
}

static void put_error(struct buf *out, const struct padding *padding,
                      const struct trace_value *value)
{
    if (!value) {
        put_text(out, padding, -1, UNREADABLE_MARK);
        return;
    }

    int number = (int)value->signed_integer;
    const char *name = strchr(padding->flags, '#') ? strerrorname_np(number) : NULL;
    put_text(out, padding, padding->precision, name ? name : strerror(number));
}

/*
 * The trace may come from a machine with another size of long, so a long conversion takes the
 * field's size. Other conversions cut or extend the value to their own size.
 */
static void put_integer(struct buf *out, const struct conversion *conversion,
                        const struct padding *padding, size_t field_size, uint64_t value)
{
    size_t size = trace_type_size(conversion->type);
    char text[32];

    if (conversion->is_long)
        size = field_size == 4 ? 4 : 8;

    unsigned unused_bits = 64 - 8 * size;
    if (trace_type_is_signed(conversion->type))
        value = (uint64_t)((int64_t)(value << unused_bits) >> unused_bits);
    else
        value = value << unused_bits >> unused_bits;
    if (conversion->letter == 'c') {
        put_text(out, padding, -1, value ? (char[]){(char)value, '\0'} : "\\x00");
    } else if (conversion->letter == 'p') {
        snprintf(text, sizeof text, "0x%llx", (unsigned long long)value);
        put_text(out, padding, -1, text);
    } else {
        snprintf(text, sizeof text, "%%%s*.*ll%c", padding->flags, conversion->letter);
        buf_printf(out, text, padding->width, padding->precision, (unsigned long long)value);
    }
}

static bool put_conversion(struct buf *out, const struct conversion *conversion,
                           struct marker_fields *fields)
{
    struct padding padding;

    if (!conversion->letter || !take_padding(fields, conversion, &padding))
        return false;
    if (conversion->letter == 'm')
        put_error(out, &padding, fields->error_number);
    else if (conversion->letter == '%')
        buf_putc(out, '%');
    if (!conversion_has_value(conversion))
        return true;
    if (fields->next == fields->count)
        return false;

    enum trace_type type = fields->class->fields[fields->next].type;
    const struct trace_value *value = &fields->values[fields->next++];
    if (type <= TRACE_POINTER && conversion->type <= TRACE_POINTER) {
        put_integer(out, conversion, &padding, trace_type_size(type), value->unsigned_integer);
    } else if (type != conversion->type) {
        return false;
    } else if (type == TRACE_STRING) {
        put_string(out, &padding, value);
    } else {
        char text[32];

        snprintf(text, sizeof text, "%%%s*.*%c", padding.flags, conversion->letter);
        buf_printf(out, text, padding.width, padding.precision, value->real);
    }
    return true;
}

bool message_put(struct buf *out, const struct trace_class *class, const struct trace_value *values)
{
    struct marker_fields fields = {class, values, .count = class->field_count};
    const char *rest = class->format;

    if (fields.count && !strcmp(class->fields[fields.count - 1].name, FORMAT_ERRNO_FIELD) &&
        format_uses_errno(rest))
        fields.error_number = &values[--fields.count];
    for (struct conversion each; format_next(rest, &each); rest = each.end) {
        buf_append(out, rest, each.start - rest);
        if (!put_conversion(out, &each, &fields))
            return false;
    }
    buf_puts(out, rest);
    return fields.next == fields.count;
}
