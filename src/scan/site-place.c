#include "scan/site-place.h"

#include "scan/semaphore.h"
#include "scan/sled.h"

static void place_in_section(struct site *site, const struct image *image,
                             const struct section *section, uint64_t offset)
{
    site->place = SITE_OUTSIDE_CODE;
    if (!section || !section_has_code(section) || offset >= section->header.sh_size)
        return;

    unsigned char code[SLED_LEAD + MAX_NOP_SIZE]; /* a whole sled fits too */
    size_t lead = offset >= SLED_LEAD ? SLED_LEAD : 0;
    uint64_t left = section->header.sh_size - offset + lead;
    size_t size = left < sizeof code ? left : sizeof code;

    image_copy(image, section->header.sh_offset + offset - lead, code, size);
    if (!arch_is_nop(image->arch, code + lead, size - lead)) {
        site->place = SITE_NOT_ON_NOP;
        return;
    }
    site->place = SITE_ON_NOP;
    site->is_sled = lead && code_is_sled(image->arch, code, size);
}

void site_place_in_object(struct site *site, struct binary *binary, const struct image *image,
                          const struct note_address *address, const struct note_address *semaphore)
{
    place_in_section(site, image, address->section, address->value);
    if (semaphore->undefined_symbol) {
        site->semaphore_place = SEMAPHORE_EXTERNAL;
        site->semaphore_symbol = arena_strdup(&binary->arena, semaphore->undefined_symbol);
    } else if (semaphore->is_relocated) {
        bool read_only = semaphore->section && !(semaphore->section->header.sh_flags & SHF_WRITE);

        site->semaphore_place = read_only ? SEMAPHORE_READ_ONLY : SEMAPHORE_WRITABLE;
    }
}

/* How much higher the segment is in memory than in the file. */
static uint64_t shift_of(const GElf_Phdr *load)
{
    return load->p_vaddr - load->p_offset;
}

void site_place_in_linked_file(struct site *site, struct binary *binary, const struct image *image,
                               const struct section *base)
{
    if (base && site->base)
        site->bias = base->header.sh_addr - site->base;

    uint64_t address = site->address + site->bias;
    const struct section *section = image_section_at(image, address);
    const GElf_Phdr *load = image_load_at(image, address);

    /* Linkers give a discarded section the address 0, so its sites get small addresses. */
    if (site->address == 0 || address < image->first_code)
        site->place = SITE_DEAD;
    else if (!section || !load || !(load->p_flags & PF_X))
        site->place = SITE_OUTSIDE_CODE;
    else
        place_in_section(site, image, section, address - section->header.sh_addr);
    if (load && site->place == SITE_ON_NOP && shift_of(load) != shift_of(&image->loads.items[0]))
        binary->has_shifted_code = true;
    if (site->semaphore)
        site->semaphore_place = semaphore_locate(image, site->semaphore + site->bias);
}
