#include "runtime/agent.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/uio.h>

void *memory_map(void *address, size_t size, int protection, int flags)
{
    flags |= MAP_PRIVATE | MAP_ANONYMOUS;
#if __STDC_HOSTED__
    /* In libsdtkit, since the system call differs from one processor to another. */
    void *memory = mmap(address, size, protection, flags, -1, 0);

    return memory == MAP_FAILED ? NULL : memory;
#else
    return mapping_or_null(SYSCALL(mmap, address, size, protection, flags, -1, 0));
#endif
}

/* The kernel reads a new signal mask before it looks at what to do with it. */
static bool is_readable(uint64_t address)
{
    return address >= AGENT_PAGE && SYSCALL(rt_sigprocmask, -1, address & ~7, NULL, 8) == -EINVAL;
}

/* The empty asm keeps the compiler from making a call to memcpy() of it. */
void memory_copy(void *to, uint64_t from, size_t size)
{
    const char *bytes = (const char *)(uintptr_t)from; // NOLINT(performance-*)

    for (size_t done = 0; done < size;) {
        if (size - done >= 8) {
            __builtin_memcpy((char *)to + done, bytes + done, 8);
            done += 8;
        } else {
            ((char *)to)[done] = bytes[done];
            done++;
        }
        __asm__ volatile("");
    }
}

size_t memory_read(int tid, void *to, uint64_t from, size_t size)
{
    struct iovec local = {to, size},
                 remote = {(void *)(uintptr_t)from, size}; // NOLINT(performance-*)
    long result = SYSCALL(process_vm_readv, tid, &local, 1, &remote, 1, 0);

    if (result >= 0 || result == -EFAULT)
        return result < 0 ? 0 : result;

    /* A sandbox refuses the call. */
    if (!is_readable(from) || !is_readable(from + size - 1))
        return 0;
    memory_copy(to, from, size);
    return size;
}
