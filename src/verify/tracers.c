/* For libbpf 1.1, bpftrace 0.17 and gdb 13. tests/verify/tracers.bats compares it with them. */
#include "verify/tracers.h"

#include <elf.h>

#include "base/text.h"

enum {
    LIBBPF = 1,
    BPFTRACE = 2,
    GDB = 4,
    ALL = LIBBPF | BPFTRACE | GDB,
};

/* A tracer that does not run on a processor has no complaint about its operands. */
static unsigned tracers_for(const struct arch *arch)
{
    unsigned bpftrace = arch->pointer_size == 8 ? BPFTRACE : 0;

    switch (arch->family) {
    case FAMILY_X86:
    case FAMILY_AARCH64:
    case FAMILY_S390:
        return LIBBPF | bpftrace | GDB;
    case FAMILY_ARM:
        return LIBBPF | GDB;
    case FAMILY_RISCV:
        return LIBBPF;
    case FAMILY_POWERPC:
        return bpftrace | GDB;
    default:
        return 0;
    }
}

/* bpftrace has a parser from bcc for each processor, and only that of x86 is lenient. */
static bool bpftrace_misreads(const struct operand *operand, enum arch_family family)
{
    bool has_index = operand->index.class != REGISTER_NONE;

    if (family == FAMILY_X86)
        return false;
    if (operand->size == 0 || strchr(operand->text, '#') || operand->scale > 1)
        return true;
    /* It multiplies the index by the width. */
    if (family == FAMILY_POWERPC)
        return has_index && operand->size > 1;
    if (operand->kind != OPERAND_MEMORY)
        return false;
    /* Without an offset, it gives the address rather than the value. */
    if (family == FAMILY_AARCH64)
        return !strchr(operand->text, ',');
    return strstr(operand->text, "@(") != NULL;
}

static bool no_tracer_reads(const struct operand *operand, const struct arch *arch)
{
    unsigned size = operand->size;
    bool has_odd_size = size > 8 || (size & (size - 1));

    if (operand->kind == OPERAND_UNKNOWN || operand->is_float || operand->symbol || has_odd_size)
        return true;
    if (operand->kind == OPERAND_MEMORY)
        return operand->base.class == REGISTER_NONE;
    /* A value that is too wide for a register is in two, and the note names only one of them. */
    return operand->kind == OPERAND_REGISTER && size > arch->pointer_size &&
           arch->machine != EM_X86_64;
}

static unsigned unable_to_read(const struct operand *operand, const struct arch *arch)
{
    enum arch_family family = arch->family;
    unsigned unable = bpftrace_misreads(operand, family) ? BPFTRACE : 0;

    if (no_tracer_reads(operand, arch))
        return ALL;
    if (operand->size == 0 || (family == FAMILY_AARCH64 && strchr(operand->text, '#')))
        unable |= LIBBPF;
    if (strstr(operand->text, "0x") || (family != FAMILY_X86 && strstr(operand->text, "@(")))
        unable |= LIBBPF | GDB;
    if (operand->base.class == REGISTER_OTHER || operand->base.class == REGISTER_ALIAS)
        unable |= LIBBPF | BPFTRACE;
    if (operand->index.class != REGISTER_NONE)
        unable |= family == FAMILY_X86 ? LIBBPF : LIBBPF | GDB;
    /* gdb calls %r8b "r8l". */
    if (family == FAMILY_X86 && operand->kind == OPERAND_REGISTER &&
        text_ends_with(operand->text, "b"))
        unable |= GDB;
    return unable;
}

unsigned tracers_unable_to_read(const struct operand *operand, const struct arch *arch)
{
    return unable_to_read(operand, arch) & tracers_for(arch);
}

const char *tracers_phrase(unsigned tracers)
{
    static const char *const phrases[] = {
        [LIBBPF] = "libbpf",
        [BPFTRACE] = "bpftrace",
        [GDB] = "gdb",
        [LIBBPF | BPFTRACE] = "libbpf and bpftrace",
        [LIBBPF | GDB] = "libbpf and gdb",
        [BPFTRACE | GDB] = "bpftrace and gdb",
        [ALL] = "libbpf, bpftrace and gdb",
    };

    return phrases[tracers];
}
