#include "record/process/approach.h"

#include <string.h>

#include "runtime/aarch64-stub.h"

#define SYSTEM_CALL 0xd4000001u /* svc 0 */
#define NOP 0xd503201fu

enum {
    LAST_ARGUMENT_REGISTER = 5,
    NUMBER_REGISTER = 8,
    FRAME_POINTER = 29,
    STACK_POINTER = 31,
    LOAD_BIT = 1 << 22,
};

static uint32_t read_instruction(const uint8_t *at)
{
    uint32_t instruction;

    memcpy(&instruction, at, sizeof instruction);
    return instruction;
}

static unsigned register_at(uint32_t instruction, unsigned shift)
{
    return instruction >> shift & 31;
}

/* Returns the value that a movz of either width sets, or -1 for another instruction. */
static int64_t constant_of(uint32_t instruction)
{
    return (instruction & 0x7fe00000) == 0x52800000 ? (uint16_t)(instruction >> 5) : -1;
}

static bool accesses_memory(uint32_t instruction)
{
    return (instruction & 0x0a000000) == 0x08000000;
}

/* Branches and exceptions, but not the hints and barriers of the same group. */
static bool leaves_the_line(uint32_t instruction)
{
    return (instruction & 0x1c000000) == 0x14000000 && instruction >> 24 != 0xd5;
}

static bool sets_number(uint32_t instruction)
{
    bool is_store = accesses_memory(instruction) && !(instruction & LOAD_BIT);

    return register_at(instruction, 0) == NUMBER_REGISTER && !is_store &&
           !leaves_the_line(instruction);
}

static void take_number(struct approach *approach, uint32_t instruction)
{
    bool is_move = (instruction & 0x7fe0ffe0) == 0x2a0003e0;
    bool is_extension = (instruction & 0xfffffc00) == 0x93407c00; /* sxtw */
    unsigned from = register_at(instruction, is_move ? 16 : 5);

    if (constant_of(instruction) >= 0) {
        approach->source = FROM_CONSTANT;
        approach->constant = constant_of(instruction);
    } else if (is_move || is_extension) {
        approach->source = from == 0 ? FROM_ARGUMENT : FROM_REGISTER;
        approach->from = UINT32_C(1) << from;
    } else if (accesses_memory(instruction) && (from == STACK_POINTER || from == FRAME_POINTER)) {
        approach->source = FROM_ARGUMENT;
    }
}

const uint8_t *approach_find_call(const uint8_t *at, const uint8_t *end)
{
    for (at += -(uintptr_t)at % INSTRUCTION_SIZE; end - at >= INSTRUCTION_SIZE;
         at += INSTRUCTION_SIZE)
        if (read_instruction(at) == SYSTEM_CALL)
            return at;
    return NULL;
}

bool approach_may_load_exec(const uint8_t *start, const uint8_t *end)
{
    for (const uint8_t *at = start; at < end; at += INSTRUCTION_SIZE)
        if (syscall_is_exec(constant_of(read_instruction(at))))
            return true;
    return false;
}

int64_t approach_plain_number(const uint8_t *start, const uint8_t *call)
{
    uint32_t last = call > start ? read_instruction(call - INSTRUCTION_SIZE) : NOP;

    return sets_number(last) ? constant_of(last) : -1;
}

bool approach_read(struct approach *approach, const uint8_t *start, const uint8_t *call,
                   const uint8_t *end)
{
    (void)end;
    *approach = (struct approach){0};
    for (const uint8_t *at = start; at < call; at += INSTRUCTION_SIZE) {
        uint32_t instruction = read_instruction(at);

        if (leaves_the_line(instruction) || sets_number(instruction))
            *approach = (struct approach){.exec_registers = approach->exec_registers};
        if (instruction == SYSTEM_CALL)
            approach->exec_registers &= ~NUMBER_REGISTER_BIT;
        if (sets_number(instruction))
            take_number(approach, instruction);
        if (syscall_is_exec(constant_of(instruction)))
            approach->exec_registers |= UINT32_C(1) << register_at(instruction, 0);

        /* A nop may be a site, which has a patch of its own. */
        approach->replaceable =
            approach->source != FROM_ELSEWHERE && instruction != NOP ? at : NULL;
    }
    return true;
}

/* Since Go 1.19, the wrapper takes the number as an argument and sets x5 just before the call. */
const uint8_t *approach_go_wrapper(const uint8_t *start, const uint8_t *call)
{
    struct approach approach;

    approach_read(&approach, start, call, call);
    if (approach.source != FROM_ARGUMENT || !approach.replaceable ||
        register_at(read_instruction(approach.replaceable), 0) != LAST_ARGUMENT_REGISTER)
        return NULL;
    return approach.replaceable;
}
