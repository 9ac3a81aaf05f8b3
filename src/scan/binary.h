/*
 * What one ELF file says about its probes. These are facts; src/verify judges them.
 *
 * Each site has a note of type 3, owned by "stapsdt", in the section .note.stapsdt. The note holds
 * three addresses (the site's nop, the section .stapsdt.base, and a semaphore or 0) and three
 * strings (provider, name, operands). Tracers add to both addresses the distance by which the base
 * section has moved since the note was written.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "provider/model.h"
#include "scan/location.h"
#include "scan/operand.h"

enum {
    /* Of sites and their arguments in one file or package. Each takes far more memory than note. */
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
    uint64_t bias; /* what tracers add to the address and the semaphore */
    const char *arguments;
    struct operand *operands;
    size_t operand_count;
    const struct probe *declaration; /* from the binary's own note, or NULL */
    enum site_place place;
    enum semaphore_place semaphore_place;
    const char *semaphore_symbol; /* if it is external */
    const char *format;           /* of a marker, or NULL */
    bool is_padded;               /* the note's size counts bytes after its last string */
    bool is_gate;                 /* see scan/libsdtkit.h */
};

/* A symbol whose name ends in "_semaphore". */
struct semaphore_symbol {
    const char *name;
    uint64_t address;
    bool defined;
};

struct binary {
    struct location location;
    const char *label;
    const struct arch *arch;
    bool is_object;
    bool has_base;
    bool has_semaphore_section;
    /* A site is further from the first segment in memory than it is in the file. */
    bool has_shifted_code;
    const char *build_id; /* in hexadecimal, or NULL */
    const char *soname;   /* or NULL */
    VEC(struct site) sites;
    VEC(struct site) gates;
    size_t entry_count;        /* sites and operands; past the limit, no more are read */
    struct model declared;     /* from its own notes */
    const char *note_damage;   /* why some notes could not be read, or NULL */
    const char *swapped_probe; /* one that two notes declare with arguments in other orders */

    /* Only a thorough reading fills these in. */
    bool is_linked_by_gnu_ld; /* false if there is no telling */
    VEC(struct semaphore_symbol) semaphore_symbols;
    /* Semaphores that no note names: those that code tests, or all where we cannot read code. */
    VEC(uint64_t) unnamed_semaphores;
    bool code_was_searched;

    struct arena arena;
};

enum binary_result {
    BINARY_READ,       /* *binary is NULL if the file has nothing to do with probes */
    BINARY_DEBUG_FILE, /* separate debugging information, which repeats a binary's notes */
    BINARY_MALFORMED,
};

struct binary_options {
    bool thorough;
    bool named_as_debug_file; /* so that it is one if it has DWARF, even with its code */
    const int *fd;            /* optional: the file that the bytes map, from its start */
    const struct arch **arch; /* optional: gets the file's, even if it has no probes */
};

/* The binary keeps no pointer into the bytes or the location. The error has no place. */
enum binary_result binary_read(char *bytes, size_t size, const struct location *location,
                               struct binary_options options, struct binary **binary,
                               struct error *error);
/* Whether binary_read() would give BINARY_READ and no binary. It costs less than mapping the file.
 */
bool binary_is_plain(int fd, size_t size, struct binary_options options);
NEVER_NULL struct binary *binary_new(const struct location *location, const struct arch *arch);
struct image;
/* Whether it has any section for probes. */
bool binary_concerns_probes(const struct image *image);
void binary_free(struct binary *binary);

/* Whether compilers link this provider's probes into other people's programs. */
bool provider_is_toolchain(const char *provider);
/* Whether the binary is the library from which a toolchain provider comes. */
bool binary_defines_provider(const struct binary *binary, const char *provider);
