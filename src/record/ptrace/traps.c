#include "record/ptrace/traps.h"

#include <string.h>

#include "record/process/machine.h"
#include "record/session/session.h"
#include "record/process/target.h"

static size_t read_remote(const struct capture_memory *memory, void *to, uint64_t from, size_t size,
                          bool is_sure)
{
    (void)is_sure;
    return memory_peek(memory->tid, from, to, size);
}

static void report(struct session *session, const struct process *process,
                   const struct machine_state *state, struct target *target, uint64_t bias)
{
    static uint8_t fields[CAPTURE_MAX_SIZE];
    struct capture_plan plan = target_plan(target, bias);
    struct capture_memory memory = {read_remote, state->tid};
    struct capture_values values;
    struct hit hit = {target,
                      {process->pid, state->tid, TRACE_NO_CPU, ""},
                      clock_ticks(&session->clock),
                      .fields = fields};

    memcpy(hit.origin.name, process->name, sizeof hit.origin.name);
    capture_values(&plan, state->registers, &memory, &values);
    hit.unreadable = values.unreadable;
    hit.size = capture_put_fields(fields, &plan, &values, &memory) - fields;
    session_hit(session, &hit, process->layout);
}

bool traps_handle(struct session *session, pid_t tid, struct process *process)
{
    const struct instance *instance;
    struct machine_state state;

    if (!machine_get(&state, tid))
        return false;

    const struct patch *patch =
        layout_patch_at(process->layout, machine_trap_address(&state), &instance);
    if (!patch || patch->way != WAY_TRAP)
        return false;
    if (!patch->target_count) {
        if (!session->is_closed)
            layout_update(session,
                          &(struct update){tid, process->pid, process->layout, NULL, false});
        machine_return(&state);
        return true;
    }
    for (size_t i = 0; i < patch->target_count; i++)
        if (patch_arms(patch, i))
            report(session, process, &state, patch->targets[i], instance->bias);
    machine_skip_nop(&state, patch->original->nop_size);
    return true;
}

void traps_remove(const struct layout *layout, pid_t tid)
{
    AUTO_CLOSE memory = memory_open(tid);

    VEC_EACH (instance, &layout->instances)
        VEC_EACH (patch, &(*instance)->patches)
            if (patch->way == WAY_TRAP)
                patch_disarm(patch, *instance, memory);
}
