#include "record/uprobes/uprobes.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/kernel/programs.h"
#include "record/process/machine.h"
#include "record/uprobes/links.h"
#include "record/uprobes/loads.h"
#include "record/uprobes/ring-buffer.h"
#include "record/uprobes/samples.h"

enum {
    LONGEST_PAUSE = 10 * 1000 * 1000, /* in nanoseconds. A hit does not wake the recorder. */
};

struct uprobes {
    struct uprobes_settings settings;
    struct programs *programs;
    struct ring_buffer samples;
    struct ring_buffer loads;
    struct links links;
    uint64_t lost_samples;
    uint64_t lost_loads;
    char name[RECORD_NAME_SIZE]; /* of the first process, which may have ended by the summary */
    bool has_begun;              /* to record */
    bool had_descendants;        /* at the start */
    bool has_refusal;            /* of a uprobe */
    VEC(const struct object *) tried; /* have wanted sites, and uprobes unless those were refused */
    VEC(struct object *) confined;    /* to the named processes */
};

/* A file that a process has loaded. */
struct loaded_file {
    struct object *object;
    int descriptor;
    bool is_program;
};

typedef VEC(struct target *) target_list;

static bool is_program_of(pid_t tid, const struct object *object)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/exe", tid);
    struct stat status;

    return stat(path, &status) == 0 && status.st_ino == object->identity.inode;
}

static void add_failure(const struct uprobes *uprobes, struct object *object, const char *failure)
{
    if (object->failure)
        failure =
            arena_printf(&uprobes->settings.objects->arena, "%s; %s", object->failure, failure);
    object->failure = failure;
}

static bool link_file(struct uprobes *uprobes, const struct loaded_file *file,
                      const target_list *wanted)
{
    const struct uprobes_settings *settings = &uprobes->settings;

    if (settings->has_chosen_probes || !file->object->is_system || file->is_program)
        return links_add(&uprobes->links, file->descriptor, wanted->items, wanted->count, 0);
    VEC_PUSH(&uprobes->confined, file->object);
    VEC_EACH (pid, settings->pids)
        if (!links_add(&uprobes->links, file->descriptor, wanted->items, wanted->count, *pid) &&
            !proc_has_ended(*pid))
            return false;
    return true;
}

/* For a file that needs_uprobes(). */
static void attach_file(struct uprobes *uprobes, const struct loaded_file *file)
{
    struct object *object = file->object;
    target_list wanted = {0};
    bool can_attach = true;

    VEC_PUSH(&uprobes->tried, object);
    VEC_EACH (target, &object->targets) {
        enum semaphore_place place = (*target)->site->semaphore_place;

        if (!(*target)->is_wanted)
            continue;
        VEC_PUSH(&wanted, *target);
        can_attach &= (*target)->code.address && machine_has_uprobes(object->arch) &&
                      (place == SEMAPHORE_NONE || place == SEMAPHORE_WRITABLE);
    }
    can_attach = can_attach && link_file(uprobes, file, &wanted);
    uprobes->has_refusal |= !can_attach;
    VEC_EACH (target, &wanted)
        (*target)->ways = can_attach ? WAY_UPROBE : 0;
    if (uprobes->has_begun)
        add_failure(uprobes, object,
                    can_attach
                        ? "it was loaded during the recording, so its first hits may be missing"
                        : "its probes were not recorded, since the kernel refused a uprobe");
    VEC_FREE(&wanted);
}

/* A uprobe keeps its inode alive. The number of any other may have gone to a new file. */
static bool has_uprobes_on(const struct object *object, uint64_t inode, uint64_t size)
{
    if (object->identity.inode != inode || object->identity.size != size)
        return false;
    VEC_EACH (target, &object->targets)
        if ((*target)->ways)
            return true;
    return false;
}

static bool needs_uprobes(const struct uprobes *uprobes, const struct object *object)
{
    const struct file_identity *file = &object->identity;
    bool is_wanted = false;

    objects_announce(uprobes->settings.objects);
    VEC_EACH (target, &object->targets)
        is_wanted |= (*target)->is_wanted;
    if (!is_wanted)
        return false;

    /* A file that is touched or linked to is read again, but its uprobes are still on its inode. */
    VEC_EACH (old, &uprobes->tried)
        if (*old == object || ((*old)->identity.device == file->device &&
                               has_uprobes_on(*old, file->inode, file->size)))
            return false;
    return true;
}

/* Sets the uprobes that the thread's files need. Returns whether one of those files has `inode`. */
static bool search_thread(struct uprobes *uprobes, pid_t tid, uint64_t inode)
{
    struct objects *objects = uprobes->settings.objects;
    AUTO_MAPS maps = {0};
    bool has_inode = false;

    maps_read(&maps, tid);
    VEC_EACH (mapping, &maps.list) {
        struct object *object =
            mapping_may_have_probes(mapping) ? objects_find(objects, tid, &maps, mapping) : NULL;

        has_inode |= object && object->identity.inode == inode;
        if (!object || !needs_uprobes(uprobes, object))
            continue;

        AUTO_CLOSE file = mapping_open(tid, mapping);
        attach_file(uprobes, &(struct loaded_file){object, file, is_program_of(tid, object)});
    }
    return has_inode;
}

static void search_trees(struct uprobes *uprobes)
{
    pid_list processes = {0};

    proc_trees(uprobes->settings.pids, &processes);
    VEC_EACH (pid, &processes) {
        if (*pid == getpid() || *pid == getppid())
            continue;
        search_thread(uprobes, proc_living_thread(*pid), 0);
        uprobes->had_descendants |= !pid_list_has(uprobes->settings.pids, *pid);
    }
    VEC_FREE(&processes);
}

static void take_load(void *context, const void *record)
{
    struct uprobes *uprobes = context;
    const struct load *load = record;
    struct objects *objects = uprobes->settings.objects;
    AUTO_FREE char *path = load_path(load);
    AUTO_CLOSE file = load_open(load, path, uprobes->settings.pids);

    if (file >= 0) {
        struct object *object = objects_find_open(objects, path, file);

        if (object && needs_uprobes(uprobes, object))
            attach_file(uprobes, &(struct loaded_file){object, file, load->is_program});
        return;
    }

    /* A deleted file can still be read through a process that has it mapped. */
    bool is_known = search_thread(uprobes, proc_living_thread((pid_t)load->pid), load->inode);
    VEC_EACH (object, &uprobes->tried)
        is_known |= has_uprobes_on(*object, load->inode, load->size);
    if (!is_known)
        objects_add_missing(
            objects, path,
            "it was loaded, but was gone before sdtkit could look for probes in it, "
            "which --breakpoints does at once");
}

static void drain_loads(struct uprobes *uprobes)
{
    ring_buffer_drain(&uprobes->loads, take_load, uprobes);

    uint64_t lost = programs_state(uprobes->programs)->lost_loads;
    if (lost > uprobes->lost_loads)
        search_trees(uprobes);
    uprobes->lost_loads = lost;
}

static void take_sample(void *context, const void *record)
{
    const struct uprobes_settings *settings = &((const struct uprobes *)context)->settings;
    const struct sample *sample = record;
    struct hit hit = sample_decode(sample, settings->objects->targets.items[sample->site]);

    settings->hit(settings->context, &hit);
}

static void drain_samples(struct uprobes *uprobes)
{
    const struct ring_consumer *consumer = uprobes->settings.consumer;
    const struct trace_origin origin = {*uprobes->settings.pids->items, 0, TRACE_NO_CPU, ""};

    ring_buffer_drain(&uprobes->samples, take_sample, uprobes);

    uint64_t lost = programs_state(uprobes->programs)->lost_samples;
    if (lost > uprobes->lost_samples)
        consumer->loss(consumer->context, &origin, lost - uprobes->lost_samples);
    uprobes->lost_samples = lost;
}

void uprobes_poll(struct uprobes *uprobes)
{
    drain_loads(uprobes);
    drain_samples(uprobes);
}

void uprobes_sleep(const struct uprobes *uprobes, uint64_t nanoseconds)
{
    struct pollfd loads = {.fd = uprobes->loads.descriptor, .events = POLLIN};
    uint64_t pause = nanoseconds < LONGEST_PAUSE ? nanoseconds : LONGEST_PAUSE;

    ppoll(&loads, 1, &(struct timespec){.tv_nsec = (long)pause}, NULL);
}

static void uprobes_free(struct uprobes *uprobes)
{
    links_free(&uprobes->links);
    ring_buffer_unmap(&uprobes->samples);
    ring_buffer_unmap(&uprobes->loads);
    programs_free(uprobes->programs);
    VEC_FREE(&uprobes->tried);
    VEC_FREE(&uprobes->confined);
    free(uprobes);
}

static void note_shortfalls(const struct uprobes *uprobes)
{
    const struct programs *programs = uprobes->programs;
    const struct program_state *state = programs_state(programs);
    untraced_list *untraced = uprobes->settings.untraced;
    pid_t first = *uprobes->settings.pids->items;

    VEC_EACH (object, &uprobes->confined)
        if (uprobes->had_descendants || state->has_forked)
            add_failure(uprobes, *object,
                        "its probes were not recorded in descendants, since the whole system uses "
                        "this library; choose them with --probes");
    if (state->lost_members)
        untraced_add(untraced, first, uprobes->name,
                     "uprobes can record at most 65,536 threads at once");
    if (!programs_report_loads(programs))
        untraced_add(untraced, first, uprobes->name,
                     "this kernel cannot report the files that are loaded during the recording, "
                     "which --breakpoints sees");
    else if (state->lost_loads || programs_skipped(programs))
        untraced_add(untraced, first, uprobes->name,
                     "the kernel may have left out files that were loaded during the recording, "
                     "which --breakpoints sees");
}

void uprobes_close(struct uprobes *uprobes)
{
    programs_set_recording(uprobes->programs, false);
    uprobes_poll(uprobes);
    note_shortfalls(uprobes);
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
    return ring_buffer_map(&uprobes->samples, maps->samples, SAMPLE_RING_SIZE) &&
           ring_buffer_map(&uprobes->loads, programs_map(uprobes->programs, "loads"),
                           LOAD_RING_SIZE);
}

struct uprobes *uprobes_attach(const struct uprobes_settings *settings)
{
    struct uprobes *uprobes = xcalloc(1, sizeof *uprobes);

    uprobes->settings = *settings;
    proc_name(*settings->pids->items, uprobes->name);

    bool is_open = open_members(uprobes);
    if (is_open)
        search_trees(uprobes);

    bool is_useful = uprobes->links.descriptors.count || !settings->needs_sites;
    if (is_open && !uprobes->has_refusal && is_useful) {
        /* Setting and removing uprobes can take seconds, so all begin and end by one switch. */
        programs_set_recording(uprobes->programs, true);
        uprobes->has_begun = true;
        return uprobes;
    }
    VEC_EACH (target, &settings->objects->targets)
        (*target)->ways = 0;
    uprobes_free(uprobes);
    return NULL;
}
