/* Sites as other compilers and assembly programmers leave them, on x86-64. */
#include <stdio.h>
#include <sys/sdt.h>
#include <unistd.h>

int table[3] = {10, 20, 30};

static void fire(void)
{
    static const float single = 1.5f;
    volatile long on_stack = -9;
    const int *good = table, *bad = NULL;

    // clang-format off
    __asm__ volatile(STAP_PROBE_ASM(raw, variable, -4@4+table(%%rip)) : : : "memory");
    __asm__ volatile(STAP_PROBE_ASM(raw, parts, -1@%%ah 1@%%al -2@%%ax 8@%%rax) : : "a"(0x1fe80L));
    __asm__ volatile(STAP_PROBE_ASM(raw, indexed, -4@-4(%%rax,%%rcx,4)) : : "a"(good), "c"(3L));
    __asm__ volatile(STAP_PROBE_ASM(raw, stack, -8@%0 -4@$-7) : : "m"(on_stack));
    __asm__ volatile(STAP_PROBE_ASM(raw, real, 4f@(%%rax)) : : "a"(&single));
    __asm__ volatile(STAP_PROBE_ASM(raw, fault, -4@(%%rax) -4@$5) : : "a"(bad));
    __asm__ volatile(STAP_PROBE_ASM(raw, unknown, 8f@%%xmm0 -4@$6) : :);
    // clang-format on
}

/* With an argument, it goes on until there is a file named "stop". */
int main(int argc, char **argv)
{
    if (argv[1])
        fclose(fopen("ready", "w"));
    do
        fire();
    while (argc > 1 && usleep(2000) == 0 && access("stop", F_OK) != 0);
    return 0;
}
