/*
 * A hook is a jump from the start of a function of the loader, the C library or libgcc. Every hook
 * leads to one entry in the processor's assembly, which describes the call and passes it here.
 */
#pragma once

#include "runtime/agent.h"

#pragma GCC visibility push(hidden)

/* The assembly knows this layout. */
struct hook_call {
    long arguments[6];
    const long *seventh; /* read it only for syscall(): another function's may be past the stack */
    long (*original)(long, long, long, long, long, long, long); /* the function's own code */
    uint64_t hook;
    long result;
};

/*
 * Returns true if the function has been dealt with, and is to return `result`. Otherwise the
 * function's own code runs next, with nothing of the agent's on the stack.
 */
bool agent_hook(struct hook_call *call);
/*
 * Takes a watched system call for which the program has an instruction of its own, as if it had
 * called syscall(). `call` is the number and six arguments. Returns true if it has made the call,
 * which it does only for an exec or a drop of root: otherwise the program's own instruction is to
 * make it.
 */
bool agent_take_own_syscall(const long *call, long *result);

/* Runs the function's own code, which sets the program's errno. An int has arbitrary high bits. */
static inline long hook_pass_on(const struct hook_call *call)
{
    const long *given = call->arguments;

    return call->original(given[0], given[1], given[2], given[3], given[4], given[5],
                          call->hook == HOOK_SYSCALL ? *call->seventh : 0);
}

/* The arguments of the system call that the function makes, without syscall()'s number. */
static inline long *hook_system_arguments(struct hook_call *call)
{
    return call->arguments + (call->hook == HOOK_SYSCALL);
}

/* process.c */
void agent_load(void);
void agent_report_unseen_load(void);
/* Takes the program's directory and path as execveat() does. */
long agent_exec(const struct hook_call *call, int directory, const char *path, bool is_leaf);

/* leaf.c: takes the arguments of execve(). */
bool exec_is_of_leaf(const char *path, const char *const *environment);

/* children.c */
void agent_before_vfork(void);
void agent_before_clone(uint64_t flags);
/* For a function that returns in the child too. It takes the flags of clone(). */
long agent_fork(const struct hook_call *call, uint64_t flags);
uint64_t agent_clone3_flags(uint64_t arguments);

/* mappings.c */
/* Carries out a call that changes mappings. `number` is that of its system call. */
long mappings_change(struct hook_call *call, int number);
/* Adds the first thread's stack and the segments of the files that are loaded now. */
void mappings_add_loaded(void);
/* The loader is about to unmap some of those files, with system calls of its own. */
void mappings_remove_loaded(void);

/* advice.c */
long agent_advise(struct hook_call *call);

/* sandbox.c: takes the number of prctl or seccomp, and its arguments. */
void agent_before_seccomp(int number, unsigned first, uint64_t second, uint64_t third);
extern bool sandbox_forbids_sigaltstack;

/* users.c */
/*
 * Takes the number of setuid, setreuid or setresuid, and its arguments. If it returns true, call
 * users_finish_drop() after the system call.
 */
bool users_begin_drop(int number, const long *arguments);
/* Also for the child of a fork, which another thread may have made in the middle of a drop. */
void users_finish_drop(void);

/* unwind.c */
long agent_find_fde(const struct hook_call *call);

#pragma GCC visibility pop
