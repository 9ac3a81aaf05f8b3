#include "record/kernel/syscalls.h"

#include <asm/unistd.h>

#include "base/memory.h"

/* Pointers would have to be relocated at every start. */
static const char names[2][SYSCALL_NUMBERS][48] = {
#include "syscall-names.h"
};

bool syscalls_are_known(void)
{
#if defined __LP64__ && (defined __x86_64__ || defined __aarch64__)
    return true;
#else
    return false;
#endif
}

unsigned syscall_slot(uint32_t call)
{
    unsigned number = call & CALL_NUMBER_MASK;

    return 2 * (number < SYSCALL_NUMBERS ? number : SYSCALL_NUMBERS) + !!(call & CALL_32_BIT);
}

char *syscall_name(uint32_t call)
{
    unsigned number = call & CALL_NUMBER_MASK;
    bool is_32_bit = call & CALL_32_BIT;

    if (number >= SYSCALL_NUMBERS)
        return xstrdup("unknown");
    return *names[is_32_bit][number] ? xstrdup(names[is_32_bit][number])
                                     : xasprintf("unknown%s_%u", is_32_bit ? "32" : "", number);
}
