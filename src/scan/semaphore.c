#include "scan/semaphore.h"

#include <string.h>

#include "base/text.h"

enum {
    SEMAPHORE_SIZE = 2,
    MAX_SEARCHED_SECTION = 16 << 20,
    X86_LOOK_AHEAD = 48,
};

/*
 * The kernel knows a semaphore by its offset in the file, and raises it in the first writable
 * mapping that covers that offset. If this is an earlier segment's, the program never sees it.
 */
static bool is_mapped_earlier(const struct image *image, const GElf_Phdr *own, uint64_t offset)
{
    uint64_t page_size = image->arch->page_size, page = offset / page_size;

    for (const GElf_Phdr *load = image->loads.items; load < own; load++)
        if (load->p_flags & PF_W && load->p_filesz > 0 && load->p_offset / page_size <= page &&
            (load->p_offset + load->p_filesz - 1) / page_size >= page)
            return true;
    return false;
}

enum semaphore_place semaphore_locate(const struct image *image, uint64_t address)
{
    const struct section *section = image_section_at(image, address);
    const GElf_Phdr *load = image_load_at(image, address);

    if (!section || !load)
        return SEMAPHORE_NOWHERE;
    if (!(load->p_flags & PF_W) || address - image->relro.p_vaddr < image->relro.p_memsz)
        return SEMAPHORE_READ_ONLY;
    if (address - load->p_vaddr >= load->p_filesz)
        return SEMAPHORE_ZERO_FILLED;
    if (is_mapped_earlier(image, load, address - load->p_vaddr + load->p_offset))
        return SEMAPHORE_MAPPED_TWICE;
    return SEMAPHORE_WRITABLE;
}

static void read_symbols(struct binary *binary, const struct image *image)
{
    const struct section *table = image_section(image, ".symtab");
    size_t budget = image->size; /* names can overlap, and then add up to more than the file */
    GElf_Sym symbol;

    if (!table && !(table = image_section(image, ".dynsym")))
        return;

    Elf_Data *symbols = elf_getdata(table->handle, NULL);
    for (int i = 1; i < INT32_MAX && gelf_getsym(symbols, i, &symbol); i++) {
        unsigned type = GELF_ST_TYPE(symbol.st_info);
        const char *name = type == STT_OBJECT || type == STT_NOTYPE
                               ? elf_strptr(image->elf, table->header.sh_link, symbol.st_name)
                               : NULL;

        if (!name || strnlen(name, 1024) == 1024 || !text_ends_with(name, SEMAPHORE_SUFFIX) ||
            strlen(name) > budget)
            continue;
        budget -= strlen(name);
        VEC_PUSH(&binary->semaphore_symbols,
                 (struct semaphore_symbol){arena_strdup(&binary->arena, name), symbol.st_value,
                                           symbol.st_shndx != SHN_UNDEF});
    }
}

/* The slots of the semaphore section. */
struct slots {
    uint64_t start;
    uint64_t got;
    size_t count;
    enum slot_state {
        SLOT_UNNAMED,
        SLOT_TESTED,
        SLOT_NAMED
    } * states;
};

static void raise_state(struct slots *slots, uint64_t address, enum slot_state state)
{
    uint64_t offset = address - slots->start, slot = offset / SEMAPHORE_SIZE;

    if (offset % SEMAPHORE_SIZE == 0 && slot < slots->count && slots->states[slot] < state)
        slots->states[slot] = state;
}

/* If `opcode` starts a 16-bit load or comparison, the bytes of immediate that end it; or -1. */
static int x86_test_immediate_size(const unsigned char *opcode)
{
    unsigned extension = opcode[1] >> 3 & 7;

    if (opcode[-1] == 0x0f && (*opcode == 0xb7 || *opcode == 0xbf))
        return 0;
    if (opcode[-1] != 0x66 && !((opcode[-1] & 0xf0) == 0x40 && opcode[-2] == 0x66))
        return -1;
    if (*opcode == 0x83 && extension == 7)
        return 1;
    if (*opcode == 0xf7 && extension == 0)
        return 2;
    return *opcode == 0x8b || *opcode == 0x39 || *opcode == 0x3b || *opcode == 0x85 ? 0 : -1;
}

/*
 * Linkers turn a load from the GOT into lea. By itself that proves nothing: the start of the
 * section is also the end of the one before it.
 */
static bool x86_is_lea_then_test(const unsigned char *opcode, size_t size)
{
    unsigned address_register = opcode[1] >> 3 & 7;

    for (size_t at = 7; *opcode == 0x8d && at + 1 < size && at < X86_LOOK_AHEAD; at++)
        if ((opcode[at + 1] & 0x87) == address_register &&
            x86_test_immediate_size(opcode + at) >= 0)
            return true;
    return false;
}

/* Position-independent i386 code reaches its data from a register that points at the GOT. */
static void search_x86(struct slots *slots, const struct image *image, const GElf_Shdr *code)
{
    const unsigned char *bytes = image->bytes + code->sh_offset;

    for (size_t at = 2; at + 6 <= code->sh_size; at++) {
        unsigned mode = bytes[at + 1] & 0xc7;
        bool is_direct = mode == 0x05, is_based = (mode & 0xc0) == 0x80;

        if (!is_direct && !is_based)
            continue;

        int immediate = x86_is_lea_then_test(bytes + at, code->sh_size - at)
                            ? 0
                            : x86_test_immediate_size(bytes + at);
        if (immediate < 0)
            continue;

        uint64_t target = (uint64_t)(int32_t)read_integer(bytes + at + 2, 4, false);
        if (image->arch->machine == EM_386)
            raise_state(slots, (uint32_t)(target + (is_based ? slots->got : 0)), SLOT_TESTED);
        else if (is_direct)
            raise_state(slots, target + code->sh_addr + at + 6 + immediate, SLOT_TESTED);
    }
}

static void search_code(struct slots *slots, const struct image *image)
{
    const struct section *got = image_section(image, ".got.plt");
    uint64_t total = 0;

    if (got || (got = image_section(image, ".got")))
        slots->got = got->header.sh_addr;
    VEC_EACH (section, &image->sections)
        if (section_has_code(section) && (total += section->header.sh_size) <= image->size)
            search_x86(slots, image, &section->header);
}

/*
 * A semaphore that no note names is harmless unless code tests it: GLib and others take the
 * semaphores out of dtrace's header, yet link its object. So the code has to be searched.
 */
static void find_unnamed(struct binary *binary, const struct image *image,
                         const struct section *section)
{
    struct slots slots = {.start = section->header.sh_addr,
                          .count = section->header.sh_size / SEMAPHORE_SIZE};
    bool some_site_has_none = false;

    slots.states = xcalloc(slots.count, sizeof *slots.states);
    VEC_EACH (site, &binary->sites) {
        if (site->semaphore)
            raise_state(&slots, site->semaphore + site->bias, SLOT_NAMED);
        else if (site->place != SITE_DEAD && !provider_is_toolchain(site->provider))
            some_site_has_none = true;
    }
    binary->code_was_searched = some_site_has_none && image->arch->family == FAMILY_X86;
    if (binary->code_was_searched)
        search_code(&slots, image);
    for (size_t i = 0; i < slots.count && some_site_has_none; i++)
        if (slots.states[i] == (binary->code_was_searched ? SLOT_TESTED : SLOT_UNNAMED))
            VEC_PUSH(&binary->unnamed_semaphores, slots.start + i * SEMAPHORE_SIZE);
    free(slots.states);
}

void semaphores_survey(struct binary *binary, const struct image *image)
{
    const struct section *section = image_section(image, SEMAPHORE_SECTION);

    read_symbols(binary, image);
    if (section && section->header.sh_type != SHT_NOBITS &&
        section->header.sh_size <= MAX_SEARCHED_SECTION && !binary->is_object)
        find_unnamed(binary, image, section);
}
