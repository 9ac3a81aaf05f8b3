/*
 * The bytes of `syscall` also occur inside other instructions, so each candidate is decoded from
 * some way before it, where a wrong start soon falls into step with the real instructions. Those
 * that lead straight up to it show where its number comes from. It needs a hook if that is a
 * watched number, or an argument, as in syscall().
 *
 * The hook replaces one instruction of five bytes or more, so no jump can land inside it.
 */
#include "record/process/own-syscalls.h"

#include <string.h>
#include <sys/syscall.h>

enum {
    REACH = 256, /* how far before a system call its number is sought */
};

static inline bool is_exec(uint64_t number)
{
    return number == SYS_execve || number == SYS_execveat;
}

#if defined __x86_64__ && defined __LP64__
#include <Zydis/Zydis.h>

enum {
    SYSCALL_SIZE = 2,
    NAMED_HOOK_REACH = 128, /* a function that is hooked by name makes its call within this */
};

/* How Go makes every system call for a program, since 1.19. The number is already in %rax. */
static const uint8_t go_wrapper[] = {0x49, 0x89, 0xf2, 0x48, 0x89, 0xfa, 0x48,
                                     0x89, 0xce, 0x48, 0x89, 0xdf, 0x0f, 0x05};

enum number_source {
    FROM_ELSEWHERE,
    FROM_CONSTANT,
    FROM_ARGUMENT,
    FROM_REGISTER,
};

/* What the instructions before a system call say. */
struct approach {
    enum number_source source;
    uint64_t constant;
    ZydisRegister from;
    const uint8_t *long_instruction; /* the last that has room for a jump, once the number is set */
    uint32_t exec_registers;         /* a bit for each that was given the number of an exec */
};

size_t own_syscalls_watched(const struct object *object, uint32_t numbers[MAX_WATCHED_SYSCALLS])
{
    size_t count = 0;

    numbers[count++] = SYS_execve;
    numbers[count++] = SYS_execveat;
    numbers[count++] = SYS_seccomp;
    numbers[count++] = SYS_prctl;
    if (object->hides_its_loader)
        numbers[count++] = SYS_mmap;
    return count;
}

static bool is_watched(const struct object *object, uint64_t number)
{
    uint32_t numbers[MAX_WATCHED_SYSCALLS];

    for (size_t i = own_syscalls_watched(object, numbers); i--;)
        if (numbers[i] == number)
            return true;
    return false;
}

static uint32_t read_number(const uint8_t *at)
{
    uint32_t number;

    memcpy(&number, at, sizeof number);
    return number;
}

/* Returns the first bytes from `at` on that may be a system call instruction, or NULL. */
static const uint8_t *find_candidate(const uint8_t *at, const uint8_t *end)
{
    /* Search for the second byte, which is far rarer in code than the first. */
    for (at++; at < end && (at = memchr(at, 0x05, end - at)); at++)
        if (at[-1] == 0x0f)
            return at - 1;
    return NULL;
}

static const uint8_t *start_of_reach(const uint8_t *code, const uint8_t *call)
{
    return call - code > REACH ? call - REACH : code;
}

/* Whether some of these bytes could end an instruction that puts an exec's number in a register. */
static bool may_load_exec_number(const uint8_t *start, const uint8_t *end)
{
    for (const uint8_t *at = start; end - at >= HOOK_JUMP_SIZE; at++)
        if (((*at & 0xf8) == 0xb8 || (*at & 0xf8) == 0xc0) && is_exec(read_number(at + 1)))
            return true;
    return false;
}

bool own_syscalls_include_exec(const struct image *image)
{
    VEC_EACH (load, &image->loads) {
        const uint8_t *code = image->bytes + load->p_offset, *end = code + load->p_filesz;

        for (const uint8_t *at = code; load->p_flags & PF_X && (at = find_candidate(at, end)); at++)
            if (may_load_exec_number(start_of_reach(code, at), at))
                return true;
    }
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
        approach->from = whole_register(value);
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
        approach->exec_registers &= ~register_bit(ZYDIS_REGISTER_RAX);
    if (is_move && sets_number)
        take_number(approach, &operands[1]);
    if (is_move && operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
        is_exec(operands[1].imm.value.u))
        approach->exec_registers |= register_bit(whole_register(&operands[0]));
    if (approach->source != FROM_ELSEWHERE && decoded->length >= HOOK_JUMP_SIZE)
        approach->long_instruction = at;
}

/* Returns false if the candidate is part of another instruction. */
static bool read_approach(struct approach *approach, const uint8_t *at, const uint8_t *call,
                          const uint8_t *end)
{
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecodedInstruction decoded;
    ZydisDecoder decoder;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    *approach = (struct approach){0};
    while (at < call) {
        if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, at, end - at, &decoded, operands))) {
            take_instruction(approach, at, &decoded, operands);
            at += decoded.length;
        } else {
            *approach = (struct approach){.exec_registers = approach->exec_registers};
            at++;
        }
    }
    return at == call;
}

static bool needs_hook(const struct object *object, const struct approach *approach)
{
    if (approach->source == FROM_CONSTANT)
        return is_watched(object, approach->constant);
    if (approach->source == FROM_REGISTER)
        return approach->exec_registers & register_bit(approach->from);
    return approach->source == FROM_ARGUMENT;
}

/* Whether an exec's number may reach the call by a jump, or by a way that is not followed here. */
static bool may_evade_hook(const struct approach *approach)
{
    if (approach->source == FROM_ELSEWHERE)
        return approach->exec_registers;

    bool is_plain_exec = approach->source == FROM_CONSTANT && is_exec(approach->constant);
    return approach->exec_registers & register_bit(ZYDIS_REGISTER_RAX) && !is_plain_exec;
}

/* Such a call must not be hooked again: the agent would take one seccomp filter for two. */
static bool is_hooked_by_name(const struct object *object, const struct approach *approach,
                              uint64_t address)
{
    enum hook hook = HOOK_SYSCALL;

    if (approach->source == FROM_CONSTANT && approach->constant == SYS_prctl)
        hook = HOOK_PRCTL;
    else if (approach->source != FROM_ARGUMENT)
        return false;
    return object->hooks[hook].address && address - object->hooks[hook].address < NAMED_HOOK_REACH;
}

/* One segment of code. */
struct scan {
    struct object *object;
    const uint8_t *code, *end;
    uint64_t address;
    bool has_go_wrapper;
};

static bool add_hook(const struct scan *scan, const uint8_t *first, const uint8_t *call)
{
    if (!first || call + SYSCALL_SIZE - first > CODE_WINDOW)
        return false;

    struct code code = {scan->address + (first - scan->code), .size = call + SYSCALL_SIZE - first};
    memcpy(code.bytes, first, code.size);
    VEC_PUSH(&scan->object->syscalls, code);
    return true;
}

static bool is_go_wrapper(const struct scan *scan, const uint8_t *call)
{
    const uint8_t *end = call + SYSCALL_SIZE;

    return scan->object->is_go && end - scan->code >= (ptrdiff_t)sizeof go_wrapper &&
           !memcmp(end - sizeof go_wrapper, go_wrapper, sizeof go_wrapper);
}

/* Most calls have their number just before them, which spares decoding. */
static bool is_plainly_unwatched(const struct scan *scan, const uint8_t *start, const uint8_t *call)
{
    return call - start >= HOOK_JUMP_SIZE && call[-HOOK_JUMP_SIZE] == 0xb8 &&
           !is_watched(scan->object, read_number(call - 4)) && !may_load_exec_number(start, call);
}

/* Returns false if the candidate needs a hook and can have none. */
static bool take_candidate(struct scan *scan, const uint8_t *call)
{
    const uint8_t *start = start_of_reach(scan->code, call);
    struct approach approach;

    if (is_go_wrapper(scan, call)) {
        scan->has_go_wrapper = true;
        return add_hook(scan, call + SYSCALL_SIZE - sizeof go_wrapper, call);
    }
    if (is_plainly_unwatched(scan, start, call) ||
        !read_approach(&approach, start, call, scan->end))
        return true;
    if (may_evade_hook(&approach))
        return false;
    if (!needs_hook(scan->object, &approach) ||
        is_hooked_by_name(scan->object, &approach, scan->address + (call - scan->code)))
        return true;
    return add_hook(scan, approach.long_instruction, call);
}

bool own_syscalls_find(struct object *object, const struct image *image)
{
    struct scan scan = {object, .has_go_wrapper = false};

    /* A packed program has no sections, and its real code appears only as it runs. */
    if (image->arch->machine != EM_X86_64 || image->arch->pointer_size != 8 ||
        !image_section(image, ".text"))
        return false;
    VEC_EACH (load, &image->loads) {
        if (!(load->p_flags & PF_X))
            continue;
        scan.code = image->bytes + load->p_offset;
        scan.end = scan.code + load->p_filesz;
        scan.address = load->p_vaddr;
        for (const uint8_t *at = scan.code; (at = find_candidate(at, scan.end)); at++)
            if (!take_candidate(&scan, at))
                return false;
    }
    return scan.has_go_wrapper || !object->is_go;
}
#else
#pragma GCC diagnostic ignored "-Wunused-parameter"

#ifdef __aarch64__
#define SYSTEM_CALL 0xd4000001u /* svc 0 */

/* A movz of either width, to any register. */
static bool loads_exec_number(uint32_t instruction)
{
    uint16_t number = instruction >> 5;

    return (instruction & 0x7fe00000) == 0x52800000 && is_exec(number);
}

bool own_syscalls_include_exec(const struct image *image)
{
    VEC_EACH (load, &image->loads) {
        size_t size = load->p_flags & PF_X ? load->p_filesz : 0, end_of_reach = 0;
        uint32_t instruction;

        for (size_t at = 0; at + sizeof instruction <= size; at += sizeof instruction) {
            memcpy(&instruction, image->bytes + load->p_offset + at, sizeof instruction);
            if (loads_exec_number(instruction))
                end_of_reach = at + REACH;
            if (instruction == SYSTEM_CALL && at < end_of_reach)
                return true;
        }
    }
    return false;
}
#else
/* Without an agent every process stays under ptrace, which sees each exec. */
bool own_syscalls_include_exec(const struct image *image)
{
    return false;
}
#endif

/* Here static and Go programs stay under ptrace, as do those with an exec of their own. */
bool own_syscalls_find(struct object *object, const struct image *image)
{
    return false;
}

size_t own_syscalls_watched(const struct object *object, uint32_t numbers[MAX_WATCHED_SYSCALLS])
{
    return 0;
}
#endif
