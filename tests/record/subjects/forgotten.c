/* Runs many short programs that have many sites, and prints its recorder's size early and late. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"

#define TEN(code) code code code code code code code code code code

void never_called(void)
{
    TEN(TEN(APP_HANDLER(0);))
}

static void run_self(const char *role)
{
    if (fork() == 0)
        _exit(execl("/proc/self/exe", "forgotten", role, NULL));
    wait(NULL);
}

static long recorder_size_after(int runs)
{
    char line[256];
    long kilobytes = 0;

    while (runs--)
        run_self("short");
    snprintf(line, sizeof line, "/proc/%d/status", getppid());

    FILE *status = fopen(line, "r");
    while (fgets(line, sizeof line, status))
        sscanf(line, "RssAnon: %ld", &kilobytes);
    fclose(status);
    return kilobytes;
}

/* The recorder never hears of this fork, and must still know what it has when it loads more. */
static void linger(void)
{
    if (fork() != 0)
        return;
    while (access("stop", F_OK) != 0)
        usleep(10000);
    ((void (*)(int))dlsym(dlopen("libplugin.so", RTLD_NOW), "plugin_call"))(0);
    APP_TICK(0, 0);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        if (*argv[1] == 'l')
            linger();
        return 0;
    }
    /* The lingering fork becomes our child, so that we can wait until it has ended. */
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        abort();
    run_self("linger");

    long early = recorder_size_after(600);
    printf("%ld %ld\n", early, recorder_size_after(900));
    fclose(fopen("stop", "w"));
    return wait(NULL) < 0;
}
