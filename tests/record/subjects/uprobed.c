/*
 * usage: uprobed PLUGIN OFFSET ACTION...
 * Plays another tracer. "attach" puts a counting uprobe for this process at that offset of the
 * plugin's file, and "attach-all" one for whoever loads the file. "restore" writes the file's bytes
 * back there, which undoes a patch whatever the kernel does about uprobes.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int attach(const char *path, long offset, pid_t pid, int cpu)
{
    struct perf_event_attr event = {.size = sizeof event, .config1 = (long)path, .config2 = offset};
    FILE *type = fopen("/sys/bus/event_source/devices/uprobe/type", "r");

    if (!type || fscanf(type, "%u", &event.type) != 1)
        err(77, "find the uprobe source");

    int uprobe = (int)syscall(SYS_perf_event_open, &event, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (uprobe < 0)
        err(77, "set a uprobe");
    return uprobe;
}

static void restore(void *plugin, const char *path, long offset)
{
    Dl_info file;

    dladdr(dlsym(plugin, "plugin_call"), &file);

    char *page = (char *)file.dli_fbase + (offset & -4096);
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
    if (pread(open(path, O_RDONLY), (char *)file.dli_fbase + offset, 10, offset) != 10)
        abort();
    mprotect(page, 4096, PROT_READ | PROT_EXEC);
}

static void fire(void *plugin)
{
    void (*call)(int) = dlsym(plugin, "plugin_call");

    for (int i = 0; i < 100; i++)
        call(i);
}

static void print_count(int uprobe)
{
    long long count;

    if (read(uprobe, &count, sizeof count) == sizeof count)
        dprintf(1, "%lld\n", count);
}

int main(int argc, char **argv)
{
    void *plugin = NULL;
    int uprobe = -1;

    for (int i = 3; i < argc; i++) {
        const char *action = argv[i];

        if (!strcmp(action, "attach"))
            uprobe = attach(argv[1], atol(argv[2]), 0, -1);
        else if (!strcmp(action, "attach-all"))
            uprobe = attach(argv[1], atol(argv[2]), -1, 0);
        else if (!strcmp(action, "restore"))
            restore(plugin, argv[1], atol(argv[2]));
        else if (!strcmp(action, "load"))
            plugin = dlopen(argv[1], RTLD_NOW);
        else if (!strcmp(action, "fire"))
            fire(plugin);
        else if (!strcmp(action, "count"))
            print_count(uprobe);
        else if (!strcmp(action, "unload"))
            dlclose(plugin);
        else if (!strcmp(action, "exec"))
            execlp("true", "true", NULL);
        else if (!strcmp(action, "sleep"))
            sleep(1);
        else if (!strcmp(action, "die"))
            raise(SIGKILL);
    }
    return 0;
}
