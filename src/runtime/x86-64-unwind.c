/* Reads the stubs that record/patch/x86-64/site.c makes, for unwind.c. */
#include "runtime/unwind.h"

enum {
    JUMP = 0xe9,
    JUMP_SIZE = 5,
    IDLE_PREFIX = 0x48,
    LONGEST_INSTRUCTION = 15,
    RED_ZONE = 128,
    CALL_SIZE = 6,
};

/*
 * It takes the address to go on at from bases.text, and how far the stack pointer rises from
 * bases.data.
 */
extern const struct frame_entry stub_frame;

/* Returns 0 if there is no jump at the address. */
static uint64_t jump_target(int tid, uint64_t address)
{
    uint64_t bytes = peek(tid, address, JUMP_SIZE);

    return (uint8_t)bytes == JUMP ? address + JUMP_SIZE + (int32_t)(bytes >> 8) : 0;
}

/* A copy of an instruction ends with a jump to the original's end. Returns the original, or 0. */
static uint64_t find_original(int tid, uint64_t copy)
{
    for (uint64_t length = 1; length <= LONGEST_INSTRUCTION; length++) {
        uint64_t next = jump_target(tid, copy + length), original = next - length;

        if (next && jump_target(tid, original + (peek(tid, original, 1) == IDLE_PREFIX)) == copy)
            return original;
    }
    return 0;
}

static bool is_stub_call(int tid, uint64_t address)
{
    return peek(tid, address, 2) == 0x15ff;
}

/* Steps over one instruction of a stub, or returns false if it is none of those. */
static bool step(int tid, uint64_t *pc, uint64_t *rise)
{
    if (peek(tid, *pc, 5) == 0x8024648d48) { /* lea -128(%rsp), %rsp */
        *pc += 5;
        *rise -= RED_ZONE;
    } else if (peek(tid, *pc, 2) == 0x35ff) { /* push plan(%rip) */
        *pc += 6;
        *rise -= 8;
    } else if (is_stub_call(tid, *pc)) {
        *pc += CALL_SIZE;
    } else if (peek(tid, *pc, 8) == 0x8824a48d48) { /* lea 136(%rsp), %rsp */
        *pc += 8;
        *rise += RED_ZONE + 8;
    } else if ((peek(tid, *pc, 2) & 0xf0ff) == 0x800f) { /* a conditional jump, as if not taken */
        *pc += 6;
    } else {
        uint64_t target = jump_target(tid, *pc);

        *pc = target ? target : *pc;
        return target;
    }
    return true;
}

const struct frame_entry *machine_describe_stub(uint64_t asked, struct unwind_bases *bases)
{
    int tid = (int)SYSCALL(gettid);
    bool is_in_call =
        is_stub_call(tid, asked + 1 - CALL_SIZE) && peek(tid, asked + 1, 8) == 0x8824a48d48;
    uint64_t original = is_in_call ? 0 : find_original(tid, asked);
    uint64_t pc = original ? original : asked + is_in_call, rise = 0;

    while (areas_overlap(&stub_areas, pc, pc + 1))
        if (!step(tid, &pc, &rise))
            return NULL;
    *bases = (struct unwind_bases){pc, rise, asked};
    return &stub_frame;
}
