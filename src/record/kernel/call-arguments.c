#include "record/kernel/call-arguments.h"

#include "base/text.h"
#include "record/kernel/syscalls.h"

/*
 * A letter for each argument: f is a descriptor, d that of the directory at which a path starts,
 * p a path, and - anything else. Each call's name has a space on both sides.
 */
static const struct {
    const char *letters;
    const char *calls;
} shapes[] = {
    {"f", " accept accept4 bind cachestat close connect dup epoll_pwait epoll_pwait2 epoll_wait "
          "fadvise64 fadvise64_64 fallocate fchdir fchmod fchown fchown32 fcntl fcntl64 fdatasync "
          "fgetxattr flistxattr flock fremovexattr fsetxattr fstat fstat64 fstatfs fstatfs64 fsync "
          "ftruncate ftruncate64 getdents getdents64 getpeername getsockname getsockopt "
          "inotify_rm_watch io_uring_enter io_uring_register ioctl listen lseek _llseek "
          "pidfd_getfd pidfd_send_signal pread64 preadv preadv2 pwrite64 pwritev pwritev2 read "
          "readahead readv recvfrom recvmmsg recvmmsg_time64 recvmsg sendmmsg sendmsg sendto setns "
          "setsockopt shutdown signalfd signalfd4 sync_file_range syncfs timerfd_gettime "
          "timerfd_settime vmsplice write writev "},
    {"ff", " dup2 dup3 sendfile sendfile64 tee "},
    {"f-f", " copy_file_range epoll_ctl splice "},
    {"----f", " mmap mmap2 "},
    {"fp", " inotify_add_watch "},
    {"p", " access acct chdir chmod chown chown32 chroot creat execve getxattr lchown lchown32 "
          "lgetxattr listxattr llistxattr lremovexattr lsetxattr lstat lstat64 mkdir mknod open "
          "readlink removexattr rmdir setxattr stat stat64 statfs statfs64 swapoff swapon truncate "
          "truncate64 umount umount2 unlink utime utimes "},
    {"pp", " link mount pivot_root rename symlink "},
    {"dp", " execveat faccessat faccessat2 fchmodat fchmodat2 fchownat fspick fstatat64 futimesat "
           "getxattrat listxattrat mkdirat mknodat mount_setattr name_to_handle_at newfstatat "
           "open_tree openat openat2 readlinkat removexattrat setxattrat statx unlinkat utimensat "
           "utimensat_time64 "},
    {"dpdp", " linkat move_mount renameat renameat2 "},
    {"pdp", " symlinkat "},
};

static const char *letters_of(uint32_t call)
{
    AUTO_FREE char *name = syscall_name(call);
    AUTO_FREE char *word = xasprintf(" %s ", name);

    /* The oldest mmap takes its arguments from memory. */
    if (call & CALL_32_BIT && text_equal(name, "mmap"))
        return "";
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (strstr(shapes[i].calls, word))
            return shapes[i].letters;
    return "";
}

struct call_shape call_shape_of(uint32_t call)
{
    const char *letters = letters_of(call);
    struct call_shape shape = {0};

    for (size_t i = 0, descriptors = 0, paths = 0; letters[i]; i++) {
        if (letters[i] == 'p')
            shape.paths[paths++] = i + 1;
        else if (letters[i] != '-')
            shape.descriptors[descriptors++] = i + 1;
    }
    return shape;
}

size_t call_fields(uint32_t call, struct trace_field *fields)
{
    size_t descriptors = 0, paths = 0;

    for (const char *letter = letters_of(call); *letter; letter++) {
        struct trace_field *field = &fields[descriptors + paths];

        if (*letter == 'p')
            *field = (struct trace_field){paths++ ? "path2" : "path", TRACE_STRING};
        else if (*letter == 'd')
            *field = (struct trace_field){descriptors++ ? "dirfd2" : "dirfd", TRACE_S32};
        else if (*letter == 'f')
            *field = (struct trace_field){descriptors++ ? "fd2" : "fd", TRACE_S32};
    }
    return descriptors + paths;
}
