/*
 * A process can have one tracer, so a cover inside another keeps its own processes. It leaves what
 * it saw in a file in memory, which the outer one opens through /proc and adds to its own.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct session;

struct inner_run {
    pid_t pid;
    int account;
};

/* For the inner run. `samples` is by site, and NULL for one that did not fire. */
int nested_open_account(void);
void nested_give_account(int account, const struct session *session, const char *const *samples);

/* For the outer run. Returns whether the tracer is a cover, and will give an account. */
bool nested_adopt(struct session *session, pid_t tracer);
/* Takes in the accounts that are complete. After the last call, the others are escapes. */
void nested_collect(struct session *session, bool is_last);
