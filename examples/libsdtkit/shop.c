/*
 *     cc -O2 -o shop shop.c $(pkg-config --cflags --libs libsdtkit)
 *     ./shop trace && sdtkit dump trace
 */
#include <stdio.h>

#include <sdtkit/marker.h>
#include <sdtkit/tracepoint.h>

/* A larger program has this in a header. */
SDTKIT_TRACEPOINT(shop, sale, (const char *, item), (int, cents));

static void sell(const char *item, int cents)
{
    sdtkit_tracepoint(shop, sale, item, cents);
}

static void add_to_till(void *till, const char *item, int cents)
{
    (void)item;
    *(int *)till += cents;
}

static int fail(void)
{
    fprintf(stderr, "shop: %s\n", sdtkit_trace_error());
    return 1;
}

int main(int argc, char **argv)
{
    int till = 0;

    if (argc > 1 && sdtkit_trace_start(argv[1], "shop:*", 0) != 0)
        return fail();
    sdtkit_mark(shop, open, "%d customers are waiting", 3);

    if (sdtkit_connect(shop, sale, add_to_till, &till) != 0)
        return 1;
    sell("tea", 250);
    sell("cake", 400);
    sell("bun", 100);
    sdtkit_disconnect(shop, sale, add_to_till, &till);
    sdtkit_synchronize(); /* no thread uses the till after this */

    printf("took %d cents\n", till);
    return argc > 1 && sdtkit_trace_stop() != 0 ? fail() : 0;
}
