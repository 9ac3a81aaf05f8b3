/* A probe whose one argument is written as OPERAND, and is 42 in each form that the tests use. */
#include <sys/sdt.h>

long global = 42;

int main(void)
{
    long local[] = {1, 42, 42, 42};

    __asm__ volatile("movq %%rax, %%xmm1\nmovq %%rax, %%r9\n" STAP_PROBE_ASM(app, probe, OPERAND)
                     :
                     : "a"(42L), "b"(local + 1), "c"(1L), "d"(0x2a00L)
                     : "memory", "xmm1", "r9");
    return 0;
}
