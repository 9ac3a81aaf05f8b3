#include "runtime/capture.h"

#include "trace/event.h"

enum {
    SMALLEST_PAGE = 4096,
    FIRST_READ = 128, /* most strings are shorter */
};

static uint64_t extend(uint64_t value, unsigned size, bool is_signed)
{
    unsigned unused = 64 - 8 * size;

    return is_signed ? (uint64_t)((int64_t)(value << unused) >> unused) : value << unused >> unused;
}

/* By hand, because the agent must leave the floating-point registers alone. */
static uint64_t widen_float(uint32_t bits)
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

static bool load(const struct capture_argument *argument, uint64_t address,
                 const struct capture_memory *memory, uint64_t *value)
{
    size_t skipped = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 8 - argument->size : 0;

    *value = 0;
    return memory->read(memory, (char *)value + skipped, address, argument->size,
                        argument->source == CAPTURE_SURE_MEMORY) == argument->size;
}

void capture_values(const struct capture_plan *plan, const uint64_t *registers,
                    const struct capture_memory *memory, struct capture_values *values)
{
    values->unreadable = 0;
    for (unsigned i = 0; i < plan->count; i++) {
        const struct capture_argument *argument = &plan->arguments[i];
        uint64_t value = argument->offset + (registers[argument->base] & argument->base_mask) +
                         registers[argument->index] * argument->scale;

        if (argument->source == CAPTURE_NOTHING ||
            (argument->source != CAPTURE_VALUE &&
             !load(argument, extend(value, plan->pointer_size, false), memory, &value))) {
            values->unreadable |= (argument->field_size != 0) << i;
            values->values[i] = 0;
            continue;
        }
        value = extend(value >> argument->shift, argument->size, argument->is_signed);
        values->values[i] = argument->is_single ? widen_float(value) : value;
    }
}

/*
 * The string ends at a NUL or after `limit` bytes. No read crosses a page, since the string may end
 * just before one that is not mapped.
 */
static uint8_t *put_string(uint8_t *at, uint64_t address, uint64_t limit,
                           const struct capture_memory *memory)
{
    size_t wanted = limit < CAPTURE_ANY_LENGTH ? limit : CAPTURE_ANY_LENGTH;
    size_t length = 0;

    while (address && length < wanted) {
        size_t size = SMALLEST_PAGE - (address + length) % SMALLEST_PAGE;

        if (size > wanted - length)
            size = wanted - length;
        if (length == 0 && size > FIRST_READ)
            size = FIRST_READ;

        size_t end = length + memory->read(memory, at + 1 + length, address + length, size, false);
        if (end == length)
            break;
        for (; length < end; length++)
            if (!at[1 + length])
                return trace_finish_string(at, length, true);
    }
    if (length == CAPTURE_ANY_LENGTH)
        return trace_finish_string(at, CAPTURE_MAX_STRING, false);
    return trace_finish_string(at, length, length == limit);
}

static uint8_t *put_string_field(uint8_t *at, const struct capture_plan *plan, unsigned index,
                                 const struct capture_values *values,
                                 const struct capture_memory *memory)
{
    const struct capture_argument *argument = &plan->arguments[index];
    uint64_t limit = argument->default_length;

    if (argument->length_argument) {
        unsigned number = argument->length_argument - 1;

        if (plan->arguments[number].source == CAPTURE_NOTHING || values->unreadable >> number & 1)
            return trace_finish_string(at, 0, false);
        if ((int64_t)values->values[number] >= 0)
            limit = values->values[number];
    }
    return put_string(at, values->values[index], limit, memory);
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
