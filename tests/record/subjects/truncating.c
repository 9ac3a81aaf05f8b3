/* Preloaded into sdtkit, it cuts the file $TRUNCATED to one page as sdtkit starts to parse it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void *elf_memory(char *bytes, size_t size)
{
    void *(*original)(char *, size_t) = dlsym(RTLD_NEXT, "elf_memory");
    const char *path = getenv("TRUNCATED");
    struct stat file;

    if (stat(path, &file) == 0 && (size_t)file.st_size == size && truncate(path, 4096) != 0)
        abort();
    return original(bytes, size);
}
