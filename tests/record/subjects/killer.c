/* usage: killer COUNT PROGRAM [ARGUMENT]... Starts it COUNT times, and kills it at all stages. */
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (int i = argc > 2 ? atoi(argv[1]) : 0; i > 0; i--) {
        pid_t child = fork();

        if (child < 0)
            return 1;
        if (!child) {
            execvp(argv[2], argv + 2);
            _exit(127);
        }
        usleep(rand() % 1500);
        kill(child, SIGKILL);
        if (i % 2)
            waitpid(child, NULL, 0);
    }
    while (wait(NULL) > 0)
        continue;
    return 0;
}
