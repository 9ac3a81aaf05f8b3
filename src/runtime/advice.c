/*
 * MADV_DONTNEED on a page of code brings back the file's bytes, and so would remove our patches.
 * The program's call is carried out for all its pages but those, which hold the same code anyway.
 */
#include "runtime/areas.h"

#include <sys/mman.h>

enum {
    DONTNEED_LOCKED = 24, /* Linux 5.18 */
};

/* Returns the first page in the range that has a patch, or the range's end. */
static uint64_t find_patched_page(uint64_t start, uint64_t end)
{
    struct recorder_call call;

    if (!areas_overlap(&patched_areas, start, end) || !call_begin(&call, REQUEST_DISCARD))
        return end;

    struct discard_request *discard = &call.request->discard;
    *discard = (struct discard_request){agent_address_space, start, end};

    uint64_t page = call_send(&call) ? discard->end : end;
    call_end(&call);
    return page;
}

/* One of the two functions is NULL. Both set the program's errno. */
static long pass_on(uint64_t start, uint64_t size, int advice, madvise_function *by_name,
                    syscall_function *by_number)
{
    return by_name ? by_name(start, size, advice) : by_number(SYS_madvise, start, size, advice);
}

long agent_advise(uint64_t start, uint64_t size, int advice, madvise_function *by_name,
                  syscall_function *by_number)
{
    uint64_t end = (start + size + AGENT_PAGE - 1) & -(uint64_t)AGENT_PAGE;
    bool is_discarding = advice == MADV_DONTNEED || advice == DONTNEED_LOCKED;
    long result = 0;

    if (!is_discarding || start % AGENT_PAGE || end <= start || end - start < size)
        return pass_on(start, size, advice, by_name, by_number);
    while (start < end) {
        uint64_t kept = find_patched_page(start, end);

        if (kept > start && pass_on(start, kept - start, advice, by_name, by_number) < 0)
            result = -1;
        if (kept == end)
            break;
        start = kept + AGENT_PAGE;
    }
    return result;
}
