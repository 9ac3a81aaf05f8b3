/* Fires each probe of values.d once. It is both C89 and C++. */
#include "values.h"

typedef signed char small_t;
typedef unsigned long wide_t;
typedef enum {
    BELOW = -3,
    ABOVE = 3
} colour_t;

struct pair {
    int first;
    int second;
};

extern int counter;
int counter = 42;
static volatile int unknown = 1;

void fire(void);

void fire(void)
{
    struct pair pair = {1, 2};
    int n = unknown;
    small_t small = -7;
    wide_t wide = 4000000000u;
    colour_t colour = BELOW;

    DEMO_NONE();
    DEMO_SIGNED_INTS(-n, -2 * n, -3 * n, (sdt2_int64)-4 * n * 65536 * 65536);
    DEMO_UNSIGNED_INTS(200 * n, 60000 * n, 4000000000u * n, (sdt2_uint64)5 * n << 32);
    DEMO_CONSTANTS(-1, 4000000000u, (sdt2_int64)3 << 40);
    DEMO_GLOBAL(counter);
    if (DEMO_GUARDED_ENABLED())
        DEMO_GUARDED(counter + 1);
    DEMO_TEXT("word");
    DEMO_POINTERS(NULL, &pair, fire);
    DEMO_REAL(1.5 * n);
    DEMO_FOREIGN(small, wide, colour);
    DEMO_FLAG(256 * n != 0, sizeof pair);
    DEMO_TWELVE(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9, n + 10, n + 11);
}

#ifndef LIBRARY
int main(void)
{
    fire();
    return 0;
}
#endif
