/*
 * The bytes of `syscall` also occur inside other instructions, so each candidate is decoded from
 * some way before it, where a wrong start soon falls into step with the real instructions.
 */
#include "record/process/approach.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum {
    JUMP_SIZE = 5, /* which is also the size of `mov $number, %eax` */
};

/* How Go makes every system call for a program, since 1.19. The number is already in %rax. */
static const uint8_t go_wrapper[] = {0x49, 0x89, 0xf2, 0x48, 0x89, 0xfa, 0x48,
                                     0x89, 0xce, 0x48, 0x89, 0xdf, 0x0f, 0x05};

/* Each of Free Pascal's functions for system calls makes this frame, and then sets the number. */
static const uint8_t pascal_frame[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0x8d, 0x64, 0x24, 0xf0};

static bool ends_with(const uint8_t *start, const uint8_t *end, const uint8_t *bytes, size_t size)
{
    return (size_t)(end - start) >= size && !memcmp(end - size, bytes, size);
}

static uint32_t read_number(const uint8_t *at)
{
    uint32_t number;

    memcpy(&number, at, sizeof number);
    return number;
}

const uint8_t *approach_find_call(const uint8_t *at, const uint8_t *end)
{
    /* Search for the second byte, which is far rarer in code than the first. */
    for (at++; at < end && (at = memchr(at, 0x05, end - at)); at++)
        if (at[-1] == 0x0f)
            return at - 1;
    return NULL;
}

bool approach_may_load_exec(const uint8_t *start, const uint8_t *end)
{
    for (const uint8_t *at = start; end - at >= JUMP_SIZE; at++)
        if (((*at & 0xf8) == 0xb8 || (*at & 0xf8) == 0xc0) && syscall_is_exec(read_number(at + 1)))
            return true;
    return false;
}

static ZydisRegister whole_register(const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return ZYDIS_REGISTER_NONE;
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value);
}

static uint32_t register_bit(ZydisRegister whole)
{
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
               ? UINT32_C(1) << (whole - ZYDIS_REGISTER_RAX)
               : 0;
}

static bool is_argument(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return operand->mem.base == ZYDIS_REGISTER_RSP || operand->mem.base == ZYDIS_REGISTER_RBP;
    return whole_register(operand) == ZYDIS_REGISTER_RDI;
}

static void take_number(struct approach *approach, const ZydisDecodedOperand *value)
{
    if (value->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        approach->source = FROM_CONSTANT;
        approach->constant = value->imm.value.u;
    } else if (is_argument(value)) {
        approach->source = FROM_ARGUMENT;
    } else if (value->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        approach->source = FROM_REGISTER;
        approach->from = register_bit(whole_register(value));
    }
}

static void take_instruction(struct approach *approach, const uint8_t *at,
                             const ZydisDecodedInstruction *decoded,
                             const ZydisDecodedOperand *operands)
{
    bool is_move =
        decoded->mnemonic == ZYDIS_MNEMONIC_MOV || decoded->mnemonic == ZYDIS_MNEMONIC_MOVSXD;
    bool is_syscall = decoded->mnemonic == ZYDIS_MNEMONIC_SYSCALL;
    bool branches = is_syscall, sets_number = false;

    for (size_t i = 0; i < decoded->operand_count; i++) {
        if (!(operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        sets_number |= whole_register(&operands[i]) == ZYDIS_REGISTER_RAX;
        branches |= operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                    operands[i].reg.value == ZYDIS_REGISTER_RIP;
    }
    if (branches || sets_number)
        *approach = (struct approach){.exec_registers = approach->exec_registers};
    if (is_syscall)
        approach->exec_registers &= ~NUMBER_REGISTER_BIT;
    if (is_move && sets_number)
        take_number(approach, &operands[1]);
    if (is_move && operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
        syscall_is_exec(operands[1].imm.value.u))
        approach->exec_registers |= register_bit(whole_register(&operands[0]));
    if (approach->source != FROM_ELSEWHERE && decoded->length >= JUMP_SIZE)
        approach->replaceable = at;
}

/*
 * Only short instructions lie between Free Pascal's frame and the call. No jump leads to them, so a
 * hook can replace several. If they are too few, it replaces the frame's last instruction.
 */
static const uint8_t *place_in_pascal_wrapper(const uint8_t *after_frame, const uint8_t *call)
{
    return call - after_frame >= JUMP_SIZE ? after_frame : after_frame - JUMP_SIZE;
}

bool approach_read(struct approach *approach, const uint8_t *start, const uint8_t *call,
                   const uint8_t *end)
{
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecodedInstruction decoded;
    ZydisDecoder decoder;
    const uint8_t *at = start;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    *approach = (struct approach){0};
    while (at < call) {
        if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, at, end - at, &decoded, operands))) {
            take_instruction(approach, at, &decoded, operands);
            if (approach->source == FROM_ARGUMENT &&
                ends_with(start, at, pascal_frame, sizeof pascal_frame))
                approach->replaceable = place_in_pascal_wrapper(at, call);
            at += decoded.length;
        } else {
            *approach = (struct approach){.exec_registers = approach->exec_registers};
            at++;
        }
    }
    return at == call;
}

int64_t approach_plain_number(const uint8_t *start, const uint8_t *call)
{
    if (call - start < JUMP_SIZE || call[-JUMP_SIZE] != 0xb8)
        return -1;
    return read_number(call - 4);
}

const uint8_t *approach_go_wrapper(const uint8_t *start, const uint8_t *call)
{
    const uint8_t *end = call + SYSCALL_SIZE;

    return ends_with(start, end, go_wrapper, sizeof go_wrapper) ? end - sizeof go_wrapper : NULL;
}
