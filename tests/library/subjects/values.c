/*
 * Fires each kind of site once, as C or C++. `values trace` records itself, and `values wait` first
 * makes the file "ready" and waits for a line.
 */
#include <inttypes.h>

#include "app.h"
#include "check.h"

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    unsigned char bytes[] = "abc";
    char text[] = "abcdef";
    int evaluations = 0;

    if (!strcmp(mode, "trace"))
        CHECK(sdtkit_trace_start("trace", "*", SDTKIT_TRACE_REPLACE) == 0);
    if (!strcmp(mode, "wait"))
        CHECK(fclose(fopen("ready", "w")) == 0 && getchar() == '\n');
    sdtkit_tracepoint(app, bare);
    sdtkit_tracepoint(app, step, ++evaluations, "one");
    sdtkit_tracepoint(app, widths, -1, 255, -3, 65535, -5, UINT32_MAX, -7, UINT64_MAX, (void *)16,
                      0.5f, true, NULL);
    sdtkit_mark(app, plain, "100%% plain");
    sdtkit_mark(app, note, "%d %hhx %5s %.2f %" PRId64 " %p %c|%-3.*s|\t\157k\n", -1,
                (unsigned char)255, "\"q\"", 2.5f, (int64_t)-9, (void *)32, 'z', 2, text);
    sdtkit_mark(app, raw, "%s %p", bytes, (void *)48);
    printf("evaluated %d\n", evaluations);
    return 0;
}
