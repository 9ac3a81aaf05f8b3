/* An ELF file in memory, with the look-ups that the readers of notes and semaphores share. */
#pragma once

#include <gelf.h>

#include "base/error.h"
#include "base/vec.h"
#include "scan/arch.h"

struct section {
    const char *name;
    Elf_Scn *handle;
    GElf_Shdr header;
    const struct section *relocations; /* in an object: the section that patches this one */
};

struct image {
    Elf *elf;
    const unsigned char *bytes;
    size_t size;
    const int *fd; /* optional: the file that `bytes` maps */
    const struct arch *arch;
    unsigned type;                /* ET_... */
    VEC(struct section) sections; /* by index; the contents of each lie within the file */

    /* Filled in by image_index(). */
    VEC(const struct section *) by_address; /* the sections that are loaded */
    VEC(GElf_Phdr) loads;
    GElf_Phdr relro;
    uint64_t first_code;                /* the lowest address of any code */
    const struct section *long_indexes; /* for symbols in sections past number 65279 */
};

#define AUTO_IMAGE __attribute__((cleanup(image_close))) struct image

/* The error names no file. Close the image even after a failure. */
bool image_open(struct image *image, char *bytes, size_t size, struct error *error);
/* Reads only the table of sections: `bytes` stays NULL. */
bool image_peek(struct image *image, int fd, size_t size, struct error *error);
bool image_index(struct image *image, struct error *error);
void image_close(struct image *image);

/* These return NULL if there is none. */
const struct section *image_section(const struct image *image, const char *name);
const struct section *image_section_by_index(const struct image *image, size_t index);
const struct section *image_section_at(const struct image *image, uint64_t address);
const GElf_Phdr *image_load_at(const struct image *image, uint64_t address);

/* Uses pread() if there is a descriptor: for a few bytes, that costs a tenth of a page fault. */
void image_copy(const struct image *image, uint64_t offset, void *bytes, size_t size);

bool section_has_code(const struct section *section);
/* Reads symbol `number` of a table. *name may be NULL. *index is its section's index, or 0. */
bool image_symbol(const struct image *image, const struct section *table, size_t number,
                  GElf_Sym *symbol, const char **name, size_t *index);
