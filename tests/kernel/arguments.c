/* Makes system calls whose paths are in a page that it never touches, at a bad address, or long. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The kernel maps the pages around a fault too, so the text is far from any other. */
static const struct {
    char before[1 << 17], text[16], after[1 << 17];
} untouched = {"", "never-read", ""};

int main(void)
{
    static char long_path[4000];

    memset(long_path, 'x', sizeof long_path - 1);
    open(untouched.text, O_RDONLY);
    renameat(5, "from", AT_FDCWD, long_path);
    unlink((const char *)8);
    dup2(2, 77);
    execl("/bin/true", "true", "two words", "last", (char *)NULL);
    return 1;
}
