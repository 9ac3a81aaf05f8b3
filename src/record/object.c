#include "record/object.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "record/target.h"
#include "runtime/protocol.h"

static struct code read_code(const struct image *image, uint64_t address)
{
    const GElf_Phdr *load = image_load_at(image, address);
    struct code code = {0};

    if (!load || !(load->p_flags & PF_X) || address - load->p_vaddr >= load->p_filesz ||
        load->p_offset > image->size || load->p_filesz > image->size - load->p_offset)
        return code;

    uint64_t offset = address - load->p_vaddr, left = load->p_filesz - offset;
    code.address = address;
    code.size = left < CODE_WINDOW ? left : CODE_WINDOW;
    memcpy(code.bytes, image->bytes + load->p_offset + offset, code.size);
    return code;
}

static void take_definition(struct object *object, const struct image *image, const char *name,
                            uint64_t address)
{
    static const char *const hooks[HOOK_COUNT] = {"_dl_debug_state", "execve",  "execveat",
                                                  "fexecve",         "syscall", "vfork"};

    for (size_t i = 0; i < HOOK_COUNT; i++)
        if (*name == *hooks[i] && !strcmp(name, hooks[i]))
            object->hooks[i] = read_code(image, address);
    if (!strcmp(name, "_r_debug"))
        object->loader_state = address + offsetof(struct r_debug, r_state);
}

/* A GNU hash table puts the imports first, so a large library costs little if they are enough. */
static void read_symbols(struct object *object, const struct image *image, const char *table_name,
                         bool definitions_too)
{
    const struct section *table = image_section(image, table_name);
    bool may_stop = !definitions_too && image_section(image, ".gnu.hash");
    const char *name;
    GElf_Sym symbol;
    size_t section;

    for (size_t i = 1; table && image_symbol(image, table, i, &symbol, &name, &section); i++) {
        if (section && may_stop && GELF_ST_BIND(symbol.st_info) != STB_LOCAL)
            break;
        if (name && section && definitions_too)
            take_definition(object, image, name, symbol.st_value);
        else if (name && !section)
            object->uses_brk |= !strcmp(name, "sbrk") || !strcmp(name, "brk");
    }
}

struct linkage {
    const char *soname; /* or "" */
    bool is_program;
    bool has_needs;
};

static struct linkage read_dynamic(struct object *object, const struct image *image)
{
    const struct section *section = image_section(image, ".dynamic");
    Elf_Data *data = section ? elf_getdata(section->handle, NULL) : NULL;
    struct linkage linkage = {"", image->type == ET_EXEC, false};
    GElf_Dyn entry;

    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        const char *soname = entry.d_tag == DT_SONAME
                                 ? elf_strptr(image->elf, section->header.sh_link, entry.d_un.d_val)
                                 : NULL;

        linkage.soname = soname ? soname : linkage.soname;
        linkage.is_program |= entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE;
        linkage.has_needs |= entry.d_tag == DT_NEEDED;
        object->relocates_its_code |=
            entry.d_tag == DT_TEXTREL || (entry.d_tag == DT_FLAGS && entry.d_un.d_val & DF_TEXTREL);
    }
    return linkage;
}

/* gcc's runtime is a library, and clang's is part of the program. */
static bool has_leak_checker(const struct image *image, struct linkage linkage)
{
    static const char function[] = "__lsan_do_leak_check";
    const struct section *names = image_section(image, ".dynstr");

    return (linkage.is_program || strstr(linkage.soname, "san")) && names &&
           names->header.sh_type == SHT_STRTAB &&
           memmem(image->bytes + names->header.sh_offset, names->header.sh_size, function,
                  sizeof function);
}

static void read_traits(struct object *object, const struct image *image)
{
    struct linkage linkage = read_dynamic(object, image);
    bool is_static = linkage.is_program && !linkage.has_needs;
    bool is_libc = text_starts_with(linkage.soname, "libc.so");

    /* A loader needs nothing, and musl's is its C library too. */
    read_symbols(object, image, ".dynsym", is_libc || (!linkage.has_needs && !linkage.is_program));
    object->is_loader = object->hooks[HOOK_LOADER].address;
    if (is_static)
        read_symbols(object, image, ".symtab", true);
    if (!object->is_loader && !is_libc)
        for (enum hook hook = HOOK_EXECVE; hook < (is_static ? HOOK_VFORK : HOOK_COUNT); hook++)
            object->hooks[hook] = (struct code){0};
    object->is_static = is_static;
    object->uses_brk |= is_static;
    object->checks_leaks = has_leak_checker(image, linkage);
    object->bypasses_libc = image_section(image, ".go.buildinfo");
    object->handles_faults = object->bypasses_libc || image_section(image, ".gcc_except_table");
}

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

static void add_target(struct objects *objects, struct object *object, const struct site *site,
                       const struct image *image)
{
    const struct probe *declaration = model_find(objects->declared, site->provider, site->name);
    struct target *target = arena_alloc(&objects->arena, sizeof *target);

    target->object = object;
    target->site = site;
    if (site->place == SITE_ON_NOP)
        target->code = read_code(image, site->address + site->bias);
    target_describe(target, declaration ? declaration : site->declaration, image);
    VEC_PUSH(&object->targets, target);
}

static void add_targets(struct objects *objects, struct object *object, const struct image *image)
{
    size_t kept = 0;

    VEC_EACH (site, &object->binary->sites)
        if (site->place != SITE_DEAD)
            add_target(objects, object, site, image);
    VEC_EACH (gate, &object->binary->gates)
        if (objects->opens_gates)
            add_target(objects, object, gate, image);
    if (object->targets.count)
        qsort(object->targets.items, object->targets.count, sizeof(void *), compare_targets);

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

static bool read_bytes(struct objects *objects, struct object *object, char *bytes, size_t size,
                       struct error *error)
{
    AUTO_IMAGE image = {0};

    if (binary_read(bytes, size, &(struct location){.file = object->path},
                    (struct binary_options){0}, &object->binary, error) == BINARY_MALFORMED ||
        !image_open(&image, bytes, size, error) || !image_index(&image, error))
        return false;
    object->arch = image.arch;
    VEC_EACH (load, &image.loads)
        VEC_PUSH(&object->loads, *load);
    read_traits(object, &image);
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
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);

    if (bytes == MAP_FAILED) {
        error_errno(&error, NULL, "read it");
    } else {
        read_bytes(objects, object, bytes, size, &error);
        munmap(bytes, size);
    }
    if (error.message)
        object->failure = arena_strdup(&objects->arena, error.message);
}

static bool is_mapped_file(const char *path, const struct mapping *mapping, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) && status->st_ino == mapping->inode;
}

static char *find_open_file(pid_t pid, const struct mapping *mapping, struct stat *status)
{
    AUTO_FREE char *name = xasprintf("/proc/%d/fd", pid);
    DIR *directory = opendir(name);
    char *path = NULL;

    for (const struct dirent *entry; directory && !path && (entry = readdir(directory));) {
        path = xasprintf("%s/%s", name, entry->d_name);
        if (!is_mapped_file(path, mapping, status)) {
            free(path);
            path = NULL;
        }
    }
    if (directory)
        closedir(directory);
    return path;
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
    return found ? found : find_open_file(pid, mapping, status);
}

int mapping_open(pid_t pid, const struct mapping *mapping)
{
    struct stat status;
    AUTO_FREE char *path = find_file(pid, mapping, &status);

    return path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static bool looks_like_elf(pid_t pid, const struct maps *maps, const struct mapping *mapping)
{
    char magic[SELFMAG];

    while (mapping->offset && mapping > maps->list.items && mapping[-1].inode == mapping->inode)
        mapping--;
    return memory_peek(pid, mapping->start, magic, SELFMAG) == SELFMAG &&
           !memcmp(magic, ELFMAG, SELFMAG);
}

struct object *objects_find(struct objects *objects, pid_t pid, const struct maps *maps,
                            const struct mapping *mapping)
{
    struct stat status = {0};
    AUTO_FREE char *path = find_file(pid, mapping, &status);
    struct file_identity identity = path ? file_identity_of(&status) : (struct file_identity){0};
    size_t key_size = path ? sizeof identity : strlen(mapping->path);
    struct object *object =
        map_get(&objects->by_identity, path ? (const char *)&identity : mapping->path, key_size);

    if (object || !looks_like_elf(pid, maps, mapping))
        return object;
    object = arena_alloc(&objects->arena, sizeof *object);
    object->path = arena_strdup(&objects->arena, mapping->path);
    object->identity = identity;
    *map_slot(&objects->by_identity, path ? (const char *)&object->identity : object->path,
              key_size) = object;
    VEC_PUSH(&objects->list, object);

    AUTO_CLOSE fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd >= 0)
        read_file(objects, object, fd, status.st_size);
    else
        object->failure =
            arena_printf(&objects->arena, "cannot open it: %s", strerror(path ? errno : ENOENT));
    return object;
}

void objects_free(struct objects *objects)
{
    VEC_EACH (object, &objects->list) {
        binary_free((*object)->binary);
        VEC_FREE(&(*object)->loads);
        VEC_FREE(&(*object)->targets);
    }
    VEC_FREE(&objects->list);
    VEC_FREE(&objects->targets);
    map_free(&objects->by_identity);
    arena_free(&objects->arena);
}
