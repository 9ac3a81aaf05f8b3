#include "record/uprobes/program.h"

#include "record/process/machine.h"

enum {
    RESULT = BPF_REG_0,
    FIRST = BPF_REG_1,
    SECOND = BPF_REG_2,
    THIRD = BPF_REG_3,
    CONTEXT = BPF_REG_6,
    SAMPLE = BPF_REG_7,
    VALUE = BPF_REG_8,
    LONGEST = BPF_REG_9, /* not 0 if a string did not fit, or could not be read */
    STACK = BPF_REG_10,
};

/* Places on the stack. */
enum {
    SCRATCH = -8,
    TIME = -16,
    MEMBER = TIME - (int)sizeof(struct member),
};

_Static_assert(CAPTURE_MAX_ARGUMENTS <= 16, "a sample has 16 bits for faults");

static void emit(program *out, int code, int to, int from, int offset, int32_t constant)
{
    VEC_PUSH(&out->code, (struct bpf_insn){code, to, from, (int16_t)offset, constant});
}

static void compute(program *out, int operation, int to, int32_t constant)
{
    emit(out, BPF_ALU64 | operation | BPF_K, to, 0, 0, constant);
}

static void combine(program *out, int operation, int to, int from)
{
    emit(out, BPF_ALU64 | operation | BPF_X, to, from, 0, 0);
}

static void point(program *out, int to, int base, int32_t offset)
{
    combine(out, BPF_MOV, to, base);
    compute(out, BPF_ADD, to, offset);
}

/* `kind` is 0, or BPF_PSEUDO_MAP_... */
static void set_wide(program *out, int to, int kind, uint64_t value)
{
    emit(out, BPF_LD | BPF_DW, to, kind, 0, (int32_t)value);
    emit(out, 0, 0, 0, 0, (int32_t)(value >> 32));
}

static void load(program *out, int width, int to, int base, int offset)
{
    emit(out, BPF_LDX | BPF_MEM | width, to, base, offset, 0);
}

static void store(program *out, int width, int base, int offset, int from)
{
    emit(out, BPF_STX | BPF_MEM | width, base, from, offset, 0);
}

static void store_constant(program *out, int width, int base, int offset, int32_t constant)
{
    emit(out, BPF_ST | BPF_MEM | width, base, 0, offset, constant);
}

static void call(program *out, enum bpf_func_id helper)
{
    emit(out, BPF_JMP | BPF_CALL, 0, 0, 0, helper);
}

/* Returns what to give to land(). */
static size_t skip_if(program *out, int test, int reg, int32_t constant)
{
    emit(out, BPF_JMP | test | BPF_K, reg, 0, 0, constant);
    return out->code.count;
}

static void land(program *out, size_t skip)
{
    out->code.items[skip - 1].off = (int16_t)(out->code.count - skip);
}

static void leave(program *out)
{
    compute(out, BPF_MOV, RESULT, 0);
    emit(out, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

static void leave_if_zero(program *out, int reg)
{
    size_t goes_on = skip_if(out, BPF_JNE, reg, 0);

    leave(out);
    land(out, goes_on);
}

static void copy_words(program *out, int to, int to_offset, int from, int from_offset, int size)
{
    for (int at = 0; at < size; at += 8) {
        load(out, BPF_DW, FIRST, from, from_offset + at);
        store(out, BPF_DW, to, to_offset + at, FIRST);
    }
}

static void copy_from_user(program *out)
{
    call(out, out->may_sleep ? BPF_FUNC_copy_from_user : BPF_FUNC_probe_read_user);
}

/* Without a branch, since each one doubles the verifier's work. */
static void note_fault(program *out, unsigned number)
{
    compute(out, BPF_RSH, RESULT, 63);
    compute(out, BPF_LSH, RESULT, (int32_t)number);
    load(out, BPF_H, FIRST, SAMPLE, offsetof(struct sample, faults));
    combine(out, BPF_OR, FIRST, RESULT);
    store(out, BPF_H, SAMPLE, offsetof(struct sample, faults), FIRST);
}

/* Reads from the address in THIRD. */
static void copy_to_scratch(program *out, int size)
{
    store_constant(out, BPF_DW, STACK, SCRATCH, 0);
    point(out, FIRST, STACK, SCRATCH);
    compute(out, BPF_MOV, SECOND, size);
    copy_from_user(out);
}

static void add_register(program *out, int number, int32_t scale)
{
    load(out, BPF_DW, FIRST, CONTEXT, machine_uprobe_offset(number));
    compute(out, BPF_MUL, FIRST, scale);
    combine(out, BPF_ADD, VALUE, FIRST);
}

static void evaluate(program *out, const struct target *target, unsigned number)
{
    const struct capture_argument *argument = &target->plan.arguments[number];
    bool moves = target->moving >> number & 1;

    set_wide(out, VALUE, 0, argument->offset - (moves ? target->code.address : 0));
    if (moves)
        add_register(out, MACHINE_PC, 1);
    if (argument->base_mask)
        add_register(out, argument->base, 1);
    if (argument->scale)
        add_register(out, argument->index, argument->scale);
    if (argument->source == CAPTURE_MEMORY || argument->source == CAPTURE_SURE_MEMORY) {
        combine(out, BPF_MOV, THIRD, VALUE);
        copy_to_scratch(out, argument->size);
        note_fault(out, number);
        load(out, BPF_DW, VALUE, STACK, SCRATCH);
    }
    store(out, BPF_DW, SAMPLE, (int)offsetof(struct sample, operands[number]), VALUE);
}

static void load_operand(program *out, int to, unsigned number)
{
    load(out, BPF_DW, to, SAMPLE, (int)offsetof(struct sample, operands[number]));
}

/* Sets SECOND to the length that the string's length argument holds, but no more than `most`. */
static void load_length(program *out, const struct capture_plan *plan,
                        const struct capture_argument *string, int32_t most)
{
    unsigned number = string->length_argument - 1;
    const struct capture_argument *argument = &plan->arguments[number];
    int32_t unused_bits = argument->size < 8 ? 64 - 8 * argument->size : 0;

    load_operand(out, SECOND, number);
    compute(out, BPF_LSH, SECOND, unused_bits - argument->shift);
    compute(out, argument->is_signed ? BPF_ARSH : BPF_RSH, SECOND, unused_bits);

    size_t is_not_negative = skip_if(out, BPF_JSGE, SECOND, 0);
    compute(out, BPF_MOV, SECOND, string->default_length);
    land(out, is_not_negative);

    size_t fits = skip_if(out, BPF_JLE, SECOND, most);
    compute(out, BPF_MOV, SECOND, most);
    land(out, fits);
}

/*
 * probe_read_user_str puts a NUL in the last byte that it reads. A counted string needs that byte,
 * and the one after it may not be mapped, so the same bytes are copied again. VALUE has their
 * count.
 */
static void restore_last_byte(program *out, unsigned number, int32_t offset, int32_t slot_size)
{
    size_t has_failed = skip_if(out, BPF_JGT, VALUE, slot_size);

    point(out, FIRST, SAMPLE, offset);
    combine(out, BPF_MOV, SECOND, VALUE);
    load_operand(out, THIRD, number);
    copy_from_user(out);
    land(out, has_failed);
}

/* probe_read_user_str takes no page fault, so this touches the pages of the string at VALUE. */
static void bring_in_string(program *out)
{
    for (int32_t at = 0; at <= CAPTURE_MAX_STRING; at += CAPTURE_MAX_STRING) {
        point(out, THIRD, VALUE, at);
        copy_to_scratch(out, 1);
    }
}

static void copy_string(program *out, const struct capture_plan *plan, unsigned number,
                        int32_t offset, int32_t slot_size)
{
    const struct capture_argument *string = &plan->arguments[number];
    int32_t size = string->default_length < slot_size ? string->default_length : slot_size;

    load_operand(out, VALUE, number);
    if (out->may_sleep && slot_size == LONG_STRING_SLOT)
        bring_in_string(out);
    if (string->length_argument)
        load_length(out, plan, string, slot_size);
    else
        compute(out, BPF_MOV, SECOND, size);
    point(out, FIRST, SAMPLE, offset);
    combine(out, BPF_MOV, THIRD, VALUE);
    call(out, BPF_FUNC_probe_read_user_str);
    combine(out, BPF_MOV, VALUE, RESULT);
    note_fault(out, number);
    if (string->length_argument || size < slot_size)
        restore_last_byte(out, number, offset, slot_size);
    /* A full slot has this bit, and so has -EFAULT. */
    compute(out, BPF_AND, VALUE, SHORT_STRING_SLOT);
    combine(out, BPF_OR, LONGEST, VALUE);
}

static void point_at_state(program *out, int to, uint64_t offset, const struct program_maps *maps)
{
    set_wide(out, to, BPF_PSEUDO_MAP_VALUE, offset << 32 | (uint32_t)maps->state);
}

static void count_loss(program *out, const struct program_maps *maps)
{
    point_at_state(out, FIRST, offsetof(struct program_state, lost_samples), maps);
    compute(out, BPF_MOV, SECOND, 1);
    emit(out, BPF_STX | BPF_ATOMIC | BPF_DW, FIRST, SECOND, 0, BPF_ADD);
}

static void reserve(program *out, int32_t size, const struct program_maps *maps)
{
    set_wide(out, FIRST, BPF_PSEUDO_MAP_FD, maps->samples);
    compute(out, BPF_MOV, SECOND, size);
    compute(out, BPF_MOV, THIRD, 0);
    call(out, BPF_FUNC_ringbuf_reserve);

    size_t has_room = skip_if(out, BPF_JNE, RESULT, 0);
    count_loss(out, maps);
    leave(out);
    land(out, has_room);
    combine(out, BPF_MOV, SAMPLE, RESULT);
}

static void end_sample(program *out, enum bpf_func_id how)
{
    combine(out, BPF_MOV, FIRST, SAMPLE);
    compute(out, BPF_MOV, SECOND, BPF_RB_NO_WAKEUP);
    call(out, how);
}

/* Returns the number of strings. */
static unsigned fill_sample(program *out, const struct target *target, int32_t slot_size,
                            const struct program_maps *maps)
{
    const struct capture_plan *plan = &target->plan;
    int32_t first_slot = (int32_t)offsetof(struct sample, operands[plan->count]), strings = 0;

    for (unsigned i = 0; i < plan->count; i++)
        strings += !plan->arguments[i].field_size;
    reserve(out, first_slot + strings * slot_size, maps);
    copy_words(out, SAMPLE, offsetof(struct sample, time), STACK, TIME, sizeof(uint64_t));
    copy_words(out, SAMPLE, offsetof(struct sample, member), STACK, MEMBER, sizeof(struct member));
    store_constant(out, BPF_W, SAMPLE, offsetof(struct sample, site), (int32_t)plan->site);
    store_constant(out, BPF_H, SAMPLE, offsetof(struct sample, faults), 0);
    store_constant(out, BPF_H, SAMPLE, offsetof(struct sample, slot_size), slot_size);
    compute(out, BPF_MOV, LONGEST, 0);
    for (unsigned i = 0; i < plan->count; i++)
        evaluate(out, target, i);
    for (unsigned i = 0; i < plan->count; i++) {
        if (!plan->arguments[i].field_size) {
            copy_string(out, plan, i, first_slot, slot_size);
            first_slot += slot_size;
        }
    }
    return strings;
}

/*
 * A sample's size is fixed before its strings are seen, so a long one means starting again. So does
 * one whose page is not in memory, since bringing pages in at every hit is slow.
 */
static void sample_site(program *out, const struct target *target, const struct program_maps *maps)
{
    if (fill_sample(out, target, SHORT_STRING_SLOT, maps)) {
        size_t fits = skip_if(out, BPF_JEQ, LONGEST, 0);

        end_sample(out, BPF_FUNC_ringbuf_discard);
        fill_sample(out, target, LONG_STRING_SLOT, maps);
        land(out, fits);
    }
    end_sample(out, BPF_FUNC_ringbuf_submit);
    leave(out);
}

/* Leaves, unless the thread is to be recorded. */
static void find_member(program *out, const struct program_maps *maps)
{
    point_at_state(out, FIRST, offsetof(struct program_state, is_recording), maps);
    load(out, BPF_W, FIRST, FIRST, 0);
    leave_if_zero(out, FIRST);
    call(out, BPF_FUNC_get_current_task);
    store(out, BPF_DW, STACK, SCRATCH, RESULT);
    set_wide(out, FIRST, BPF_PSEUDO_MAP_FD, maps->members);
    point(out, SECOND, STACK, SCRATCH);
    call(out, BPF_FUNC_map_lookup_elem);
    leave_if_zero(out, RESULT);
    copy_words(out, STACK, MEMBER, RESULT, 0, sizeof(struct member));
}

void program_write(program *out, struct target *const *targets, size_t count,
                   const struct program_maps *maps)
{
    combine(out, BPF_MOV, CONTEXT, FIRST);
    find_member(out, maps);
    call(out, BPF_FUNC_ktime_get_ns);
    store(out, BPF_DW, STACK, TIME, RESULT);
    if (count == 1) {
        sample_site(out, *targets, maps);
        return;
    }
    combine(out, BPF_MOV, FIRST, CONTEXT);
    call(out, BPF_FUNC_get_attach_cookie);
    for (size_t i = 0; i < count; i++) {
        size_t other = skip_if(out, BPF_JNE, RESULT, (int32_t)targets[i]->plan.site);

        sample_site(out, targets[i], maps);
        land(out, other);
    }
    leave(out);
}
