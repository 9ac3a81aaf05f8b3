#include "scan/note-section.h"

#include <string.h>

#include "base/order.h"

static int compare_offsets(const void *left, const void *right)
{
    uint64_t a = ((const struct note_relocation *)left)->offset;
    uint64_t b = ((const struct note_relocation *)right)->offset;

    return compare_numbers(a, b);
}

/* This does not use libelf, since its releases disagree about the layout of r_info on MIPS. */
static void read_relocations(struct note_section *notes)
{
    const struct arch *arch = notes->image->arch;
    const GElf_Shdr *table = &notes->section->relocations->header;
    unsigned word = arch->pointer_size;
    bool has_addend = table->sh_type == SHT_RELA;
    size_t entry_size = (has_addend ? 3 : 2) * word;

    for (size_t i = 0; i < table->sh_size / entry_size; i++) {
        const unsigned char *entry = notes->image->bytes + table->sh_offset + i * entry_size;
        uint64_t info = read_integer(entry + word, word, arch->big_endian);
        struct note_relocation relocation = {
            .offset = read_integer(entry, word, arch->big_endian),
            .addend = has_addend ? read_integer(entry + 2 * word, word, arch->big_endian) : 0,
            .symbol = word == 4 ? ELF32_R_SYM(info) : ELF64_R_SYM(info),
            .type = word == 4 ? ELF32_R_TYPE(info) : ELF64_R_TYPE(info),
        };

        if (word == 8 && arch->family == FAMILY_MIPS)
            relocation.symbol = read_integer(entry + word, 4, arch->big_endian);
        VEC_PUSH(&notes->relocations, relocation);
    }
    VEC_SORT(&notes->relocations, compare_offsets);
}

struct note_section note_section_open(const struct image *image, const struct section *section,
                                      bool is_for_probes)
{
    struct note_section notes = {.image = image, .section = section, .alignment = 4};

    if (!is_for_probes && section->header.sh_addralign == 8)
        notes.alignment = 8;
    if (is_for_probes && image->type == ET_REL && section->relocations)
        read_relocations(&notes);
    return notes;
}

void note_section_close(struct note_section *notes)
{
    VEC_FREE(&notes->relocations);
}

/* Returns relocation number `nth`, counted from 0, of those at `offset`; or NULL. */
static const struct note_relocation *find_relocation(const struct note_section *notes,
                                                     size_t offset, size_t nth)
{
    const struct note_relocation *all = notes->relocations.items;
    size_t count = notes->relocations.count;
    size_t index = BISECT(i, 0, count, all[i].offset >= offset) + nth;

    return index < count && all[index].offset == offset ? &all[index] : NULL;
}

static struct note_address resolve(const struct note_section *notes,
                                   const struct note_relocation *relocation)
{
    const struct image *image = notes->image;
    GElf_Sym symbol;
    const char *name;
    size_t index;

    if (!relocation)
        return (struct note_address){0};

    const struct section *symbols =
        image_section_by_index(image, notes->section->relocations->header.sh_link);
    if (!symbols || !image_symbol(image, symbols, relocation->symbol, &symbol, &name, &index))
        return (struct note_address){0};
    return (struct note_address){
        .value = symbol.st_value + relocation->addend,
        .is_relocated = true,
        .section = image_section_by_index(image, index),
        .undefined_symbol = symbol.st_shndx == SHN_UNDEF ? name : NULL,
    };
}

const unsigned char *note_section_bytes(const struct note_section *notes, size_t offset)
{
    return notes->image->bytes + notes->section->header.sh_offset + offset;
}

struct note_address note_section_address(const struct note_section *notes, size_t offset)
{
    const struct arch *arch = notes->image->arch;
    struct note_address address = resolve(notes, find_relocation(notes, offset, 0));

    address.value +=
        read_integer(note_section_bytes(notes, offset), arch->pointer_size, arch->big_endian);
    return address;
}

/* For RISC-V, clang leaves even the sizes in a note's header to a pair of relocations. */
static uint32_t read_header_field(const struct note_section *notes, size_t offset)
{
    const struct arch *arch = notes->image->arch;
    uint32_t value =
        read_integer(note_section_bytes(notes, offset), sizeof value, arch->big_endian);

    for (size_t i = 0; i < 2 && arch->family == FAMILY_RISCV; i++) {
        const struct note_relocation *relocation = find_relocation(notes, offset, i);

        if (relocation && relocation->type == R_RISCV_SUB32)
            value -= resolve(notes, relocation).value;
        else
            value += resolve(notes, relocation).value;
    }
    return value;
}

bool note_section_read(const struct note_section *notes, uint64_t offset, struct note *note)
{
    const GElf_Shdr *section = &notes->section->header;
    uint64_t padding = notes->alignment - 1;

    if (offset >= section->sh_size || section->sh_size - offset < sizeof(GElf_Nhdr))
        return false;
    note->owner_size = read_header_field(notes, offset);
    note->size = read_header_field(notes, offset + 4);
    note->type = read_header_field(notes, offset + 8);
    note->owner = note_section_bytes(notes, offset + sizeof(GElf_Nhdr));
    note->descriptor = (offset + sizeof(GElf_Nhdr) + note->owner_size + padding) & ~padding;
    note->next = (note->descriptor + note->size + padding) & ~padding;
    return note->descriptor + note->size <= section->sh_size;
}

bool note_is_owned_by(const struct note *note, const char *owner)
{
    return note->owner_size == strlen(owner) + 1 && !memcmp(note->owner, owner, note->owner_size);
}
