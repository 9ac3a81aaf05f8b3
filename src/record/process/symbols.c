#include "record/process/symbols.h"

#include <string.h>

#include "base/order.h"

enum {
    DIRECT_ACCESS_SIZE = 6, /* an x86 opcode, its ModRM byte and a displacement */
    CALL_OPCODE = 0xe8,
    CALL_SIZE = 5,
};

/* The start of .gnu.hash. A Bloom filter, the buckets and the chains follow. */
struct gnu_hash {
    uint32_t bucket_count;
    uint32_t first_hashed; /* the imports come before this symbol */
    uint32_t filter_size;
    uint32_t filter_shift;
};

struct search {
    const char *name;
    bool is_function;
    uint64_t address;
    uint64_t size;
    bool is_ambiguous;
};

/* Only files of this machine's byte order are ever loaded. */
static bool read_word(const struct image *image, const struct section *section, uint64_t index,
                      uint32_t *word)
{
    if (index >= section->header.sh_size / sizeof *word)
        return false;
    memcpy(word, image->bytes + section->header.sh_offset + index * sizeof *word, sizeof *word);
    return true;
}

static const struct section *find_hash(const struct symbols *symbols, struct gnu_hash *hash)
{
    const struct section *section = image_section(symbols->image, ".gnu.hash");

    if (!symbols->table || symbols->table->header.sh_type != SHT_DYNSYM || !section ||
        section->header.sh_type != SHT_GNU_HASH || section->header.sh_size < sizeof *hash)
        return NULL;
    memcpy(hash, symbols->image->bytes + section->header.sh_offset, sizeof *hash);
    return hash->bucket_count ? section : NULL;
}

static void consider(const struct symbols *symbols, size_t number, struct search *search)
{
    const char *name;
    GElf_Sym symbol;
    size_t section;

    if (!image_symbol(symbols->image, symbols->table, number, &symbol, &name, &section) ||
        !section || !name || (GELF_ST_TYPE(symbol.st_info) == STT_FUNC) != search->is_function ||
        strcmp(name, search->name) != 0)
        return;

    /* In a dynamic table, those that share a name are versions of one thing. */
    bool is_second = search->address && search->address != symbol.st_value;
    search->is_ambiguous |= GELF_ST_TYPE(symbol.st_info) == STT_TLS ||
                            (is_second && symbols->table->header.sh_type != SHT_DYNSYM);
    if (!search->address) {
        search->address = symbol.st_value;
        search->size = symbol.st_size;
    }
}

static void search_hash(const struct symbols *symbols, const struct section *section,
                        const struct gnu_hash *hash, struct search *search)
{
    uint64_t buckets = 4 + (uint64_t)hash->filter_size * symbols->image->arch->pointer_size / 4;
    uint32_t code = 5381, number, link = 0;

    for (const char *at = search->name; *at; at++)
        code = code * 33 + (unsigned char)*at;
    if (!read_word(symbols->image, section, buckets + code % hash->bucket_count, &number) ||
        !number || number < hash->first_hashed)
        return;
    for (uint64_t at = buckets + hash->bucket_count + number - hash->first_hashed;
         !(link & 1) && read_word(symbols->image, section, at, &link); at++, number++)
        if ((link | 1) == (code | 1))
            consider(symbols, number, search);
}

/* A name's value is the number of its symbol, or `several`. */
static char several;

static void index_names(struct symbols *symbols)
{
    const char *name;
    GElf_Sym symbol;
    size_t section;
    bool is_in_source_file = false;

    for (size_t i = 1; image_symbol(symbols->image, symbols->table, i, &symbol, &name, &section);
         i++) {
        /* A source file's own symbols follow its name. `strip -x` and `ld -x` remove them. */
        if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            is_in_source_file = name && *name;
        else if (is_in_source_file && GELF_ST_BIND(symbol.st_info) == STB_LOCAL)
            symbols->has_statics = true;
        if (section && name && GELF_ST_TYPE(symbol.st_info) != STT_FUNC) {
            void **slot = map_slot(&symbols->numbers, name, strlen(name));

            *slot = *slot ? &several : (void *)i; // NOLINT(performance-no-int-to-ptr)
        }
    }
    symbols->is_indexed = true;
}

/* Few functions are ever sought, and leaving them out keeps the index small. */
static void search_table(struct symbols *symbols, struct search *search)
{
    const GElf_Shdr *header = &symbols->table->header;
    void *number = &several;

    if (!search->is_function) {
        if (!symbols->is_indexed)
            index_names(symbols);
        number = map_get(&symbols->numbers, search->name, strlen(search->name));
    }
    if (number != &several)
        consider(symbols, (uintptr_t)number, search);
    for (size_t i = 1; number == &several && i < header->sh_size / sizeof(Elf32_Sym); i++)
        consider(symbols, i, search);
}

static struct search search_for(struct symbols *symbols, const char *name, bool is_function)
{
    struct search search = {name, .is_function = is_function};
    struct gnu_hash hash;
    const struct section *section = find_hash(symbols, &hash);

    if (section)
        search_hash(symbols, section, &hash, &search);
    else if (symbols->table)
        search_table(symbols, &search);
    if (search.is_ambiguous)
        search.address = 0;
    return search;
}

uint64_t symbols_find(struct symbols *symbols, const char *name, bool is_function)
{
    return search_for(symbols, name, is_function).address;
}

static uint64_t function_start(const struct image *image, const struct section *unwind_index,
                               size_t number)
{
    uint32_t offset = 0;

    read_word(image, unwind_index, 3 + 2 * number, &offset);
    return unwind_index->header.sh_addr + (int32_t)offset;
}

struct function {
    uint64_t address;
    const uint8_t *code;
    size_t size;
};

/* .eh_frame_hdr survives stripping, and lists the start of each function in order. */
static bool find_function(const struct image *image, uint64_t address, struct function *function)
{
    static const uint8_t usual_encodings[] = {1, 0x1b, 0x03, 0x3b};
    const struct section *index = image_section(image, ".eh_frame_hdr");
    const struct section *code = image_section_at(image, address);
    uint32_t encodings, count;

    if (!index || index->header.sh_type == SHT_NOBITS || !code || !section_has_code(code))
        return false;
    if (!read_word(image, index, 0, &encodings) || !read_word(image, index, 2, &count) ||
        memcmp(&encodings, usual_encodings, sizeof encodings) != 0)
        return false;

    size_t next = BISECT(i, 0, count, function_start(image, index, i) > address);
    if (next == 0)
        return false;

    uint64_t start = function_start(image, index, next - 1);
    uint64_t end = code->header.sh_addr + code->header.sh_size;
    if (next < count && function_start(image, index, next) < end)
        end = function_start(image, index, next);
    if (start < code->header.sh_addr || start > address || end <= address)
        return false;
    *function = (struct function){
        start, image->bytes + code->header.sh_offset + (start - code->header.sh_addr), end - start};
    return true;
}

/*
 * Returns the address that an x86 instruction names outright, or 0. Only the common opcodes that
 * take no immediate count: after one that does, %rip is not where the displacement ends.
 */
static uint64_t address_named(const struct image *image, const uint8_t *opcode, uint64_t address)
{
    /* add, sub, cmp, movsxd, mov and lea, and the second bytes of movzx, movsx and cvtsi2sd */
    static const uint8_t opcodes[] = {0x01, 0x03, 0x29, 0x2a, 0x2b, 0x39, 0x3b, 0x63, 0x88,
                                      0x89, 0x8a, 0x8b, 0x8d, 0xb6, 0xb7, 0xbe, 0xbf};
    int32_t displacement;

    if ((opcode[1] & 0xc7) != 0x05 || !memchr(opcodes, *opcode, sizeof opcodes))
        return 0;
    memcpy(&displacement, opcode + 2, sizeof displacement);
    if (image->arch->machine == EM_386)
        return (uint32_t)displacement;
    return address + DIRECT_ACCESS_SIZE + displacement;
}

static bool uses(const struct image *image, const struct function *function,
                 const struct search *variable)
{
    for (size_t at = 0; at + DIRECT_ACCESS_SIZE <= function->size; at++) {
        uint64_t address = address_named(image, function->code + at, function->address + at);

        if (address - variable->address < variable->size)
            return true;
    }
    return false;
}

/* It shows only in a program that exports all else, as one linked with -rdynamic does. */
static bool is_static_function(struct symbols *symbols, uint64_t address)
{
    const char *name;
    GElf_Sym symbol;
    size_t section;

    for (size_t i = 1; image_symbol(symbols->image, symbols->table, i, &symbol, &name, &section);
         i++)
        if (symbol.st_value == address)
            return false;
    return symbols_find(symbols, "_start", true);
}

/*
 * A name means one thing throughout a source file. So the variable is the one that the site names
 * if the site's function uses it, or a static function that this calls does.
 */
static bool is_used_in_same_file(struct symbols *symbols, uint64_t site,
                                 const struct search *variable)
{
    const struct image *image = symbols->image;
    struct function caller, callee;

    if (image->arch->family != FAMILY_X86 || !find_function(image, site, &caller))
        return false;
    if (uses(image, &caller, variable))
        return true;
    for (size_t at = 0; at + CALL_SIZE <= caller.size; at++) {
        int32_t distance;

        memcpy(&distance, caller.code + at + 1, sizeof distance);

        uint64_t address = caller.address + at + CALL_SIZE + distance;
        if (caller.code[at] != CALL_OPCODE || !find_function(image, address, &callee))
            continue;
        if (callee.address == address && uses(image, &callee, variable) &&
            is_static_function(symbols, address))
            return true;
    }
    return false;
}

uint64_t symbols_find_operand(struct symbols *symbols, const char *name, uint64_t site)
{
    struct search variable = search_for(symbols, name, false);

    if (!variable.address || symbols->has_statics)
        return variable.address;
    return is_used_in_same_file(symbols, site, &variable) ? variable.address : 0;
}

void symbols_free(struct symbols *symbols)
{
    map_free(&symbols->numbers);
}
