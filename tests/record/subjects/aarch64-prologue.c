/*
 * Built static, with a prctl() of its own that starts with the instructions START. They must do the
 * same once a hook has taken the place of one. Prints its results, and then its first instructions.
 */
#include <stdio.h>

#include "app.h"

long seven = 7;

long prctl(long);
// clang-format off
__asm__(".text\n"
        ".globl prctl\n"
        ".type prctl, %function\n"
        "prctl:\n" START "\n"
        "ret\n"
        "1: add x0, x0, 100\n"
        "ret");
// clang-format on

int main(void)
{
    long (*volatile function)(long) = prctl;
    const unsigned *code = (const unsigned *)function;

    APP_TICK(0, 0);
    printf("%ld %ld %ld\n%08x %08x\n", function(0), function(1), function(2), code[0], code[1]);
    return 0;
}
