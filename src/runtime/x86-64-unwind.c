/*
 * A signal may interrupt a hit, and its handler may unwind the stack: to cancel the thread, to
 * throw or to take a backtrace. libgcc asks _Unwind_Find_FDE() how to get past each frame, and
 * knows only of the files that the loader has. For the agent and the stubs, the answer comes from
 * here.
 *
 * A stub is described as if it were a signal's frame, which had interrupted the program's own code
 * at the place where the stub leads. record/patch/x86-64/site.c makes the code that is read here.
 */
#include "runtime/areas.h"

// NOLINTBEGIN(performance-no-int-to-ptr)

enum {
    JUMP = 0xe9,
    JUMP_SIZE = 5,
    IDLE_PREFIX = 0x48,
    LONGEST_INSTRUCTION = 15,
    RED_ZONE = 128,
    CALL_SIZE = 6,
};

/* libgcc's struct dwarf_eh_bases. */
struct unwind_bases {
    uint64_t text, data, function;
};

/* The start of an entry in .eh_frame. */
struct frame_entry {
    uint32_t length; /* of what follows this member */
    uint32_t common; /* 0 in a CIE, which has no more of these members */
    int32_t start;   /* from this member */
    uint32_t size;
};

extern const char agent_frames[], agent_frames_end[];
/*
 * It takes the address to go on at from bases.text, and how far the stack pointer rises from
 * bases.data.
 */
extern const struct frame_entry stub_frame;

static const struct frame_entry *find_in_agent(uint64_t pc, struct unwind_bases *bases)
{
    for (const char *at = agent_frames; at < agent_frames_end;) {
        const struct frame_entry *entry = (const void *)at;

        if (entry->length && entry->common) {
            uint64_t start = (uintptr_t)&entry->start + entry->start;

            if (pc - start < entry->size) {
                *bases = (struct unwind_bases){.function = start};
                return entry;
            }
        }
        at += sizeof entry->length + entry->length;
    }
    return NULL;
}

/* Up to eight bytes as a number, or 0 if they cannot be read. */
static uint64_t peek(int tid, uint64_t address, size_t size)
{
    uint64_t bytes = 0;

    return memory_read(tid, &bytes, address, size) == size ? bytes : 0;
}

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

/* For a frame that has made a call, libgcc asks about the call's last byte. */
static const struct frame_entry *describe_stub(uint64_t asked, struct unwind_bases *bases)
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

const void *agent_find_fde(uint64_t pc, struct unwind_bases *bases, find_fde_function *original)
{
    const void *entry = original(pc, bases);

    if (entry)
        return entry;
    return areas_overlap(&stub_areas, pc, pc + 1) ? describe_stub(pc, bases)
                                                  : find_in_agent(pc, bases);
}

// NOLINTEND(performance-no-int-to-ptr)
