/* usage: attach PROGRAM.bpf.o BINARY. Exits with 1 if libbpf refuses the probe app:probe. */
#include <bpf/libbpf.h>

int main(int argc, char **argv)
{
    struct bpf_object *object = argc == 3 ? bpf_object__open(argv[1]) : NULL;

    if (!object || bpf_object__load(object) != 0)
        return 2;
    return !bpf_program__attach_usdt(bpf_object__next_program(object, NULL), 0, argv[2], "app",
                                     "probe", NULL);
}
