#include "record/symbols.h"

#include <string.h>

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
    if (!search->address)
        search->address = symbol.st_value;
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

    for (size_t i = 1; image_symbol(symbols->image, symbols->table, i, &symbol, &name, &section);
         i++) {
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

uint64_t symbols_find(struct symbols *symbols, const char *name, bool is_function)
{
    struct search search = {name, .is_function = is_function};
    struct gnu_hash hash;
    const struct section *section = find_hash(symbols, &hash);

    if (section)
        search_hash(symbols, section, &hash, &search);
    else if (symbols->table)
        search_table(symbols, &search);
    return search.is_ambiguous ? 0 : search.address;
}

bool symbols_import(const struct symbols *symbols, const char *wanted)
{
    struct gnu_hash hash;
    bool is_sorted = find_hash(symbols, &hash);
    const char *name;
    GElf_Sym symbol;
    size_t section;

    for (size_t i = 1; symbols->table &&
                       image_symbol(symbols->image, symbols->table, i, &symbol, &name, &section);
         i++) {
        if (!section && name && !strcmp(name, wanted))
            return true;
        if (section && is_sorted && i >= hash.first_hashed)
            break;
    }
    return false;
}

void symbols_free(struct symbols *symbols)
{
    map_free(&symbols->numbers);
}
