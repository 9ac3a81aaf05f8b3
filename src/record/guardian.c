#include "record/guardian.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MESSAGE SIGRTMIN

/* A message has a bit for the terminal, five for the signal, and the rest for who sent it. */
enum {
    SENDER_SHIFT = 6,
};

static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
static const int ignored[] = {SIGPIPE, SIGXFSZ, SIGTSTP, SIGTTIN, SIGTTOU};

static sigset_t first_mask, first_ignored;
static pid_t guardian;
static const struct shared *volatile bell;
/* A bit for each signal: those from a process, and those from the terminal. */
static uint32_t pending[2];
static volatile pid_t command;

static void handle(int number, siginfo_t *information, void *context)
{
    unsigned message = information->si_value.sival_int;
    bool is_from_command = command && (pid_t)(message >> SENDER_SHIFT) == command;

    (void)context;
    if (number == MESSAGE && information->si_code == SI_QUEUE && !is_from_command)
        __atomic_or_fetch(&pending[message & 1], 1u << (message >> 1 & 31), __ATOMIC_SEQ_CST);
    if (bell)
        shared_ring_bell(bell);
}

static void set_action(int number, const struct sigaction *action)
{
    struct sigaction before;

    if (sigaction(number, action, &before) == 0 && before.sa_handler == SIG_IGN)
        sigaddset(&first_ignored, number);
}

static _Noreturn void guard(pid_t worker, const sigset_t *signals)
{
    siginfo_t information;
    int status;

    while (waitpid(worker, &status, WNOHANG) != worker) {
        int number = sigwaitinfo(signals, &information);

        if (number > 0 && number != SIGCHLD)
            sigqueue(worker, MESSAGE,
                     (union sigval){.sival_int = information.si_pid << SENDER_SHIFT | number << 1 |
                                                 (information.si_code == SI_KERNEL)});
    }
    if (WIFSIGNALED(status))
        fprintf(stderr, "sdtkit: error: the recorder died: %s\n", strsignal(WTERMSIG(status)));
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

bool guardian_fork(struct error *error)
{
    const struct sigaction handled = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_RESTART};
    const struct sigaction ignore = {.sa_handler = SIG_IGN};
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        sigaddset(&signals, passed_on[i]);
    sigprocmask(SIG_BLOCK, &signals, &first_mask);
    set_action(SIGCHLD, &handled);
    set_action(MESSAGE, &handled);
    guardian = getpid();
    fflush(NULL);

    pid_t worker = fork();
    if (worker < 0)
        return error_errno(error, NULL, "start a process");
    if (worker)
        guard(worker, &signals);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        set_action(passed_on[i], &ignore);
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        set_action(ignored[i], &ignore);
    sigaddset(&signals, MESSAGE);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    prctl(PR_SET_PDEATHSIG, MESSAGE);
    return true;
}

void guardian_use_bell(const struct shared *shared)
{
    bell = shared;
}

void guardian_ignore_sender(pid_t pid)
{
    command = pid;
}

bool guardian_is_gone(void)
{
    return getppid() != guardian;
}

int guardian_take_signal(bool *is_from_terminal)
{
    for (size_t i = 0; i < COUNT_OF(pending); i++) {
        int number = __builtin_ffs((int)__atomic_load_n(&pending[i], __ATOMIC_SEQ_CST)) - 1;

        if (number > 0) {
            __atomic_and_fetch(&pending[i], ~(1u << number), __ATOMIC_SEQ_CST);
            *is_from_terminal = i;
            return number;
        }
    }
    return 0;
}

void guardian_restore_signals(void)
{
    for (int number = 1; number < NSIG; number++) {
        bool is_changed = number == SIGCHLD || number == MESSAGE;

        for (size_t i = 0; i < COUNT_OF(passed_on); i++)
            is_changed |= number == passed_on[i];
        for (size_t i = 0; i < COUNT_OF(ignored); i++)
            is_changed |= number == ignored[i];
        if (is_changed)
            signal(number, sigismember(&first_ignored, number) ? SIG_IGN : SIG_DFL);
    }
    sigprocmask(SIG_SETMASK, &first_mask, NULL);
}
