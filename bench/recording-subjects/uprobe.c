/* usage: uprobe OBJECT.bpf.o OUTPUT PROGRAM [ARGUMENT]... Writes 16 bytes for each loop:step. */
#include <bpf/libbpf.h>
#include <sys/wait.h>
#include <unistd.h>

static int write_event(void *output, void *event, size_t size)
{
    return fwrite_unlocked(event, size, 1, output) == 1 ? 0 : -1;
}

int main(int argc, char **argv)
{
    struct bpf_object *object = argc > 3 ? bpf_object__open(argv[1]) : NULL;
    int go[2];

    if (!object || bpf_object__load(object) != 0 || pipe(go) != 0)
        return 2;

    pid_t child = fork();
    if (child < 0)
        return 2;
    if (child == 0) {
        close(go[1]);
        if (read(go[0], &(char){0}, 1) == 1)
            execv(argv[3], argv + 3);
        _exit(2);
    }

    struct ring_buffer *ring = ring_buffer__new(bpf_object__find_map_fd_by_name(object, "events"),
                                                write_event, fopen(argv[2], "w"), NULL);
    if (!bpf_program__attach_usdt(bpf_object__next_program(object, NULL), child, argv[3], "loop",
                                  "step", NULL) ||
        write(go[1], "", 1) != 1)
        return 2;
    for (; waitpid(child, NULL, WNOHANG) == 0; usleep(20000))
        ring_buffer__consume(ring);
    return ring_buffer__consume(ring) < 0;
}
