#include "trace/fields.h"

#include "trace/decode.h"

/* Returns the end of the field. */
static const uint8_t *take_string(const uint8_t *at, struct trace_value *value)
{
    value->state = *at++;
    if (value->state == TRACE_STRING_UNREADABLE || value->state == TRACE_STRING_EMPTY) {
        value->string = "";
        value->length = 0;
        return at;
    }
    value->string = (const char *)at;
    value->length = strlen(value->string);
    return at + value->length + 1;
}

/* With a constant size, each case compiles to one load and not to a call of memcpy(). */
static uint64_t load_integer(const uint8_t *at, size_t size)
{
    switch (size) {
    case 1:
        return *at;
    case 2:
        return trace_get_integer(at, 2);
    case 4:
        return trace_get_integer(at, 4);
    default:
        return trace_get_integer(at, 8);
    }
}

/* Returns the end of the field. A double is decoded as its bits, through the union. */
static inline const uint8_t *take_number(const uint8_t *at, enum trace_type type,
                                         struct trace_value *value)
{
    size_t size = trace_type_size(type);
    uint64_t bits = load_integer(at, size);

    if (trace_type_is_signed(type)) {
        uint64_t sign_bit = UINT64_C(1) << (8 * size - 1);

        bits = (bits ^ sign_bit) - sign_bit;
    }
    value->unsigned_integer = bits;
    value->state = TRACE_STRING_WHOLE;
    return at + size;
}

void trace_decode_fields(const struct trace_class *class, const uint8_t *bytes,
                         struct trace_value *values)
{
    for (size_t i = 0; i < class->field_count; i++) {
        if (class->fields[i].type == TRACE_STRING)
            bytes = take_string(bytes, &values[i]);
        else
            bytes = take_number(bytes, class->fields[i].type, &values[i]);
    }
}

uint64_t trace_decode_number(const struct trace_class *class, const uint8_t *bytes, size_t field)
{
    struct trace_value value;

    for (size_t i = 0; i < field; i++)
        bytes += trace_type_size(class->fields[i].type);
    take_number(bytes, class->fields[field].type, &value);
    return value.unsigned_integer;
}
