#include "trace/fields.h"

#include "trace/decode.h"

/* Each of the take_ functions returns the end of the field that it decoded. */

static const uint8_t *take_string(const uint8_t *at, struct trace_value *value)
{
    value->state = *at++;
    if (value->state == TRACE_STRING_UNREADABLE || value->state == TRACE_STRING_EMPTY) {
        value->string = "";
        return at;
    }
    value->string = (const char *)at;
    return at + strlen(value->string) + 1;
}

static const uint8_t *take_number(const uint8_t *at, enum trace_type type,
                                  struct trace_value *value)
{
    size_t size = trace_type_size(type);
    uint64_t bits = trace_get_integer(at, size);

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
