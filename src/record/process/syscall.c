#include "record/process/syscall.h"

#include <elf.h>
#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/process/proc.h"

enum {
    NONE = -1,

    /* On i386 these two stand for many calls, which their first argument chooses among. */
    SOCKETCALL = 102,
    IPC = 117,

    URING_HAS_OPTIONS = 1 << 3,
    URING_OTHER_OPTIONS = 3 << 5, /* an absolute timeout, or one in the ring's own memory */
};

#define PART(call, choice) ((call) << 16 | (choice))

/* Where a call's timeout is. */
enum source {
    NO_TIMEOUT,
    MILLISECONDS,
    TIMESPEC,
    TIMESPEC_64,
    URING_OPTIONS,
    RECEIVING_SOCKET,
    SENDING_SOCKET,
};

/* These fail with EINTR even if no handler runs. See signal(7). */
static const struct waiting_call {
    int x86_64, x86_32, aarch64;
    enum source source;
    int argument;
    int result;
} waiting_calls[] = {
    {232, 256, NONE, MILLISECONDS, 3, 0},             /* epoll_wait */
    {281, 319, 22, MILLISECONDS, 3, 0},               /* epoll_pwait */
    {441, 441, 441, TIMESPEC_64, 3, 0},               /* epoll_pwait2 */
    {128, 177, 137, TIMESPEC, 2, -EAGAIN},            /* rt_sigtimedwait */
    {NONE, 421, NONE, TIMESPEC_64, 2, -EAGAIN},       /* rt_sigtimedwait_time64 */
    {65, PART(IPC, 1), 193, NO_TIMEOUT, 0, 0},        /* semop */
    {220, 420, 192, TIMESPEC_64, 3, -EAGAIN},         /* semtimedop */
    {NONE, PART(IPC, 4), NONE, TIMESPEC, 5, -EAGAIN}, /* semtimedop */
    {208, 247, 4, TIMESPEC, 4, 0},                    /* io_getevents */
    {426, 426, 426, URING_OPTIONS, 4, -ETIME},        /* io_uring_enter */
    {0, 3, 63, RECEIVING_SOCKET, 0, -EAGAIN},         /* read */
    {19, 145, 65, RECEIVING_SOCKET, 0, -EAGAIN},      /* readv */
    {43, NONE, 202, RECEIVING_SOCKET, 0, -EAGAIN},    /* accept */
    {288, 364, 242, RECEIVING_SOCKET, 0, -EAGAIN},    /* accept4 */
    {45, 371, 207, RECEIVING_SOCKET, 0, -EAGAIN},     /* recvfrom */
    {47, 372, 212, RECEIVING_SOCKET, 0, -EAGAIN},     /* recvmsg */
    {299, 337, 243, RECEIVING_SOCKET, 0, -EAGAIN},    /* recvmmsg */
    {NONE, 417, NONE, RECEIVING_SOCKET, 0, -EAGAIN},  /* recvmmsg_time64 */
    {1, 4, 64, SENDING_SOCKET, 0, -EAGAIN},           /* write */
    {20, 146, 66, SENDING_SOCKET, 0, -EAGAIN},        /* writev */
    {44, 369, 206, SENDING_SOCKET, 0, -EAGAIN},       /* sendto */
    {46, 370, 211, SENDING_SOCKET, 0, -EAGAIN},       /* sendmsg */
    {307, 345, 269, SENDING_SOCKET, 0, -EAGAIN},      /* sendmmsg */
    {40, 187, 71, SENDING_SOCKET, 0, -EAGAIN},        /* sendfile */
    {NONE, 239, NONE, SENDING_SOCKET, 0, -EAGAIN},    /* sendfile64 */
    {42, 362, 203, SENDING_SOCKET, 0, -EINPROGRESS},  /* connect */
};

/* The call that does the same as each choice of socketcall(). */
static const uint16_t socket_calls[] = {
    [3] = 362,  [5] = 364,  [9] = 369,  [10] = 371, [11] = 369, [12] = 371,
    [16] = 370, [17] = 372, [18] = 364, [19] = 337, [20] = 345,
};

struct syscall syscall_sigaction(uint16_t elf_machine)
{
    return (struct syscall){elf_machine, .number = elf_machine == EM_X86_64    ? 13
                                                   : elf_machine == EM_386     ? 174
                                                   : elf_machine == EM_AARCH64 ? 134
                                                                               : NONE};
}

static struct syscall unwrap(struct syscall call, pid_t tid)
{
    uint64_t choice = (uint16_t)call.arguments[0];
    uint32_t first;

    if (call.elf_machine == EM_386 && call.number == IPC)
        call.number = PART(IPC, choice);
    if (call.elf_machine == EM_386 && call.number == SOCKETCALL &&
        choice < COUNT_OF(socket_calls) && memory_peek(tid, call.arguments[1], &first, 4) == 4)
        call = (struct syscall){EM_386, socket_calls[choice], {first}};
    return call;
}

static const struct waiting_call *find_waiting_call(const struct syscall *call)
{
    for (size_t i = 0; i < COUNT_OF(waiting_calls); i++) {
        const struct waiting_call *each = &waiting_calls[i];
        int number = call->elf_machine == EM_X86_64    ? each->x86_64
                     : call->elf_machine == EM_386     ? each->x86_32
                     : call->elf_machine == EM_AARCH64 ? each->aarch64
                                                       : NONE;

        if (number != NONE && call->number == (uint64_t)number)
            return each;
    }
    return NULL;
}

static uint64_t to_nanoseconds(uint64_t seconds, uint64_t nanoseconds)
{
    return seconds > UINT32_MAX ? SYSCALL_ENDLESS : seconds * 1000000000 + nanoseconds;
}

/* Every processor in the table is little-endian. */
static bool read_timespec(pid_t tid, uint64_t address, size_t word_size, uint64_t *nanoseconds)
{
    uint64_t seconds = 0;
    uint32_t rest;

    if (!address)
        return true;
    if (memory_peek(tid, address, &seconds, word_size) != word_size ||
        memory_peek(tid, address + word_size, &rest, sizeof rest) != sizeof rest)
        return false;
    *nanoseconds = to_nanoseconds(seconds, rest);
    return true;
}

static bool read_uring(pid_t tid, uint64_t flags, uint64_t address, uint64_t *nanoseconds)
{
    uint64_t options[3];

    return !(flags & URING_HAS_OPTIONS) ||
           (!(flags & URING_OTHER_OPTIONS) &&
            memory_peek(tid, address, options, sizeof options) == sizeof options &&
            read_timespec(tid, options[2], 8, nanoseconds));
}

static bool read_socket(pid_t tid, int descriptor, int option, struct syscall_timeout *timeout)
{
    struct proc_status status;
    struct timeval time;
    int domain;

    if (!proc_status(tid, &status))
        return false;

    AUTO_CLOSE process = (int)syscall(SYS_pidfd_open, status.pid, 0);
    AUTO_CLOSE socket = (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
    if (getsockopt(socket, SOL_SOCKET, option, &time, &(socklen_t){sizeof time}) != 0 ||
        getsockopt(socket, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain}) != 0)
        return false;
    timeout->nanoseconds = to_nanoseconds(time.tv_sec, time.tv_usec * 1000);
    if (domain == AF_UNIX)
        timeout->result = -EAGAIN;
    return timeout->nanoseconds;
}

bool syscall_get_timeout(const struct syscall *call, pid_t tid, struct syscall_timeout *timeout)
{
    struct syscall plain = unwrap(*call, tid);
    const struct waiting_call *waiting = find_waiting_call(&plain);

    if (!waiting)
        return false;

    uint64_t argument = plain.arguments[waiting->argument];
    *timeout = (struct syscall_timeout){SYSCALL_ENDLESS, waiting->result};
    switch (waiting->source) {
    case NO_TIMEOUT:
        break;
    case MILLISECONDS:
        if ((int32_t)argument >= 0)
            timeout->nanoseconds = (uint32_t)argument * UINT64_C(1000000);
        break;
    case TIMESPEC:
        return read_timespec(tid, argument, call->elf_machine == EM_386 ? 4 : 8,
                             &timeout->nanoseconds);
    case TIMESPEC_64:
        return read_timespec(tid, argument, 8, &timeout->nanoseconds);
    case URING_OPTIONS:
        return read_uring(tid, plain.arguments[3], argument, &timeout->nanoseconds);
    case RECEIVING_SOCKET:
        return read_socket(tid, (int)argument, SO_RCVTIMEO, timeout);
    case SENDING_SOCKET:
        return read_socket(tid, (int)argument, SO_SNDTIMEO, timeout);
    }
    return true;
}
