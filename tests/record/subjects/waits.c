/*
 * usage: waits [hurried] ignored|endless|handled|stopped|late|ready CALL...
 * Says how each call's wait ends while signals rain on it.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/aio_abi.h>
#include <linux/io_uring.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "app.h"

static const char *how;
static int is_hurried, ends[2], poller, semaphore;
static aio_context_t context;
static volatile int *is_over; /* shared with the child */

static int is(const char *name)
{
    return !strcmp(how, name);
}

static void handle(int signal)
{
    (void)signal;
    /* So that an ignored signal is next, as the handler returns. */
    raise(SIGWINCH);
}

static void rain(pid_t parent, int milliseconds)
{
    if (is("late"))
        usleep(milliseconds * 800);
    for (int i = 0; !*is_over && !kill(parent, SIGWINCH) && !kill(parent, SIGUSR1); i++) {
        usleep(10000);
        if (is("stopped") && !kill(parent, SIGSTOP) && !usleep(100000))
            kill(parent, SIGCONT);
        if (is("endless") && i == 10 && write(ends[1], "", 1) < 0)
            break;
    }
    _exit(0);
}

static int listen_locally(struct sockaddr_in *address)
{
    int listener = socket(AF_INET, SOCK_STREAM, 0);

    *address = (struct sockaddr_in){AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (bind(listener, address, sizeof *address) || listen(listener, 0) ||
        getsockname(listener, address, &(socklen_t){sizeof *address}))
        return -1;
    return listener;
}

static int with_timeout(int socket, int milliseconds)
{
    struct timeval time = {milliseconds / 1000, milliseconds % 1000 * 1000L};

    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &time, sizeof time);
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &time, sizeof time);
    return socket;
}

/* The first connection fills the listener's queue. */
static long connect_twice(int milliseconds)
{
    struct sockaddr_in address;

    if (listen_locally(&address) < 0 ||
        connect(socket(AF_INET, SOCK_STREAM, 0), &address, sizeof address))
        return -1;
    return connect(with_timeout(socket(AF_INET, SOCK_STREAM, 0), milliseconds), &address,
                   sizeof address);
}

static long wait_for_ring(const int64_t *time)
{
    struct io_uring_getevents_arg options = {.ts = (uintptr_t)time};
    long ring = syscall(SYS_io_uring_setup, 1L, &(struct io_uring_params){0});

    return syscall(SYS_io_uring_enter, ring, 0L, 1L,
                   (long)(IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG), &options, sizeof options);
}

static long make_call(const char *name, int milliseconds)
{
    struct timespec time = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    int64_t long_time[] = {time.tv_sec, time.tv_nsec};
    struct io_event event;
    sigset_t none;
    char byte = 0;

    sigemptyset(&none);
    with_timeout(ends[0], milliseconds);
    if (!strcmp(name, "epoll_wait"))
        return epoll_wait(poller, &(struct epoll_event){0}, 1, is("endless") ? -1 : milliseconds);
    if (!strcmp(name, "sigtimedwait"))
        return sigtimedwait(&none, NULL, &time);
    if (!strcmp(name, "semtimedop"))
        return semtimedop(semaphore, &(struct sembuf){0, -1, 0}, 1, &time);
    if (!strcmp(name, "io_getevents"))
        return syscall(SYS_io_getevents, context, 1L, 1L, &event, &time);
    if (!strcmp(name, "read"))
        return read(ends[0], &byte, 1);
    if (!strcmp(name, "recv"))
        return recv(ends[0], &byte, 1, 0);
    if (!strcmp(name, "send"))
        return send(ends[0], &byte, 1, 0);
    if (!strcmp(name, "accept"))
        return accept(with_timeout(listen_locally(&(struct sockaddr_in){0}), milliseconds), NULL,
                      NULL);
    if (!strcmp(name, "connect"))
        return connect_twice(milliseconds);
    if (!strcmp(name, "epoll_pwait2"))
        return syscall(SYS_epoll_pwait2, poller, &(struct epoll_event){0}, 1L, long_time, NULL, 0L);
    if (!strcmp(name, "io_uring_enter"))
        return wait_for_ring(long_time);
    abort();
}

static long milliseconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec % 100000 * 1000 + now.tv_nsec / 1000000;
}

/* Uses up the system calls that the recorder stops at. */
static void hurry(int count)
{
    while (is_hurried && count--)
        getppid();
}

static void try(const char *name)
{
    int timeout = is("ignored") ? 50 : is("late") || is("ready") ? 2000 : 20000;
    pid_t parent = getpid(), child = is("ready") ? -1 : fork();

    if (!child)
        rain(parent, timeout);
    hurry(50);
    if (is("ready"))
        fclose(fopen("ready", "w"));

    long start = milliseconds_now(), result = make_call(name, timeout);
    int failure = result < 0 ? errno : 0;
    long took = milliseconds_now() - start;

    /* A socket's timeout is counted in the kernel's ticks. */
    printf("%s %ld %s%s%s\n", name, result, failure ? strerrorname_np(failure) : "returned",
           took < timeout - 10 ? " early" : "", is("late") && took > timeout * 1.7 ? " late" : "");
    *is_over = 1;
    while (wait(NULL) < 0 && errno == EINTR)
        continue;
    *is_over = 0;
    recv(ends[0], &(char){0}, 1, MSG_DONTWAIT);
}

int main(int argc, char **argv)
{
    struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART};

    is_hurried = argc > 1 && !strcmp(argv[1], "hurried");
    how = argv[1 + is_hurried];
    sigfillset(&action.sa_mask);
    if (!is("handled"))
        action.sa_handler = SIG_IGN;
    is_over =
        mmap(NULL, sizeof *is_over, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    poller = epoll_create1(0);
    if (sigaction(SIGUSR1, &action, NULL) || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) ||
        epoll_ctl(poller, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){.events = EPOLLIN}) ||
        syscall(SYS_io_setup, 1L, &context) || (semaphore = semget(IPC_PRIVATE, 1, 0600)) < 0)
        return 1;
    while (send(ends[0], &(char[4096]){0}, 4096, MSG_DONTWAIT) > 0)
        continue;
    for (int i = 2 + is_hurried; i < argc; i++) {
        APP_TICK(i, -i);
        hurry(1100);
        try(argv[i]);
    }
    return semctl(semaphore, 0, IPC_RMID);
}
