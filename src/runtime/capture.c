#include "runtime/capture.h"

enum {
    FIRST_READ = 128, /* most strings are shorter */
};

struct reader {
    const struct capture_memory *memory;
    unsigned pointer_size;
    bool is_in_string; /* its first part has been read */
};

/* By hand, because the agent must leave the floating-point registers alone. */
uint64_t capture_widen_float(uint32_t bits)
{
    uint64_t sign = (uint64_t)(bits >> 31) << 63, fraction = bits & 0x7fffff;
    int64_t exponent = bits >> 23 & 0xff;

    if (exponent == 0xff)
        return sign | UINT64_C(0x7ff) << 52 | fraction << 29;
    if (exponent == 0 && fraction == 0)
        return sign;
    if (exponent == 0)
        for (exponent = 1; !(fraction & 0x800000); exponent--)
            fraction <<= 1;
    return sign | (uint64_t)(exponent - 127 + 1023) << 52 | (fraction & 0x7fffff) << 29;
}

static bool read_number(void *context, const struct capture_argument *argument, uint64_t address,
                        uint64_t *value)
{
    const struct reader *reader = context;
    size_t skipped = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 8 - argument->size : 0;

    *value = 0;
    return reader->memory->read(reader->memory, (char *)value + skipped,
                                capture_extend(address, reader->pointer_size, false),
                                argument->size,
                                argument->source == CAPTURE_SURE_MEMORY) == argument->size;
}

void capture_values(const struct capture_plan *plan, const uint64_t *registers,
                    const struct capture_memory *memory, struct capture_values *values)
{
    struct reader reader = {memory, plan->pointer_size, false};

    values->unreadable = 0;
    for (unsigned i = 0; i < plan->count; i++) {
        const struct capture_argument *argument = &plan->arguments[i];

        values->values[i] = 0;
        if (!capture_value(argument, registers, read_number, &reader, &values->values[i]))
            values->unreadable |= (argument->field_size != 0) << i;
    }
}

static struct capture_text read_text(void *context, uint8_t *to, uint64_t from, size_t size)
{
    struct reader *reader = context;

    if (!reader->is_in_string && size > FIRST_READ)
        size = FIRST_READ;
    reader->is_in_string = true;
    size = reader->memory->read(reader->memory, to, from, size, false);
    for (size_t length = 0; length < size; length++)
        if (!to[length])
            return (struct capture_text){length, true};
    return (struct capture_text){size, false};
}

static uint8_t *put_string_field(uint8_t *at, const struct capture_plan *plan, unsigned index,
                                 const struct capture_values *values,
                                 const struct capture_memory *memory)
{
    const struct capture_argument *argument = &plan->arguments[index];
    struct reader reader = {memory, plan->pointer_size, false};
    uint64_t limit = argument->default_length;

    if (argument->length_argument) {
        unsigned number = argument->length_argument - 1;

        if (plan->arguments[number].source == CAPTURE_NOTHING || values->unreadable >> number & 1)
            return trace_finish_string(at, 0, false);
        limit = capture_limit(argument, values->values[number]);
    }
    return capture_put_string(at, values->values[index], limit, read_text, &reader);
}

uint8_t *capture_put_fields(uint8_t *at, const struct capture_plan *plan,
                            const struct capture_values *values,
                            const struct capture_memory *memory)
{
    for (unsigned i = 0; i < plan->count; i++) {
        unsigned size = plan->arguments[i].field_size;

        if (size && !(values->unreadable >> i & 1))
            at = trace_put_integer(at, values->values[i], size);
        else
            at = put_string_field(at, plan, i, values, memory);
    }
    return at;
}
