/* Reading, moving and writing x86-64 instructions. */
#pragma once

#include <Zydis/Zydis.h>

#include "record/patch/jump.h"

enum {
    CALL = 0xe8,
    JUMP = 0xe9,
    JUMP_SIZE = 5,
};

struct instruction {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const uint8_t *bytes;
    size_t offset;
    uint64_t next; /* the address after it */
};

bool instruction_decode(const struct code *code, size_t offset, struct instruction *instruction);
bool instruction_is_relative(const struct instruction *instruction);
bool instruction_is_nop(const struct instruction *instruction);
/* A direct call stays a call, to a jump, so that its return address is the same. */
bool instruction_is_call(const struct instruction *instruction);
/* Whether it does the same at another address, but for where it would fault. */
bool instruction_is_ordinary(const struct instruction *instruction);
bool instruction_can_move(const struct instruction *instruction, bool faults_too);

/* Where the jump leads, if it is at `address`. */
uint64_t jump_target(const uint8_t *bytes, uint64_t address);
/* Stores the distance from `from` to `to`, if it fits. */
bool set_displacement(void *at, uint64_t from, uint64_t to);

#define PUT(out, ...)                                                                              \
    buf_append(out, (const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

/* `base` is where `out` will be. These return false if a distance does not fit. */
bool put_displacement(struct buf *out, uint64_t base, uint64_t to);
bool put_jump(struct buf *out, uint64_t base, uint64_t to);
/* For an instruction that is no branch. */
bool put_instruction(struct buf *out, uint64_t base, const struct instruction *instruction);
/* Code that does what the instruction does, and goes where it would. */
bool put_copy(struct buf *out, uint64_t base, const struct instruction *instruction);

/* Fills it up to `size` with breakpoints. */
void put_padding(struct buf *out, size_t size);
