#include "record/arch/machine.h"

#include <elf.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "base/file.h"
#include "record/proc.h"

enum {
    ON_STACK = -1,
};

/* Places are counted in words of the NT_PRSTATUS register set. */
struct machine {
    uint16_t elf_machine;
    unsigned word_size;
    size_t set_size;
    uint8_t trap[MACHINE_MAX_TRAP];
    unsigned trap_size;
    unsigned nop_size; /* 0 if it may be compressed, as on RISC-V */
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
    {EM_S390, 8, 27 * 8, {0x00, 0x01}, 2, 4, true, 1, 16, 15, 16, 2, {0}},
#elif defined __riscv && __riscv_xlen == 64
    {EM_RISCV, 8, 32 * 8, {0x02, 0x90}, 2, 0, false, 0, 1, 2, 32, 0, {0}},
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

uint64_t machine_trap_address(const struct machine_state *state)
{
    return state->pc - (state->machine->stops_after_trap ? state->machine->trap_size : 0);
}

void machine_jump(struct machine_state *state, uint64_t address)
{
    set_word(state, state->machine->pc_place, address);
    ptrace(PTRACE_SETREGSET, state->tid, NT_PRSTATUS, &(struct iovec){state->raw, state->raw_size});
}

void machine_skip_nop(struct machine_state *state, const uint8_t *nop)
{
    unsigned size = state->machine->nop_size ? state->machine->nop_size : (*nop & 3) == 3 ? 4 : 2;

    if (state->pc != machine_trap_address(state) + size)
        machine_jump(state, machine_trap_address(state) + size);
}

void machine_return(struct machine_state *state)
{
    const struct machine *machine = state->machine;
    uint64_t address = 0, stack = state->registers[machine->stack_pointer];

    if (machine->return_place == ON_STACK) {
        memory_peek(state->tid, stack, &address, machine->word_size);
        set_word(state, place_of(machine, machine->stack_pointer), stack + machine->word_size);
    } else {
        address = get_word(state, machine->return_place);
    }
    machine_jump(state, address);
}

/* Other processors have lost the call's number or its first argument when the thread stops. */
static const struct waiting_call {
    uint16_t elf_machine;
    uint8_t number_place, result_place, timeout_place;
    unsigned number;
    enum {
        TIMEOUT_NONE,
        TIMEOUT_MILLISECONDS,
        TIMEOUT_IN_MEMORY
    } timeout;
} waiting_calls[] = {
    {EM_X86_64, 15, 10, 7, 232, TIMEOUT_MILLISECONDS}, /* epoll_wait */
    {EM_X86_64, 15, 10, 7, 281, TIMEOUT_MILLISECONDS}, /* epoll_pwait */
    {EM_X86_64, 15, 10, 7, 441, TIMEOUT_IN_MEMORY},    /* epoll_pwait2 */
    {EM_X86_64, 15, 10, 12, 128, TIMEOUT_IN_MEMORY},   /* rt_sigtimedwait */
    {EM_X86_64, 15, 10, 7, 220, TIMEOUT_IN_MEMORY},    /* semtimedop */
    {EM_X86_64, 15, 10, 0, 65, TIMEOUT_NONE},          /* semop */
    {EM_386, 11, 6, 3, 256, TIMEOUT_MILLISECONDS},     /* epoll_wait */
    {EM_386, 11, 6, 3, 319, TIMEOUT_MILLISECONDS},     /* epoll_pwait */
};

static const struct waiting_call *find_waiting_call(struct machine_state *state)
{
    for (size_t i = 0; i < COUNT_OF(waiting_calls); i++) {
        const struct waiting_call *call = &waiting_calls[i];

        if (call->elf_machine == state->machine->elf_machine &&
            call->number == get_word(state, call->number_place))
            return call;
    }
    return NULL;
}

bool machine_get_wait(struct machine_state *state, struct machine_wait *wait)
{
    const struct waiting_call *call = find_waiting_call(state);

    if (!call)
        return false;
    wait->result = (int32_t)get_word(state, call->result_place);
    wait->timeout = call->timeout == TIMEOUT_NONE ? 0 : get_word(state, call->timeout_place);
    /* One in the program's memory cannot be shortened. */
    return call->timeout != TIMEOUT_IN_MEMORY || !wait->timeout;
}

void machine_set_wait(struct machine_state *state, const struct machine_wait *wait)
{
    const struct waiting_call *call = find_waiting_call(state);

    set_word(state, call->result_place, (uint64_t)(int64_t)wait->result);
    if (call->timeout == TIMEOUT_MILLISECONDS)
        set_word(state, call->timeout_place, wait->timeout);
    machine_jump(state, state->pc);
}

void machine_end_wait(struct machine_state *state, int32_t result)
{
    const struct waiting_call *call = find_waiting_call(state);

    set_word(state, call->result_place, (uint64_t)(int64_t)result);
    set_word(state, call->number_place, UINT64_MAX);
    machine_jump(state, state->pc);
}

#ifdef __x86_64__
/* The kernel withdraws the counter if it finds that it drifts, or differs between CPUs. */
bool machine_has_counter(void)
{
    AUTO_BUF sources = {0};
    AUTO_ERROR error = {0};

    return file_read("/sys/devices/system/clocksource/clocksource0/available_clocksource", 1 << 16,
                     &sources, &error) &&
           (!strncmp(buf_text(&sources), "tsc ", 4) || strstr(buf_text(&sources), " tsc "));
}

uint64_t machine_read_counter(void)
{
    return __builtin_ia32_rdtsc();
}

bool machine_has_thread_pointer(void)
{
    return getauxval(AT_HWCAP2) & 2; /* HWCAP2_FSGSBASE */
}
#else
bool machine_has_counter(void)
{
    return false;
}

uint64_t machine_read_counter(void)
{
    return 0;
}

bool machine_has_thread_pointer(void)
{
    return false;
}
#endif
