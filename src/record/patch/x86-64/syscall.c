/*
 * A hook on a system call instruction. Its stub does what the instructions up to the call do, and
 * looks at the number. The agent hears of a watched call, and makes an exec. Any other call is made
 * by the program's own instruction, so a thread that blocks or is created there has nothing of ours
 * on its stack.
 */
#include "record/patch/jump.h"

#include "record/patch/x86-64/code.h"
#include "record/process/own-syscalls.h"

enum {
    SYSCALL_SIZE = 2,
    COMPARISON_SIZE = 7,
    STUB_SIZE = 144,
};

static bool put_approach(struct buf *out, uint64_t stub, const struct code *code)
{
    struct instruction instruction;

    for (size_t at = 0; at < code->size - SYSCALL_SIZE; at += instruction.decoded.length) {
        if (!instruction_decode(code, at, &instruction) || !instruction_is_ordinary(&instruction) ||
            !put_instruction(out, stub, &instruction))
            return false;
    }
    return true;
}

/* Each comparison that matches skips the later ones, and the jump that follows them. */
static void put_comparisons(struct buf *out, const struct object *object)
{
    uint32_t numbers[MAX_WATCHED_SYSCALLS];

    for (size_t left = own_syscalls_watched(object, numbers); left--;) {
        PUT(out, 0x3d); /* cmp $number, %eax */
        buf_append(out, &numbers[left], sizeof *numbers);
        PUT(out, 0x74, (uint8_t)(left * COMPARISON_SIZE + JUMP_SIZE)); /* je */
    }
}

/* A system call destroys %rcx and %r11 anyway. Go has no red zone, and little stack to spare. */
static void put_agent_call(struct buf *out, uint64_t entry, bool is_go)
{
    if (!is_go)
        PUT(out, 0x48, 0x8d, 0x64, 0x24, 0x80); /* lea -128(%rsp), %rsp */
    PUT(out, 0xb1, is_go);                      /* mov $is_go, %cl */
    PUT(out, 0x49, 0xbb);                       /* mov $entry, %r11 */
    buf_append(out, &entry, sizeof entry);
    PUT(out, 0x41, 0xff, 0xd3); /* call *%r11 */
    if (!is_go)
        PUT(out, 0x48, 0x8d, 0xa4, 0x24, 0x80, 0, 0, 0); /* lea 128(%rsp), %rsp */
}

bool jump_from_syscall(struct stub_space *space, uint64_t agent, const struct object *object,
                       const struct code *code, struct rewrite *rewrite)
{
    uint64_t stub = stub_space_find_near(space, code->address, STUB_SIZE);
    uint64_t end = code->address + code->size;
    AUTO_BUF out = {0};

    if (!stub || !put_approach(&out, stub, code))
        return false;
    put_comparisons(&out, object);
    put_jump(&out, stub, end - SYSCALL_SIZE);
    put_agent_call(&out, agent_entry(agent, offsetof(struct agent_header, syscall_entry)),
                   object->is_go);
    PUT(&out, 0x84, 0xc9, 0x0f, 0x84); /* test %cl, %cl; jz */
    put_displacement(&out, stub, end - SYSCALL_SIZE);
    put_jump(&out, stub, end);
    put_padding(&out, STUB_SIZE);
    stub_space_put(space, stub, out.data, out.length);

    *rewrite = (struct rewrite){.bytes = {JUMP}, .end = JUMP_SIZE, .borrowed = code->size};
    return set_displacement(rewrite->bytes + 1, code->address + JUMP_SIZE, stub);
}
