#include "library/sleds.h"

#include <linux/membarrier.h>
#include <sys/mman.h>

#include "runtime/agent.h"

/* The nop's ModRM byte. DISARMED makes it 8 bytes long. ARMED makes it 3, and the rest a jump. */
enum {
    DISARMED = 0x84,
    ARMED = 0xc0,
};

/* Sanitizers keep no shadow memory for code, so they cannot check these accesses. */
#define UNCHECKED __attribute__((no_sanitize("address", "thread")))

UNCHECKED bool sled_is_armed(const uint8_t *sled)
{
    return *(const volatile uint8_t *)sled != DISARMED;
}

static void protect(struct sleds *sleds)
{
    if (sleds->page)
        SYSCALL(mprotect, sleds->page, AGENT_PAGE, PROT_READ | PROT_EXEC);
    sleds->page = NULL;
}

/* No thread has to be stopped: it sees the old byte or the new one, and both are valid code. */
UNCHECKED int sleds_set(struct sleds *sleds, uint8_t *sled, bool is_armed)
{
    uint8_t *page = sled - (uintptr_t)sled % AGENT_PAGE;

    if (sled_is_armed(sled) == is_armed)
        return 0;
    if (page != sleds->page) {
        protect(sleds);

        long result = SYSCALL(mprotect, page, AGENT_PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
        if (result < 0)
            return (int)result;
        sleds->page = page;
    }
    *(volatile uint8_t *)sled = is_armed ? ARMED : DISARMED;
    sleds->has_armed |= is_armed;
    return 0;
}

void sleds_finish(struct sleds *sleds)
{
    protect(sleds);
    if (sleds->has_armed &&
        SYSCALL(membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE) == 0)
        SYSCALL(membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
}
