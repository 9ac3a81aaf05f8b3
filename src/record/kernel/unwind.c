#include "record/kernel/unwind.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

#include "scan/library.h"

// clang-format off
#define LIBDW_FUNCTIONS(F)                                                                         \
    F(dwarf_cfi_addrframe) F(dwarf_cfi_end) F(dwarf_frame_cfa) F(dwarf_frame_info)                 \
    F(dwarf_frame_register) F(dwarf_getcfi_elf)
// clang-format on
LAZY_LIBRARY(libdw, LIBDW_SONAME, LIBDW_FUNCTIONS)

/* As DWARF numbers them. The top bits of a return address may hold a signature. */
#ifdef __aarch64__
enum {
    STACK_POINTER = 31,
    FRAME_POINTER = 29,
    ADDRESS_BITS = 48
};
#else
enum {
    STACK_POINTER = 7,
    FRAME_POINTER = 6,
    ADDRESS_BITS = 57
};
#endif

bool frames_load_library(struct error *error)
{
    return load_libdw(error);
}

Dwarf_CFI *frames_open(Elf *elf)
{
    return gelf_getclass(elf) == ELFCLASS64 ? libdw.dwarf_getcfi_elf(elf) : NULL;
}

void frames_close(Dwarf_CFI *frames)
{
    libdw.dwarf_cfi_end(frames);
}

/* Fails unless the register is unchanged or on the stack. */
static bool find_place(Dwarf_Frame *frame, int number, int64_t *place)
{
    Dwarf_Op room[3], *steps;
    size_t count;

    if (libdw.dwarf_frame_register(frame, number, room, &steps, &count) != 0)
        return false;
    if (count == 2 && steps[0].atom == DW_OP_call_frame_cfa && steps[1].atom == DW_OP_plus_uconst)
        *place = (int64_t)steps[1].number;
    return count == 0 || *place;
}

struct frame_rule frames_rule(Dwarf_CFI *frames, uint64_t address)
{
    AUTO_FREE Dwarf_Frame *frame = NULL;
    struct frame_rule rule = {0};
    Dwarf_Op *step;
    size_t count;

    if (libdw.dwarf_cfi_addrframe(frames, address, &frame) != 0 ||
        libdw.dwarf_frame_cfa(frame, &step, &count) != 0 || count != 1 ||
        step->atom != DW_OP_bregx ||
        !find_place(frame, libdw.dwarf_frame_info(frame, NULL, NULL, NULL), &rule.return_place) ||
        !find_place(frame, FRAME_POINTER, &rule.frame_pointer_place))
        return rule;
    rule.size = (int64_t)step->number2;
    rule.base = step->number == STACK_POINTER   ? FRAME_FROM_STACK_POINTER
                : step->number == FRAME_POINTER ? FRAME_FROM_FRAME_POINTER
                                                : FRAME_UNKNOWN;
    return rule;
}

static uint64_t word_at(const struct record_stack *stack, size_t size, uint64_t address)
{
    uint64_t offset = address - stack->stack_pointer, word = 0;

    if (size >= sizeof word && offset <= size - sizeof word)
        memcpy(&word, stack->bytes + offset, sizeof word);
    return word;
}

struct frame frame_of_registers(uint64_t address, const uint64_t *registers)
{
#ifdef __aarch64__
    return (struct frame){address, registers[31], registers[29], registers[30]};
#else
    return (struct frame){address, registers[4], registers[5], 0};
#endif
}

uint64_t frame_top(const struct frame *frame, const struct frame_rule *rule)
{
    if (rule->base == FRAME_FROM_FRAME_POINTER)
        return frame->frame_pointer + rule->size;
    return frame->stack_pointer + rule->size;
}

bool frame_step(struct frame *frame, const struct frame_rule *rule,
                const struct record_stack *stack, size_t size)
{
    uint64_t top = frame_top(frame, rule);
    uint64_t address =
        rule->return_place ? word_at(stack, size, top + rule->return_place) : frame->link;

    if (rule->base == FRAME_UNKNOWN || top < frame->stack_pointer || !address)
        return false;

    /* A place below the stack pointer has been popped already. */
    uint64_t place = top + rule->frame_pointer_place;
    if (rule->frame_pointer_place && place >= frame->stack_pointer)
        frame->frame_pointer = word_at(stack, size, place);
    frame->address = address & ((UINT64_C(1) << ADDRESS_BITS) - 1);
    frame->stack_pointer = top;
    frame->link = 0;
    return true;
}
