/*
 * What one ELF file says about its probes. These are facts; src/verify judges them.
 *
 * Each site has a note of type 3, owned by "stapsdt", in the section .note.stapsdt. The note holds
 * three addresses (the site's nop, the section .stapsdt.base, and a semaphore or 0) and three
 * strings (provider, name, operands). Tracers add to both addresses the distance by which the base
 * section has moved since the note was written.
 */
#pragma once

#include "base/vec.h"
#include "provider/model.h"
#include "scan/location.h"
#include "scan/operand.h"

#define SITE_NOTE_SECTION ".note.stapsdt"
#define BASE_SECTION ".stapsdt.base"

enum {
    /* The limit on sites plus arguments in one file or package. Each takes far more room in memory
     * than it does in a note. */
    MAX_PROBE_ENTRIES = 2000000,
};

enum site_place {
    SITE_ON_NOP,
    SITE_NOT_ON_NOP,
    SITE_OUTSIDE_CODE,
    SITE_DEAD, /* the linker discarded the function, and left the note with an address near 0 */
};

enum semaphore_place {
    SEMAPHORE_NONE,
    SEMAPHORE_WRITABLE,
    SEMAPHORE_NOWHERE,
    SEMAPHORE_READ_ONLY,
    SEMAPHORE_ZERO_FILLED,  /* writable, but not backed by the file */
    SEMAPHORE_MAPPED_TWICE, /* an earlier writable segment maps the same page of the file */
    SEMAPHORE_EXTERNAL,     /* in an object: left for another object to define */
};

struct site {
    const char *provider;
    const char *name;
    const char *full_name; /* "provider:name" */
    /* As the note has them. In an object they are offsets in their sections. */
    uint64_t address;
    uint64_t base;
    uint64_t semaphore;
    uint64_t bias;         /* what tracers add to the address and the semaphore */
    const char *arguments; /* the operands, as the note spells them */
    struct operand *operands;
    size_t operand_count;
    const struct probe *declaration; /* from the binary's own note, or NULL */
    enum site_place place;
    enum semaphore_place semaphore_place;
    const char *semaphore_symbol; /* for SEMAPHORE_EXTERNAL */
    const char *format;           /* of a libsdtkit marker, or NULL */
    bool is_padded;               /* the note's size counts bytes after its last string */
    bool is_sled;                 /* it is a sled and never fires; see sled.h */

    /* From DWARF, if the scanner was asked to read it. */
    const char *source_file; /* or NULL */
    unsigned source_line;
    /* NULL, or one for each operand. A name or a type that is not certain is NULL. */
    struct argument *variables;
};

/* A symbol whose name ends in "_semaphore". */
struct semaphore_symbol {
    const char *name;
    uint64_t address;
    bool defined;
};

struct binary {
    struct location location;
    const char *label; /* the location, as text */
    const struct arch *arch;
    bool is_object; /* not linked yet */
    bool has_base;  /* it has BASE_SECTION */
    bool has_semaphore_section;
    /* A site is further from the first segment in memory than it is in the file. */
    bool has_shifted_code;
    const char *build_id; /* in hexadecimal, or NULL */
    const char *soname;   /* or NULL */
    VEC(struct site) sites;
    VEC(struct site) sleds;    /* the notes that are on sleds */
    size_t entry_count;        /* sites and operands; past the limit, no more are read */
    struct model declared;     /* from its own notes */
    const char *note_damage;   /* why some notes could not be read, or NULL */
    const char *swapped_probe; /* a probe whose arguments two notes order differently, or NULL */

    /* Only a thorough reading fills these in. */
    bool is_linked_by_gnu_ld; /* false if there is no telling */
    VEC(struct semaphore_symbol) semaphore_symbols;
    /* The sorted addresses of semaphores that no note names. If the code was searched, these are
     * only the ones that it tests. */
    VEC(uint64_t) unnamed_semaphores;
    bool code_was_searched;

    struct arena arena;
};

NEVER_NULL struct binary *binary_new(const struct location *location, const struct arch *arch);
/* Accepts NULL. */
void binary_free(struct binary *binary);
