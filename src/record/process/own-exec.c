#include "record/process/own-exec.h"

#include <string.h>
#include <sys/syscall.h>

#if defined __x86_64__ && defined __LP64__
enum {
    SYSTEM_CALL_REACH = 256, /* how far before a system call its number is sought */
};

/* Whether these bytes end an instruction that puts the number of an exec in a register. */
static bool loads_exec_number(const uint8_t *at)
{
    uint32_t number;

    memcpy(&number, at + 1, sizeof number);
    return (number == SYS_execve || number == SYS_execveat) &&
           ((*at & 0xf8) == 0xb8 || (*at & 0xf8) == 0xc0);
}

bool code_has_own_exec(const uint8_t *code, size_t size)
{
    static const uint8_t system_call[] = {0x0f, 0x05};

    /* Search for the second byte, which is far rarer in code than the first. */
    for (const uint8_t *at = code; (at = memchr(at, system_call[1], code + size - at)); at++) {
        if (at == code || at[-1] != system_call[0])
            continue;
        for (ptrdiff_t back = 6; back <= SYSTEM_CALL_REACH && back <= at - code; back++)
            if (loads_exec_number(at - back))
                return true;
    }
    return false;
}
#else
/* Without an agent every process stays under ptrace, which sees each exec. */
bool code_has_own_exec(const uint8_t *code, size_t size)
{
    (void)code;
    (void)size;
    return false;
}
#endif
