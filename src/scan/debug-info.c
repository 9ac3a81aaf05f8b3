#include "scan/debug-info.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "base/order.h"
#include "scan/debug-variables.h"
#include "scan/libdw.h"

struct elf_file {
    Elf *elf; /* or NULL */
    int fd;   /* or -1 */
};

typedef VEC(struct site *) site_list;

static struct elf_file elf_file_open(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    return (struct elf_file){fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL), fd};
}

static void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    if (file->fd >= 0)
        close(file->fd);
}

static bool has_dwarf(Elf *elf)
{
    GElf_Shdr header;
    size_t names;

    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;

        if (name && !strcmp(name, ".debug_info"))
            return true;
    }
    return false;
}

static struct elf_file open_installed_debug_file(const char *build_id)
{
    if (!build_id || strlen(build_id) <= 2)
        return (struct elf_file){.fd = -1};

    AUTO_FREE char *path =
        xasprintf("/usr/lib/debug/.build-id/%.2s/%s.debug", build_id, build_id + 2);
    return elf_file_open(path);
}

static uint64_t address_of(const struct site *site)
{
    return site->address + site->bias;
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *const *a = left, *const *b = right;

    return compare_numbers(address_of(*a), address_of(*b));
}

static void read_source(struct site *site, Dwarf_Die *unit, struct arena *arena)
{
    Dwarf_Line *row = libdw.dwarf_getsrc_die(unit, address_of(site));
    const char *file = row ? libdw.dwarf_linesrc(row, NULL, NULL) : NULL;
    int line;

    if (!file || libdw.dwarf_lineno(row, &line) != 0 || line <= 0)
        return;
    site->source_file = arena_strdup(arena, file);
    site->source_line = line;
}

/* The units are searched by their ranges, since clang writes no .debug_aranges. */
static void read_unit(struct debug_unit *unit, const site_list *sites, bool *is_read)
{
    Dwarf_Addr base, start, end;

    for (ptrdiff_t at = 0; (at = libdw.dwarf_ranges(&unit->die, at, &base, &start, &end)) > 0;) {
        /* The linker moves the ranges of discarded functions to 0. */
        if (start == 0)
            continue;

        size_t first = BISECT(i, 0, sites->count, address_of(sites->items[i]) >= start);
        for (size_t i = first; i < sites->count && address_of(sites->items[i]) < end; i++) {
            if (is_read[i])
                continue;
            is_read[i] = true;
            read_source(sites->items[i], &unit->die, &unit->binary->arena);
            debug_variables_read(unit, sites->items[i], address_of(sites->items[i]));
        }
    }
}

static void read_dwarf(struct binary *binary, Dwarf *dwarf, Elf *code)
{
    Dwarf_CFI *eh_frame = libdw.dwarf_getcfi_elf(code);
    struct debug_unit unit = {binary, .frames = {eh_frame, libdw.dwarf_getcfi(dwarf)}};
    AUTO_FREE bool *is_read = xcalloc(binary->sites.count, sizeof *is_read);
    site_list sites = {0};

    VEC_EACH (site, &binary->sites)
        if (site->place != SITE_DEAD)
            VEC_PUSH(&sites, site);
    VEC_SORT(&sites, compare_sites);
    for (Dwarf_CU *each = NULL;
         libdw.dwarf_get_units(dwarf, each, &each, NULL, NULL, &unit.die, NULL) == 0;)
        read_unit(&unit, &sites, is_read);
    VEC_FREE(&sites);
    if (eh_frame)
        libdw.dwarf_cfi_end(eh_frame);
}

static bool read_elf(struct binary *binary, Elf *code, Elf *debug, struct error *error)
{
    if (!libdw_load(error))
        return false;

    Dwarf *dwarf = libdw.dwarf_begin_elf(debug, DWARF_C_READ, NULL);
    if (dwarf) {
        read_dwarf(binary, dwarf, code);
        libdw.dwarf_end(dwarf);
    }
    return true;
}

static bool read_binary(struct binary *binary, Elf *code, struct error *error)
{
    if (has_dwarf(code))
        return read_elf(binary, code, code, error);

    struct elf_file debug = open_installed_debug_file(binary->build_id);
    bool ok = !has_dwarf(debug.elf) || read_elf(binary, code, debug.elf, error);
    elf_file_close(&debug);
    return ok;
}

bool debug_info_read(struct binary *binary, const char *path, char *bytes, size_t size,
                     struct error *error)
{
    struct elf_file code = {.fd = -1};

    if (binary->is_object || binary->location.member || !binary->sites.count)
        return true;
    if (path)
        code = elf_file_open(path);
    else
        code.elf = elf_memory(bytes, size);

    bool ok = code.elf ? read_binary(binary, code.elf, error) : error_errno(error, NULL, "open");
    elf_file_close(&code);
    return ok;
}
