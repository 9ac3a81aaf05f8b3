#include "scan/register.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

/*
 * A row is a list or a series. A list has names separated by spaces, and `high` is 0. A series has
 * one pattern, in which # stands for each number from `low` to `high`. In both, the registers are
 * numbered upwards from `first`.
 */
static const struct register_names {
    enum arch_family family;
    enum register_class class;
    const char *names;
    unsigned first, low, high;
} table[] = {
    {FAMILY_X86, REGISTER_GENERAL, "%rax %rcx %rdx %rbx %rsp %rbp %rsi %rdi", 0, 0, 0},
    {FAMILY_X86, REGISTER_GENERAL, "%eax %ecx %edx %ebx %esp %ebp %esi %edi", 0, 0, 0},
    {FAMILY_X86, REGISTER_GENERAL, "%r#", 8, 8, 15},
    {FAMILY_X86, REGISTER_GENERAL, "%r#d", 8, 8, 15},
    {FAMILY_X86, REGISTER_GENERAL, "%r#w", 8, 8, 15},
    {FAMILY_X86, REGISTER_GENERAL, "%r#b", 8, 8, 15},
    {FAMILY_X86, REGISTER_GENERAL, "%ax %cx %dx %bx %sp %bp %si %di", 0, 0, 0},
    {FAMILY_X86, REGISTER_GENERAL, "%al %cl %dl %bl %spl %bpl %sil %dil", 0, 0, 0},
    {FAMILY_X86, REGISTER_ALIAS, "%ah %ch %dh %bh", 0, 0, 0},
    {FAMILY_X86, REGISTER_PC, "%rip %eip", 0, 0, 0},
    {FAMILY_X86, REGISTER_OTHER, "%xmm#", 0, 0, 31},
    {FAMILY_AARCH64, REGISTER_GENERAL, "x#", 0, 0, 30},
    {FAMILY_AARCH64, REGISTER_GENERAL, "sp", 31, 0, 0},
    {FAMILY_AARCH64, REGISTER_ALIAS, "w#", 0, 0, 30},
    {FAMILY_AARCH64, REGISTER_OTHER, "v#", 0, 0, 31},
    {FAMILY_ARM, REGISTER_GENERAL, "r#", 0, 0, 10},
    {FAMILY_ARM, REGISTER_GENERAL, "fp ip sp lr", 11, 0, 0},
    {FAMILY_ARM, REGISTER_ALIAS, "r#", 11, 11, 14},
    {FAMILY_ARM, REGISTER_PC, "pc", 0, 0, 0},
    {FAMILY_POWERPC, REGISTER_GENERAL, "#", 0, 0, 31},
    {FAMILY_POWERPC, REGISTER_GENERAL, "%r#", 0, 0, 31},
    {FAMILY_S390, REGISTER_GENERAL, "%r#", 0, 0, 15},
    {FAMILY_S390, REGISTER_OTHER, "%f#", 0, 0, 15},
    {FAMILY_RISCV, REGISTER_GENERAL, "ra sp gp tp t0 t1 t2 s0 s1", 1, 0, 0},
    {FAMILY_RISCV, REGISTER_GENERAL, "a#", 10, 0, 7},
    {FAMILY_RISCV, REGISTER_GENERAL, "s#", 18, 2, 11},
    {FAMILY_RISCV, REGISTER_GENERAL, "t#", 28, 3, 6},
    {FAMILY_RISCV, REGISTER_ALIAS, "zero", 0, 0, 0},
    {FAMILY_MIPS, REGISTER_GENERAL, "$#", 0, 0, 31},
    {FAMILY_MIPS, REGISTER_GENERAL, "$gp $sp $fp $ra", 28, 0, 0},
};

/* Moves *word and *name past their common prefix. */
static void skip_common(const char **word, const char *end, const char **name)
{
    for (; *word < end && **word == **name; ++*word)
        ++*name;
}

static bool match_series(const struct register_names *row, const char *word, const char *end,
                         unsigned *number)
{
    const char *name = row->names;
    unsigned value = 0;

    skip_common(&word, end, &name);
    if (*name++ != '#' || !isdigit((unsigned char)*word))
        return false;
    while (isdigit((unsigned char)*word) && value <= row->high)
        value = 10 * value + (*word++ - '0');
    skip_common(&word, end, &name);
    *number = row->first + value - row->low;
    return value >= row->low && value <= row->high && word == end && !*name;
}

static bool match_list(const struct register_names *row, const char *word, const char *end,
                       unsigned *number)
{
    *number = row->first;
    for (const char *name = row->names; *name; ++*number) {
        const char *rest = word;

        skip_common(&rest, end, &name);
        if (rest == end && (*name == ' ' || !*name))
            return true;
        while (*name && *name++ != ' ')
            continue;
    }
    return false;
}

bool register_parse(const char **text, enum arch_family family, struct machine_register *result)
{
    const char *word = *text;
    size_t length = *word == '%' || *word == '$';
    unsigned number;

    while (isalnum((unsigned char)word[length]))
        length++;
    if (length == 0 || (family == FAMILY_X86 && *word != '%'))
        return false;
    for (const struct register_names *row = table; row < table + COUNT_OF(table); row++) {
        if (row->family == family &&
            (row->high ? match_series : match_list)(row, word, word + length, &number)) {
            *result = (struct machine_register){row->class, number};
            *text += length;
            return true;
        }
    }
    return false;
}
