/*
 * A site's nop becomes a branch to its stub, which must be within 128 MB. The architecture allows
 * either instruction to be replaced by the other while threads run them, and the kernel brings the
 * instruction caches up to date after each write of ours.
 */
#include "record/patch/jump.h"

#include "record/patch/aarch64/code.h"

enum {
    CODE_FOR_PROBE = 5 * INSTRUCTION_SIZE,
};

/* A stub has its code, the address of the agent's entry, and the plans. */
bool jump_from_site(struct stub_space *space, uint64_t agent, const struct jump_site *site,
                    struct rewrite *rewrite)
{
    size_t code_size = stub_size(site->plan_count * CODE_FOR_PROBE + INSTRUCTION_SIZE);
    uint64_t entry = agent_entry(agent, offsetof(struct agent_header, probe_entry));
    AUTO_BUF out = {0};
    AUTO_BUF data = {0};

    buf_append(&data, &entry, sizeof entry);
    for (size_t i = 0; i < site->plan_count; i++) {
        put_instruction(&out, STUB_PUSH);
        put_reference(&out, STUB_LOAD_PLAN, code_size + data.length);
        put_reference(&out, STUB_LOAD_ENTRY, code_size);
        put_instruction(&out, STUB_CALL);
        put_instruction(&out, STUB_POP);
        buf_append(&data, &site->plans[i], plan_size(&site->plans[i]));
    }
    put_padding(&data, stub_size(data.length));

    uint64_t stub = stub_space_find_near(space, site->code.address, code_size + data.length);
    if (!stub || !put_branch(&out, stub, site->code.address + INSTRUCTION_SIZE))
        return false;
    put_padding(&out, code_size);
    buf_append(&out, data.data, data.length);
    stub_space_put(space, stub, out.data, out.length);
    return rewrite_to_branch(rewrite, &site->code, 0, stub);
}
