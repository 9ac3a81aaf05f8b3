/* The fast path: turning a site into a jump to the agent. Only x86-64 has it. */
#pragma once

#include "record/object.h"
#include "record/space.h"

/* New bytes for the code at a site or a hook. */
struct rewrite {
    uint8_t bytes[CODE_WINDOW];
    uint8_t start, end; /* those that change */
    uint8_t borrowed;   /* the bytes before this one must stay as they are while it is armed */
    uint8_t switch_at;  /* putting back this one byte disarms a site, even as threads run there */
};

struct jump_site {
    struct code code; /* at its address in the process, with the rewrites of later sites */
    size_t movable;   /* the bytes before this one belong to no other site */
    size_t stable;    /* and those before this one will not change */
    bool may_move_faults;
    const struct capture_plan *plans; /* of every probe at this address */
    size_t plan_count;
};

/* The agent's image, which starts with a struct agent_header; or NULL if this build has none. */
const void *jump_agent_image(size_t *size);

/* These put stubs in the space. `agent` is where the process has the image. */
bool jump_from_site(struct space *space, uint64_t agent, const struct jump_site *site,
                    struct rewrite *rewrite);
bool jump_from_hook(struct space *space, uint64_t agent, enum hook hook, const struct code *code,
                    struct rewrite *rewrite);

/* Makes a thread that has just executed a program load the agent first. */
bool jump_to_agent(pid_t pid, int code_segment, int control_segment);
