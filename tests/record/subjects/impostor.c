/*
 * usage: impostor PID
 * Sends the recorder requests of its own making, which claim to come from process PID.
 */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "app.h"
#include "runtime/protocol.h"

/* Of the segments that it may write to, only this one begins with a number that is not small. */
static struct control *find_control(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    struct control *control;
    char line[512];

    while (fgets(line, sizeof line, maps))
        if (strstr(line, "rw-s") && strstr(line, "SYSV") &&
            sscanf(line, "%p", (void **)&control) == 1 && control->secret > UINT32_MAX)
            return control;
    exit(1);
}

static void ask(struct control *control, enum request_kind kind, pid_t pid, pid_t tid)
{
    struct request *request = &control->requests[0];
    static struct proof proof;

    proof = (struct proof){++control->tickets, control->secret};
    memset(request, 0, sizeof *request);
    request->owner = tid;
    request->pid = pid;
    request->kind = kind;
    request->ticket = proof.ticket;
    request->proof_address = (uintptr_t)&proof;
    if (kind == REQUEST_HIT) {
        request->hit.ring = -1;
        request->hit.size = sizeof(int);
    }
    __atomic_or_fetch(&control->posted, 1, __ATOMIC_SEQ_CST);
    while (!__atomic_load_n(&request->is_answered, __ATOMIC_ACQUIRE))
        usleep(1000);
    request->owner = 0;
}

int main(int argc, char **argv)
{
    pid_t other = atoi(argv[argc - 1]);

    APP_HANDLER(1);
    ask(find_control(), REQUEST_HIT, other, other);
    ask(find_control(), REQUEST_HIT, other, getpid());
    ask(find_control(), REQUEST_START, other, getpid());
    return 0;
}
