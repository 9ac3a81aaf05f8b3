#ifndef GUARD
#define GUARD
#include <stdint.h>
#define Money unsigned long
typedef struct tag { int a[3]; } info_t, *(*maker)(void);
enum colour { RED };
provider shop {
    /**
     * A `sale`. @optional
     * @param[in] item which one
     */
    probe sale(Money, void (*done)(int), typeof(1) t, char *__attribute__((unused)) s[]) : (int);
#if defined(GUARD) && (1 << 2 > 3u ? -1 : 0x2 % 1)
    # 1. first: one
    # - second - two
    probe till__open(string, /* who */
                     double) // (int how much, float b)
    /* @length key n. @length text none */
    probe look__up(int n, char *key, char *text, int len);
#elif 0
#else
#error no
#endif
};
# 7 "other.d"
#undef Money
#pragma D attributes Evolving provider shop provider
#endif
