/* Strings that come with their length. counted.txt has what a tracer must see. */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "counted.h"

static void fire(const char *long_text, const char *page_end)
{
    static char line[] = "keySECRET";

    CACHE_GET(line, 3);
    CACHE_GET(line, 0);
    CACHE_GET(line, -1);
    CACHE_GET(line, -5);
    CACHE_GET(NULL, 0);
    CACHE_GET(NULL, 2);
    CACHE_GET("short", 1 << 30);
    CACHE_GET(page_end - 4, 4);
    CACHE_GET(long_text, 255);
    CACHE_GET(long_text, 256);
    CACHE_GET(long_text, 4096);
    CACHE_GET(long_text, 4097);
    CACHE_PUT(3, line);
    CACHE_OPEN("whole", 1);
    CACHE_WIDE(line, 2, "after");
}

/* With an argument, it goes on until there is a file named "stop". */
int main(int argc, char **argv)
{
    size_t size = 2 * (size_t)sysconf(_SC_PAGESIZE);
    char *text = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    memset(text, 'x', size);
    memset(text + size - 4, 'e', 4);
    mprotect(text + size, size, PROT_NONE);
    if (argv[1])
        fclose(fopen("ready", "w"));
    do
        fire(text, text + size);
    while (argc > 1 && usleep(2000) == 0 && access("stop", F_OK) != 0);
    return 0;
}
