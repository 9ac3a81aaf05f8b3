#include "record/process/proc.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kcmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/order.h"

enum {
    READ_SIZE = 8192,
};

struct proc_path {
    char text[64];
};

static struct proc_path path_of(pid_t pid, const char *name)
{
    struct proc_path path;

    snprintf(path.text, sizeof path.text, "/proc/%d/%s", pid, name);
    return path;
}

size_t raise_descriptor_limit(void)
{
    struct rlimit files = {0};

    getrlimit(RLIMIT_NOFILE, &files);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) != 0)
        return files.rlim_cur;
    return files.rlim_max;
}

void close_pointee(const int *fd)
{
    int saved = errno;

    if (*fd >= 0)
        close(*fd);
    errno = saved;
}

bool proc_read(pid_t pid, const char *name, struct buf *text)
{
    AUTO_CLOSE fd = open(path_of(pid, name).text, O_RDONLY | O_CLOEXEC);
    ssize_t size = -1;

    buf_truncate(text, 0);
    while (fd >= 0 && (size = read(fd, buf_reserve(text, READ_SIZE), READ_SIZE)) > 0)
        buf_commit(text, size);
    return size == 0;
}

static const char *field(const struct buf *text, const char *label)
{
    const char *at = strstr(buf_text(text), label);

    return at ? at + strlen(label) : "";
}

/* The number in a column of the line, or in its last. */
static uint64_t column(const char *line, unsigned index, int base)
{
    uint64_t value = 0;

    for (char *end; *line && *line != '\n'; line = end) {
        value = strtoull(line, &end, base);
        if (end == line || index-- == 0)
            break;
    }
    return value;
}

/* The line has the real, effective and saved ids. */
static bool has_one_id(const char *line)
{
    return column(line, 0, 10) == column(line, 1, 10) && column(line, 1, 10) == column(line, 2, 10);
}

bool proc_status(pid_t pid, struct proc_status *status)
{
    AUTO_BUF text = {0};
    bool is_read = proc_read(pid, "status", &text);
    const char *name = field(&text, "Name:\t");
    const char *users = field(&text, "\nUid:"), *groups = field(&text, "\nGid:");

    *status = (struct proc_status){
        .state = *field(&text, "\nState:\t"),
        .pid = (pid_t)column(field(&text, "\nTgid:"), 0, 10),
        .parent = (pid_t)column(field(&text, "\nPPid:"), 0, 10),
        .tracer = (pid_t)column(field(&text, "\nTracerPid:"), 0, 10),
        .own_tid = (pid_t)column(field(&text, "\nNSpid:"), -1, 10),
        .real_user = column(users, 0, 10),
        .user = column(users, 1, 10),
        .group = column(groups, 1, 10),
        .is_privileged =
            !has_one_id(users) || !has_one_id(groups) || column(field(&text, "\nCapPrm:"), 0, 16),
        .confinement = column(field(&text, "\nSeccomp_filters:"), 0, 10) +
                       column(field(&text, "\nSeccomp:"), 0, 10),
        .has_memory = *field(&text, "\nVmSize:"),
        .pending_signals = column(field(&text, "\nSigPnd:"), 0, 16),
        .blocked_signals = column(field(&text, "\nSigBlk:"), 0, 16),
        .ignored_signals = column(field(&text, "\nSigIgn:"), 0, 16),
        .caught_signals = column(field(&text, "\nSigCgt:"), 0, 16),
    };
    if (!status->own_tid)
        status->own_tid = pid;
    snprintf(status->name, sizeof status->name, "%.*s", (int)strcspn(name, "\n"), name);
    return is_read;
}

const struct proc_status *proc_own_status(void)
{
    static struct proc_status own;

    if (!own.pid)
        proc_status(getpid(), &own);
    return &own;
}

void proc_name(pid_t pid, char name[16])
{
    AUTO_BUF text = {0};

    proc_read(pid, "comm", &text);
    snprintf(name, 16, "%.*s", text.length ? (int)text.length - 1 : 0, buf_text(&text));
}

void proc_command(pid_t pid, struct buf *text)
{
    if (!proc_read(pid, "cmdline", text))
        buf_truncate(text, 0);
    for (size_t i = 0; i + 1 < text->length; i++)
        text->data[i] = (char)(text->data[i] ? text->data[i] : ' ');
}

bool proc_is_alive(pid_t tid)
{
    return tid > 0 && (kill(tid, 0) == 0 || errno != ESRCH);
}

bool proc_has_exited(pid_t tid)
{
    struct proc_status status;

    return proc_status(tid, &status) ? !status.has_memory : !proc_is_alive(tid);
}

/* The link's text names the namespace, and is far cheaper than what it leads to. */
bool proc_shares_ipc(pid_t pid)
{
    static char ours[32];
    char theirs[sizeof ours] = "";

    if (!*ours && readlink("/proc/self/ns/ipc", ours, sizeof ours - 1) < 0)
        return true; /* the kernel has no such namespaces */
    return readlink(path_of(pid, "ns/ipc").text, theirs, sizeof theirs - 1) > 0 &&
           !strcmp(theirs, ours);
}

/* To kcmp(), all threads without memory have the same. */
bool proc_shares_memory(pid_t tid, pid_t other)
{
    return syscall(SYS_kcmp, tid, other, KCMP_VM, 0, 0) == 0 && !proc_has_exited(other);
}

/* Fields are numbered as in proc(5). The fourth follows ") S". */
static uint64_t stat_field(const struct buf *text, unsigned number)
{
    const char *name_end = strrchr(buf_text(text), ')');

    return name_end && strlen(name_end) > 3 ? column(name_end + 3, number - 4, 10) : 0;
}

struct prctl_mm_map proc_memory_bounds(pid_t pid)
{
    AUTO_BUF text = {0};

    proc_read(pid, "stat", &text);
    return (struct prctl_mm_map){
        .start_code = stat_field(&text, 26),
        .end_code = stat_field(&text, 27),
        .start_stack = stat_field(&text, 28),
        .start_data = stat_field(&text, 45),
        .end_data = stat_field(&text, 46),
        .start_brk = stat_field(&text, 47),
        .brk = stat_field(&text, 47),
        .arg_start = stat_field(&text, 48),
        .arg_end = stat_field(&text, 49),
        .env_start = stat_field(&text, 50),
        .env_end = stat_field(&text, 51),
        .exe_fd = -1,
    };
}

int proc_zombie_status(pid_t pid)
{
    AUTO_BUF text = {0};

    proc_read(pid, "stat", &text);
    return (int)stat_field(&text, 52);
}

struct proc_auxiliary proc_auxiliary(pid_t pid)
{
    AUTO_CLOSE fd = open(path_of(pid, "auxv").text, O_RDONLY | O_CLOEXEC);
    struct proc_auxiliary auxiliary = {0, true};
    Elf64_auxv_t entries[64];
    ssize_t size = read(fd, entries, sizeof entries);

    for (ssize_t i = 0; i < size / (ssize_t)sizeof *entries; i++) {
        if (entries[i].a_type == AT_SYSINFO_EHDR)
            auxiliary.vdso = entries[i].a_un.a_val;
        else if (entries[i].a_type == AT_SECURE)
            auxiliary.is_secure = entries[i].a_un.a_val;
    }
    return auxiliary;
}

char *proc_find_descriptor(pid_t pid, bool (*test)(const char *path, const void *context),
                           const void *context)
{
    DIR *directory = opendir(path_of(pid, "fd").text);
    char *path = NULL;

    for (const struct dirent *entry; directory && !path && (entry = readdir(directory));) {
        path = xasprintf("/proc/%d/fd/%s", pid, entry->d_name);
        if (!test(path, context)) {
            free(path);
            path = NULL;
        }
    }
    if (directory)
        closedir(directory);
    return path;
}

static void list_numbers(const char *path, pid_list *list)
{
    DIR *directory = opendir(path);

    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);

        if (id > 0)
            VEC_PUSH(list, id);
    }
    if (directory)
        closedir(directory);
}

void proc_threads(pid_t pid, pid_list *threads)
{
    list_numbers(path_of(pid, "task").text, threads);
}

/* Not every kernel has /proc/PID/task/TID/children. */
void proc_all(pid_list *processes)
{
    list_numbers("/proc", processes);
}

bool pid_list_has(const pid_list *list, pid_t pid)
{
    VEC_EACH (each, list)
        if (*each == pid)
            return true;
    return false;
}

static void add_descendants(const pid_list *roots, pid_list *processes)
{
    pid_list all = {0}, parents = {0};
    struct proc_status status;
    size_t next = processes->count;

    proc_all(&all);
    VEC_EACH (each, &all) {
        pid_t parent =
            !pid_list_has(roots, *each) && proc_status(*each, &status) ? status.parent : 0;

        if (pid_list_has(roots, parent))
            VEC_PUSH(processes, *each);
        VEC_PUSH(&parents, parent);
    }
    for (; next < processes->count; next++) {
        for (size_t i = 0; i < parents.count; i++)
            if (parents.items[i] == processes->items[next])
                VEC_PUSH(processes, all.items[i]);
    }
    VEC_FREE(&all);
    VEC_FREE(&parents);
}

void proc_descendants(pid_t pid, pid_list *processes)
{
    add_descendants(&(pid_list){&pid, 1, 1}, processes);
}

void proc_trees(const pid_list *roots, pid_list *processes)
{
    VEC_EACH (root, roots)
        VEC_PUSH(processes, *root);
    add_descendants(roots, processes);
}

pid_t proc_living_thread(pid_t pid)
{
    pid_list threads = {0};
    pid_t living = pid;

    if (proc_has_exited(pid))
        proc_threads(pid, &threads);
    VEC_EACH (tid, &threads)
        if (!proc_has_exited(*tid))
            living = *tid;
    VEC_FREE(&threads);
    return living;
}

static bool thread_has_ended(pid_t tid)
{
    struct proc_status status;

    return proc_status(tid, &status) ? strchr("ZX", status.state) != NULL : !proc_is_alive(tid);
}

bool proc_has_ended(pid_t pid)
{
    pid_list threads = {0};
    bool has_ended = thread_has_ended(pid);

    if (has_ended)
        proc_threads(pid, &threads);
    VEC_EACH (tid, &threads)
        has_ended &= thread_has_ended(*tid);
    VEC_FREE(&threads);
    return has_ended;
}

/* START-END rwxp OFFSET MAJOR:MINOR INODE PATH */
static struct mapping parse_mapping(char *at)
{
    struct mapping mapping = {.start = strtoull(at, &at, 16)};

    mapping.end = strtoull(at + 1, &at, 16);
    mapping.is_writable = at[2] == 'w';
    mapping.is_code = at[3] == 'x';
    mapping.is_shared = at[4] == 's';
    mapping.offset = strtoull(at + 5, &at, 16);
    mapping.inode = strtoull(strchrnul(at + 1, ' '), &at, 10);
    mapping.path = at + strspn(at, " ");
    return mapping;
}

bool maps_read(struct maps *maps, pid_t pid)
{
    maps->list.count = 0;
    if (!proc_read(pid, "maps", &maps->text))
        return false;
    for (char *line = maps->text.data, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        VEC_PUSH(&maps->list, parse_mapping(line));
    }
    return true;
}

const struct mapping *maps_from(const struct maps *maps, uint64_t address)
{
    size_t at = BISECT(i, 0, maps->list.count, maps->list.items[i].end > address);

    return at < maps->list.count ? &maps->list.items[at] : NULL;
}

void maps_free(struct maps *maps)
{
    VEC_FREE(&maps->list);
    buf_free(&maps->text);
}

int memory_open(pid_t pid)
{
    return open(path_of(pid, "mem").text, O_RDWR | O_CLOEXEC);
}

bool memory_get(int memory, uint64_t address, void *bytes, size_t size)
{
    return pread(memory, bytes, size, (off_t)address) == (ssize_t)size;
}

bool memory_put(int memory, uint64_t address, const void *bytes, size_t size)
{
    return pwrite(memory, bytes, size, (off_t)address) == (ssize_t)size;
}

/* An address that is merely not mapped gives an error, not an end of file. */
bool memory_is_gone(int memory)
{
    char byte;

    return pread(memory, &byte, 1, 0) == 0;
}

size_t memory_peek(pid_t pid, uint64_t address, void *bytes, size_t size)
{
    struct iovec local = {bytes, size};
    struct iovec remote = {(void *)(uintptr_t)address, size}; // NOLINT(performance-no-int-to-ptr)
    ssize_t result = process_vm_readv(pid, &local, 1, &remote, 1, 0);

    return result < 0 ? 0 : result;
}

bool memory_poke(pid_t pid, uint64_t address, const void *bytes, size_t size)
{
    struct iovec local = {(void *)bytes, size};
    struct iovec remote = {(void *)(uintptr_t)address, size}; // NOLINT(performance-no-int-to-ptr)

    return process_vm_writev(pid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}
