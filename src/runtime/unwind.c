/*
 * A signal may interrupt a hit, and its handler may unwind the stack: to cancel the thread, to
 * throw or to take a backtrace. libgcc asks _Unwind_Find_FDE() how to get past each frame, and
 * knows only of the files that the loader has. For the agent and the stubs, the answer comes from
 * here.
 */
#include "runtime/unwind.h"

#include "runtime/hooks.h"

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

long agent_find_fde(const struct hook_call *call)
{
    uint64_t pc = call->arguments[0];
    struct unwind_bases *bases = (void *)call->arguments[1]; // NOLINT(performance-no-int-to-ptr)
    long entry = hook_pass_on(call);

    if (entry)
        return entry;
    if (areas_overlap(&stub_areas, pc, pc + 1))
        return (long)machine_describe_stub(pc, bases);
    return (long)find_in_agent(pc, bases);
}
