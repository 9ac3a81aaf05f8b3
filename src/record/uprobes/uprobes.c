#include "record/uprobes/uprobes.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "record/process/machine.h"
#include "record/uprobes/bpf.h"

enum {
    RING_SIZE = 32 << 20,
    SLOT_SHIFT = 20,
};

struct uprobes {
    struct uprobes_settings settings;
    struct program_links links;
    int process; /* a pidfd */
    int child_counter;
    char name[16];
    size_t page_size;
    uint64_t *consumed;
    const uint64_t *produced; /* the samples start a page later */
    uint64_t lost;
    size_t unwatched_children;
    VEC(const struct object *) seen;
    VEC(int) attachments;
};

static int load_program(const struct uprobes *uprobes, struct target *const *targets, size_t count)
{
    program code = {0};

    program_write(&code, targets, count, &uprobes->links);
    return bpf_load(&code, BPF_PROG_TYPE_KPROBE);
}

static bool link_targets(struct uprobes *uprobes, int file, struct target *const *targets,
                         size_t count)
{
    AUTO_FREE uint64_t *words = xcalloc(3 * count, sizeof *words);
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", file);
    AUTO_CLOSE loaded = load_program(uprobes, targets, count);
    struct link_attributes link = {loaded,
                                   .type = UPROBE_MULTI,
                                   .path = (uintptr_t)path,
                                   (uintptr_t)words,
                                   (uintptr_t)(words + count),
                                   (uintptr_t)(words + 2 * count),
                                   count,
                                   .pid = -1};

    for (size_t i = 0; i < count; i++) {
        words[i] = object_file_offset(targets[i]->object, targets[i]->code.address);
        words[count + i] = object_file_offset(targets[i]->object, targets[i]->plan.semaphore);
        words[2 * count + i] = targets[i]->plan.site;
    }

    /* Some kernels fire only in a process's first thread. Those also fail to refuse pid -1. */
    if (loaded < 0 || bpf_link_uprobes(&link) >= 0 || errno != EINVAL)
        return false;
    link.pid = uprobes->settings.pid;

    int attachment = bpf_link_uprobes(&link);
    if (attachment >= 0)
        VEC_PUSH(&uprobes->attachments, attachment);
    return attachment >= 0;
}

static bool attach_object(struct uprobes *uprobes, const struct object *object,
                          const struct mapping *mapping, bool is_late)
{
    VEC(struct target *) wanted = {0};
    bool can_attach = true;

    VEC_EACH (target, &object->targets) {
        enum semaphore_place place = (*target)->site->semaphore_place;

        if (!(*target)->is_wanted)
            continue;
        VEC_PUSH(&wanted, *target);
        can_attach &= (*target)->code.address && machine_has_uprobes(object->arch) &&
                      (place == SEMAPHORE_NONE || place == SEMAPHORE_WRITABLE);
    }
    if (wanted.count) {
        AUTO_CLOSE file = mapping_open(uprobes->settings.pid, mapping);

        can_attach = can_attach && link_targets(uprobes, file, wanted.items, wanted.count);
    }
    VEC_EACH (target, &wanted) {
        (*target)->ways = can_attach ? WAY_UPROBE : 0;
        if (is_late)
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

static bool attach_objects(struct uprobes *uprobes, bool is_late)
{
    const struct uprobes_settings *settings = &uprobes->settings;
    AUTO_MAPS maps = {0};
    char name[16];

    if (!maps_read(&maps, settings->pid) || !maps.list.count)
        return false;
    proc_name(settings->pid, name);
    if (*name)
        memcpy(uprobes->name, name, sizeof name);
    VEC_EACH (mapping, &maps.list) {
        const struct object *object =
            mapping_may_have_probes(mapping)
                ? objects_find(settings->objects, settings->pid, &maps, mapping)
                : NULL;

        if (!object || has_seen(uprobes, object))
            continue;
        VEC_PUSH(&uprobes->seen, object);
        objects_announce(settings->objects);
        if (!attach_object(uprobes, object, mapping, is_late) && !is_late)
            return false;
    }
    return true;
}

/* Plays a sample's strings back as memory: string N is at (N + 1) << SLOT_SHIFT. */
struct replay {
    struct capture_memory memory;
    const char *slots;
    size_t slot_size;
};

static size_t read_slot(const struct capture_memory *memory, void *to, uint64_t from, size_t size,
                        bool is_sure)
{
    const struct replay *replay = (const struct replay *)memory;
    size_t offset = from & ((1 << SLOT_SHIFT) - 1), left = replay->slot_size - offset;

    (void)is_sure;
    size = size < left ? size : left;
    memcpy(to, replay->slots + ((from >> SLOT_SHIFT) - 1) * replay->slot_size + offset, size);
    return size;
}

static void take_sample(struct uprobes *uprobes, const struct sample *sample)
{
    static uint8_t fields[CAPTURE_MAX_SIZE];
    const struct uprobes_settings *settings = &uprobes->settings;
    struct target *target = settings->objects->targets.items[sample->site];
    struct capture_plan plan = target->plan;
    struct replay replay = {
        {read_slot, 0}, (const char *)&sample->operands[plan.count], sample->slot_size};
    struct hit hit = {
        target, {settings->pid, sample->tid, TRACE_NO_CPU, ""}, sample->time, .fields = fields};
    struct capture_values values;
    uint64_t strings = 0;

    for (unsigned i = 0; i < plan.count; i++) {
        struct capture_argument *argument = &plan.arguments[i];
        bool is_read = argument->source != CAPTURE_NOTHING && !(sample->faults >> i & 1);

        argument->source = is_read ? CAPTURE_VALUE : CAPTURE_NOTHING;
        argument->offset =
            (int64_t)(argument->field_size ? sample->operands[i] : ++strings << SLOT_SHIFT);
        argument->size = argument->field_size ? argument->size : 8;
        argument->base_mask = 0;
        argument->scale = 0;
    }
    capture_values(&plan, (uint64_t[MACHINE_REGISTERS]){0}, &replay.memory, &values);
    hit.unreadable = values.unreadable;
    hit.size = capture_put_fields(fields, &plan, &values, &replay.memory) - fields;
    memcpy(hit.origin.name, uprobes->name, sizeof hit.origin.name);
    settings->hit(settings->context, &hit);
}

static void count_misses(struct uprobes *uprobes)
{
    const struct ring_consumer *consumer = uprobes->settings.consumer;
    struct misses misses;

    if (!bpf_read_cell(uprobes->links.misses, &misses))
        return;
    if (misses.hits > uprobes->lost)
        consumer->loss(consumer->context,
                       &(struct trace_origin){uprobes->settings.pid, 0, TRACE_NO_CPU, ""},
                       misses.hits - uprobes->lost);
    uprobes->lost = misses.hits;
    uprobes->unwatched_children = misses.children;
}

static void drain(struct uprobes *uprobes)
{
    const char *samples = (const char *)uprobes->produced + uprobes->page_size;
    uint64_t end = __atomic_load_n(uprobes->produced, __ATOMIC_ACQUIRE);

    for (uint64_t position = *uprobes->consumed; position < end;) {
        const char *record = samples + position % RING_SIZE;
        uint32_t header = __atomic_load_n((const uint32_t *)record, __ATOMIC_ACQUIRE);

        if (header & BPF_RINGBUF_BUSY_BIT)
            break;
        if (!(header & BPF_RINGBUF_DISCARD_BIT))
            take_sample(uprobes, (const struct sample *)(record + BPF_RINGBUF_HDR_SZ));
        position += BPF_RINGBUF_HDR_SZ + ((header & ~BPF_RINGBUF_DISCARD_BIT) + 7) / 8 * 8;
        __atomic_store_n(uprobes->consumed, position, __ATOMIC_RELEASE);
    }
    count_misses(uprobes);
}

bool uprobes_poll(struct uprobes *uprobes, bool looks_for_new_files)
{
    drain(uprobes);
    if (poll(&(struct pollfd){uprobes->process, POLLIN, 0}, 1, 0) > 0)
        return false;
    if (looks_for_new_files)
        attach_objects(uprobes, true);
    return true;
}

static void detach(struct uprobes *uprobes)
{
    VEC_EACH (attachment, &uprobes->attachments)
        close(*attachment);
    VEC_FREE(&uprobes->attachments);
}

static void uprobes_free(struct uprobes *uprobes)
{
    detach(uprobes);
    if (uprobes->consumed)
        munmap(uprobes->consumed, uprobes->page_size);
    if (uprobes->produced)
        munmap((void *)uprobes->produced, uprobes->page_size + 2 * (size_t)RING_SIZE);
    close_pointee(&uprobes->links.ring);
    close_pointee(&uprobes->links.misses);
    close_pointee(&uprobes->process);
    close_pointee(&uprobes->child_counter);
    VEC_FREE(&uprobes->seen);
    free(uprobes);
}

size_t uprobes_close(struct uprobes *uprobes)
{
    detach(uprobes);
    drain(uprobes);

    size_t unwatched_children = uprobes->unwatched_children;
    uprobes_free(uprobes);
    return unwatched_children;
}

static void *map_ring(int ring, size_t size, int protection, size_t offset)
{
    void *memory = mmap(NULL, size, protection, MAP_SHARED, ring, (off_t)offset);

    return memory == MAP_FAILED ? NULL : memory;
}

static bool find_namespace(pid_t pid, struct pid_namespace *namespace)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/ns/pid", pid);
    struct stat status;

    if (stat(path, &status) != 0)
        return false;
    *namespace =
        (struct pid_namespace){major(status.st_dev) << 20 | minor(status.st_dev), status.st_ino};
    return true;
}

static bool open_maps(struct uprobes *uprobes)
{
    struct program_links *links = &uprobes->links;
    size_t page = uprobes->page_size = sysconf(_SC_PAGESIZE);

    links->misses = bpf_create_cell(sizeof(struct misses));
    links->ring = bpf_create_ring(RING_SIZE);
    /* The kernel maps the samples twice over, so that none is split. */
    uprobes->consumed = map_ring(links->ring, page, PROT_READ | PROT_WRITE, 0);
    uprobes->produced = map_ring(links->ring, page + 2 * (size_t)RING_SIZE, PROT_READ, page);
    return links->misses >= 0 && uprobes->consumed && uprobes->produced &&
           find_namespace(getpid(), &links->namespace);
}

/* A uprobe is for one process or for all, so children can only be counted. */
static bool count_children(struct uprobes *uprobes)
{
    struct pid_namespace namespace;
    struct proc_status status;
    program code = {0};

    if (!find_namespace(uprobes->settings.pid, &namespace) ||
        !proc_status(uprobes->settings.pid, &status))
        return false;
    program_count_children(&code, &namespace, status.own_tid, &uprobes->links);

    AUTO_CLOSE loaded = bpf_load(&code, BPF_PROG_TYPE_RAW_TRACEPOINT);
    uprobes->child_counter = bpf_link_tracepoint(loaded, "task_newtask");
    return uprobes->child_counter >= 0;
}

struct uprobes *uprobes_attach(const struct uprobes_settings *settings)
{
    struct uprobes *uprobes = xcalloc(1, sizeof *uprobes);

    uprobes->settings = *settings;
    uprobes->child_counter = -1;
    uprobes->process = (int)syscall(SYS_pidfd_open, settings->pid, 0);

    bool is_attached =
        open_maps(uprobes) && uprobes->process >= 0 && attach_objects(uprobes, false);
    bool is_useful = uprobes->attachments.count || !settings->needs_sites;
    if (is_attached && is_useful && count_children(uprobes))
        return uprobes;
    VEC_EACH (target, &settings->objects->targets)
        (*target)->ways = 0;
    uprobes_free(uprobes);
    return NULL;
}
