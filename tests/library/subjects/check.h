/* A subject runs the case that its first argument names. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition), _exit(1)))

#define CASE(function)                                                                             \
    if (argc > 1 && !strcmp(argv[1], #function))                                                   \
    return function(), 0

static inline void await(pid_t child)
{
    int status;

    CHECK(waitpid(child, &status, 0) == child && status == 0);
}
