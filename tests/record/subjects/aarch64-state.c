/* usage: aarch64-state neon|sve|streaming. Checks that a site changes no register, flag or vector.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

enum vectors {
    NEON,
    SVE,
    STREAMING
};

enum {
    FLAGS = 31,
    GENERAL_SIZE = 256,
    SME_GET_VL = 64,
};

static struct {
    _Alignas(16) char stack[64 * 1024];
    unsigned long before[2048], after[2048];
} state;

long pass_sites(void *before, enum vectors vectors);

int main(int argc, char **argv)
{
    enum vectors vectors = NEON;
    size_t size = 32 * 16;

    if (argc > 1 && strcmp(argv[1], "neon")) {
        vectors = strcmp(argv[1], "sve") ? STREAMING : SVE;

        int length = prctl(vectors == SVE ? PR_SVE_GET_VL : SME_GET_VL, 0, 0, 0, 0);
        if (length < 0)
            return 77;
        size = 34 * (length & 0xffff);
    }
    for (int round = 0; round < 50; round++) {
        for (size_t i = 0; i < 2048; i++)
            state.before[i] = (unsigned long)random() << 33 ^ random();
        state.before[1] = 8;
        state.before[FLAGS] &= 0xf0000000;
        if (pass_sites(state.before, vectors) != 3 ||
            memcmp(state.before, state.after, GENERAL_SIZE + size))
            return 1;
    }

    const unsigned long *x = state.before;
    printf("state:plain(arg1=%lu, arg2=%lu, arg3=%lu, arg4=%lu, arg5=%lu, arg6=%lu)\n", x[0], x[16],
           x[17], x[18], x[29], x[30]);
    printf("state:slow(arg1=<unreadable>, arg2=%lu)\n", x[0]);
    return 0;
}
