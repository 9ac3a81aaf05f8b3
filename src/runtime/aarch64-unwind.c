/* Reads the stubs that record/patch/aarch64/site.c makes, for unwind.c. */
#include "runtime/unwind.h"

#include "runtime/aarch64-stub.h"

/* They take the address to go on at from bases.text. The second has x16 and x30 on the stack. */
extern const struct frame_entry stub_frame_bare, stub_frame_pushed;

static bool belongs_to_site(uint32_t instruction)
{
    uint32_t opcode = instruction & ~field_mask(DISTANCE_SHIFT, DISTANCE_BITS);

    return instruction == STUB_PUSH || opcode == STUB_LOAD_PLAN || opcode == STUB_LOAD_ENTRY ||
           instruction == STUB_CALL || instruction == STUB_POP;
}

const struct frame_entry *machine_describe_stub(uint64_t asked, struct unwind_bases *bases)
{
    int tid = (int)SYSCALL(gettid);
    uint64_t pc = (asked + 1) & -(uint64_t)INSTRUCTION_SIZE;
    uint32_t instruction = peek(tid, pc, INSTRUCTION_SIZE);
    bool is_bare = instruction == STUB_PUSH || is_branch(instruction);

    while (belongs_to_site(instruction)) {
        pc += INSTRUCTION_SIZE;
        instruction = peek(tid, pc, INSTRUCTION_SIZE);
    }
    if (!is_branch(instruction))
        return NULL;
    *bases = (struct unwind_bases){.text = branch_target(instruction, pc), .function = asked};
    return is_bare ? &stub_frame_bare : &stub_frame_pushed;
}
