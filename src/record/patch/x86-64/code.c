#include "record/patch/x86-64/code.h"

#include <string.h>

enum {
    RETURN = 0xc3,
};

bool instruction_decode(const struct code *code, size_t offset, struct instruction *instruction)
{
    ZydisDecoder decoder;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (offset >= code->size ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code->bytes + offset, code->size - offset,
                                             &instruction->decoded, instruction->operands)))
        return false;
    instruction->bytes = code->bytes + offset;
    instruction->offset = offset;
    instruction->next = code->address + offset + instruction->decoded.length;
    return true;
}

bool set_displacement(void *at, uint64_t from, uint64_t to)
{
    int32_t displacement = (int32_t)(to - from);

    memcpy(at, &displacement, sizeof displacement);
    return from + displacement == to;
}

bool put_displacement(struct buf *out, uint64_t base, uint64_t to)
{
    bool fits = set_displacement(buf_reserve(out, 4), base + out->length + 4, to);

    buf_commit(out, 4);
    return fits;
}

uint64_t jump_target(const uint8_t *bytes, uint64_t address)
{
    int32_t displacement;

    memcpy(&displacement, bytes + 1, sizeof displacement);
    return address + JUMP_SIZE + displacement;
}

bool put_jump(struct buf *out, uint64_t base, uint64_t to)
{
    PUT(out, JUMP);
    return put_displacement(out, base, to);
}

void put_padding(struct buf *out, size_t size)
{
    while (out->length < size)
        PUT(out, 0xcc);
}

bool instruction_is_relative(const struct instruction *instruction)
{
    return instruction->decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE;
}

/* Whether it touches memory other than the stack and the file's own variables. */
static bool can_fault(const struct instruction *instruction)
{
    for (size_t i = 0; i < instruction->decoded.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];

        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
            (operand->mem.index != ZYDIS_REGISTER_NONE ||
             (operand->mem.base != ZYDIS_REGISTER_RSP && operand->mem.base != ZYDIS_REGISTER_RIP)))
            return true;
    }
    return false;
}

bool instruction_is_ordinary(const struct instruction *instruction)
{
    switch (instruction->decoded.meta.category) {
    case ZYDIS_CATEGORY_BINARY:
        return instruction->decoded.mnemonic != ZYDIS_MNEMONIC_DIV &&
               instruction->decoded.mnemonic != ZYDIS_MNEMONIC_IDIV;
    case ZYDIS_CATEGORY_MISC:
        return instruction->decoded.mnemonic == ZYDIS_MNEMONIC_LEA ||
               instruction->decoded.mnemonic == ZYDIS_MNEMONIC_LEAVE;
    case ZYDIS_CATEGORY_CONVERT:
        return instruction->decoded.mnemonic == ZYDIS_MNEMONIC_CDQE;
    case ZYDIS_CATEGORY_BITBYTE:
    case ZYDIS_CATEGORY_CMOV:
    case ZYDIS_CATEGORY_DATAXFER:
    case ZYDIS_CATEGORY_LOGICAL:
    case ZYDIS_CATEGORY_POP:
    case ZYDIS_CATEGORY_PUSH:
    case ZYDIS_CATEGORY_ROTATE:
    case ZYDIS_CATEGORY_SETCC:
    case ZYDIS_CATEGORY_SHIFT:
        return true;
    default:
        return false;
    }
}

bool instruction_is_nop(const struct instruction *instruction)
{
    return instruction->decoded.mnemonic == ZYDIS_MNEMONIC_NOP;
}

bool instruction_is_call(const struct instruction *instruction)
{
    return instruction->bytes[0] == CALL;
}

static bool is_jump(const struct instruction *instruction)
{
    return instruction->bytes[0] == JUMP || instruction->bytes[0] == 0xeb;
}

static bool is_conditional_jump(const struct instruction *instruction)
{
    const uint8_t *bytes = instruction->bytes;

    return (bytes[0] & 0xf0) == 0x70 || (bytes[0] == 0x0f && (bytes[1] & 0xf0) == 0x80);
}

bool instruction_can_move(const struct instruction *instruction, bool faults_too)
{
    return instruction_is_call(instruction) || is_jump(instruction) ||
           is_conditional_jump(instruction) || instruction_is_nop(instruction) ||
           instruction->bytes[0] == RETURN ||
           (instruction_is_ordinary(instruction) && (faults_too || !can_fault(instruction)));
}

bool put_instruction(struct buf *out, uint64_t base, const struct instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    size_t start = out->length;

    buf_append(out, instruction->bytes, decoded->length);
    return !instruction_is_relative(instruction) ||
           set_displacement(out->data + start + decoded->raw.disp.offset, base + out->length,
                            instruction->next + decoded->raw.disp.value);
}

bool put_copy(struct buf *out, uint64_t base, const struct instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    uint64_t branch = instruction->next + decoded->raw.imm[0].value.s;

    if (instruction_is_call(instruction) || is_jump(instruction))
        return put_jump(out, base, branch);
    if (is_conditional_jump(instruction)) {
        PUT(out, 0x0f, 0x80 | (decoded->opcode & 0x0f));
        if (!put_displacement(out, base, branch))
            return false;
    } else if (!put_instruction(out, base, instruction)) {
        return false;
    }
    return put_jump(out, base, instruction->next);
}
