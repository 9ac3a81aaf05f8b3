/* Probes that name variables. Another source file exports `level`, `limit` and `depth`. */
#include <sys/sdt.h>

static int level __attribute__((used)) = 100;
extern int limit, depth;

int exported_level(void);

static __attribute__((noinline)) int get_depth(void)
{
    return depth;
}

int main(void)
{
    // clang-format off
    __asm__ volatile(STAP_PROBE_ASM(tank, own, -4@level(%%rip)) : :);
    __asm__ volatile(STAP_PROBE_ASM(tank, exported, -4@limit(%%rip)) : :);
    __asm__ volatile(STAP_PROBE_ASM(tank, nearby, -4@depth(%%rip)) : :);
    // clang-format on
    return limit + get_depth() + exported_level() != 7 + 8 + 999;
}
