/*
 * usage: confining strict|counter
 *
 * Confines a thread in a program that is already firing probes. Fails if that changes anything.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "app.h"

/* Both of these make reading the processor's counter fatal. */
static void lose_counter(int option, long value)
{
    for (int i = 0; i < 6; i++) {
        if (i == 3 && prctl(option, value, 0, 0, 0))
            exit(2);
        APP_TICK(i, -i);
    }
    syscall(SYS_exit, 0);
}

int main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "strict"))
        lose_counter(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
    else if (argc == 2 && !strcmp(argv[1], "counter"))
        lose_counter(PR_SET_TSC, PR_TSC_SIGSEGV);
    else
        return 2;
    return 0;
}
