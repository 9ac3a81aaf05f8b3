/* What differs between processors: their names, nops and ways of writing an operand. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_NOP_SIZE = 15, /* the longest x86 instruction */
};

enum arch_family {
    FAMILY_UNKNOWN,
    FAMILY_X86,
    FAMILY_AARCH64,
    FAMILY_ARM,
    FAMILY_POWERPC,
    FAMILY_S390,
    FAMILY_RISCV,
    FAMILY_MIPS,
};

struct arch {
    const char *name;
    const char *stap_name; /* the value of `arch` in a tapset's conditions */
    enum arch_family family;
    unsigned machine; /* EM_... */
    unsigned pointer_size;
    bool big_endian;
    unsigned page_size; /* the smallest that distributions use */
};

/* A processor that is not in the table has FAMILY_UNKNOWN; the result is never NULL. */
const struct arch *arch_find(uint16_t machine, unsigned pointer_size, bool big_endian);

/* Returns NULL if the name is NULL or not known. */
const struct arch *arch_named(const char *name);

/* The size of the nop that starts the code, or 0 for any other instruction or FAMILY_UNKNOWN. */
size_t arch_nop_size(const struct arch *arch, const unsigned char *code, size_t size);
/* Whether the code, of which `size` bytes remain, starts with a nop. True for FAMILY_UNKNOWN. */
bool arch_is_nop(const struct arch *arch, const unsigned char *code, size_t size);

/* An unsigned integer of 1 to 8 bytes, at any alignment. */
uint64_t read_integer(const void *bytes, unsigned size, bool big_endian);
