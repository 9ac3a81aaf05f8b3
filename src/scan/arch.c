#include "scan/arch.h"

#include <elf.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static const struct arch known[] = {
    {"x86_64", "x86_64", FAMILY_X86, EM_X86_64, 8, false, 4096},
    {"x32", "x86_64", FAMILY_X86, EM_X86_64, 4, false, 4096},
    {"i386", "i386", FAMILY_X86, EM_386, 4, false, 4096},
    {"aarch64", "arm64", FAMILY_AARCH64, EM_AARCH64, 8, false, 4096},
    {"aarch64_be", "arm64", FAMILY_AARCH64, EM_AARCH64, 8, true, 4096},
    {"arm", "arm", FAMILY_ARM, EM_ARM, 4, false, 4096},
    {"ppc64le", "powerpc", FAMILY_POWERPC, EM_PPC64, 8, false, 65536},
    {"ppc64", "powerpc", FAMILY_POWERPC, EM_PPC64, 8, true, 4096},
    {"ppc", "powerpc", FAMILY_POWERPC, EM_PPC, 4, true, 4096},
    {"s390x", "s390", FAMILY_S390, EM_S390, 8, true, 4096},
    {"s390", "s390", FAMILY_S390, EM_S390, 4, true, 4096},
    {"riscv64", "riscv", FAMILY_RISCV, EM_RISCV, 8, false, 4096},
    {"riscv32", "riscv", FAMILY_RISCV, EM_RISCV, 4, false, 4096},
    {"mips64el", "mips", FAMILY_MIPS, EM_MIPS, 8, false, 4096},
    {"mips64", "mips", FAMILY_MIPS, EM_MIPS, 8, true, 4096},
    {"mipsel", "mips", FAMILY_MIPS, EM_MIPS, 4, false, 4096},
    {"mips", "mips", FAMILY_MIPS, EM_MIPS, 4, true, 4096},
};

static const struct arch unknown[] = {
    {"other32le", "", FAMILY_UNKNOWN, EM_NONE, 4, false, 4096},
    {"other32be", "", FAMILY_UNKNOWN, EM_NONE, 4, true, 4096},
    {"other64le", "", FAMILY_UNKNOWN, EM_NONE, 8, false, 4096},
    {"other64be", "", FAMILY_UNKNOWN, EM_NONE, 8, true, 4096},
};

/* The nops of x86 have too many forms for a table; see x86_nop_size(). */
static const struct nop {
    enum arch_family family;
    unsigned size;
    uint32_t value;
} nops[] = {
    {FAMILY_AARCH64, 4, 0xd503201f}, {FAMILY_ARM, 2, 0xbf00},
    {FAMILY_ARM, 2, 0x46c0}, /* mov r8, r8 */
    {FAMILY_ARM, 4, 0x8000f3af},     {FAMILY_ARM, 4, 0xe320f000},
    {FAMILY_ARM, 4, 0xe1a00000}, /* mov r0, r0 */
    {FAMILY_POWERPC, 4, 0x60000000}, {FAMILY_S390, 4, 0x47000000},
    {FAMILY_S390, 2, 0x0700},        {FAMILY_RISCV, 2, 0x0001},
    {FAMILY_RISCV, 4, 0x00000013},   {FAMILY_MIPS, 4, 0x00000000},
};

const struct arch *arch_find(uint16_t machine, unsigned pointer_size, bool big_endian)
{
    for (const struct arch *arch = known; arch < known + COUNT_OF(known); arch++)
        if (arch->machine == machine && arch->pointer_size == pointer_size &&
            arch->big_endian == big_endian)
            return arch;
    return &unknown[2 * (pointer_size == 8) + big_endian];
}

const struct arch *arch_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_equal(name, known[i].name))
            return &known[i];
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        if (text_equal(name, unknown[i].name))
            return &unknown[i];
    return NULL;
}

/* The size of an x86 operand: its ModRM byte, and any SIB byte and displacement. */
static size_t x86_operand_size(const uint8_t *operand)
{
    unsigned mode = operand[0] >> 6, base = operand[0] & 7;
    size_t size = 1;

    if (mode == 3)
        return size;
    if (base == 4)
        base = operand[size++] & 7;
    if (mode == 2 || (mode == 0 && base == 5))
        return size + 4;
    return size + mode;
}

/* An x86 nop is 90, or 0f 1f and any operand. Assemblers lengthen both with prefixes. */
static size_t x86_nop_size(const uint8_t *code, bool is_64_bit)
{
    size_t at = 0;
    uint8_t rex = 0;

    while (code[at] == 0x66 || code[at] == 0x2e || code[at] == 0x3e)
        at++;
    if (is_64_bit && code[at] >> 4 == 4)
        rex = code[at++];
    /* With REX.B, 90 exchanges two registers. */
    if (code[at] == 0x90 && !(rex & 1))
        return at + 1;
    if (code[at] == 0x0f && code[at + 1] == 0x1f)
        return at + 2 + x86_operand_size(code + at + 2);
    return 0;
}

size_t arch_nop_size(const struct arch *arch, const unsigned char *code, size_t size)
{
    if (size > MAX_NOP_SIZE)
        size = MAX_NOP_SIZE;
    if (arch->family == FAMILY_X86) {
        uint8_t padded[2 * MAX_NOP_SIZE] = {0};
        size_t nop_size = x86_nop_size(memcpy(padded, code, size), arch->machine == EM_X86_64);

        return nop_size <= size ? nop_size : 0;
    }

    /* AArch64 instructions are little-endian even where data is not. */
    bool big_endian_code = arch->big_endian && arch->family != FAMILY_AARCH64;

    for (const struct nop *nop = nops; nop < nops + COUNT_OF(nops); nop++)
        if (nop->family == arch->family && nop->size <= size &&
            read_integer(code, nop->size, big_endian_code) == nop->value)
            return nop->size;
    return 0;
}

bool arch_is_nop(const struct arch *arch, const unsigned char *code, size_t size)
{
    return arch->family == FAMILY_UNKNOWN || arch_nop_size(arch, code, size) > 0;
}

uint64_t read_integer(const void *bytes, unsigned size, bool big_endian)
{
    const unsigned char *byte = bytes;
    uint64_t value = 0;

    for (unsigned i = 0; i < size; i++)
        value = value << 8 | byte[big_endian ? i : size - 1 - i];
    return value;
}
