#include "record/process/objects.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/order.h"
#include "base/text.h"
#include "record/process/handlers.h"
#include "record/process/machine.h"
#include "record/process/mapped-file.h"
#include "record/process/target.h"
#include "record/process/traits.h"
#include "runtime/protocol.h"

static int compare_targets(const void *left, const void *right)
{
    const struct site *a = (*(struct target *const *)left)->site;
    const struct site *b = (*(struct target *const *)right)->site;

    if (a->address + a->bias != b->address + b->bias)
        return a->address + a->bias < b->address + b->bias ? -1 : 1;
    return strcmp(a->full_name, b->full_name);
}

static void count_sharers(const struct object *object)
{
    struct map first_by_semaphore = {0};

    for (int pass = 0; pass < 2; pass++) {
        VEC_EACH (target, &object->targets) {
            struct capture_plan *plan = &(*target)->plan;
            void **slot = map_slot(&first_by_semaphore, (const char *)&plan->semaphore,
                                   sizeof plan->semaphore);
            struct capture_plan *first = *slot = *slot ? *slot : plan;

            plan->first_sharer = first->site;
            if (pass == 0)
                first->sharers++;
            else
                plan->sharers = first->sharers;
        }
    }
    map_free(&first_by_semaphore);
}

/* Returns no code unless the site is a nop, since a patch skips the instruction that it covers. */
static struct code code_of_site(const struct image *image, const struct site *site)
{
    if (site->place == SITE_OUTSIDE_CODE)
        return (struct code){0};

    struct code code = code_at(image, site->address + site->bias);
    code.nop_size = arch_nop_size(image->arch, code.bytes, code.size);
    return code.nop_size ? code : (struct code){0};
}

static void add_target(struct objects *objects, struct object *object, const struct site *site,
                       struct symbols *symbols)
{
    struct target *target = arena_alloc(&objects->arena, sizeof *target);

    target->object = object;
    target->site = site;
    target->code = code_of_site(symbols->image, site);
    target->handles_faults =
        object->is_go || function_has_handlers(symbols->image, target->code.address);
    target_describe(target, model_find(objects->declared, site->provider, site->name),
                    &objects->shipped, symbols);
    VEC_PUSH(&object->targets, target);
}

static void add_targets(struct objects *objects, struct object *object, const struct image *image)
{
    const struct section *table = image_section(image, ".symtab");
    AUTO_SYMBOLS symbols = {image, .table = table ? table : image_section(image, ".dynsym")};
    size_t kept = 0;

    VEC_EACH (site, &object->binary->sites)
        if (site->place != SITE_DEAD)
            add_target(objects, object, site, &symbols);
    VEC_EACH (sled, &object->binary->sleds)
        if (objects->arms_sleds)
            add_target(objects, object, sled, &symbols);
    VEC_SORT(&object->targets, compare_targets);

    /* Identical code folding leaves several notes for one site. */
    VEC_EACH (target, &object->targets) {
        if (kept && !compare_targets(target, &object->targets.items[kept - 1]))
            continue;
        (*target)->plan.site = objects->targets.count;
        VEC_PUSH(&objects->targets, *target);
        object->targets.items[kept++] = *target;
    }
    object->targets.count = kept;
    count_sharers(object);
}

static void take_loads(struct object *object, const struct image *image)
{
    object->arch = image->arch;
    VEC_EACH (load, &image->loads)
        VEC_PUSH(&object->loads, *load);
}

static bool read_bytes(struct objects *objects, struct object *object, int fd, char *bytes,
                       size_t size, struct error *error)
{
    AUTO_IMAGE image = {0};

    if (binary_read(bytes, size, &(struct location){.file = object->path},
                    (struct binary_options){0}, &object->binary, error) == BINARY_MALFORMED ||
        !image_open(&image, bytes, size, error) || !image_index(&image, error))
        return false;
    take_loads(object, &image);
    traits_read(object, &image, fd);
    if (!object->binary)
        return true;
    if (objects->targets.count + object->binary->sites.count > MAX_SITES)
        return error_set(error, NULL, "one run can watch at most %d sites", MAX_SITES);
    add_targets(objects, object, &image);
    return !object->binary->note_damage ||
           error_set(error, NULL, "%s", object->binary->note_damage);
}

static void read_file(struct objects *objects, struct object *object, int fd, size_t size)
{
    AUTO_ERROR error = {0};
    char *bytes = mapped_file_open(fd, size);

    if (!bytes) {
        error_errno(&error, NULL, "read it");
    } else {
        read_bytes(objects, object, fd, bytes, size, &error);
        if (!mapped_file_close())
            object->failure = "it was truncated while sdtkit read it";
    }
    if (error.message && !object->failure)
        object->failure = arena_strdup(&objects->arena, error.message);
}

static bool is_mapped_file(const char *path, const struct mapping *mapping, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) && status->st_ino == mapping->inode;
}

static bool leads_to_mapping(const char *path, const void *mapping)
{
    struct stat status;

    return is_mapped_file(path, mapping, &status);
}

/* A name that leads to the file from here, or NULL. */
static char *find_file(pid_t pid, const struct mapping *mapping, struct stat *status)
{
    char *names[] = {
        xstrdup(mapping->path),
        xasprintf("/proc/%d/root%s", pid, mapping->path),
        xasprintf("/proc/%d/exe", pid),
        xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start, mapping->end),
    };
    char *found = NULL;

    for (size_t i = 0; i < COUNT_OF(names) && !found; i++)
        if (is_mapped_file(names[i], mapping, status))
            found = xstrdup(names[i]);
    /* A stacked file system may show one inode number here and another there. */
    if (!found && stat(names[1], status) == 0 && S_ISREG(status->st_mode))
        found = xstrdup(names[1]);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        free(names[i]);
    if (!found && (found = proc_find_descriptor(pid, leads_to_mapping, mapping)))
        stat(found, status);
    return found;
}

/* Its owner may have put a FIFO or a terminal in the file's place meanwhile. */
static int open_file(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

int mapping_open(pid_t pid, const struct mapping *mapping)
{
    struct stat status;
    AUTO_FREE char *path = find_file(pid, mapping, &status);

    return path ? open_file(path) : -1;
}

static bool is_system_file(const char *path)
{
    static const char *const directories[] = {"/bin/",   "/sbin/",    "/lib/",      "/lib32/",
                                              "/lib64/", "/usr/bin/", "/usr/sbin/", "/usr/lib"};

    for (size_t i = 0; i < COUNT_OF(directories); i++)
        if (text_starts_with(path, directories[i]))
            return true;
    return false;
}

static bool looks_like_elf(pid_t pid, const struct maps *maps, const struct mapping *mapping)
{
    char magic[SELFMAG];

    while (mapping->offset && mapping > maps->list.items && mapping[-1].inode == mapping->inode)
        mapping--;
    return memory_peek(pid, mapping->start, magic, SELFMAG) == SELFMAG &&
           !memcmp(magic, ELFMAG, SELFMAG);
}

/* A file that could not be found is known by its name. */
static struct object *look_up(const struct objects *objects, const char *path,
                              const struct file_identity *identity)
{
    return identity->inode
               ? map_get(&objects->by_identity, (const char *)identity, sizeof *identity)
               : map_get(&objects->by_identity, path, strlen(path));
}

static struct object *keep(struct objects *objects, const struct object *draft)
{
    struct object *object = arena_alloc(&objects->arena, sizeof *object);

    *object = *draft;
    object->path = arena_strdup(&objects->arena, draft->path);
    if (object->identity.inode)
        *map_slot(&objects->by_identity, (const char *)&object->identity, sizeof object->identity) =
            object;
    else
        *map_slot(&objects->by_identity, object->path, strlen(object->path)) = object;
    VEC_PUSH(&objects->list, object);
    return object;
}

static struct object draft_of(const char *path, struct file_identity identity)
{
    return (struct object){.path = path, .identity = identity, .is_system = is_system_file(path)};
}

/* `failure` is the errno that goes with a bad descriptor. */
static struct object *add(struct objects *objects, const struct object *draft, int fd, int failure)
{
    struct object *object = keep(objects, draft);

    if (fd >= 0)
        read_file(objects, object, fd, object->identity.size);
    else
        object->failure = arena_printf(&objects->arena, "cannot open it: %s", strerror(failure));
    return object;
}

struct object *objects_find(struct objects *objects, pid_t pid, const struct maps *maps,
                            const struct mapping *mapping)
{
    struct stat status = {0};
    AUTO_FREE char *path = find_file(pid, mapping, &status);
    struct file_identity identity = path ? file_identity_of(&status) : (struct file_identity){0};
    struct object *object = look_up(objects, mapping->path, &identity);

    if (object)
        return object;

    struct object draft = draft_of(mapping->path, identity);
    AUTO_CLOSE fd = path ? open_file(path) : -1;
    int failure = path ? errno : ENOENT;
    return looks_like_elf(pid, maps, mapping) ? add(objects, &draft, fd, failure) : NULL;
}

struct object *objects_find_open(struct objects *objects, const char *path, int file)
{
    struct stat status = {0};

    fstat(file, &status);

    struct object draft = draft_of(path, file_identity_of(&status));
    struct object *object = look_up(objects, path, &draft.identity);
    if (object)
        return object;

    AUTO_FREE char *name = xasprintf("/proc/self/fd/%d", file);
    AUTO_CLOSE fd = open_file(name);
    char magic[SELFMAG] = "";
    if (fd < 0)
        return add(objects, &draft, -1, errno);
    if (read(fd, magic, SELFMAG) >= 0 && memcmp(magic, ELFMAG, SELFMAG) != 0)
        return NULL;
    return add(objects, &draft, fd, 0);
}

void objects_add_missing(struct objects *objects, const char *path, const char *failure)
{
    struct object draft = draft_of(path, (struct file_identity){0});

    if (!look_up(objects, path, &draft.identity))
        keep(objects, &draft)->failure = failure;
}

struct object *objects_find_named(struct objects *objects, const char *path,
                                  struct file_identity identity)
{
    struct object *object = look_up(objects, path, &identity);
    struct stat status = {0};

    if (object)
        return object;

    struct object draft = draft_of(path, identity);
    AUTO_CLOSE fd = open_file(path);
    if (fd < 0 || fstat(fd, &status) != 0)
        return add(objects, &draft, -1, errno);

    struct file_identity present = file_identity_of(&status);
    return add(objects, &draft, file_identity_equals(&present, &identity) ? fd : -1, ESTALE);
}

void objects_announce(struct objects *objects)
{
    while (objects->announced_count < objects->targets.count)
        objects->found(objects->context, objects->targets.items[objects->announced_count++]);
}

uint64_t object_file_offset(const struct object *object, uint64_t address)
{
    VEC_EACH (load, &object->loads)
        if (address && address - load->p_vaddr < load->p_filesz)
            return address - load->p_vaddr + load->p_offset;
    return 0;
}

void objects_free(struct objects *objects)
{
    VEC_EACH (object, &objects->list) {
        binary_free((*object)->binary);
        VEC_FREE(&(*object)->loads);
        VEC_FREE(&(*object)->syscalls);
        VEC_FREE(&(*object)->targets);
    }
    VEC_FREE(&objects->list);
    VEC_FREE(&objects->targets);
    map_free(&objects->by_identity);
    shipped_free(&objects->shipped);
    arena_free(&objects->arena);
}
