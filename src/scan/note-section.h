/* The notes of one ELF section, with the relocations that complete them in an object. */
#pragma once

#include "scan/image.h"

struct note_relocation {
    uint64_t offset;
    uint64_t addend;
    size_t symbol;
    unsigned type;
};

struct note_section {
    const struct image *image;
    const struct section *section;
    unsigned alignment;
    VEC(struct note_relocation) relocations; /* sorted by offset */
};

struct note {
    uint32_t owner_size, size, type;
    const void *owner;
    uint64_t descriptor, next; /* offsets in the section */
};

/* An address in a note. The members after `value` are set only in an object. */
struct note_address {
    uint64_t value;
    bool is_relocated;
    const struct section *section; /* which `value` is an offset in, or NULL */
    const char *undefined_symbol;  /* or NULL */
};

/*
 * The notes of probes and declarations are always aligned to 4 bytes, whatever the section says,
 * and only they need their relocations read.
 */
struct note_section note_section_open(const struct image *image, const struct section *section,
                                      bool is_for_probes);
void note_section_close(struct note_section *notes);

/* Returns false if the note at `offset` does not fit in the section. */
bool note_section_read(const struct note_section *notes, uint64_t offset, struct note *note);
const unsigned char *note_section_bytes(const struct note_section *notes, size_t offset);
struct note_address note_section_address(const struct note_section *notes, size_t offset);

bool note_is_owned_by(const struct note *note, const char *owner);
