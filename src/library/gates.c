#include "library/gates.h"

#include <linux/membarrier.h>
#include <sys/mman.h>

#include "runtime/agent.h"

/* ModRM bytes. The nop has 8 bytes with the first, and with the second 3 and then a jump. */
enum {
    CLOSED = 0x84,
    OPEN = 0xc0,
};

/* Code has no shadow that a sanitizer could check. */
#define UNCHECKED __attribute__((no_sanitize("address", "thread")))

UNCHECKED bool gate_is_open(const uint8_t *gate)
{
    return *(const volatile uint8_t *)gate != CLOSED;
}

static void protect(struct gates *gates)
{
    if (gates->page)
        SYSCALL(mprotect, gates->page, AGENT_PAGE, PROT_READ | PROT_EXEC);
    gates->page = NULL;
}

/* A thread runs the old byte or the new, and either is right, so none need be stopped. */
UNCHECKED int gates_set(struct gates *gates, uint8_t *gate, bool open)
{
    uint8_t *page = gate - (uintptr_t)gate % AGENT_PAGE;

    if (gate_is_open(gate) == open)
        return 0;
    if (page != gates->page) {
        protect(gates);

        long result = SYSCALL(mprotect, page, AGENT_PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
        if (result < 0)
            return (int)result;
        gates->page = page;
    }
    *(volatile uint8_t *)gate = open ? OPEN : CLOSED;
    gates->has_opened |= open;
    return 0;
}

void gates_finish(struct gates *gates)
{
    protect(gates);
    if (gates->has_opened &&
        SYSCALL(membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE) == 0)
        SYSCALL(membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
}
