/*
 * The instructions of a site's stub, which the recorder writes and the agent's unwinder reads. For
 * each probe at the site it has these five, and then a branch back to the instruction after the
 * nop.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define STUB_PUSH 0xa9bf7bf0u       /* stp x16, x30, [sp, -16]! */
#define STUB_LOAD_PLAN 0x10000010u  /* adr x16, plan */
#define STUB_LOAD_ENTRY 0x5800001eu /* ldr x30, entry */
#define STUB_CALL 0xd63f03c0u       /* blr x30 */
#define STUB_POP 0xa8c17bf0u        /* ldp x16, x30, [sp], 16 */
#define BRANCH 0x14000000u

enum {
    INSTRUCTION_SIZE = 4,
    /* Most instructions that name an address hold its distance, in instructions, in these bits. */
    DISTANCE_SHIFT = 5,
    DISTANCE_BITS = 19,
    BRANCH_BITS = 26,
};

static inline uint32_t field_mask(unsigned shift, unsigned bits)
{
    return ((UINT32_C(1) << bits) - 1) << shift;
}

static inline int64_t signed_field(uint32_t instruction, unsigned shift, unsigned bits)
{
    return (int32_t)(instruction << (32 - shift - bits)) >> (32 - bits);
}

static inline bool is_branch(uint32_t instruction)
{
    return (instruction & ~field_mask(0, BRANCH_BITS)) == BRANCH;
}

static inline uint64_t branch_target(uint32_t instruction, uint64_t address)
{
    return address + signed_field(instruction, 0, BRANCH_BITS) * INSTRUCTION_SIZE;
}
