/*
 * A hook on the instruction before a system call. Its stub does what that instruction does, and
 * looks at the number. The agent hears of a watched call, and makes an exec. Any other call is made
 * by the program's own instruction, so a thread that blocks or is created there has nothing of ours
 * on its stack.
 */
#include "record/patch/jump.h"

#include "record/patch/aarch64/code.h"
#include "record/process/own-syscalls.h"

/* Go keeps a frame pointer in the word below the stack pointer, so these step over it. */
#define PUSH 0xa9be7bf0u /* stp x16, x30, [sp, -32]! */
#define POP 0xa8c27bf0u  /* ldp x16, x30, [sp], 32 */

/* The flags may be live across a system call, and these leave them alone. */
#define SUBTRACT_NUMBER 0x51000110u /* sub w16, w8, number */
#define BRANCH_IF_ZERO 0x34000010u  /* cbz w16, place */
#define SET_FLAG 0x52800010u        /* mov w16, flag */

enum {
    NUMBER_SHIFT = 10,
    FLAG_SHIFT = 5,
    AGENT_CALL = (4 + 2 * MAX_WATCHED_SYSCALLS) * INSTRUCTION_SIZE, /* offsets in a stub */
    ENTRY = AGENT_CALL + 6 * INSTRUCTION_SIZE,
};

bool jump_from_syscall(struct stub_space *space, uint64_t agent, const struct object *object,
                       const struct code *code, struct rewrite *rewrite)
{
    uint64_t entry = agent_entry(agent, offsetof(struct agent_header, syscall_entry));
    uint64_t stub = stub_space_find_near(space, code->address, stub_size(ENTRY + sizeof entry));
    uint64_t call = code->address + INSTRUCTION_SIZE;
    uint32_t numbers[MAX_WATCHED_SYSCALLS];
    AUTO_BUF out = {0};

    if (!stub || !put_moved(&out, stub, instruction_at(code, 0), code->address))
        return false;
    put_instruction(&out, PUSH);
    for (size_t i = own_syscalls_watched(object, numbers); i--;) {
        put_instruction(&out, SUBTRACT_NUMBER | numbers[i] << NUMBER_SHIFT);
        put_reference(&out, BRANCH_IF_ZERO, AGENT_CALL);
    }

    size_t own_call = out.length;
    put_instruction(&out, POP);
    put_branch(&out, stub, call);
    put_padding(&out, AGENT_CALL);

    put_instruction(&out, SET_FLAG | object->is_go << FLAG_SHIFT);
    put_reference(&out, STUB_LOAD_ENTRY, ENTRY);
    put_instruction(&out, STUB_CALL);
    put_reference(&out, BRANCH_IF_ZERO, own_call);
    put_instruction(&out, POP);
    put_branch(&out, stub, call + INSTRUCTION_SIZE);
    put_padding(&out, ENTRY);
    buf_append(&out, &entry, sizeof entry);
    stub_space_put(space, stub, out.data, out.length);
    return rewrite_to_branch(rewrite, code, 0, stub);
}
