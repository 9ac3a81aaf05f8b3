/*
 * Hooks: branches to the agent from functions of the loader, the C library and libgcc. A hook takes
 * the place of one instruction, which its stub runs on the way back. x15, x16 and x17 hold nothing
 * at the start of a function.
 */
#include "record/patch/jump.h"

#include "record/patch/aarch64/code.h"

#define BTI 0xd503241fu /* with any of BTI_KINDS */
#define BTI_KINDS 0xc0u
#define SIGN 0xd503233fu         /* paciasp, or pacibsp with KEY_B */
#define AUTHENTICATE 0xd50323bfu /* autiasp, likewise */
#define KEY_B 0x40u
#define LOAD_NUMBER 0x5280000fu   /* mov w15, number */
#define LOAD_ORIGINAL 0x10000011u /* adr x17, own_code */
#define LOAD_ENTRY 0x58000010u    /* ldr x16, entry */
#define ENTER 0xd61f0200u         /* br x16 */

enum {
    NUMBER_SHIFT = 5,
    OWN_CODE = 5 * INSTRUCTION_SIZE, /* offsets in a stub */
    ENTRY = HOOK_STUB_SIZE - 8,
};

bool jump_from_hook(struct stub_space *space, uint64_t agent, enum hook hook,
                    const struct code *code, struct rewrite *rewrite)
{
    /* Either of these must stay, since under BTI a call through a pointer has to land on one. */
    uint32_t first = instruction_at(code, 0);
    bool is_signed = (first & ~KEY_B) == SIGN;
    size_t start = is_signed || (first & ~BTI_KINDS) == BTI ? INSTRUCTION_SIZE : 0;

    uint64_t entry = agent_entry(agent, offsetof(struct agent_header, hook_entry));
    uint64_t stub = stub_space_find_near(space, code->address, HOOK_STUB_SIZE);
    AUTO_BUF out = {0};

    /* The agent gets the return address without its signature, and the function signs it again. */
    if (is_signed)
        put_instruction(&out, AUTHENTICATE | (first & KEY_B));
    put_instruction(&out, LOAD_NUMBER | hook << NUMBER_SHIFT);
    put_reference(&out, LOAD_ORIGINAL, OWN_CODE);
    put_reference(&out, LOAD_ENTRY, ENTRY);
    put_instruction(&out, ENTER);
    put_padding(&out, OWN_CODE);
    if (is_signed)
        put_instruction(&out, first);
    if (!stub || !put_copy(&out, stub, instruction_at(code, start), code->address + start))
        return false;
    put_padding(&out, ENTRY);
    buf_append(&out, &entry, sizeof entry);
    stub_space_put(space, stub, out.data, out.length);
    return rewrite_to_branch(rewrite, code, start, stub);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

/*
 * There is no fast start. Its stubs are shared by all processes, so they could get back to their
 * functions only by an indirect branch, which BTI forbids.
 */
bool jump_prepare_hook(enum hook hook, const struct code *code, uint64_t stub,
                       struct ready_hook *ready)
{
    return false;
}

bool jump_leads_to_agent(uint64_t agent, const struct code *code)
{
    return false;
}
