/* Steps from a frame to its caller by the tables in .eh_frame, so frame pointers are not needed. */
#pragma once

#include <libelf.h>

#include "base/error.h"
#include "record/kernel/bpf/records.h"

struct Dwarf_CFI_s;

/*
 * A zeroed rule says that the caller cannot be found. Places count from the caller's stack pointer.
 */
struct frame_rule {
    enum {
        FRAME_UNKNOWN,
        FRAME_FROM_STACK_POINTER,
        FRAME_FROM_FRAME_POINTER
    } base;
    int64_t size;
    int64_t return_place;        /* or 0, if the address is still in its register */
    int64_t frame_pointer_place; /* or 0, if it is unchanged */
};

struct frame {
    uint64_t address;
    uint64_t stack_pointer;
    uint64_t frame_pointer;
    uint64_t link;
};

/* Call this before the others. */
bool frames_load_library(struct error *error);
/* Returns NULL if the file has no tables for this processor. */
struct Dwarf_CFI_s *frames_open(Elf *elf);
struct frame_rule frames_rule(struct Dwarf_CFI_s *frames, uint64_t address);
void frames_close(struct Dwarf_CFI_s *frames);

/* The registers are numbered as in scan/operand.h. */
struct frame frame_of_registers(uint64_t address, const uint64_t *registers);
/* The caller's stack pointer, which is just above the frame. */
uint64_t frame_top(const struct frame *frame, const struct frame_rule *rule);
/* `size` is that of the stack's bytes. */
bool frame_step(struct frame *frame, const struct frame_rule *rule,
                const struct record_stack *stack, size_t size);
