#include "scan/image.h"

#include <string.h>
#include <unistd.h>

#include "base/order.h"

enum {
    MAX_LOAD_SEGMENTS = 1024,
};

static bool malformed(struct error *error)
{
    return error_set(error, NULL, "malformed ELF file: %s", elf_errmsg(-1));
}

static bool truncated(struct error *error, const char *what)
{
    return error_set(error, NULL, "truncated or corrupt ELF file: %s past its end", what);
}

static bool lies_within(const struct image *image, uint64_t offset, uint64_t size)
{
    return size == 0 || (offset <= image->size && size <= image->size - offset);
}

static bool read_sections(struct image *image, size_t count, struct error *error)
{
    size_t names;

    if (elf_getshdrstrndx(image->elf, &names) != 0)
        return malformed(error);
    for (size_t i = 0; i < count; i++) {
        struct section section = {.handle = elf_getscn(image->elf, i), .name = ""};

        if (!gelf_getshdr(section.handle, &section.header))
            return malformed(error);
        if (section.header.sh_type == SHT_NULL)
            section.header = (GElf_Shdr){0};
        if (section.header.sh_type != SHT_NOBITS &&
            !lies_within(image, section.header.sh_offset, section.header.sh_size))
            return truncated(error, "a section runs");
        if (names != SHN_UNDEF &&
            !(section.name = elf_strptr(image->elf, names, section.header.sh_name)))
            return malformed(error);
        VEC_PUSH(&image->sections, section);
    }
    return true;
}

static bool read_loads(struct image *image, struct error *error)
{
    size_t count;

    if (elf_getphdrnum(image->elf, &count) != 0)
        return malformed(error);
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;

        if (!gelf_getphdr(image->elf, (int)i, &segment))
            return malformed(error);
        if (segment.p_type == PT_GNU_RELRO)
            image->relro = segment;
        if (segment.p_type != PT_LOAD)
            continue;
        if (!lies_within(image, segment.p_offset, segment.p_filesz))
            return truncated(error, "a segment runs");
        if (image->loads.count == MAX_LOAD_SEGMENTS)
            return error_set(error, NULL, "more loadable segments than the limit of %d",
                             MAX_LOAD_SEGMENTS);
        VEC_PUSH(&image->loads, segment);
    }
    return true;
}

static bool read_tables(struct image *image, struct error *error)
{
    GElf_Ehdr header;
    size_t count;

    if (!gelf_getehdr(image->elf, &header) || elf_getshdrnum(image->elf, &count) != 0)
        return error_set(error, NULL, "truncated or corrupt ELF file: its header is not valid");
    image->type = header.e_type;
    image->arch = arch_find(header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
                            header.e_ident[EI_DATA] == ELFDATA2MSB);

    /* libelf reports no sections, and no error, for a table that is cut off. */
    if (count == 0 && header.e_shoff != 0)
        return truncated(error, "the section table lies");
    if (count == 0)
        return image->type == ET_CORE || read_loads(image, error);
    return read_sections(image, count, error);
}

bool image_open(struct image *image, char *bytes, size_t size, struct error *error)
{
    elf_version(EV_CURRENT);
    *image = (struct image){elf_memory(bytes, size), (unsigned char *)bytes, .size = size};
    return read_tables(image, error);
}

bool image_peek(struct image *image, int fd, size_t size, struct error *error)
{
    elf_version(EV_CURRENT);
    *image = (struct image){elf_begin(fd, ELF_C_READ, NULL), .size = size};
    return read_tables(image, error);
}

static int compare_addresses(const void *left, const void *right)
{
    uint64_t a = (*(const struct section *const *)left)->header.sh_addr;
    uint64_t b = (*(const struct section *const *)right)->header.sh_addr;

    return compare_numbers(a, b);
}

bool image_index(struct image *image, struct error *error)
{
    image->first_code = UINT64_MAX;
    VEC_EACH (section, &image->sections) {
        const GElf_Shdr *header = &section->header;

        if ((header->sh_type == SHT_REL || header->sh_type == SHT_RELA) &&
            header->sh_info < image->sections.count)
            image->sections.items[header->sh_info].relocations = section;
        if (header->sh_type == SHT_SYMTAB_SHNDX)
            image->long_indexes = section;

        /* The address of a thread-local section overlaps others. */
        bool has_address = header->sh_flags & SHF_ALLOC && !(header->sh_flags & SHF_TLS);
        if (!has_address || !header->sh_size)
            continue;
        VEC_PUSH(&image->by_address, section);
        if (section_has_code(section) && header->sh_addr < image->first_code)
            image->first_code = header->sh_addr;
    }
    VEC_SORT(&image->by_address, compare_addresses);
    return read_loads(image, error);
}

void image_close(struct image *image)
{
    elf_end(image->elf);
    VEC_FREE(&image->sections);
    VEC_FREE(&image->by_address);
    VEC_FREE(&image->loads);
}

/* Nearly all names differ in their second character, so testing it saves most calls to strcmp. */
const struct section *image_section(const struct image *image, const char *name)
{
    VEC_EACH (section, &image->sections)
        if (*section->name == *name && section->name[1] == name[1] && !strcmp(section->name, name))
            return section;
    return NULL;
}

const struct section *image_section_by_index(const struct image *image, size_t index)
{
    return index > 0 && index < image->sections.count ? &image->sections.items[index] : NULL;
}

static int compare_with_section(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const GElf_Shdr *header = &(*(const struct section *const *)element)->header;

    if (address < header->sh_addr)
        return -1;
    return address - header->sh_addr < header->sh_size ? 0 : 1;
}

const struct section *image_section_at(const struct image *image, uint64_t address)
{
    if (!image->by_address.count)
        return NULL;

    const struct section **found =
        bsearch(&address, image->by_address.items, image->by_address.count,
                sizeof *image->by_address.items, compare_with_section);
    return found ? *found : NULL;
}

const GElf_Phdr *image_load_at(const struct image *image, uint64_t address)
{
    VEC_EACH (load, &image->loads)
        if (address >= load->p_vaddr && address - load->p_vaddr < load->p_memsz)
            return load;
    return NULL;
}

void image_copy(const struct image *image, uint64_t offset, void *bytes, size_t size)
{
    if (!image->fd || pread(*image->fd, bytes, size, (off_t)offset) != (ssize_t)size)
        memcpy(bytes, image->bytes + offset, size);
}

bool section_has_code(const struct section *section)
{
    return section->header.sh_flags & SHF_EXECINSTR && section->header.sh_type != SHT_NOBITS;
}

bool image_symbol(const struct image *image, const struct section *table, size_t number,
                  GElf_Sym *symbol, const char **name, size_t *index)
{
    Elf32_Word long_index = 0;

    if (number > INT32_MAX || !gelf_getsym(elf_getdata(table->handle, NULL), (int)number, symbol))
        return false;
    if (symbol->st_shndx == SHN_XINDEX && image->long_indexes)
        gelf_getsymshndx(elf_getdata(table->handle, NULL),
                         elf_getdata(image->long_indexes->handle, NULL), (int)number, symbol,
                         &long_index);
    *index = symbol->st_shndx < SHN_LORESERVE ? symbol->st_shndx : long_index;
    *name = elf_strptr(image->elf, table->header.sh_link, symbol->st_name);
    return true;
}
