#include "record/kernel/code-files.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/order.h"
#include "record/process/proc.h"

enum {
    MAX_SYMBOL_LENGTH = 1024,
};

struct function {
    uint64_t address;
    uint64_t size;
    const char *name;
};

struct code_file {
    const char *name;
    Elf *elf; /* these three may be NULL */
    Elf *debug;
    struct Dwarf_CFI_s *frames;
    VEC(GElf_Phdr) loads;
    VEC(struct function) functions; /* by address */
    struct map places;
};

/* Of a function's names, the one that people know comes last: write, not __write. */
static int compare_functions(const void *one, const void *other)
{
    const struct function *left = one, *right = other;

    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;

    int order = (int)strspn(right->name, "_") - (int)strspn(left->name, "_");
    order = order ? order : (int)strlen(right->name) - (int)strlen(left->name);
    return order ? order : strcmp(right->name, left->name);
}

static void read_functions(struct code_file *file, Elf *elf, Elf_Scn *table, size_t strings)
{
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;

    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size &&
                                   symbol.st_shndx != SHN_UNDEF
                               ? elf_strptr(elf, strings, symbol.st_name)
                               : NULL;

        if (name)
            VEC_PUSH(&file->functions, (struct function){symbol.st_value, symbol.st_size, name});
    }
}

static void read_symbols(struct code_file *file, Elf *elf)
{
    GElf_Shdr section;

    for (Elf_Scn *each = NULL; (each = elf_nextscn(elf, each));)
        if (gelf_getshdr(each, &section) &&
            (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM))
            read_functions(file, elf, each, section.sh_link);
}

/* A file is read and not mapped, since a build may be rewriting it. */
static Elf *begin_reading(int fd)
{
    elf_version(EV_CURRENT);
    return fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
}

/* Distributions move the names of static functions to a file that is named by the build id. */
static void read_debug_file(struct code_file *file, const GElf_Phdr *notes)
{
    Elf_Data *data =
        elf_getdata_rawchunk(file->elf, (int64_t)notes->p_offset, notes->p_filesz, ELF_T_NHDR);
    size_t name, id;
    GElf_Nhdr note;

    for (size_t at = 0; data && !file->debug && (at = gelf_getnote(data, at, &note, &name, &id));) {
        AUTO_BUF path = {0};

        if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof ELF_NOTE_GNU ||
            note.n_descsz > NAME_MAX)
            continue;
        buf_puts(&path, "/usr/lib/debug/.build-id/");
        for (size_t i = 0; i < note.n_descsz; i++)
            buf_printf(&path, "%02x%s", ((const uint8_t *)data->d_buf)[id + i], i ? "" : "/");
        buf_puts(&path, ".debug");

        AUTO_CLOSE fd = open(path.data, O_RDONLY | O_CLOEXEC);
        if ((file->debug = begin_reading(fd))) {
            read_symbols(file, file->debug);
            elf_cntl(file->debug, ELF_C_FDDONE);
        }
    }
}

static void read_file(const struct code_files *files, struct code_file *file, const char *path)
{
    AUTO_CLOSE fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    GElf_Phdr segment;

    if (!(file->elf = begin_reading(fd)))
        return;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            VEC_PUSH(&file->loads, segment);
        else if (segment.p_type == PT_NOTE)
            read_debug_file(file, &segment);
    }
    read_symbols(file, file->elf);
    VEC_SORT(&file->functions, compare_functions);
    if (files->reads_frames)
        file->frames = frames_open(file->elf);
    elf_cntl(file->elf, ELF_C_FDDONE);
}

static bool is_file(const char *path, uint64_t inode, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) && status->st_ino == inode;
}

struct code_file *code_files_find(struct code_files *files, pid_t pid, const char *path,
                                  uint64_t inode)
{
    AUTO_FREE char *in_its_root = xasprintf("/proc/%d/root%s", pid, path);
    struct stat status;
    const char *found = is_file(path, inode, &status)          ? path
                        : is_file(in_its_root, inode, &status) ? in_its_root
                                                               : NULL;

    /* A build writes new programs under old names, and they often get old inode numbers. */
    AUTO_FREE char *identity =
        found ? xasprintf("%jx %" PRIx64 " %jx.%lx %s", (uintmax_t)status.st_dev, inode,
                          (uintmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec, path)
              : xstrdup(path);
    struct code_file *file = map_get(&files->by_identity, identity, strlen(identity));
    if (file)
        return file;
    file = arena_alloc(&files->arena, sizeof *file);
    file->name = arena_strdup(&files->arena, basename(path));
    if (found)
        read_file(files, file, found);
    *map_slot(&files->by_identity, arena_strdup(&files->arena, identity), strlen(identity)) = file;
    VEC_PUSH(&files->all, file);
    return file;
}

static const struct function *function_at(const struct code_file *file, uint64_t address)
{
    const struct function *all = file->functions.items;
    size_t above = BISECT(i, 0, file->functions.count, all[i].address > address);
    const struct function *function = above ? &all[above - 1] : NULL;

    return function && address - function->address < function->size ? function : NULL;
}

/* Without its version, as in "write@@GLIBC_2.2.5". */
static int name_length(const char *name)
{
    size_t length = strcspn(name, "@");

    return length < MAX_SYMBOL_LENGTH ? (int)length : MAX_SYMBOL_LENGTH;
}

const struct code_place *code_file_place(struct code_files *files, struct code_file *file,
                                         uint64_t offset)
{
    struct code_place *place = map_get(&file->places, (const char *)&offset, sizeof offset);
    uint64_t address = offset;

    if (place)
        return place;
    VEC_EACH (load, &file->loads)
        if (offset - load->p_offset <= load->p_filesz)
            address = offset - load->p_offset + load->p_vaddr;

    const struct function *function = function_at(file, address - 1);
    place = arena_alloc(&files->arena, sizeof *place);
    place->offset = offset;
    place->name = function ? arena_printf(&files->arena, "%s:%.*s+0x%" PRIx64, file->name,
                                          name_length(function->name), function->name,
                                          address - function->address)
                           : arena_printf(&files->arena, "%s+0x%" PRIx64, file->name, address);
    if (file->frames)
        place->rule = frames_rule(file->frames, address - 1);
    *map_slot(&file->places, (const char *)&place->offset, sizeof offset) = place;
    return place;
}

void code_files_free(struct code_files *files)
{
    VEC_EACH (each, &files->all) {
        struct code_file *file = *each;

        if (file->frames)
            frames_close(file->frames);
        elf_end(file->elf);
        elf_end(file->debug);
        VEC_FREE(&file->loads);
        VEC_FREE(&file->functions);
        map_free(&file->places);
    }
    VEC_FREE(&files->all);
    map_free(&files->by_identity);
    arena_free(&files->arena);
}
