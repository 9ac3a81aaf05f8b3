/* usage: grow LIBRARY. With -DLIBRARY this is that library, which alone calls sbrk(). */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/sdt.h>
#include <unistd.h>

#ifdef LIBRARY
const char *grow(void)
{
    for (int i = 0; i < 160; i++)
        if (sbrk(8 << 20) == (void *)-1)
            return "sbrk failed";
    return "grown";
}
#else
int main(int argc, char **argv)
{
    /* As a displacement, the bytes after the site lead 1.1 GB up. No instruction there can move. */
    __asm__ volatile(STAP_PROBE_ASM(grow, start, ) "cld; cld; cld; rex.R cld");
    puts(((const char *(*)(void))dlsym(dlopen(argv[argc - 1], RTLD_NOW), "grow"))());
    return 0;
}
#endif
