/* Hooks: jumps to the agent from the functions that load libraries or start programs. */
#include "record/patch/jump.h"

#include <string.h>

#include "record/patch/x86-64/code.h"

static const uint8_t end_branch[] = {0xf3, 0x0f, 0x1e, 0xfa};

/* The loader's hook is an empty function, so a jump needs the padding after it. */
static bool can_replace(enum hook hook, const struct instruction *instruction, bool is_first)
{
    if (hook != HOOK_LOADER)
        return instruction_is_ordinary(instruction) && !instruction_is_relative(instruction);
    if (is_first)
        return instruction->decoded.mnemonic == ZYDIS_MNEMONIC_RET;
    return (instruction->next - instruction->decoded.length) % 16 &&
           (instruction_is_nop(instruction) ||
            instruction->decoded.mnemonic == ZYDIS_MNEMONIC_INT3);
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
    uint64_t entry = agent_entry(agent, offsetof(struct agent_header, hook_entry));
    struct instruction instruction;

    for (; end < start + JUMP_SIZE; end += instruction.decoded.length)
        if (!instruction_decode(code, end, &instruction) ||
            !can_replace(hook, &instruction, end == start))
            return 0;
    PUT(out, 0x41, 0xba, hook, 0, 0, 0); /* mov $hook, %r10d */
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

bool jump_from_hook(struct stub_space *space, uint64_t agent, enum hook hook,
                    const struct code *code, struct rewrite *rewrite)
{
    AUTO_BUF out = {0};
    size_t start = hook_start(code), end = begin_hook_stub(&out, hook, code, agent, 0);
    uint64_t stub = end ? stub_space_find_near(space, code->address, HOOK_STUB_SIZE) : 0;

    if (!stub)
        return false;
    put_jump(&out, stub, code->address + end);
    put_padding(&out, HOOK_STUB_SIZE);
    stub_space_put(space, stub, out.data, out.length);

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

    return code->bytes[start] == JUMP &&
           jump_target(code->bytes + start, code->address + start) - agent <
               agent_entry(0, offsetof(struct agent_header, hook_backs));
}
