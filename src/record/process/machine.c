#include "record/process/machine.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "base/file.h"
#include "base/text.h"
#include "record/process/proc.h"
#include "runtime/agent.h"

enum {
    ON_STACK = -1,
    NOWHERE = -1,

    ARM_STATE_PLACE = 33,
    ARM_BRANCH_TYPE = 3 << 10,
    ARM_SVE_SET = 0x405,
    ARM_STREAMING_SET = 0x40b,
    ARM_SET_FLAGS = 12, /* these two are of struct user_sve_header */
    ARM_SET_HEADER = 16,
};

/* Places are counted in words of the NT_PRSTATUS register set. */
struct machine {
    uint16_t elf_machine;
    unsigned word_size;
    size_t set_size;
    uint8_t trap[MACHINE_MAX_TRAP];
    unsigned trap_size;
    unsigned alignment; /* of instructions */
    bool stops_after_trap;
    int pc_place;
    int return_place;
    unsigned stack_pointer;
    unsigned register_count;
    int first_place;    /* of register 0, if they are in order */
    uint8_t places[16]; /* if they are not */
};

/* The first is the native one. */
// clang-format off
static const struct machine machines[] = {
#if defined __x86_64__
    {EM_X86_64, 8, 27 * 8, {0xcc}, 1, 1, true, 16, ON_STACK, 4, 16, -1,
     {10, 11, 12, 5, 19, 4, 13, 14, 9, 8, 7, 6, 3, 2, 1, 0}},
#endif
#if defined __x86_64__ || defined __i386__
    {EM_386, 4, 17 * 4, {0xcc}, 1, 1, true, 12, ON_STACK, 4, 8, -1, {6, 1, 2, 0, 15, 5, 3, 4}},
#elif defined __aarch64__
    {EM_AARCH64, 8, 34 * 8, {0x00, 0x00, 0x20, 0xd4}, 4, 4, false, 32, 30, 31, 32, 0, {0}},
#elif defined __powerpc64__ && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    {EM_PPC64, 8, 0, {0x08, 0x00, 0xe0, 0x7f}, 4, 4, false, 32, 36, 1, 32, 0, {0}},
#elif defined __s390x__
    {EM_S390, 8, 27 * 8, {0x00, 0x01}, 2, 2, true, 1, 16, 15, 16, 2, {0}},
#elif defined __riscv && __riscv_xlen == 64
    {EM_RISCV, 8, 32 * 8, {0x02, 0x90}, 2, 2, false, 0, 1, 2, 32, 0, {0}},
#else
    {EM_NONE},
#endif
};
// clang-format on

static const struct machine *find(const struct arch *arch)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].elf_machine == arch->machine && machines[i].word_size == arch->pointer_size)
            return &machines[i];
    return NULL;
}

size_t machine_trap(const struct arch *arch, const uint8_t **bytes)
{
    const struct machine *machine = find(arch);

    *bytes = machine ? machine->trap : NULL;
    return machine ? machine->trap_size : 0;
}

bool machine_is_stack_pointer(const struct arch *arch, unsigned number)
{
    const struct machine *machine = find(arch);

    return machine && machine->stack_pointer == number;
}

static uint8_t *word_at(struct machine_state *state, int place)
{
    return (uint8_t *)state->raw + (size_t)place * state->machine->word_size;
}

static uint64_t get_word(struct machine_state *state, int place)
{
    return read_integer(word_at(state, place), state->machine->word_size,
                        __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

/* Every machine with short words is little-endian. */
static void set_word(struct machine_state *state, int place, uint64_t value)
{
    memcpy(word_at(state, place), &value, state->machine->word_size);
}

static int place_of(const struct machine *machine, unsigned number)
{
    return machine->first_place < 0 ? machine->places[number] : machine->first_place + (int)number;
}

/* On these, the kernel's struct pt_regs starts as the register set does. */
bool machine_has_uprobes(const struct arch *arch)
{
    return find(arch) == machines && !arch->big_endian &&
           (arch->machine == EM_X86_64 || arch->machine == EM_AARCH64);
}

int machine_uprobe_offset(int number)
{
    return 8 * (number == MACHINE_PC ? machines->pc_place : place_of(machines, number));
}

bool machine_get(struct machine_state *state, pid_t tid)
{
    struct iovec set = {state->raw, sizeof state->raw};

    *state = (struct machine_state){.tid = tid};
    if (ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &set) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].word_size && (!machines[i].set_size || machines[i].set_size == set.iov_len))
            state->machine = &machines[i];
    if (!state->machine)
        return false;
    state->raw_size = set.iov_len;
    state->pc = get_word(state, state->machine->pc_place);
    for (unsigned i = 0; i < state->machine->register_count; i++)
        state->registers[i] = get_word(state, place_of(state->machine, i));
    /* RISC-V keeps the pc where its zero register would be. */
    if (place_of(state->machine, 0) == state->machine->pc_place)
        state->registers[0] = 0;
    return true;
}

bool machine_is_native(const struct machine_state *state)
{
    return state->machine == machines;
}

uint16_t machine_elf(const struct machine_state *state)
{
    return state->machine->elf_machine;
}

size_t machine_word_size(const struct machine_state *state)
{
    return state->machine->word_size;
}

uint64_t machine_stack(const struct machine_state *state)
{
    return state->registers[state->machine->stack_pointer];
}

uint64_t machine_trap_address(const struct machine_state *state)
{
    return state->pc - (state->machine->stops_after_trap ? state->machine->trap_size : 0);
}

void machine_jump(struct machine_state *state, uint64_t address)
{
    set_word(state, state->machine->pc_place, address);
    ptrace(PTRACE_SETREGSET, state->tid, NT_PRSTATUS, &(struct iovec){state->raw, state->raw_size});
}

void machine_skip_nop(struct machine_state *state, size_t nop_size)
{
    uint64_t next = machine_trap_address(state) + nop_size;

    if (state->pc != next)
        machine_jump(state, next);
}

void machine_return(struct machine_state *state)
{
    const struct machine *machine = state->machine;
    uint64_t address = 0, stack = machine_stack(state);

    if (machine->return_place == ON_STACK) {
        memory_peek(state->tid, stack, &address, machine->word_size);
        set_word(state, place_of(machine, machine->stack_pointer), stack + machine->word_size);
    } else {
        address = get_word(state, machine->return_place);
    }
    machine_jump(state, address);
}

/* How a system call is made. */
static const struct convention {
    uint16_t elf_machine;
    uint8_t instruction[4];
    unsigned size;
    int number_place, result_place;
    int saved_number_place; /* which is -1 outside a call */
    uint8_t argument_places[6];
} conventions[] = {
    {EM_X86_64, {0x0f, 0x05}, 2, 10, 10, 15, {14, 13, 12, 7, 9, 8}},
    {EM_386, {0xcd, 0x80}, 2, 6, 6, 11, {0, 1, 2, 3, 4, 5}},
    {EM_AARCH64, {0x01, 0x00, 0x00, 0xd4}, 4, 8, 0, NOWHERE, {0, 1, 2, 3, 4, 5}},
};

static const struct convention *convention_of(const struct machine_state *state)
{
    for (size_t i = 0; i < COUNT_OF(conventions); i++)
        if (conventions[i].elf_machine == machine_elf(state))
            return &conventions[i];
    return NULL;
}

const uint8_t *machine_find_call(const struct machine_state *state, const uint8_t *code,
                                 size_t size)
{
    const struct convention *convention = convention_of(state);

    for (size_t at = 0; convention && at + convention->size <= size;
         at += state->machine->alignment)
        if (!memcmp(code + at, convention->instruction, convention->size))
            return code + at;
    return NULL;
}

bool machine_call_has_failed(struct machine_state *state)
{
    const struct convention *convention = convention_of(state);

    return convention && (int32_t)get_word(state, convention->result_place) == -EINTR;
}

bool machine_get_call(struct machine_state *state, struct syscall *call)
{
    const struct convention *convention = convention_of(state);

    if (convention->saved_number_place == NOWHERE)
        return false;
    call->elf_machine = convention->elf_machine;
    call->number = get_word(state, convention->saved_number_place);
    for (size_t i = 0; i < COUNT_OF(call->arguments); i++)
        call->arguments[i] = get_word(state, convention->argument_places[i]);
    return true;
}

void machine_make_call(struct machine_state *state, const struct syscall *call, uint64_t address)
{
    const struct convention *convention = convention_of(state);

    set_word(state, convention->number_place, call->number);
    for (size_t i = 0; i < COUNT_OF(call->arguments); i++)
        set_word(state, convention->argument_places[i], call->arguments[i]);
    /* A thread that has just branched may only land on a marked instruction. */
    if (convention->elf_machine == EM_AARCH64)
        set_word(state, ARM_STATE_PLACE, get_word(state, ARM_STATE_PLACE) & ~ARM_BRANCH_TYPE);
    machine_jump(state, address);
}

/* Of SVE's registers and SME's, at most one set is live. Its header says so. */
void machine_save_vectors(const struct machine_state *state, struct machine_vectors *vectors)
{
    static const int types[] = {ARM_SVE_SET, ARM_STREAMING_SET};

    vectors->size = 0;
    for (size_t i = 0; machine_elf(state) == EM_AARCH64 && i < COUNT_OF(types); i++) {
        struct iovec set = {vectors->bytes, sizeof vectors->bytes};

        if (ptrace(PTRACE_GETREGSET, state->tid, (long)types[i], &set) == 0 &&
            vectors->bytes[ARM_SET_FLAGS] & 1 &&
            read_integer(vectors->bytes, 4, false) > ARM_SET_HEADER) {
            vectors->type = types[i];
            vectors->size = set.iov_len;
            return;
        }
    }
}

void machine_restore(struct machine_state *state, struct machine_vectors *vectors)
{
    machine_jump(state, state->pc);
    if (vectors->size)
        ptrace(PTRACE_SETREGSET, state->tid, (long)vectors->type,
               &(struct iovec){vectors->bytes, vectors->size});
}

bool machine_call_succeeded(pid_t tid)
{
    struct machine_state state;

    return machine_get(&state, tid) && !get_word(&state, convention_of(&state)->result_place);
}

/* Only the result has changed a register. */
void machine_repeat_call(struct machine_state *state, const struct syscall *call)
{
    const struct convention *convention = convention_of(state);

    set_word(state, convention->result_place,
             convention->result_place == convention->number_place ? call->number
                                                                  : call->arguments[0]);
    machine_jump(state, state->pc - convention->size);
}

void machine_end_call(struct machine_state *state, int result, uint64_t pc)
{
    const struct convention *convention = convention_of(state);

    set_word(state, convention->result_place, (uint64_t)(int64_t)result);
    if (convention->saved_number_place != NOWHERE)
        set_word(state, convention->saved_number_place, UINT64_MAX);
    machine_jump(state, pc);
}

/* The kernel withdraws the counter if it finds that it drifts, or differs between CPUs. */
bool machine_has_counter(void)
{
#ifdef MACHINE_CLOCK_SOURCE
    AUTO_BUF sources = {0};
    AUTO_ERROR error = {0};

    return file_read("/sys/devices/system/clocksource/clocksource0/available_clocksource", 1 << 16,
                     &sources, &error) &&
           (text_starts_with(buf_text(&sources), MACHINE_CLOCK_SOURCE " ") ||
            strstr(buf_text(&sources), " " MACHINE_CLOCK_SOURCE " "));
#else
    return false;
#endif
}

uint64_t machine_read_counter(void)
{
    return machine_counter();
}

bool machine_has_thread_pointer(void)
{
#if defined __x86_64__
    return getauxval(AT_HWCAP2) & 2; /* HWCAP2_FSGSBASE */
#elif defined __AARCH64EL__
    return true;
#else
    return false;
#endif
}
