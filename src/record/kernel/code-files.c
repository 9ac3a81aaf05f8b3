#include "record/kernel/code-files.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/order.h"
#include "base/text.h"
#include "record/process/proc.h"
#include "runtime/fast-start-table.h"
#include "scan/library.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ ABI's name, which no C header declares
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

#define CXX_FUNCTIONS(F) F(__cxa_demangle)
LAZY_LIBRARY(cxx, "libstdc++.so.6", CXX_FUNCTIONS)

enum {
    MAX_SYMBOL_LENGTH = 1024,
};

struct symbol {
    uint64_t address;
    uint64_t size;
    const char *name;
    const char *readable_name; /* NULL until it is needed */
};

struct code_file {
    const char *name;
    const char *path; /* by which it was read, or NULL */
    struct file_identity identity;
    Elf *elf; /* these three may be NULL */
    Elf *debug;
    struct Dwarf_CFI_s *frames;
    VEC(GElf_Phdr) loads;       /* of code and of constants */
    VEC(struct symbol) symbols; /* by address */
    struct map places;
    struct map constants;
};

/* Of a symbol's names, the one that people know comes last: write, not __write. */
static int compare_symbols(const void *one, const void *other)
{
    const struct symbol *left = one, *right = other;

    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;

    int order = (int)strspn(right->name, "_") - (int)strspn(left->name, "_");
    order = order ? order : (int)strlen(right->name) - (int)strlen(left->name);
    return order ? order : strcmp(right->name, left->name);
}

static void read_table(struct code_file *file, Elf *elf, Elf_Scn *table, size_t strings)
{
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;

    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);

        if ((type != STT_FUNC && type != STT_OBJECT) || !symbol.st_size ||
            symbol.st_shndx == SHN_UNDEF)
            continue;

        const char *name = elf_strptr(elf, strings, symbol.st_name);
        if (name)
            VEC_PUSH(&file->symbols, (struct symbol){symbol.st_value, symbol.st_size, name, NULL});
    }
}

static void read_symbols(struct code_file *file, Elf *elf)
{
    GElf_Shdr section;

    for (Elf_Scn *each = NULL; (each = elf_nextscn(elf, each));)
        if (gelf_getshdr(each, &section) &&
            (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM))
            read_table(file, elf, each, section.sh_link);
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
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X || !(segment.p_flags & PF_W)))
            VEC_PUSH(&file->loads, segment);
        else if (segment.p_type == PT_NOTE)
            read_debug_file(file, &segment);
    }
    read_symbols(file, file->elf);
    VEC_SORT(&file->symbols, compare_symbols);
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
    if (found) {
        file->path = arena_strdup(&files->arena, found);
        file->identity = file_identity_of(&status);
        read_file(files, file, found);
    }
    *map_slot(&files->by_identity, arena_strdup(&files->arena, identity), strlen(identity)) = file;
    VEC_PUSH(&files->all, file);
    return file;
}

/* Returns NULL if it is no C++ name, or if this machine has no C++ library to decode it. */
static char *demangle(const char *name)
{
    AUTO_ERROR error = {0};

    if (!text_starts_with(name, "_Z") || !load_cxx(&error))
        return NULL;
    return cxx.__cxa_demangle(name, NULL, NULL, NULL);
}

static const char *readable_name(struct code_files *files, const char *name)
{
    /* Without its version, as in "write@@GLIBC_2.2.5". */
    AUTO_FREE char *bare = xasprintf("%.*s", (int)strcspn(name, "@"), name);
    AUTO_FREE char *demangled = files->demangles ? demangle(bare) : NULL;

    return arena_printf(&files->arena, "%.*s", MAX_SYMBOL_LENGTH, demangled ?: bare);
}

const char *code_file_symbol(struct code_files *files, struct code_file *file, uint64_t address,
                             uint64_t *offset)
{
    struct symbol *all = file->symbols.items;
    size_t above = BISECT(i, 0, file->symbols.count, all[i].address > address);

    if (!above || address - all[above - 1].address >= all[above - 1].size)
        return NULL;

    struct symbol *symbol = &all[above - 1];
    if (!symbol->readable_name)
        symbol->readable_name = readable_name(files, symbol->name);
    *offset = address - symbol->address;
    return symbol->readable_name;
}

uint64_t code_file_address(const struct code_file *file, uint64_t offset)
{
    VEC_EACH (load, &file->loads)
        if (load->p_flags & PF_X && offset <= load->p_offset + load->p_filesz)
            return offset - load->p_offset + load->p_vaddr;
    return offset;
}

const struct code_place *code_file_place(struct code_files *files, struct code_file *file,
                                         uint64_t offset)
{
    struct code_place *place = map_get(&file->places, (const char *)&offset, sizeof offset);

    if (place)
        return place;

    uint64_t address = code_file_address(file, offset), distance;
    const char *function = code_file_symbol(files, file, address - 1, &distance);
    place = arena_alloc(&files->arena, sizeof *place);
    place->offset = offset;
    place->name = function ? arena_printf(&files->arena, "%s:%s+0x%" PRIx64, file->name, function,
                                          distance + 1)
                           : arena_printf(&files->arena, "%s+0x%" PRIx64, file->name, address);
    if (file->frames)
        place->rule = frames_rule(file->frames, address - 1);
    *map_slot(&file->places, (const char *)&place->offset, sizeof offset) = place;
    return place;
}

static const char *read_string(struct code_files *files, const struct code_file *file, off_t offset)
{
    AUTO_CLOSE fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    char text[PATH_MAX + 1] = "";
    struct stat status;

    if (fstat(fd, &status) != 0)
        return NULL;

    struct file_identity present = file_identity_of(&status);
    if (!file_identity_equals(&present, &file->identity) || pread(fd, text, PATH_MAX, offset) <= 0)
        return NULL;
    return arena_strdup(&files->arena, text);
}

const char *code_file_constant(struct code_files *files, struct code_file *file, uint64_t address)
{
    const char *text = map_get(&file->constants, (const char *)&address, sizeof address);

    if (text)
        return text;
    VEC_EACH (load, &file->loads)
        if (address - load->p_vaddr < load->p_filesz && !(load->p_flags & PF_W))
            text = read_string(files, file, (off_t)(address - load->p_vaddr + load->p_offset));
    if (text) {
        uint64_t *key = arena_alloc(&files->arena, sizeof *key);

        *key = address;
        *map_slot(&file->constants, (const char *)key, sizeof *key) = (void *)text;
    }
    return text;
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
        VEC_FREE(&file->symbols);
        map_free(&file->places);
        map_free(&file->constants);
    }
    VEC_FREE(&files->all);
    map_free(&files->by_identity);
    arena_free(&files->arena);
}
