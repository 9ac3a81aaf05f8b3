#include "record/annotate/stack.h"

#include <inttypes.h>

enum {
    MAX_FRAMES = 128,
    FIRST_COPY_SIZE = 4096,
    MAX_COPY_SIZE = 16 << 20,
};

/* The top of a thread's stack. More is copied only if a frame lies beyond it. */
struct stack_copy {
    pid_t tid;
    struct record_stack *stack;
    size_t size;
    size_t wanted_size;
};

/* Returns false if there is no more to copy. */
static bool copy_more(struct stack_copy *copy)
{
    if (copy->size < copy->wanted_size || copy->wanted_size >= MAX_COPY_SIZE)
        return false;
    copy->wanted_size = copy->wanted_size ? 4 * copy->wanted_size : FIRST_COPY_SIZE;
    copy->stack = xreallocarray(copy->stack, 1, sizeof *copy->stack + copy->wanted_size);
    copy->size += memory_peek(copy->tid, copy->stack->stack_pointer + copy->size,
                              copy->stack->bytes + copy->size, copy->wanted_size - copy->size);
    return true;
}

static bool step(struct frame *frame, const struct frame_rule *rule, struct stack_copy *copy)
{
    bool is_on_stack = rule->base != FRAME_UNKNOWN && rule->return_place;

    while (is_on_stack && frame_top(frame, rule) - copy->stack->stack_pointer > copy->size)
        if (!copy_more(copy))
            break;
    return frame_step(frame, rule, copy->stack, copy->size);
}

bool stack_put(struct buf *out, struct layout *layout, const struct hit *hit)
{
    struct stack_copy copy = {(pid_t)hit->origin.tid, .stack = xcalloc(1, sizeof *copy.stack)};
    struct frame frame = frame_of_registers(hit->address + 1, hit->registers);
    bool has_more = true;

    copy.stack->stack_pointer = frame.stack_pointer;
    for (int i = 0; i < MAX_FRAMES && has_more; i++) {
        const struct code_place *place = layout_place(layout, frame.address);

        if (i > 0)
            buf_puts(out, " <- ");
        if (place)
            buf_puts(out, place->name);
        else
            buf_printf(out, "0x%" PRIx64, frame.address);
        has_more = place && step(&frame, &place->rule, &copy);
    }
    free(copy.stack);
    return !has_more;
}
