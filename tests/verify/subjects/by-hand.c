/* A site whose note is written without <sys/sdt.h>, as other languages and libraries write theirs.
 */
#ifndef NAME
#define NAME "start"
#endif
#ifndef BASE
#define BASE "_.stapsdt.base"
#endif

int main(int argc, char **argv)
{
    (void)argv;
    __asm__ volatile("10: nop\n"
                     ".pushsection .note.stapsdt, \"\", %%note\n"
                     ".balign 4\n"
                     ".4byte 8, 12f - 11f, 3\n"
                     ".asciz \"stapsdt\"\n"
                     "11: .dc.a 10b, " BASE ", 0\n"
                     ".asciz \"app\", \"" NAME "\", \"-4@%0\"\n"
                     "12: .balign 4\n"
                     ".popsection"
                     :
                     : "r"(argc));
    return 0;
}
