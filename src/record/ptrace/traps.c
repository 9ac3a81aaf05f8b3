#include "record/ptrace/traps.h"

#include <string.h>

#include "record/process/target.h"

static size_t read_remote(const struct capture_memory *memory, void *to, uint64_t from, size_t size,
                          bool is_sure)
{
    (void)is_sure;
    return memory_peek(memory->tid, from, to, size);
}

bool trap_find(struct trap *trap, pid_t tid, const struct process *process)
{
    if (!machine_get(&trap->state, tid))
        return false;
    trap->process = process;
    trap->patch = address_space_patch_at(process->address_space, machine_trap_address(&trap->state),
                                         &trap->instance);
    return trap->patch && trap->patch->way == WAY_TRAP;
}

struct hit trap_read_hit(const struct trap *trap, struct target *target, uint64_t time)
{
    static uint8_t fields[CAPTURE_MAX_SIZE];
    const struct machine_state *state = &trap->state;
    struct capture_plan plan = target_plan(target, trap->instance->bias);
    struct capture_memory memory = {read_remote, state->tid};
    struct capture_values values;
    struct hit hit = {
        target, {trap->process->pid, state->tid, TRACE_NO_CPU, ""}, time, .fields = fields};

    memcpy(hit.origin.name, trap->process->name, sizeof hit.origin.name);
    capture_values(&plan, state->registers, &memory, &values);
    hit.unreadable = values.unreadable;
    hit.address = plan.stack_site;
    hit.registers = plan.stack_site ? state->registers : NULL;
    hit.size = capture_put_fields(fields, &plan, &values, &memory) - fields;
    return hit;
}

void trap_step_over(struct trap *trap)
{
    /* A breakpoint without probes is on the loader's empty function for debuggers. */
    if (trap->patch->target_count)
        machine_skip_nop(&trap->state, trap->patch->original->nop_size);
    else
        machine_return(&trap->state);
}

static void remove_from(const struct instance *instance, int memory)
{
    VEC_EACH (patch, &instance->patches)
        if (patch->way == WAY_TRAP)
            patch_disarm(patch, instance, memory);
}

void traps_remove(const struct address_space *address_space, pid_t tid)
{
    AUTO_CLOSE memory = memory_open(tid);

    VEC_EACH (instance, &address_space->instances)
        remove_from(*instance, memory);
}

void traps_remove_after_exec(const struct address_space *address_space, pid_t pid)
{
    AUTO_CLOSE memory = memory_open(pid);
    AUTO_MAPS maps = {0};

    maps_read(&maps, pid);
    VEC_EACH (instance, &address_space->instances) {
        const struct mapping *first = maps_from(&maps, (*instance)->start);

        if (first && first->start == (*instance)->start && first->inode == (*instance)->inode)
            remove_from(*instance, memory);
    }
}

void traps_renew(const struct address_space *address_space, pid_t tid)
{
    AUTO_CLOSE memory = memory_open(tid);

    VEC_EACH (instance, &address_space->instances) {
        remove_from(*instance, memory);
        instance_arm(*instance, memory, NULL);
    }
}
