#include "analyse/export/perfetto-tracks.h"

#include <inttypes.h>

enum {
    FIRST_MADE_UP_ID = 1000000000, /* above any real id, since Linux has at most 4194304 */
    CPUS_PID = FIRST_MADE_UP_ID,
};

struct thread_tracks {
    struct track own;
    struct track states;
};

struct shown_process {
    uint32_t pid; /* as exported; 0 until the process is first used */
    bool has_leader;
    bool is_named;
};

struct cpu_track {
    int32_t cpu;
    struct track track;
};

static uint32_t make_up_id(struct tracks *tracks)
{
    return FIRST_MADE_UP_ID + ++tracks->made_up_count;
}

/* Perfetto would merge tasks that had the same id in turn, so only the first keeps the id. */
static uint32_t claim_id(struct tracks *tracks, uint32_t id)
{
    if (id == 0 || id >= FIRST_MADE_UP_ID ||
        map_get(&tracks->taken_ids, (const char *)&id, sizeof id))
        return make_up_id(tracks);

    uint32_t *key = arena_alloc(&tracks->arena, sizeof *key);
    *key = id;
    *map_slot(&tracks->taken_ids, (const char *)key, sizeof *key) = key;
    return id;
}

static struct thread_tracks *find_tracks(struct tracks *tracks,
                                         const struct recorded_thread *thread)
{
    const struct recorded_process *process = thread->process;

    while (tracks->threads.count <= thread->index)
        VEC_PUSH(&tracks->threads, (struct thread_tracks){0});
    while (tracks->processes.count <= process->index)
        VEC_PUSH(&tracks->processes, (struct shown_process){0});

    struct thread_tracks *both = &tracks->threads.items[thread->index];
    struct shown_process *shown = &tracks->processes.items[process->index];
    if (!both->own.tid) {
        bool is_leader = thread->tid == process->pid && !shown->has_leader;

        shown->pid = shown->pid ?: claim_id(tracks, process->pid);
        shown->has_leader |= is_leader;
        both->own =
            (struct track){shown->pid, is_leader ? shown->pid : claim_id(tracks, thread->tid)};
    }
    return both;
}

const struct track *track_of_thread(struct tracks *tracks, const struct recorded_thread *thread)
{
    return &find_tracks(tracks, thread)->own;
}

const struct track *track_of_states(struct tracks *tracks, const struct recorded_thread *thread)
{
    struct thread_tracks *both = find_tracks(tracks, thread);

    if (!both->states.tid)
        both->states = (struct track){both->own.pid, make_up_id(tracks)};
    return &both->states;
}

const struct track *track_of_cpu(struct tracks *tracks, int32_t cpu)
{
    struct cpu_track *found = map_get(&tracks->cpus_by_number, (const char *)&cpu, sizeof cpu);

    if (!found) {
        found = arena_alloc(&tracks->arena, sizeof *found);
        *found = (struct cpu_track){cpu, (struct track){CPUS_PID, make_up_id(tracks)}};
        *map_slot(&tracks->cpus_by_number, (const char *)&found->cpu, sizeof cpu) = found;
        VEC_PUSH(&tracks->cpus, found);
    }
    return &found->track;
}

/* If a track's id is made up, its name ends with the real id. */
static const char *name_with_id(struct tracks *tracks, const char *name, uint32_t id,
                                uint32_t shown_id)
{
    name = *name ? name : "-";
    return id == shown_id ? name : arena_printf(&tracks->arena, "%s %" PRIu32, name, id);
}

static void name_thread(struct tracks *tracks, const struct recorded_thread *thread,
                        track_namer *namer, void *context)
{
    const struct thread_tracks *both = &tracks->threads.items[thread->index];
    const struct recorded_process *process = thread->process;
    struct shown_process *shown = &tracks->processes.items[process->index];

    if (!shown->is_named)
        namer(context, &both->own, "process_name",
              name_with_id(tracks, process->name, process->pid, shown->pid));
    shown->is_named = true;
    namer(context, &both->own, "thread_name",
          name_with_id(tracks, thread->name, thread->tid, both->own.tid));
    if (both->states.tid)
        namer(context, &both->states, "thread_name",
              arena_printf(&tracks->arena, "%s state",
                           name_with_id(tracks, thread->name, thread->tid, both->states.tid)));
}

void tracks_name_each(struct tracks *tracks, const struct tasks *tasks, track_namer *namer,
                      void *context)
{
    for (size_t i = 0; i < tracks->threads.count; i++)
        if (tracks->threads.items[i].own.tid)
            name_thread(tracks, tasks->threads.items[i], namer, context);
    if (tracks->cpus.count)
        namer(context, &tracks->cpus.items[0]->track, "process_name", "CPUs");
    VEC_EACH (each, &tracks->cpus) {
        int32_t cpu = (*each)->cpu;

        namer(context, &(*each)->track, "thread_name",
              cpu == TRACE_NO_CPU ? "any CPU" : arena_printf(&tracks->arena, "CPU %" PRId32, cpu));
    }
}

void tracks_free(struct tracks *tracks)
{
    VEC_FREE(&tracks->threads);
    VEC_FREE(&tracks->processes);
    VEC_FREE(&tracks->cpus);
    map_free(&tracks->cpus_by_number);
    map_free(&tracks->taken_ids);
    arena_free(&tracks->arena);
}
