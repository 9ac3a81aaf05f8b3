/* Probes that are declared only where they are called. */
#include <stddef.h>
#include <stdint.h>
#include <sys/sdt.h>

struct order {
    long price;
};
typedef uint16_t port;

static inline void close_port(port number)
{
    DTRACE_PROBE1(shop, closed, number);
}

__attribute__((noinline)) void sell(const char *item, size_t count, struct order *order, int till)
{
    DTRACE_PROBE4(shop, sale, item, count, order, till);
    DTRACE_PROBE2(shop, sum, till + 1, 7);
    DTRACE_PROBE1(shop, either, count);
    DTRACE_PROBE1(shop, either, item);
    __asm__ volatile("" : : "r"(item), "r"(count), "r"(order), "r"(till));
}

int main(int argc, char **argv)
{
    struct order order = {argc};

    sell(argc > 1 ? argv[1] : "tea", argc + 2, &order, -argc);
    close_port(argc + 79);
    return 0;
}
