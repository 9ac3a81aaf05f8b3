#include "record/patch/aarch64/code.h"

#include <string.h>

enum {
    TEST_BITS = 14, /* of the distance in tbz and tbnz */
    PAGE_SHIFT = 12,
    LOW_DISTANCE_SHIFT = 29, /* adr and adrp have two more bits of distance here */
};

struct pattern {
    uint32_t mask, value;
};

static const struct pattern conditional_branch = {0xff000010, 0x54000000}; /* b.cond */
static const struct pattern compare_and_branch = {0x7e000000, 0x34000000}; /* cbz, cbnz */
static const struct pattern test_and_branch = {0x7e000000, 0x36000000};    /* tbz, tbnz */
static const struct pattern page_address = {0x9f000000, 0x90000000};       /* adrp */

/* These do the same at any address. */
static const struct pattern ordinary[] = {
    {0x1f000000, 0x11000000}, /* arithmetic with an immediate */
    {0x1e000000, 0x12000000}, /* logic, moves and bit fields with an immediate */
    {0x0e000000, 0x0a000000}, /* arithmetic and logic on registers */
    {0x0e000000, 0x0e000000}, /* floating point and vectors */
    {0x2a000000, 0x28000000}, /* loads and stores, but no literal or exclusive ones */
    {0xfff00000, 0xd5300000}, /* mrs */
    {0xffffffbf, 0xd503233f}, /* paciasp, pacibsp */
    {0xffffffbf, 0xd50323bf}, /* autiasp, autibsp */
    {0xfffffbff, 0xd65f0bff}, /* retaa, retab */
    {0xffffffff, 0xd65f03c0}, /* ret */
    {0xffffffff, 0xd503201f}, /* nop */
};

static bool matches(uint32_t instruction, struct pattern pattern)
{
    return (instruction & pattern.mask) == pattern.value;
}

/* Returns whether the value fits. */
static bool set_field(uint32_t *instruction, unsigned shift, unsigned bits, int64_t value)
{
    uint32_t mask = field_mask(shift, bits);

    *instruction = (*instruction & ~mask) | ((uint32_t)value << shift & mask);
    return signed_field(*instruction, shift, bits) == value;
}

static bool make_branch(uint32_t *instruction, uint64_t from, uint64_t to)
{
    *instruction = BRANCH;
    return set_field(instruction, 0, BRANCH_BITS, (int64_t)(to - from) / INSTRUCTION_SIZE);
}

void put_instruction(struct buf *out, uint32_t instruction)
{
    buf_append(out, &instruction, sizeof instruction);
}

bool put_branch(struct buf *out, uint64_t base, uint64_t to)
{
    uint32_t branch;
    bool fits = make_branch(&branch, base + out->length, to);

    put_instruction(out, branch);
    return fits;
}

void put_reference(struct buf *out, uint32_t opcode, size_t offset)
{
    set_field(&opcode, DISTANCE_SHIFT, DISTANCE_BITS,
              (int64_t)(offset - out->length) / INSTRUCTION_SIZE);
    put_instruction(out, opcode);
}

void put_padding(struct buf *out, size_t size)
{
    while (out->length < size)
        put_instruction(out, 0);
}

static bool copy_page_address(struct buf *out, uint64_t base, uint32_t instruction,
                              uint64_t address)
{
    int64_t pages = signed_field(instruction, DISTANCE_SHIFT, DISTANCE_BITS) * 4 +
                    (instruction >> LOW_DISTANCE_SHIFT & 3);

    pages += (int64_t)(address >> PAGE_SHIFT) - (int64_t)((base + out->length) >> PAGE_SHIFT);
    set_field(&instruction, LOW_DISTANCE_SHIFT, 2, pages);

    bool fits = set_field(&instruction, DISTANCE_SHIFT, DISTANCE_BITS, pages >> 2);
    put_instruction(out, instruction);
    return fits;
}

bool put_moved(struct buf *out, uint64_t base, uint32_t instruction, uint64_t address)
{
    if (matches(instruction, page_address))
        return copy_page_address(out, base, instruction, address);
    for (size_t i = 0; i < COUNT_OF(ordinary); i++) {
        if (matches(instruction, ordinary[i])) {
            put_instruction(out, instruction);
            return true;
        }
    }
    return false;
}

/* It cannot reach its target from a stub, so it chooses between two branches that can. */
static bool copy_conditional(struct buf *out, uint64_t base, uint32_t instruction, uint64_t address,
                             unsigned bits)
{
    uint64_t target = address + signed_field(instruction, DISTANCE_SHIFT, bits) * INSTRUCTION_SIZE;

    set_field(&instruction, DISTANCE_SHIFT, bits, 2);
    put_instruction(out, instruction);
    return put_branch(out, base, address + INSTRUCTION_SIZE) && put_branch(out, base, target);
}

bool put_copy(struct buf *out, uint64_t base, uint32_t instruction, uint64_t address)
{
    if (is_branch(instruction))
        return put_branch(out, base, branch_target(instruction, address));
    if (matches(instruction, conditional_branch) || matches(instruction, compare_and_branch))
        return copy_conditional(out, base, instruction, address, DISTANCE_BITS);
    if (matches(instruction, test_and_branch))
        return copy_conditional(out, base, instruction, address, TEST_BITS);
    return put_moved(out, base, instruction, address) &&
           put_branch(out, base, address + INSTRUCTION_SIZE);
}

uint32_t instruction_at(const struct code *code, size_t offset)
{
    uint32_t instruction = 0;

    if (offset + sizeof instruction <= code->size)
        memcpy(&instruction, code->bytes + offset, sizeof instruction);
    return instruction;
}

bool rewrite_to_branch(struct rewrite *rewrite, const struct code *code, size_t offset, uint64_t to)
{
    uint32_t branch;
    bool fits = make_branch(&branch, code->address + offset, to);

    *rewrite =
        (struct rewrite){.start = offset, .end = offset + sizeof branch, .switch_at = offset};
    memcpy(rewrite->bytes + offset, &branch, sizeof branch);
    return fits;
}
