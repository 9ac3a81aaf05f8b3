/* The fast path: turning a site into a jump to the agent. x86-64 and aarch64 have it. */
#pragma once

#include "record/process/object.h"
#include "record/patch/stub-space.h"

enum {
    JUMP_BOOT_ROOM = 256, /* at the end of the vDSO, for the code that starts the agent */
};

/* New bytes for the code at a site or a hook. */
struct rewrite {
    uint8_t bytes[CODE_WINDOW];
    uint8_t start, end; /* the range of `bytes` to write, from the start of an instruction */
    uint8_t borrowed;   /* the bytes before this one must stay as they are while it is armed */
    /* Putting back a breakpoint's worth of bytes here disarms a site, even as threads run there. */
    uint8_t switch_at;
};

struct jump_site {
    struct code code; /* at its address in the process, with the rewrites of later sites */
    size_t movable;   /* the bytes before this one belong to no other site */
    size_t stable;    /* no other patch will change the bytes before this one */
    bool may_move_faults;
    bool follows_site; /* a wanted site is the byte before, and will have to borrow from this one */
    const struct capture_plan *plans; /* of every probe at this address */
    size_t plan_count;
};

/* The agent's image, which starts with a struct agent_header; or NULL if this build has none. */
const void *jump_agent_image(size_t *size);
/* The address to which this member of struct agent_header leads. */
uint64_t agent_entry(uint64_t agent, size_t member);

/* A stub holds only the arguments that a plan has. */
static inline size_t plan_size(const struct capture_plan *plan)
{
    return offsetof(struct capture_plan, arguments) + plan->count * sizeof *plan->arguments;
}

/* These put stubs in the space. `agent` is where the process has the image. */
bool jump_from_site(struct stub_space *space, uint64_t agent, const struct jump_site *site,
                    struct rewrite *rewrite);
bool jump_from_hook(struct stub_space *space, uint64_t agent, enum hook hook,
                    const struct code *code, struct rewrite *rewrite);
/* For one of object->syscalls. */
bool jump_from_syscall(struct stub_space *space, uint64_t agent, const struct object *object,
                       const struct code *code, struct rewrite *rewrite);
/* For a hook that an agent sets itself. The stub will be `stub` bytes into the image. */
bool jump_prepare_hook(enum hook hook, const struct code *code, uint64_t stub,
                       struct ready_hook *ready);
/* Whether the agent has already put its own hook on this code. */
bool jump_leads_to_agent(uint64_t agent, const struct code *code);

/* Makes a thread that has just executed a program load the agent first. Fills in `entry`. */
bool jump_to_agent(pid_t pid, uint64_t vdso, struct agent_boot boot);
