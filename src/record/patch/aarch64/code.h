/* Writing and moving A64 instructions. */
#pragma once

#include "record/patch/jump.h"
#include "runtime/aarch64-stub.h"

/* `base` is where `out` will be. The functions that return false do so if a distance does not fit.
 */

void put_instruction(struct buf *out, uint32_t instruction);
bool put_branch(struct buf *out, uint64_t base, uint64_t to);
/* An instruction that names this offset of `out`, such as adr or a literal's ldr. */
void put_reference(struct buf *out, uint32_t opcode, size_t offset);
/* Fills it up to `size` with instructions that are undefined. */
void put_padding(struct buf *out, size_t size);
/* The instruction at `address`, for another place. It also returns false for most branches. */
bool put_moved(struct buf *out, uint64_t base, uint32_t instruction, uint64_t address);
/*
 * Code that does what the instruction at `address` does, and goes where it would. It also returns
 * false for an instruction that cannot be moved.
 */
bool put_copy(struct buf *out, uint64_t base, uint32_t instruction, uint64_t address);

/* Returns 0, which is undefined, beyond the end of the code. */
uint32_t instruction_at(const struct code *code, size_t offset);
/* Turns the instruction at this offset of the code into a branch. */
bool rewrite_to_branch(struct rewrite *rewrite, const struct code *code, size_t offset,
                       uint64_t to);
