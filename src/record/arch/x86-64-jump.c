/*
 * A jump takes five bytes, and a site from <sys/sdt.h> has one. Other code may jump to any
 * instruction after it, and there is no telling which, so every one of them must still work from
 * its own address. In order of preference:
 *
 * - Our header follows the site with a ten-byte nop. That becomes a five-byte nop and a jump.
 * - The site becomes a jump's opcode, and the next four bytes, unchanged, are its displacement. We
 *   map a page wherever that happens to lead.
 * - If that place is taken, an instruction among those four bytes is itself replaced by a jump to a
 *   copy of it. We choose that jump's bytes so that both jumps lead somewhere free.
 */
#include "record/arch/jump.h"

#include <Zydis/Zydis.h>
#include <string.h>
#include <sys/syscall.h>

enum {
    CALL = 0xe8,
    JUMP = 0xe9,
    IDLE_PREFIX = 0x48, /* means nothing before a jump, and moves it on by a byte */
    JUMP_SIZE = 5,
    MAX_COPY = 32,
    TRIALS = 256,
    SYSTEM_CALL_REACH = 256, /* how far before a system call its number is sought */
};

static const uint8_t long_nop[] = {0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0};
static const uint8_t end_branch[] = {0xf3, 0x0f, 0x1e, 0xfa};

#define PUT(out, ...)                                                                              \
    buf_append(out, (const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

struct instruction {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const uint8_t *bytes;
    size_t offset;
    uint64_t next; /* the address after it */
};

static bool decode(const struct code *code, size_t offset, struct instruction *instruction)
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

/* Stores the distance from `from` to `to`, if it fits. */
static bool set_displacement(void *at, uint64_t from, uint64_t to)
{
    int32_t displacement = (int32_t)(to - from);

    memcpy(at, &displacement, sizeof displacement);
    return from + displacement == to;
}

/* Ends an instruction with a displacement. `base` is where `out` will be. */
static bool put_displacement(struct buf *out, uint64_t base, uint64_t to)
{
    bool fits = set_displacement(buf_reserve(out, 4), base + out->length + 4, to);

    buf_commit(out, 4);
    return fits;
}

static bool put_jump(struct buf *out, uint64_t base, uint64_t to)
{
    PUT(out, JUMP);
    return put_displacement(out, base, to);
}

static void pad(struct buf *out, size_t size)
{
    while (out->length < size)
        PUT(out, 0xcc);
}

static size_t round_up(size_t size)
{
    return (size + 15) & -16;
}

static uint64_t agent_entry(uint64_t agent, size_t member)
{
    size_t size;
    uint32_t offset;

    memcpy(&offset, (const char *)jump_agent_image(&size) + member, sizeof offset);
    return agent + offset;
}

static size_t plan_size(const struct capture_plan *plan)
{
    return offsetof(struct capture_plan, arguments) + plan->count * sizeof *plan->arguments;
}

/* Code, the address of the agent's entry, the address of each plan, and the plans. */
static uint64_t add_stub(struct space *space, uint64_t agent, const struct jump_site *site,
                         uint64_t back)
{
    size_t count = site->plan_count, code_size = round_up(25 * count + JUMP_SIZE);
    size_t first_plan = code_size + 8 * (1 + count), size = first_plan;
    uint64_t entry = agent_entry(agent, offsetof(struct agent_header, probe_entry));
    AUTO_BUF out = {0};

    for (size_t i = 0; i < count; i++)
        size += plan_size(&site->plans[i]);

    uint64_t stub = space_find_near(space, site->code.address, round_up(size));
    if (!stub)
        return 0;
    for (size_t i = 0; i < count; i++) {
        PUT(&out, 0x48, 0x8d, 0x64, 0x24, 0x80); /* lea -128(%rsp), %rsp */
        PUT(&out, 0xff, 0x35);                   /* push plan(%rip) */
        put_displacement(&out, stub, stub + code_size + 8 * (1 + i));
        PUT(&out, 0xff, 0x15); /* call *entry(%rip) */
        put_displacement(&out, stub, stub + code_size);
        PUT(&out, 0x48, 0x8d, 0xa4, 0x24, 0x88, 0, 0, 0); /* lea 136(%rsp), %rsp */
    }
    put_jump(&out, stub, back);
    pad(&out, code_size);
    buf_append(&out, &entry, sizeof entry);
    for (uint64_t i = 0, plan = stub + first_plan; i < count; plan += plan_size(&site->plans[i++]))
        buf_append(&out, &plan, sizeof plan);
    for (size_t i = 0; i < count; i++)
        buf_append(&out, &site->plans[i], plan_size(&site->plans[i]));
    pad(&out, round_up(size));
    space_put(space, stub, out.data, out.length);
    return stub;
}

static bool is_relative(const struct instruction *instruction)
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

/* Whether it does the same at another address, but for where it would fault. */
static bool is_ordinary(const struct instruction *instruction)
{
    switch (instruction->decoded.meta.category) {
    case ZYDIS_CATEGORY_BINARY:
        return instruction->decoded.mnemonic != ZYDIS_MNEMONIC_DIV &&
               instruction->decoded.mnemonic != ZYDIS_MNEMONIC_IDIV;
    case ZYDIS_CATEGORY_MISC:
        return instruction->decoded.mnemonic == ZYDIS_MNEMONIC_LEA;
    case ZYDIS_CATEGORY_BITBYTE:
    case ZYDIS_CATEGORY_CMOV:
    case ZYDIS_CATEGORY_DATAXFER:
    case ZYDIS_CATEGORY_LOGICAL:
    case ZYDIS_CATEGORY_POP:
    case ZYDIS_CATEGORY_PUSH:
    case ZYDIS_CATEGORY_SETCC:
    case ZYDIS_CATEGORY_SHIFT:
        return true;
    default:
        return false;
    }
}

static bool is_nop(const struct instruction *instruction)
{
    return instruction->decoded.mnemonic == ZYDIS_MNEMONIC_NOP;
}

/* A direct call stays a call, to a jump, so that its return address is the same. */
static bool is_call(const struct instruction *instruction)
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

static bool can_move(const struct instruction *instruction, bool faults_too)
{
    return is_call(instruction) || is_jump(instruction) || is_conditional_jump(instruction) ||
           is_nop(instruction) ||
           (is_ordinary(instruction) && (faults_too || !can_fault(instruction)));
}

/* Code for `base` that does what the instruction does, and goes where it would. */
static bool put_copy(struct buf *out, uint64_t base, const struct instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    uint64_t branch = instruction->next + decoded->raw.imm[0].value.s;

    if (is_call(instruction) || is_jump(instruction))
        return put_jump(out, base, branch);
    if (is_conditional_jump(instruction)) {
        PUT(out, 0x0f, 0x80 | (decoded->opcode & 0x0f));
        if (!put_displacement(out, base, branch))
            return false;
    } else {
        buf_append(out, instruction->bytes, decoded->length);
        if (is_relative(instruction) &&
            !set_displacement(out->data + decoded->raw.disp.offset, base + out->length,
                              instruction->next + decoded->raw.disp.value))
            return false;
    }
    return put_jump(out, base, instruction->next);
}

struct attempt {
    struct space *space;
    const struct jump_site *site;
    uint64_t stub;
    bool cutting_heap;
    struct rewrite *rewrite;
};

/* Where a jump at this offset of the rewritten bytes leads. */
static uint64_t landing(const struct attempt *attempt, size_t offset)
{
    int32_t displacement;

    memcpy(&displacement, attempt->rewrite->bytes + offset + 1, sizeof displacement);
    return attempt->site->code.address + offset + JUMP_SIZE + displacement;
}

/* Takes the place where the site's jump lands, unless it could share a page with `avoid`. */
static bool land(const struct attempt *attempt, uint64_t avoid)
{
    uint64_t place = landing(attempt, 0);
    uint8_t hop[JUMP_SIZE] = {JUMP};

    if (place - avoid + 2 * AGENT_PAGE < 4 * AGENT_PAGE ||
        !set_displacement(hop + 1, place + JUMP_SIZE, attempt->stub) ||
        !space_is_free(attempt->space, place, JUMP_SIZE, attempt->cutting_heap))
        return false;
    space_put(attempt->space, place, hop, JUMP_SIZE);
    return true;
}

static void start_rewrite(struct rewrite *rewrite, const struct code *code)
{
    *rewrite = (struct rewrite){.end = 1, .borrowed = JUMP_SIZE};
    memcpy(rewrite->bytes, code->bytes, code->size);
    rewrite->bytes[0] = JUMP;
}

static bool borrow(const struct attempt *attempt)
{
    start_rewrite(attempt->rewrite, &attempt->site->code);
    return land(attempt, 0);
}

/* The same trials in every run, since a plan may be made again once its pages are mapped. */
static uint32_t scramble(uint32_t number)
{
    number = (number ^ number >> 15) * 0x2c1b3c6d;
    number = (number ^ number >> 12) * 0x297a2d39;
    return number ^ number >> 15;
}

static bool evict(const struct attempt *attempt, const struct instruction *instruction,
                  size_t prefixes)
{
    struct rewrite *rewrite = attempt->rewrite;
    size_t at = instruction->offset + prefixes,
           end = instruction->offset + instruction->decoded.length;
    size_t free_bytes = end - at - 1 < 4 ? end - at - 1 : 4;
    AUTO_BUF copy = {0};

    if (end > attempt->site->movable || at + JUMP_SIZE > attempt->site->stable || at + 2 > end ||
        (prefixes && is_call(instruction)))
        return false;
    start_rewrite(rewrite, &attempt->site->code);
    rewrite->bytes[instruction->offset] = IDLE_PREFIX;
    rewrite->bytes[at] = is_call(instruction) ? CALL : JUMP;
    rewrite->end = at + 1 + free_bytes;
    rewrite->borrowed = at + JUMP_SIZE;
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        uint32_t choice = scramble(attempt->site->plans->site * TRIALS + trial);

        memcpy(rewrite->bytes + at + 1, &choice, free_bytes);

        if (!space_is_free(attempt->space, landing(attempt, 0), JUMP_SIZE, attempt->cutting_heap))
            continue;

        uint64_t place = landing(attempt, at);
        buf_truncate(&copy, 0);
        if (attempt->space->new_allowed != 1 &&
            space_is_free(attempt->space, place, MAX_COPY, attempt->cutting_heap) &&
            put_copy(&copy, place, instruction) && land(attempt, place)) {
            space_put(attempt->space, place, copy.data, copy.length);
            return true;
        }
    }
    return false;
}

static bool evict_any(const struct attempt *attempt, bool faults_too)
{
    struct instruction instruction;

    for (size_t offset = 1; offset < JUMP_SIZE && offset < attempt->site->movable &&
                            decode(&attempt->site->code, offset, &instruction);
         offset += instruction.decoded.length)
        if (can_move(&instruction, faults_too) &&
            (evict(attempt, &instruction, 0) || evict(attempt, &instruction, 1)))
            return true;
    return false;
}

/*
 * 66 2e 0f 1f c0 is a nop of five bytes. With 84 for c0 it is one of ten, whatever the jump that
 * follows. The note's own byte is left to other tracers.
 */
static bool use_long_nop(struct space *space, uint64_t agent, const struct jump_site *site,
                         struct rewrite *rewrite)
{
    uint64_t back = site->code.address + 1 + sizeof long_nop;
    uint64_t stub = add_stub(space, agent, site, back);

    *rewrite = (struct rewrite){.start = 5, .end = 11, .switch_at = 5};
    rewrite->bytes[5] = 0xc0;
    rewrite->bytes[6] = JUMP;
    return stub && set_displacement(rewrite->bytes + 7, back, stub);
}

bool jump_from_site(struct space *space, uint64_t agent, const struct jump_site *site,
                    struct rewrite *rewrite)
{
    if (site->movable > sizeof long_nop && !memcmp(site->code.bytes + 1, long_nop, sizeof long_nop))
        return use_long_nop(space, agent, site, rewrite);
    if (site->stable < JUMP_SIZE)
        return false;

    struct attempt clear = {space, site, add_stub(space, agent, site, site->code.address + 1),
                            false, rewrite};
    struct attempt cutting = clear;
    cutting.cutting_heap = true;
    return clear.stub &&
           (borrow(&clear) || evict_any(&clear, false) || borrow(&cutting) ||
            evict_any(&cutting, false) ||
            (site->may_move_faults && (evict_any(&clear, true) || evict_any(&cutting, true))));
}

/* The loader's hook is an empty function, so a jump needs the padding after it. */
static bool can_replace(enum hook hook, const struct instruction *instruction, bool is_first)
{
    if (hook != HOOK_LOADER)
        return is_ordinary(instruction) && !is_relative(instruction);
    if (is_first)
        return instruction->decoded.mnemonic == ZYDIS_MNEMONIC_RET;
    return (instruction->next - instruction->decoded.length) % 16 &&
           (is_nop(instruction) || instruction->decoded.mnemonic == ZYDIS_MNEMONIC_INT3);
}

static size_t hook_start(const struct code *code)
{
    return memcmp(code->bytes, end_branch, sizeof end_branch) ? 0 : sizeof end_branch;
}

/*
 * All of a hook's stub but the jump back. Without `agent`, it is for offset `stub` of the image.
 * Returns the offset of the code to go back to, or 0.
 */
static size_t begin_hook_stub(struct buf *out, enum hook hook, const struct code *code,
                              uint64_t agent, uint64_t stub)
{
    size_t start = hook_start(code), end = start;
    uint64_t entry = agent_entry(agent, offsetof(struct agent_header, loader_entry) + 4 * hook);
    struct instruction instruction;

    for (; end < start + JUMP_SIZE; end += instruction.decoded.length)
        if (!decode(code, end, &instruction) || !can_replace(hook, &instruction, end == start))
            return 0;
    if (agent) {
        PUT(out, 0x4c, 0x8d, 0x1d, 14, 0, 0, 0); /* lea own_code(%rip), %r11 */
        PUT(out, 0xff, 0x25, 0, 0, 0, 0);        /* jmp *entry(%rip) */
        buf_append(out, &entry, sizeof entry);
    } else {
        PUT(out, 0x4c, 0x8d, 0x1d, JUMP_SIZE, 0, 0, 0);
        put_jump(out, stub, entry);
    }
    buf_append(out, code->bytes + start, end - start);
    return end;
}

bool jump_from_hook(struct space *space, uint64_t agent, enum hook hook, const struct code *code,
                    struct rewrite *rewrite)
{
    AUTO_BUF out = {0};
    size_t start = hook_start(code), end = begin_hook_stub(&out, hook, code, agent, 0);
    uint64_t stub = end ? space_find_near(space, code->address, HOOK_STUB_SIZE) : 0;

    if (!stub)
        return false;
    put_jump(&out, stub, code->address + end);
    pad(&out, HOOK_STUB_SIZE);
    space_put(space, stub, out.data, out.length);

    *rewrite = (struct rewrite){.start = start, .end = start + JUMP_SIZE};
    rewrite->bytes[start] = JUMP;
    return set_displacement(rewrite->bytes + start + 1, code->address + start + JUMP_SIZE, stub);
}

bool jump_prepare_hook(enum hook hook, const struct code *code, uint64_t stub,
                       struct ready_hook *ready)
{
    AUTO_BUF out = {0};
    size_t start = hook_start(code), end = begin_hook_stub(&out, hook, code, 0, stub);

    if (!end)
        return false;
    PUT(&out, 0xff, 0x25); /* jmp *back(%rip) */
    put_displacement(&out, stub,
                     agent_entry(0, offsetof(struct agent_header, hook_backs)) + 8 * hook);
    *ready = (struct ready_hook){.address = code->address + start, .back = code->address + end};
    memcpy(ready->stub, out.data, out.length);
    memcpy(ready->original, code->bytes + start, JUMP_SIZE);
    return true;
}

bool jump_leads_to_agent(uint64_t agent, const struct code *code)
{
    size_t start = hook_start(code);
    int32_t displacement;

    memcpy(&displacement, code->bytes + start + 1, sizeof displacement);
    return code->bytes[start] == JUMP &&
           code->address + start + JUMP_SIZE + displacement - agent <
               agent_entry(0, offsetof(struct agent_header, hook_backs));
}

/* Whether these bytes end an instruction that puts the number of an exec in a register. */
static bool loads_exec_number(const uint8_t *at)
{
    uint32_t number;

    memcpy(&number, at + 1, sizeof number);
    return (number == SYS_execve || number == SYS_execveat) &&
           ((*at & 0xf8) == 0xb8 || (*at & 0xf8) == 0xc0);
}

bool jump_may_miss_exec(const uint8_t *code, size_t size)
{
    static const uint8_t system_call[] = {0x0f, 0x05};

    /* The second byte is by far the rarer. */
    for (const uint8_t *at = code; (at = memchr(at, system_call[1], code + size - at)); at++) {
        if (at == code || at[-1] != system_call[0])
            continue;
        for (ptrdiff_t back = 6; back <= SYSTEM_CALL_REACH && back <= at - code; back++)
            if (loads_exec_number(at - back))
                return true;
    }
    return false;
}
