#include "record/process/traits.h"

#include <link.h>
#include <unistd.h>

#include "base/text.h"
#include "record/process/leaf.h"
#include "record/process/own-syscalls.h"
#include "record/process/symbols.h"

struct linkage {
    char soname[64];
    bool is_program;
    bool has_needs;
    bool relocates_its_code;
};

struct code code_at(const struct image *image, uint64_t address)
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

/* The table of names is large, and libelf would read it all for one. */
static void read_soname(const struct image *image, int fd, const struct section *dynamic,
                        uint64_t offset, struct linkage *linkage)
{
    const struct section *names = image_section_by_index(image, dynamic->header.sh_link);

    if (!names || offset >= names->header.sh_size ||
        pread(fd, linkage->soname, sizeof linkage->soname - 1,
              (off_t)(names->header.sh_offset + offset)) < 0)
        *linkage->soname = '\0';
}

static struct linkage read_linkage(const struct image *image, int fd)
{
    const struct section *section = image_section(image, ".dynamic");
    Elf_Data *data = section ? elf_getdata(section->handle, NULL) : NULL;
    struct linkage linkage = {.is_program = image->type == ET_EXEC};
    GElf_Dyn entry;

    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag == DT_SONAME)
            read_soname(image, fd, section, entry.d_un.d_val, &linkage);
        linkage.is_program |= entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE;
        linkage.has_needs |= entry.d_tag == DT_NEEDED;
        linkage.relocates_its_code |=
            entry.d_tag == DT_TEXTREL || (entry.d_tag == DT_FLAGS && entry.d_un.d_val & DF_TEXTREL);
    }
    return linkage;
}

static bool is_libc(const struct linkage *linkage)
{
    return text_starts_with(linkage->soname, "libc.so");
}

static bool is_unwinder(const struct linkage *linkage)
{
    return text_starts_with(linkage->soname, "libgcc_s");
}

/* A loader needs nothing, and musl's is its C library too. */
static bool may_be_loader(const struct linkage *linkage)
{
    return !linkage->has_needs && !linkage->is_program;
}

/* gcc's runtime is a library, and clang's is part of the program. */
static bool may_check_leaks(const struct linkage *linkage)
{
    return linkage->is_program || strstr(linkage->soname, "san");
}

/* A static program may have a function of its own under a name that is not reserved. */
static void find_hook(struct object *object, struct symbols *symbols, enum hook hook)
{
    static const struct {
        const char *name, *in_library_only;
    } functions[HOOK_COUNT] = {
        [HOOK_LOADER] = {"_dl_debug_state", NULL},
        [HOOK_EXECVE] = {"execve", NULL},
        [HOOK_EXECVEAT] = {"execveat", NULL},
        [HOOK_FEXECVE] = {"fexecve", NULL},
        [HOOK_SYSCALL] = {"syscall", NULL},
        [HOOK_VFORK] = {"vfork", NULL},
        [HOOK_PRCTL] = {"prctl", NULL},
        [HOOK_FORK] = {"_Fork", "fork"},
        [HOOK_CLONE] = {"__clone", "clone"},
        [HOOK_MADVISE] = {"__madvise", "madvise"},
        [HOOK_MMAP] = {"__mmap", "mmap"},
        [HOOK_MUNMAP] = {"__munmap", "munmap"},
        [HOOK_MREMAP] = {"__mremap", "mremap"},
        [HOOK_MPROTECT] = {"__mprotect", "mprotect"},
        [HOOK_PKEY_MPROTECT] = {"pkey_mprotect", NULL},
        [HOOK_BRK] = {"__brk", "brk"},
        [HOOK_SHMAT] = {"shmat", NULL},
        [HOOK_REMAP_FILE_PAGES] = {"__remap_file_pages", "remap_file_pages"},
        [HOOK_PROCESS_MADVISE] = {"process_madvise", NULL},
        [HOOK_SETUID] = {"__setuid", "setuid"},
        [HOOK_SETREUID] = {"__setreuid", "setreuid"},
        [HOOK_SETRESUID] = {"__setresuid", "setresuid"},
        [HOOK_FIND_FDE] = {"_Unwind_Find_FDE", NULL},
    };
    uint64_t address = symbols_find(symbols, functions[hook].name, true);

    if (!address && !object->is_static && functions[hook].in_library_only)
        address = symbols_find(symbols, functions[hook].in_library_only, true);
    if (address)
        object->hooks[hook] = code_at(symbols->image, address);
    if (address && hook == HOOK_LOADER && (address = symbols_find(symbols, "_r_debug", false)))
        object->loader_state = address + offsetof(struct r_debug, r_state);
}

static void find_hooks(struct object *object, struct symbols *dynamic,
                       const struct linkage *linkage)
{
    AUTO_SYMBOLS all = {dynamic->image, .table = image_section(dynamic->image, ".symtab")};

    if (is_libc(linkage) || may_be_loader(linkage))
        find_hook(object, dynamic, HOOK_LOADER);
    object->is_loader = object->hooks[HOOK_LOADER].address;
    if (object->is_loader || is_libc(linkage))
        for (enum hook hook = HOOK_EXECVE; hook < HOOK_FIND_FDE; hook++)
            find_hook(object, dynamic, hook);
    if (is_unwinder(linkage))
        find_hook(object, dynamic, HOOK_FIND_FDE);
    if (object->is_static) {
        find_hook(object, &all, HOOK_LOADER);
        for (enum hook hook = HOOK_SYSCALL; hook < HOOK_COUNT; hook++)
            find_hook(object, &all, hook);
        object->rseq_offset = symbols_find(&all, "__rseq_offset", false);
    } else if (object->is_loader) {
        object->rseq_offset = symbols_find(dynamic, "__rseq_offset", false);
    }
}

/* Each is known by its name and by a variable that it reads. */
static const char *find_emulator(const struct object *object, const struct image *image)
{
    static const struct {
        const char *name, *variable, *reason;
    } emulators[] = {
        {"-linux", "VALGRIND_LAUNCHER", "valgrind runs a copy of its program's code"},
        {"qemu-", "QEMU_LD_PREFIX", "qemu runs a copy of its program's code"},
    };
    const struct section *constants = image_section(image, ".rodata");

    for (size_t i = 0; i < COUNT_OF(emulators); i++)
        if (strstr(basename(object->path), emulators[i].name) && constants &&
            constants->header.sh_type == SHT_PROGBITS &&
            memmem(image->bytes + constants->header.sh_offset, constants->header.sh_size,
                   emulators[i].variable, strlen(emulators[i].variable)))
            return emulators[i].reason;
    return NULL;
}

static bool bypasses_libc(const struct object *object, const struct image *image)
{
    bool is_pascal = image_section(image, ".fpcdata");

    if (object->is_go || is_pascal)
        return true;
    if (object->is_system || object->is_static || object->hooks[HOOK_EXECVE].address)
        return false;
    /* LeakSanitizer's own exec starts only its symboliser, and it cannot work under ptrace. */
    return !object->checks_leaks && own_syscalls_include_exec(image);
}

static bool hides_mappings(struct object *object, struct symbols *dynamic)
{
    if (object->bypasses_libc)
        return true;
    if (object->is_static)
        return own_syscalls_change_mappings(object, dynamic->image);
    if (object->is_loader || object->hooks[HOOK_EXECVE].address)
        return false;

    /* Reading all the system's code would slow every start, so only its allocators are read. */
    bool is_trusted = object->is_system && !symbols_find(dynamic, "malloc", true) &&
                      !symbols_find(dynamic, "munmap", true);
    return !is_trusted && own_syscalls_change_mappings(object, dynamic->image);
}

void traits_read(struct object *object, const struct image *image, int fd)
{
    AUTO_SYMBOLS dynamic = {image, .table = image_section(image, ".dynsym")};
    struct linkage linkage = read_linkage(image, fd);

    object->is_static = linkage.is_program && !linkage.has_needs;
    find_hooks(object, &dynamic, &linkage);
    object->is_leaf = linkage.is_program && program_is_leaf(image);
    object->relocates_its_code = linkage.relocates_its_code;
    object->checks_leaks =
        may_check_leaks(&linkage) && symbols_find(&dynamic, "__lsan_do_leak_check", true);
    object->is_go = image_section(image, ".go.buildinfo");
    object->hides_its_program = linkage.is_program ? find_emulator(object, image) : NULL;
    object->bypasses_libc = bypasses_libc(object, image);
    object->hides_mappings = hides_mappings(object, &dynamic);
    object->hides_its_loader =
        object->is_static && !object->is_go && !object->hooks[HOOK_LOADER].address;
    if (object->is_static || object->bypasses_libc)
        object->hides_syscalls = object->hides_its_program || !own_syscalls_find(object, image);
    object->is_old_postgresql =
        object->binary && linkage.is_program && symbols_find(&dynamic, "lappend_cell", true);
}
