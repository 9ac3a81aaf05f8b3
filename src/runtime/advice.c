/*
 * MADV_DONTNEED on a page of code brings back the file's bytes, and so would remove our patches.
 * The program's call is carried out for all its pages but those, which hold the same code anyway.
 */
#include "runtime/areas.h"

#include <sys/mman.h>

#include "runtime/hooks.h"

enum {
    DONTNEED_LOCKED = 24, /* Linux 5.18 */
};

/* Returns an address in the range's first page that has a patch, or the range's end. */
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

static int advise_part(struct hook_call *call, uint64_t start, uint64_t end)
{
    long *given = hook_system_arguments(call);

    given[0] = (long)start;
    given[1] = (long)(end - start);
    return (int)hook_pass_on(call);
}

long agent_advise(struct hook_call *call)
{
    const long *given = hook_system_arguments(call);
    uint64_t start = given[0], size = given[1], page = agent.control->page_size;
    uint64_t end = (start + size + page - 1) & -page;
    int advice = (int)given[2];
    bool is_discarding = advice == MADV_DONTNEED || advice == DONTNEED_LOCKED;
    long result = 0;

    if (!is_discarding || start & (page - 1) || end <= start || end - start < size)
        return hook_pass_on(call);
    while (start < end) {
        uint64_t kept = find_patched_page(start, end) & -page;

        if (kept > start && advise_part(call, start, kept) < 0)
            result = -1;
        if (kept == end)
            break;
        start = kept + page;
    }
    return result;
}
