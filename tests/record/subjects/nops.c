/* Sites on each form of x86-64 nop, and on instructions that are no nops. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The instruction after the site counts, so one that is skipped or run twice shows. */
#define SITE(name, number, bytes)                                                                  \
    do {                                                                                           \
        __asm__ volatile("1: .byte " bytes "\nlea 1(%%rax), %%rax\n"                               \
                         ".pushsection .note.stapsdt,\"\",@note\n.balign 4\n"                      \
                         ".long 8, 3f-2f, 3\n.asciz \"stapsdt\"\n2: .quad 1b, 0, 0\n"              \
                         ".asciz \"nop\", \"" #name "\", \"-4@$" #number "\"\n"                    \
                         "3: .balign 4\n.popsection"                                               \
                         : "+a"(count)                                                             \
                         :                                                                         \
                         : "r8");                                                                  \
        expected++;                                                                                \
    } while (0)

static __attribute__((noinline)) void fire(void)
{
    long count = 0, expected = 0;

    SITE(any, 1, "0x0f, 0x1f, 0x44, 0, 0");
    SITE(any, 2, "0x66, 0x0f, 0x1f, 0x44, 0, 0");
    SITE(any, 3, "0x0f, 0x1f, 0x80, 0, 0, 0, 0");
    SITE(any, 4, "0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0");
    SITE(any, 5, "0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0");
#ifndef WITHOUT_PREFIXES /* that some kernels refuse to put a uprobe on */
    SITE(any, 6, "0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0");
    SITE(any, 7, "0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0");
    SITE(any, 8, "0x66, 0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0");
    SITE(any, 9, "0x66, 0x66, 0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0");
    SITE(any, 10, "0x66, 0x66, 0x66, 0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0");
    SITE(any, 11, "0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0");
    SITE(any, 12, "0x48, 0x0f, 0x1f, 0x44, 0, 0");
    SITE(any, 13, "0x0f, 0x1f, 0x84, 0xcc, 0xcc, 0xcc, 0xcc, 0xcc");
    SITE(any, 14, "0x90, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0");
#endif
#ifndef ONLY_LONG_NOPS
    SITE(any, 15, "0x90");
    SITE(any, 16, "0x66, 0x90");
    SITE(any, 17, "0x66, 0x66, 0x90");
    SITE(any, 18, "0x0f, 0x1f, 0");
    SITE(any, 19, "0x0f, 0x1f, 0xc0");
    SITE(any, 20, "0x0f, 0x1f, 0x40, 0");
    SITE(any, 21, "0x0f, 0x1f, 0x05, 0xcc, 0xcc, 0xcc, 0xcc");
    SITE(any, 22, "0x0f, 0x1f, 0x04, 0x25, 0xcc, 0xcc, 0xcc, 0xcc");

    SITE(none, 0, "0x48, 0xff, 0xc0"); /* inc %rax */
    expected++;
    SITE(none, 0, "0x66, 0xff, 0xc0"); /* inc %ax */
    expected++;
    SITE(none, 0, "0x49, 0x90, 0x49, 0x90"); /* xchg %rax, %r8, twice */
    SITE(none, 0, "0xf3, 0x90");             /* pause */
#endif
    if (count != expected)
        abort();
}

/* With an argument, it goes on until there is a file named "stop". */
int main(int argc, char **argv)
{
    if (argv[1]) {
        FILE *ready = fopen("ready", "w");

        fprintf(ready, "%d\n", getpid());
        fclose(ready);
    }
    do
        fire();
    while (argc > 1 && access("stop", F_OK) != 0);
    fire();
    return 0;
}
