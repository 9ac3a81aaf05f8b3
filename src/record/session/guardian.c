#include "record/session/guardian.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MESSAGE SIGRTMIN

/* A message has five bits for the signal, and the rest for who sent it. */
enum {
    SENDER_SHIFT = 5,
    SIGNAL_LIMIT = 1 << SENDER_SHIFT,
    COPY_LIFE = 2, /* in seconds */
};

static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
static const int ignored[] = {SIGPIPE, SIGXFSZ, SIGTSTP, SIGTTIN, SIGTTOU};

static sigset_t first_mask, first_ignored;
static pid_t guardian;
static const struct shared *volatile bell;
/* A bit for each signal: those for the guardian alone, and those for the whole group. */
static uint32_t pending[2];
static uint32_t kept; /* the bit of a signal that is not passed on */

/* A signal for the group reaches us directly, just before the guardian forwards its own copy. */
static struct copies {
    pid_t sender;
    unsigned count;
    time_t time;
} copies[SIGNAL_LIMIT];

static struct copies *copies_from(int number, pid_t sender)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    if (copies[number].sender != sender || now.tv_sec - copies[number].time > COPY_LIFE)
        copies[number].count = 0;
    copies[number].sender = sender;
    copies[number].time = now.tv_sec;
    return &copies[number];
}

static void take_message(unsigned message)
{
    int number = (int)(message % SIGNAL_LIMIT);
    struct copies *own = copies_from(number, (pid_t)(message >> SENDER_SHIFT));
    bool is_for_group = own->count;

    own->count -= is_for_group;
    __atomic_or_fetch(&pending[is_for_group], 1u << number, __ATOMIC_SEQ_CST);
}

static void handle(int number, siginfo_t *information, void *context)
{
    (void)context;
    if (number == MESSAGE && information->si_code == SI_QUEUE)
        take_message(information->si_value.sival_int);
    else if (number != MESSAGE && number != SIGCHLD)
        copies_from(number, information->si_pid)->count++;
    if (bell)
        shared_ring_bell(bell);
}

/*
 * Under one name, `pkill sdtkit` would reach both processes, and be taken for a signal to the
 * group.
 */
static void change_name(void)
{
    static const char name[] = "probe-watcher";
    size_t room = strlen(program_invocation_name);

    prctl(PR_SET_NAME, name);
    snprintf(program_invocation_name, room + 1, "%-*s", (int)room, name);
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
                     (union sigval){.sival_int = information.si_pid << SENDER_SHIFT | number});
    }
    if (WIFSIGNALED(status))
        fprintf(stderr, "sdtkit: error: the recorder died: %s\n", strsignal(WTERMSIG(status)));
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

bool guardian_fork(struct error *error)
{
    struct sigaction handled = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_RESTART};
    const struct sigaction ignore = {.sa_handler = SIG_IGN};
    sigset_t signals;

    sigfillset(&handled.sa_mask);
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
    change_name();
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        set_action(passed_on[i], &handled);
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

bool guardian_is_gone(void)
{
    return getppid() != guardian;
}

int guardian_take_signal(bool *is_for_group)
{
    for (size_t i = 0; i < COUNT_OF(pending); i++) {
        uint32_t signals = __atomic_load_n(&pending[i], __ATOMIC_SEQ_CST) & ~kept;
        int number = __builtin_ffs((int)signals) - 1;

        if (number > 0) {
            __atomic_and_fetch(&pending[i], ~(1u << number), __ATOMIC_SEQ_CST);
            *is_for_group = i;
            return number;
        }
    }
    return 0;
}

void guardian_keep_signal(int number)
{
    kept = 1u << number;
}

bool guardian_take_kept_signal(void)
{
    uint32_t signals = 0;

    for (size_t i = 0; i < COUNT_OF(pending); i++)
        signals |= __atomic_fetch_and(&pending[i], ~kept, __ATOMIC_SEQ_CST);
    return signals & kept;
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
