#include "record/uprobes/uprobes.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/kernel/programs.h"
#include "record/process/machine.h"
#include "record/uprobes/links.h"
#include "record/uprobes/samples.h"

enum {
    MAX_SKIPPED_SEARCHES = 16,
};

struct uprobes {
    struct uprobes_settings settings;
    struct programs *programs;
    struct sample_ring ring;
    struct links links;
    uint64_t lost;
    bool is_recording;
    bool had_descendants; /* at the start */
    VEC(const struct object *) seen;
    VEC(struct object *) confined; /* to the named processes */
    pid_list starting;             /* have called exec, and may still be loading libraries */
    uint64_t last_searched;        /* a key of the map of members */
    uint64_t last_library_size;
    unsigned skipped_searches;
};

typedef VEC(struct target *) target_list;

static bool is_program_of(pid_t tid, const struct object *object)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/exe", tid);
    struct stat status;

    return stat(path, &status) == 0 && status.st_ino == object->identity.inode;
}

static bool link_file(struct uprobes *uprobes, pid_t tid, const struct mapping *mapping,
                      struct object *object, const target_list *wanted)
{
    const struct uprobes_settings *settings = &uprobes->settings;
    AUTO_CLOSE file = mapping_open(tid, mapping);

    if (settings->has_chosen_probes || !object->is_system || is_program_of(tid, object))
        return links_add(&uprobes->links, file, wanted->items, wanted->count, 0);
    VEC_PUSH(&uprobes->confined, object);
    VEC_EACH (pid, settings->pids)
        if (!links_add(&uprobes->links, file, wanted->items, wanted->count, *pid) &&
            !proc_has_ended(*pid))
            return false;
    return true;
}

static bool attach_object(struct uprobes *uprobes, pid_t tid, const struct mapping *mapping,
                          struct object *object)
{
    target_list wanted = {0};
    bool can_attach = true;

    VEC_EACH (target, &object->targets) {
        enum semaphore_place place = (*target)->site->semaphore_place;

        if (!(*target)->is_wanted)
            continue;
        VEC_PUSH(&wanted, *target);
        can_attach &= (*target)->code.address && machine_has_uprobes(object->arch) &&
                      (place == SEMAPHORE_NONE || place == SEMAPHORE_WRITABLE);
    }
    if (wanted.count && can_attach)
        can_attach = link_file(uprobes, tid, mapping, object, &wanted);
    VEC_EACH (target, &wanted) {
        (*target)->ways = can_attach ? WAY_UPROBE : 0;
        if (uprobes->is_recording)
            (*target)->failure = can_attach
                                     ? "its file was loaded later, so its first hits may be missing"
                                     : "the kernel refused a uprobe";
    }
    VEC_FREE(&wanted);
    return can_attach;
}

/* A file that is touched or linked to is read again, but its uprobes are still on its inode. */
static bool shares_uprobes(const struct object *old, const struct object *new)
{
    return old->targets.count && old->identity.device == new->identity.device &&
           old->identity.inode == new->identity.inode && old->identity.size == new->identity.size;
}

static bool has_seen(const struct uprobes *uprobes, const struct object *object)
{
    VEC_EACH (each, &uprobes->seen)
        if (*each == object || shares_uprobes(*each, object))
            return true;
    return false;
}

static bool has_seen_inode(const struct uprobes *uprobes, uint64_t inode)
{
    VEC_EACH (each, &uprobes->seen)
        if ((*each)->identity.inode == inode)
            return true;
    return false;
}

/* Sets uprobes on the thread's files that are new to us. Returns false if one was refused. */
static bool search_thread(struct uprobes *uprobes, pid_t tid)
{
    struct objects *objects = uprobes->settings.objects;
    AUTO_MAPS maps = {0};
    bool is_whole = true;

    maps_read(&maps, tid);
    VEC_EACH (mapping, &maps.list) {
        struct object *object =
            mapping_may_have_probes(mapping) ? objects_find(objects, tid, &maps, mapping) : NULL;

        if (!object || has_seen(uprobes, object))
            continue;
        VEC_PUSH(&uprobes->seen, object);
        objects_announce(objects);
        is_whole &= attach_object(uprobes, tid, mapping, object);
    }
    return is_whole;
}

static bool search_trees(struct uprobes *uprobes)
{
    pid_list processes = {0};
    bool is_whole = true;

    proc_trees(uprobes->settings.pids, &processes);
    VEC_EACH (pid, &processes) {
        if (*pid == getpid() || *pid == getppid())
            continue;
        is_whole = is_whole && search_thread(uprobes, proc_living_thread(*pid));
        uprobes->had_descendants |= !pid_list_has(uprobes->settings.pids, *pid);
    }
    VEC_FREE(&processes);
    return is_whole;
}

static bool ask_members(const struct uprobes *uprobes, enum bpf_cmd command, const uint64_t *key,
                        void *answer)
{
    union bpf_attr request;

    memset(&request, 0, sizeof request);
    request.map_fd = uprobes->links.maps.members;
    request.key = (uintptr_t)key;
    request.value = (uintptr_t)answer;
    return syscall(SYS_bpf, command, &request, sizeof request) == 0;
}

/* Nothing reports a dlopen(). One thread is searched at a time, so a large server pays no more. */
static void search_next_member(struct uprobes *uprobes)
{
    uint64_t *key = &uprobes->last_searched;
    struct proc_status status;
    struct member member;
    bool has_next = ask_members(uprobes, BPF_MAP_GET_NEXT_KEY, key, key) ||
                    ask_members(uprobes, BPF_MAP_GET_NEXT_KEY, NULL, key);

    if (!has_next || !ask_members(uprobes, BPF_MAP_LOOKUP_ELEM, key, &member) ||
        !proc_status((pid_t)member.tid, &status))
        return;

    /* A memory map is slow to read, and with as much code as the last it is likely the same. */
    bool looks_the_same = status.library_size == uprobes->last_library_size;
    if (looks_the_same && uprobes->skipped_searches++ < MAX_SKIPPED_SEARCHES)
        return;
    uprobes->skipped_searches = 0;
    uprobes->last_library_size = status.library_size;
    search_thread(uprobes, (pid_t)member.tid);
}

static void take_exec(struct uprobes *uprobes, const struct member *member, uint64_t inode)
{
    pid_t pid = (pid_t)member->pid;

    if (uprobes->is_recording) {
        search_thread(uprobes, pid);
        VEC_PUSH(&uprobes->starting, pid);
    }
    if (!has_seen_inode(uprobes, inode))
        untraced_add(uprobes->settings.untraced, pid, member->name,
                     "it ended before sdtkit could look for probes in it, which --breakpoints does "
                     "at once");
}

static void take_sample(void *context, const struct sample *sample)
{
    struct uprobes *uprobes = context;
    const struct uprobes_settings *settings = &uprobes->settings;

    if (sample->site == SAMPLE_OF_EXEC) {
        take_exec(uprobes, &sample->member, sample->operands[0]);
        return;
    }

    struct hit hit = sample_decode(sample, settings->objects->targets.items[sample->site]);
    settings->hit(settings->context, &hit);
}

static void drain(struct uprobes *uprobes)
{
    const struct ring_consumer *consumer = uprobes->settings.consumer;
    const struct trace_origin origin = {*uprobes->settings.pids->items, 0, TRACE_NO_CPU, ""};

    sample_ring_drain(&uprobes->ring, take_sample, uprobes);

    uint64_t lost = programs_state(uprobes->programs)->lost_samples;
    if (lost > uprobes->lost)
        consumer->loss(consumer->context, &origin, lost - uprobes->lost);
    uprobes->lost = lost;
}

void uprobes_poll(struct uprobes *uprobes, bool looks_for_new_files)
{
    if (looks_for_new_files) {
        VEC_EACH (pid, &uprobes->starting)
            search_thread(uprobes, *pid);
        uprobes->starting.count = 0;
        search_next_member(uprobes);
    }
    drain(uprobes);
}

static void uprobes_free(struct uprobes *uprobes)
{
    links_free(&uprobes->links);
    sample_ring_unmap(&uprobes->ring);
    programs_free(uprobes->programs);
    VEC_FREE(&uprobes->seen);
    VEC_FREE(&uprobes->confined);
    VEC_FREE(&uprobes->starting);
    free(uprobes);
}

/* Setting and removing uprobes can take seconds, so all of them begin and end by one switch. */
static void set_recording(struct uprobes *uprobes, bool is_recording)
{
    uprobes->is_recording = is_recording;
    programs_set_recording(uprobes->programs, is_recording);
}

void uprobes_close(struct uprobes *uprobes)
{
    const struct program_state *state = programs_state(uprobes->programs);

    set_recording(uprobes, false);
    drain(uprobes);
    VEC_EACH (object, &uprobes->confined)
        if (uprobes->had_descendants || state->has_forked)
            (*object)->failure = "its probes were not recorded in descendants, since the whole "
                                 "system uses this library; choose them with --probes";
    if (state->lost_members)
        untraced_add(uprobes->settings.untraced, *uprobes->settings.pids->items, NULL,
                     "uprobes can record at most 65,536 threads at once");
    uprobes_free(uprobes);
}

static bool open_members(struct uprobes *uprobes)
{
    struct program_maps *maps = &uprobes->links.maps;
    AUTO_ERROR refusal = {0};

    uprobes->programs = programs_open_members(uprobes->settings.pids, &refusal);
    if (!uprobes->programs)
        return false;
    maps->members = programs_map(uprobes->programs, "members");
    maps->samples = programs_map(uprobes->programs, "samples");
    maps->state = programs_map(uprobes->programs, ".bss");
    return sample_ring_map(&uprobes->ring, maps->samples);
}

struct uprobes *uprobes_attach(const struct uprobes_settings *settings)
{
    struct uprobes *uprobes = xcalloc(1, sizeof *uprobes);

    uprobes->settings = *settings;

    bool is_attached = open_members(uprobes) && search_trees(uprobes);
    bool is_useful = uprobes->links.descriptors.count || !settings->needs_sites;
    if (is_attached && is_useful) {
        set_recording(uprobes, true);
        return uprobes;
    }
    VEC_EACH (target, &settings->objects->targets)
        (*target)->ways = 0;
    uprobes_free(uprobes);
    return NULL;
}
