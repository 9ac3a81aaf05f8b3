#include "runtime/filter.h"

#include <stdbool.h>

static uint32_t calculate(unsigned operation, uint32_t left, uint32_t right)
{
    switch (operation) {
    case BPF_ADD:
        return left + right;
    case BPF_SUB:
        return left - right;
    case BPF_MUL:
        return left * right;
    case BPF_DIV:
        return left / right;
    case BPF_AND:
        return left & right;
    case BPF_OR:
        return left | right;
    case BPF_XOR:
        return left ^ right;
    case BPF_LSH:
        return left << right % 32;
    case BPF_RSH:
        return left >> right % 32;
    default:
        return -left;
    }
}

static uint32_t jump_length(const struct sock_filter *step, uint32_t left, uint32_t right)
{
    switch (BPF_OP(step->code)) {
    case BPF_JA:
        return step->k;
    case BPF_JEQ:
        return left == right ? step->jt : step->jf;
    case BPF_JGT:
        return left > right ? step->jt : step->jf;
    case BPF_JGE:
        return left >= right ? step->jt : step->jf;
    default:
        return left & right ? step->jt : step->jf;
    }
}

static uint32_t load(const struct sock_filter *step, const uint32_t *scratch,
                     const struct seccomp_data *call)
{
    uint32_t word = 0;

    switch (BPF_MODE(step->code)) {
    case BPF_ABS:
        if (step->k <= sizeof *call - sizeof word)
            __builtin_memcpy(&word, (const char *)call + step->k, sizeof word);
        return word;
    case BPF_MEM:
        return scratch[step->k % BPF_MEMWORDS];
    case BPF_LEN:
        return sizeof *call;
    default:
        return step->k;
    }
}

uint32_t filter_run(const struct sock_filter *program, size_t length,
                    const struct seccomp_data *call)
{
    uint32_t a = 0, x = 0, scratch[BPF_MEMWORDS] = {0};

    /* Jumps only go forward. */
    for (uint64_t at = 0; at < length; at++) {
        const struct sock_filter *step = &program[at];
        uint32_t operand = BPF_SRC(step->code) == BPF_X ? x : step->k;

        switch (BPF_CLASS(step->code)) {
        case BPF_LD:
            a = load(step, scratch, call);
            break;
        case BPF_LDX:
            x = load(step, scratch, call);
            break;
        case BPF_ST:
        case BPF_STX:
            scratch[step->k % BPF_MEMWORDS] = BPF_CLASS(step->code) == BPF_ST ? a : x;
            break;
        case BPF_ALU:
            if (BPF_OP(step->code) == BPF_DIV && !operand)
                return SECCOMP_RET_KILL_THREAD;
            a = calculate(BPF_OP(step->code), a, operand);
            break;
        case BPF_JMP:
            at += jump_length(step, a, operand);
            break;
        case BPF_RET:
            return BPF_RVAL(step->code) == BPF_A ? a : step->k;
        default:
            a = x = BPF_MISCOP(step->code) == BPF_TAX ? a : x;
        }
    }
    return SECCOMP_RET_KILL_THREAD;
}
