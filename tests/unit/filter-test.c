/* The agent's reading of seccomp filters, against the kernel's. */
#include "unit.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "runtime/filter.h"

enum {
    PROGRAMS = 300,
    CALLS = 20,
    BODY = 24,
    WORDS = 3,
    NO_FILTERS = 77,
};

#define PICK(choices) (choices)[random() % COUNT_OF(choices)]

static uint32_t any_number(void)
{
    return random() % 2 ? random() % 4 : random() * 3;
}

/* `left` is how many steps may be jumped over. */
static struct sock_filter any_step(unsigned left)
{
    static const uint16_t sums[] = {BPF_ADD, BPF_SUB, BPF_MUL, BPF_AND, BPF_OR, BPF_XOR};
    static const uint16_t by_constant[] = {BPF_DIV, BPF_LSH, BPF_RSH};
    static const uint16_t tests[] = {BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET};
    static const uint16_t with_scratch[] = {BPF_LD | BPF_MEM, BPF_LDX | BPF_MEM, BPF_ST, BPF_STX};
    static const uint16_t others[] = {BPF_LD | BPF_IMM,  BPF_LDX | BPF_IMM,  BPF_LD | BPF_LEN,
                                      BPF_LDX | BPF_LEN, BPF_MISC | BPF_TAX, BPF_MISC | BPF_TXA,
                                      BPF_ALU | BPF_NEG};
    uint16_t source = random() % 2 ? BPF_X : BPF_K;
    unsigned reach = (left < 3 ? left : 3) + 1;
    const struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, args) + 4 * (random() % 4)),
        BPF_STMT(BPF_ALU | PICK(sums) | source, any_number()),
        BPF_STMT(BPF_ALU | PICK(by_constant), 1 + random() % 31),
        BPF_STMT(PICK(with_scratch), random() % WORDS),
        BPF_STMT(PICK(others), any_number()),
        BPF_STMT(BPF_JMP | BPF_JA, random() % reach),
        BPF_JUMP(BPF_JMP | PICK(tests) | source, any_number(), random() % reach, random() % reach),
    };

    return PICK(steps);
}

/* The program makes getppid() fail, with an error that depends on its arguments. */
static size_t make_program(struct sock_filter *program)
{
    static const struct sock_filter head[] = {
        BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_getppid, 1, 0),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    static const struct sock_filter tail[] = {
        BPF_STMT(BPF_ALU | BPF_ADD | BPF_X, 0),
        BPF_STMT(BPF_ALU | BPF_MUL, 0x9e3779b1),
        BPF_STMT(BPF_ALU | BPF_RSH, 22),
        BPF_STMT(BPF_ALU | BPF_OR, SECCOMP_RET_ERRNO | 1024),
        BPF_STMT(BPF_RET | BPF_A, 0),
    };
    size_t length = 0;

    for (size_t i = 0; i < COUNT_OF(head); i++)
        program[length++] = head[i];
    for (uint32_t i = 0; i < WORDS; i++)
        program[length++] = (struct sock_filter)BPF_STMT(BPF_ST, i);
    for (unsigned left = BODY; left--;)
        program[length++] = any_step(left);
    for (size_t i = 0; i < COUNT_OF(tail); i++)
        program[length++] = tail[i];
    return length;
}

static int compare_with_kernel(struct sock_filter *program, size_t length)
{
    if (prctl(PR_GET_SECCOMP) < 0)
        return NO_FILTERS;
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){length, program}) != 0)
        return 2;
    for (int i = 0; i < CALLS; i++) {
        unsigned long first = any_number(), second = (uint64_t)any_number() << 32 | any_number();
        struct seccomp_data call = {SYS_getppid, .args = {first, second}};

        if (syscall(SYS_getppid, first, second) != -1 ||
            filter_run(program, length, &call) != (SECCOMP_RET_ERRNO | (unsigned)errno))
            return 1;
    }
    return 0;
}

static void random_filters_give_the_kernels_verdict(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= PROGRAMS; seed++) {
        struct sock_filter program[2 * BODY];
        int status;

        srandom(seed);

        size_t length = make_program(program);
        pid_t child = fork();
        if (!child)
            _exit(compare_with_kernel(program, length));
        assert_int_equal(waitpid(child, &status, 0), child);
        if (status == W_EXITCODE(NO_FILTERS, 0)) {
            print_message("the kernel has no seccomp\n");
            skip();
        }
        if (status)
            fail_msg("seed %u gave status %#x", seed, status);
    }
}

/* The agent reads a filter before the kernel has checked it. */
static void a_malformed_filter_is_read_within_bounds(void **state)
{
    const struct seccomp_data call = {0};
    struct sock_filter program[8];

    (void)state;
    srandom(1);
    for (int round = 0; round < 100000; round++) {
        for (size_t i = 0; i < COUNT_OF(program); i++) {
            program[i] = (struct sock_filter){random(), random() % 9, random() % 9, any_number()};
            program[i].code += BPF_CLASS(program[i].code) == BPF_RET;
        }
        assert_int_equal(filter_run(program, COUNT_OF(program), &call), SECCOMP_RET_KILL_THREAD);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_filters_give_the_kernels_verdict),
        cmocka_unit_test(a_malformed_filter_is_read_within_bounds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
