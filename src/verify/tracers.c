/*
 * For libbpf 1.7, bpftrace 0.26 and gdb 13. Since 0.25, bpftrace leaves operands to libbpf; before
 * that it had bcc's parsers. tests/verify/tracers.bats compares the verdicts with real tracers.
 */
#include "verify/tracers.h"

#include <elf.h>

#include "base/text.h"

enum {
    LIBBPF = 1,
    BPFTRACE = 2,
    GDB = 4,
    BPF = LIBBPF | BPFTRACE,
    ALL = BPF | GDB,
};

/* A tracer that reads no operands on a processor has no complaint about a single one. */
static unsigned tracers_for(const struct arch *arch)
{
    unsigned bpf = arch->pointer_size == 8 ? BPF : LIBBPF;

    switch (arch->family) {
    case FAMILY_X86:
    case FAMILY_AARCH64:
    case FAMILY_S390:
    case FAMILY_ARM:
        return bpf | GDB;
    case FAMILY_RISCV:
        return bpf;
    case FAMILY_POWERPC:
        return GDB;
    default:
        return 0;
    }
}

bool tracers_dropped_processor(const struct arch *arch)
{
    return arch->family == FAMILY_POWERPC && arch->pointer_size == 8;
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

static bool has_index(const struct operand *operand)
{
    return operand->index.class != REGISTER_NONE;
}

/*
 * libbpf looks for the comma before an index register in the 15 characters after the base's "%",
 * even if the operand ends sooner. So it takes "(%rax) 8@(%rbx,%rcx)" for one operand, and fails.
 */
static bool runs_into_index(const struct site *site, size_t index)
{
    const size_t longest_name = 15;
    const struct operand *operand = &site->operands[index];
    const char *base = strstr(operand->text, "(%");

    if (!base || has_index(operand))
        return false;

    size_t length = strlen(base + strlen("(%"));
    for (size_t i = index + 1; i < site->operand_count && length < longest_name; i++) {
        length += strlen(" ") + strcspn(site->operands[i].text, ",");
        if (has_index(&site->operands[i]))
            return length <= longest_name;
    }
    return false;
}

static unsigned unable_to_read(const struct operand *operand, const struct arch *arch)
{
    enum arch_family family = arch->family;
    bool is_x86 = family == FAMILY_X86;
    unsigned unable = 0;

    if (no_tracer_reads(operand, arch) || strstr(operand->text, "0x"))
        return ALL;
    if (!is_x86 && (has_index(operand) || strstr(operand->text, "@(")))
        return ALL;
    if (operand->size == 0 || (family == FAMILY_AARCH64 && strchr(operand->text, '#')))
        unable |= BPF;
    if (operand->base.class == REGISTER_OTHER || operand->base.class == REGISTER_ALIAS)
        unable |= BPF;
    /* gdb calls %r8b "r8l". */
    if (is_x86 && operand->kind == OPERAND_REGISTER && text_ends_with(operand->text, "b"))
        unable |= GDB;
    return unable;
}

unsigned tracers_unable_to_read(const struct site *site, size_t index, const struct arch *arch)
{
    unsigned unable = unable_to_read(&site->operands[index], arch);

    if (arch->family == FAMILY_X86 && runs_into_index(site, index))
        unable |= BPF;
    return unable & tracers_for(arch);
}

const char *tracers_oldest_release(const struct operand *operand, const struct arch *arch)
{
    bool lacks_offset = operand->kind == OPERAND_MEMORY && !strchr(operand->text, ',');

    if (arch->family == FAMILY_X86 && has_index(operand))
        return "libbpf 1.7";
    /* Older releases give the address rather than the value. */
    if (arch->family == FAMILY_AARCH64 && lacks_offset)
        return "bpftrace 0.25";
    return NULL;
}

const char *tracers_phrase(unsigned tracers)
{
    static const char *const phrases[] = {
        [LIBBPF] = "libbpf",
        [GDB] = "gdb",
        [BPF] = "libbpf and bpftrace",
        [LIBBPF | GDB] = "libbpf and gdb",
        [ALL] = "libbpf, bpftrace and gdb",
    };

    return phrases[tracers];
}
