/* usage: read-tree DIRECTORY... Reads the first bytes of each file below them, and no more. */
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static void read_directory(int parent, const char *name)
{
    DIR *directory = fdopendir(openat(parent, name, O_RDONLY | O_DIRECTORY));
    char start[64];

    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        int fd = entry->d_type == DT_REG ? openat(dirfd(directory), entry->d_name, O_RDONLY) : -1;

        if (fd >= 0 && (read(fd, start, sizeof start) < 0 || close(fd) != 0))
            _exit(1);
        if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") && strcmp(entry->d_name, ".."))
            read_directory(dirfd(directory), entry->d_name);
    }
    if (directory)
        closedir(directory);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        read_directory(AT_FDCWD, argv[i]);
    return 0;
}
