#include "scan/semaphore.h"

#include <string.h>

#include "base/text.h"
#include "scan/toolchain.h"
#include "scan/x86-reads.h"

enum {
    SEMAPHORE_SIZE = 2,
    MAX_SEARCHED_SECTION = 16 << 20,
    MAX_SYMBOL_LENGTH = 1023,
};

/*
 * The kernel knows a semaphore by its offset in the file, and raises it in the first writable
 * mapping that covers that offset. If that mapping belongs to an earlier segment, the kernel
 * raises a copy that the program never reads.
 */
static bool is_mapped_earlier(const struct image *image, const GElf_Phdr *own, uint64_t offset)
{
    uint64_t page_size = image->arch->page_size, page = offset / page_size;

    for (const GElf_Phdr *load = image->loads.items; load < own; load++) {
        if (!(load->p_flags & PF_W) || load->p_filesz == 0)
            continue;

        uint64_t first_page = load->p_offset / page_size;
        uint64_t last_page = (load->p_offset + load->p_filesz - 1) / page_size;
        if (first_page <= page && page <= last_page)
            return true;
    }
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

static bool is_semaphore_name(const char *name)
{
    return name && strnlen(name, MAX_SYMBOL_LENGTH + 1) <= MAX_SYMBOL_LENGTH &&
           text_ends_with(name, SEMAPHORE_SUFFIX);
}

static void read_symbols(struct binary *binary, const struct image *image)
{
    const struct section *table = image_section(image, ".symtab");
    size_t budget = image->size; /* names can overlap, and then add up to more than the file */
    GElf_Sym symbol;

    if (!table)
        table = image_section(image, ".dynsym");
    if (!table)
        return;

    Elf_Data *symbols = elf_getdata(table->handle, NULL);
    for (int i = 1; i < INT32_MAX && gelf_getsym(symbols, i, &symbol); i++) {
        unsigned type = GELF_ST_TYPE(symbol.st_info);

        if (type != STT_OBJECT && type != STT_NOTYPE)
            continue;

        const char *name = elf_strptr(image->elf, table->header.sh_link, symbol.st_name);
        if (!is_semaphore_name(name) || strlen(name) > budget)
            continue;
        budget -= strlen(name);
        VEC_PUSH(&binary->semaphore_symbols,
                 (struct semaphore_symbol){arena_strdup(&binary->arena, name), symbol.st_value,
                                           symbol.st_shndx != SHN_UNDEF});
    }
}

/* From the least known to the best known. */
enum slot_state {
    SLOT_UNNAMED,
    SLOT_TESTED, /* code reads it */
    SLOT_NAMED,  /* a note has its address */
};

/* Each 16 bits of the semaphore section are a slot. */
struct slots {
    uint64_t start;
    size_t count;
    enum slot_state *states;
};

static void raise_state(struct slots *slots, uint64_t address, enum slot_state state)
{
    uint64_t offset = address - slots->start, slot = offset / SEMAPHORE_SIZE;

    if (offset % SEMAPHORE_SIZE == 0 && slot < slots->count && slots->states[slot] < state)
        slots->states[slot] = state;
}

static void note_tested(void *slots, uint64_t address)
{
    raise_state(slots, address, SLOT_TESTED);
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
        x86_find_short_reads(image, note_tested, &slots);

    enum slot_state suspect = binary->code_was_searched ? SLOT_TESTED : SLOT_UNNAMED;
    for (size_t i = 0; i < slots.count && some_site_has_none; i++)
        if (slots.states[i] == suspect)
            VEC_PUSH(&binary->unnamed_semaphores, slots.start + i * SEMAPHORE_SIZE);
    free(slots.states);
}

void semaphores_survey(struct binary *binary, const struct image *image)
{
    const struct section *section = image_section(image, SEMAPHORE_SECTION);

    read_symbols(binary, image);
    if (!section || binary->is_object)
        return;
    if (section->header.sh_type != SHT_NOBITS && section->header.sh_size <= MAX_SEARCHED_SECTION)
        find_unnamed(binary, image, section);
}
