#include "base/libexec.h"

#include <stdlib.h>
#include <string.h>

#include "base/buf.h"

/* The way from one absolute directory to another. Both end in a slash. */
static void put_relative_path(struct buf *out, const char *from, const char *to)
{
    size_t common = 0;

    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/')
            common = i + 1;
    for (const char *at = from + common; *at; at++)
        if (at[0] == '/' && at[-1] != '/')
            buf_puts(out, "../");
    buf_puts(out, to + common);
}

char *libexec_find(const char *name)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    AUTO_BUF path = {0};

    if (!program)
        return NULL;

    size_t directory_length = strrchr(program, '/') + 1 - program;
    buf_append(&path, program, directory_length);
    buf_puts(&path, name);

    char *found = realpath(buf_text(&path), NULL);
    if (found)
        return found;
    buf_truncate(&path, directory_length);
    put_relative_path(&path, BINDIR "/", PKGLIBEXECDIR "/");
    buf_puts(&path, name);
    return realpath(buf_text(&path), NULL);
}
