#include "record/uprobes/loads.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    MINOR_BITS = 20, /* in the kernel's own form of a device number */
};

char *load_path(const struct load *load)
{
    const char *end = load->names + load->names_size % RECORD_PATH_SIZE;
    char *path = xstrdup("");

    for (const char *name = load->names; name < end; name += strnlen(name, end - name) + 1) {
        AUTO_FREE char *rest = path;

        path = xasprintf("/%.*s%s", (int)(end - name), name, rest);
    }
    return path;
}

/* A deleted file's inode number is soon reused, so the size must be the same too. */
static bool is_loaded_file(const struct load *load, const struct stat *status)
{
    dev_t device = makedev(load->device >> MINOR_BITS, load->device % (1 << MINOR_BITS));

    if (!S_ISREG(status->st_mode))
        return false;
    if (status->st_ino != load->inode || (uint64_t)status->st_size != load->size)
        return false;
    /* btrfs and overlayfs have no device, and stat() gives other numbers than the kernel. */
    return status->st_dev == device || !major(device) || !major(status->st_dev);
}

static bool leads_to_load(const char *name, const void *load)
{
    struct stat status;

    return stat(name, &status) == 0 && is_loaded_file(load, &status);
}

/* Frees `name`, which may be NULL. */
static int open_if_loaded(const struct load *load, char *name)
{
    int file = name ? open(name, O_PATH | O_CLOEXEC) : -1;
    struct stat status;

    free(name);
    if (file < 0 || (fstat(file, &status) == 0 && is_loaded_file(load, &status)))
        return file;
    close(file);
    return -1;
}

int load_open(const struct load *load, const char *path, const pid_list *relatives)
{
    pid_t pid = (pid_t)load->pid;
    int file = open_if_loaded(load, xasprintf("/proc/%d/root%s", pid, path));

    VEC_EACH (relative, relatives)
        if (file < 0)
            file = open_if_loaded(load, xasprintf("/proc/%d/root%s", *relative, path));
    if (file < 0)
        file = open_if_loaded(load, xstrdup(path));

    /* A file that has no name is not in the memory map yet if the process is still loading it. */
    if (file < 0)
        file = open_if_loaded(load, xasprintf("/proc/%d/exe", pid));
    if (file < 0)
        file = open_if_loaded(load, proc_find_descriptor(pid, leads_to_load, load));
    return file;
}
