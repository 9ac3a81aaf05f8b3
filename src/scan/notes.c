#include "scan/notes.h"

#include <stdarg.h>
#include <string.h>

#include "base/order.h"
#include "scan/declarations.h"
#include "scan/libsdtkit.h"
#include "scan/semaphore.h"

enum {
    SITE_NOTE_TYPE = 3,
};

/* In an object, a note's addresses are left to relocations. */
struct relocation {
    uint64_t offset;
    uint64_t addend;
    size_t symbol;
    unsigned type;
};

struct note_reader {
    struct binary *binary;
    const struct image *image;
    const struct section *base;
    const struct section *section;
    bool is_ours; /* the section is for sites or declarations */
    VEC(struct relocation) relocations;
    struct map formats;
};

struct note {
    uint32_t owner_size, size, type;
    const void *owner;
    uint64_t descriptor, next; /* offsets in the section */
};

/* One of the three addresses in a note. The rest is known only in an object. */
struct reference {
    uint64_t value;
    bool is_relocated;
    const struct section *section;
    const char *undefined_symbol;
};

PRINTF_LIKE(2) static void record_damage(struct note_reader *reader, const char *format, ...)
{
    va_list arguments;

    if (reader->binary->note_damage)
        return;
    va_start(arguments, format);
    reader->binary->note_damage = arena_vprintf(&reader->binary->arena, format, arguments);
    va_end(arguments);
}

static int compare_offsets(const void *left, const void *right)
{
    uint64_t a = ((const struct relocation *)left)->offset;
    uint64_t b = ((const struct relocation *)right)->offset;

    return compare_numbers(a, b);
}

/* Read from the bytes, since releases of libelf disagree about the layout of r_info on MIPS. */
static void read_relocations(struct note_reader *reader)
{
    const struct arch *arch = reader->image->arch;
    const GElf_Shdr *table = &reader->section->relocations->header;
    unsigned word = arch->pointer_size;
    bool has_addend = table->sh_type == SHT_RELA;
    size_t entry_size = (has_addend ? 3 : 2) * word;

    for (size_t i = 0; i < table->sh_size / entry_size; i++) {
        const unsigned char *entry = reader->image->bytes + table->sh_offset + i * entry_size;
        uint64_t info = read_integer(entry + word, word, arch->big_endian);
        struct relocation relocation = {
            .offset = read_integer(entry, word, arch->big_endian),
            .addend = has_addend ? read_integer(entry + 2 * word, word, arch->big_endian) : 0,
            .symbol = word == 4 ? ELF32_R_SYM(info) : ELF64_R_SYM(info),
            .type = word == 4 ? ELF32_R_TYPE(info) : ELF64_R_TYPE(info),
        };

        if (word == 8 && arch->family == FAMILY_MIPS)
            relocation.symbol = read_integer(entry + word, 4, arch->big_endian);
        VEC_PUSH(&reader->relocations, relocation);
    }
    VEC_SORT(&reader->relocations, compare_offsets);
}

static const struct relocation *find_relocation(const struct note_reader *reader, size_t offset)
{
    return reader->relocations.count
               ? bsearch(&(struct relocation){.offset = offset}, reader->relocations.items,
                         reader->relocations.count, sizeof(struct relocation), compare_offsets)
               : NULL;
}

static struct reference resolve(const struct note_reader *reader,
                                const struct relocation *relocation)
{
    const struct image *image = reader->image;
    const struct section *symbols =
        relocation ? image_section_by_index(image, reader->section->relocations->header.sh_link)
                   : NULL;
    GElf_Sym symbol;
    const char *name;
    size_t index;

    if (!symbols || !image_symbol(image, symbols, relocation->symbol, &symbol, &name, &index))
        return (struct reference){0};
    return (struct reference){
        .value = symbol.st_value + relocation->addend,
        .is_relocated = true,
        .section = image_section_by_index(image, index),
        .undefined_symbol = symbol.st_shndx == SHN_UNDEF ? name : NULL,
    };
}

static const unsigned char *bytes_at(const struct note_reader *reader, size_t offset)
{
    return reader->image->bytes + reader->section->header.sh_offset + offset;
}

static struct reference read_reference(const struct note_reader *reader, size_t offset)
{
    const struct arch *arch = reader->image->arch;
    struct reference reference = resolve(reader, find_relocation(reader, offset));

    reference.value += read_integer(bytes_at(reader, offset), arch->pointer_size, arch->big_endian);
    return reference;
}

/* For RISC-V, clang leaves even the sizes in a note's header to a pair of relocations. */
static uint32_t read_header_field(const struct note_reader *reader, size_t offset)
{
    const struct arch *arch = reader->image->arch;
    const struct relocation *found =
        arch->family == FAMILY_RISCV ? find_relocation(reader, offset) : NULL;
    const struct relocation *all = reader->relocations.items;
    uint32_t value = read_integer(bytes_at(reader, offset), sizeof value, arch->big_endian);

    if (found && found > all && found[-1].offset == offset)
        found--;
    for (size_t i = 0; found && i < 2 && found + i < all + reader->relocations.count; i++)
        if (found[i].offset == offset)
            value += resolve(reader, found + i).value * (found[i].type == R_RISCV_SUB32 ? -1 : 1);
    return value;
}

/* Returns false if the note at `offset` does not fit in the section. */
static bool read_note(const struct note_reader *reader, uint64_t offset, struct note *note)
{
    const GElf_Shdr *section = &reader->section->header;
    uint64_t padding = section->sh_addralign == 8 && !reader->is_ours ? 7 : 3;

    if (offset >= section->sh_size || section->sh_size - offset < sizeof(GElf_Nhdr))
        return false;
    note->owner_size = read_header_field(reader, offset);
    note->size = read_header_field(reader, offset + 4);
    note->type = read_header_field(reader, offset + 8);
    note->owner = bytes_at(reader, offset + sizeof(GElf_Nhdr));
    note->descriptor = (offset + sizeof(GElf_Nhdr) + note->owner_size + padding) & ~padding;
    note->next = (note->descriptor + note->size + padding) & ~padding;
    return note->descriptor + note->size <= section->sh_size;
}

static void place_in_section(const struct image *image, struct site *site,
                             const struct section *section, uint64_t offset)
{
    site->place = SITE_OUTSIDE_CODE;
    if (!section || !section_has_code(section) || offset >= section->header.sh_size)
        return;

    unsigned char code[16]; /* room for a gate, or its lead and any nop */
    size_t lead = offset >= GATE_LEAD ? GATE_LEAD : 0;
    uint64_t left = section->header.sh_size - offset + lead;
    size_t size = left < sizeof code ? left : sizeof code;

    image_copy(image, section->header.sh_offset + offset - lead, code, size);
    site->place =
        arch_is_nop(image->arch, code + lead, size - lead) ? SITE_ON_NOP : SITE_NOT_ON_NOP;
    site->is_gate = lead && site->place == SITE_ON_NOP && code_is_gate(image->arch, code, size);
}

static void place_in_object(const struct note_reader *reader, struct site *site,
                            const struct reference *address, const struct reference *semaphore)
{
    place_in_section(reader->image, site, address->section, address->value);
    if (semaphore->undefined_symbol) {
        site->semaphore_place = SEMAPHORE_EXTERNAL;
        site->semaphore_symbol = arena_strdup(&reader->binary->arena, semaphore->undefined_symbol);
    } else if (semaphore->is_relocated) {
        bool read_only = semaphore->section && !(semaphore->section->header.sh_flags & SHF_WRITE);

        site->semaphore_place = read_only ? SEMAPHORE_READ_ONLY : SEMAPHORE_WRITABLE;
    }
}

static void place_in_linked_file(const struct note_reader *reader, struct site *site)
{
    const struct image *image = reader->image;

    if (reader->base && site->base)
        site->bias = reader->base->header.sh_addr - site->base;

    uint64_t address = site->address + site->bias;
    const struct section *section = image_section_at(image, address);
    const GElf_Phdr *load = image_load_at(image, address);

    /* A discarded section counts as being at 0, so its sites keep their offsets within it. */
    if (site->address == 0 || address < image->first_code)
        site->place = SITE_DEAD;
    else if (!section || !load || !(load->p_flags & PF_X))
        site->place = SITE_OUTSIDE_CODE;
    else
        place_in_section(image, site, section, address - section->header.sh_addr);
    if (load && site->place == SITE_ON_NOP &&
        load->p_vaddr - load->p_offset !=
            image->loads.items->p_vaddr - image->loads.items->p_offset)
        reader->binary->has_shifted_code = true;
    if (site->semaphore)
        site->semaphore_place = semaphore_locate(image, site->semaphore + site->bias);
}

static bool read_site(struct note_reader *reader, size_t offset, size_t size)
{
    struct arena *arena = &reader->binary->arena;
    size_t word = reader->image->arch->pointer_size;
    const char *descriptor = (const char *)bytes_at(reader, offset);
    const char *strings[3];
    size_t at = 3 * word;

    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        if (at >= size || !memchr(descriptor + at, '\0', size - at))
            return false;
        strings[i] = descriptor + at;
        at += strlen(strings[i]) + 1;
    }

    bool is_padded = at < size;

    /* More than padding after the strings means that a wrong size has swallowed the next note. */
    while (at < size && !descriptor[at])
        at++;
    if (!*strings[1] || size - at > 3)
        return false;

    /* An operand and its blank take at least two bytes. */
    if (reader->binary->entry_count + strlen(strings[2]) / 2 >= MAX_PROBE_ENTRIES) {
        reader->binary->entry_count = MAX_PROBE_ENTRIES + 1;
        return false;
    }

    struct reference address = read_reference(reader, offset);
    struct reference semaphore = read_reference(reader, offset + 2 * word);
    struct site site = {
        .provider = arena_strdup(arena, strings[0]),
        .name = arena_strdup(arena, strings[1]),
        .full_name = arena_printf(arena, "%s:%s", strings[0], strings[1]),
        .address = address.value,
        .base = read_reference(reader, offset + word).value,
        .semaphore = semaphore.value,
        .arguments = arena_strdup(arena, strings[2]),
        .is_padded = is_padded,
    };

    site.operand_count =
        operands_parse(site.arguments, reader->image->arch->family, arena, &site.operands);
    if (reader->binary->is_object)
        place_in_object(reader, &site, &address, &semaphore);
    else
        place_in_linked_file(reader, &site);
    if (site.is_gate)
        VEC_PUSH(&reader->binary->gates, site);
    else
        VEC_PUSH(&reader->binary->sites, site);
    reader->binary->entry_count += 1 + site.operand_count;
    return true;
}

static void read_build_id(struct binary *binary, const unsigned char *bytes, size_t size)
{
    AUTO_BUF text = {0};

    for (size_t i = 0; i < size; i++)
        buf_printf(&text, "%02x", bytes[i]);
    binary->build_id = arena_strdup(&binary->arena, buf_text(&text));
}

/* A stale object brings its own note, and of two declarations of a probe only the first is kept. */
static void compare_with_earlier_notes(struct note_reader *reader, const struct note *note)
{
    struct binary *binary = reader->binary;
    AUTO_MODEL later = {0};
    AUTO_ERROR error = {0};

    model_decode_note(&later, binary->label, note->type, bytes_at(reader, note->descriptor),
                      note->size, &error);
    VEC_EACH (each, &later.probes) {
        const struct probe *probe = *each;
        const struct probe *earlier = model_find(&binary->declared, probe->provider, probe->name);

        for (size_t i = 0; earlier && i < earlier->argument_count; i++)
            if (argument_position(earlier, i, probe) != i)
                binary->swapped_probe = earlier->full_name;
    }
}

static void read_declarations(struct note_reader *reader, const struct note *note)
{
    struct binary *binary = reader->binary;
    AUTO_ERROR error = {0};

    if (binary->declared.probes.count)
        compare_with_earlier_notes(reader, note);
    if (model_decode_note(&binary->declared, binary->label, note->type,
                          bytes_at(reader, note->descriptor), note->size, &error) == NOTE_MALFORMED)
        record_damage(reader, "%s", error.message);
}

static bool is_owned_by(const struct note *note, const char *owner)
{
    return note->owner_size == strlen(owner) + 1 && !memcmp(note->owner, owner, note->owner_size);
}

static void read_section(struct note_reader *reader)
{
    const struct section *section = reader->section;
    struct binary *binary = reader->binary;
    bool holds_sites = !strcmp(section->name, SITE_NOTE_SECTION);
    bool is_plain =
        section->header.sh_type == SHT_NOTE && !(section->header.sh_flags & SHF_COMPRESSED);
    size_t offset = 0;

    reader->is_ours = holds_sites || !strcmp(section->name, MODEL_NOTE_SECTION);
    reader->relocations.count = 0;
    if (reader->is_ours && binary->is_object && section->relocations)
        read_relocations(reader);
    for (struct note note; is_plain && read_note(reader, offset, &note); offset = note.next) {
        if (holds_sites && note.owner_size > 0) {
            if (!is_owned_by(&note, "stapsdt") || note.type != SITE_NOTE_TYPE)
                record_damage(reader, "the note at offset %#zx of %s is not a version 3 probe",
                              offset, section->name);
            else if (!read_site(reader, note.descriptor, note.size))
                break;
        } else if (holds_sites && (note.size > 0 || note.type != 0)) {
            break;
        } else if (is_owned_by(&note, MODEL_NOTE_OWNER)) {
            read_declarations(reader, &note);
        } else if (is_owned_by(&note, FORMAT_NOTE_OWNER) && note.type == FORMAT_NOTE_TYPE) {
            formats_add_note(&reader->formats, &binary->arena,
                             (const char *)bytes_at(reader, note.descriptor), note.size);
        } else if (is_owned_by(&note, ELF_NOTE_GNU) && note.type == NT_GNU_BUILD_ID) {
            read_build_id(binary, bytes_at(reader, note.descriptor), note.size);
        }
    }
    if (reader->is_ours && offset < section->header.sh_size)
        record_damage(reader, "the note at offset %#zx of %s is cut short or malformed", offset,
                      section->name);
}

void notes_read(struct binary *binary, const struct image *image)
{
    struct note_reader reader = {binary, image, .base = image_section(image, BASE_SECTION)};
    uint64_t total = 0;

    VEC_EACH (section, &image->sections) {
        if (section->header.sh_type != SHT_NOTE && strcmp(section->name, SITE_NOTE_SECTION) != 0)
            continue;
        total += section->header.sh_size;
        total += section->relocations ? section->relocations->header.sh_size : 0;
        if (total > image->size) {
            record_damage(&reader, "its note sections overlap");
            break;
        }
        reader.section = section;
        read_section(&reader);
    }
    VEC_FREE(&reader.relocations);
    VEC_EACH (site, &binary->sites) {
        site->declaration = model_find(&binary->declared, site->provider, site->name);
        site->format = formats_find(&reader.formats, site->full_name);
    }
    map_free(&reader.formats);
}
