/* Tells the recorder when this process gains or loses code: at its start, dlopen, dlclose and exec.
 */
#include "runtime/agent.h"

#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/areas.h"
#include "runtime/buffers.h"
#include "runtime/hooks.h"
#include "runtime/pages.h"

struct agent agent;
uint32_t agent_address_space;
static bool has_sites;
/* The recorder fills it in, so its readers must not see this definition. */
__attribute__((section(".fast_start"))) const struct fast_start_table agent_fast_start_table;

/* It follows the arguments and the environment, which the program may change later. */
static const uint64_t *find_auxiliary(const uint64_t *stack)
{
    const uint64_t *at = stack + stack[0] + 2;

    while (*at++)
        continue;
    return at;
}

uint64_t agent_auxiliary(uint64_t type)
{
    const uint64_t *at = agent.auxiliary;

    while (at[0] != AT_NULL && at[0] != type)
        at += 2;
    return at[0] == type ? at[1] : 0;
}

const struct link_map *agent_first_object(void)
{
    const char *state = (const char *)agent.loader_state;

    if (!state)
        return NULL;
    return ((const struct r_debug *)(state - offsetof(struct r_debug, r_state)))->r_map;
}

static bool map_code(uint64_t address, uint64_t size, int flags)
{
    void *wanted = (void *)address; // NOLINT(performance-no-int-to-ptr)
    void *result = memory_map(wanted, size, PROT_READ | PROT_EXEC, flags);

    if (result && result != wanted)
        SYSCALL(munmap, result, size);
    if (result == wanted)
        areas_add(&stub_areas, address, address + size);
    return result == wanted;
}

static void map_regions(struct load_request *load)
{
    uint32_t mapped = 0;

    if (load->heap.brk &&
        SYSCALL(prctl, PR_SET_MM, PR_SET_MM_MAP, &load->heap, sizeof load->heap)) {
        load->is_heap_fixed = true;
        load->region_count = 0;
    }
    for (uint32_t i = 0; i < load->region_count; i++)
        if (map_code(load->regions[i].address, load->regions[i].size, MAP_FIXED_NOREPLACE))
            load->regions[mapped++] = load->regions[i];
    load->region_count = mapped;
}

static void report_objects(enum request_kind kind)
{
    static bool has_reported;
    struct recorder_call call;

    if (!call_begin(&call, kind))
        return;

    struct load_request *load = &call.request->load;
    load->agent = (uintptr_t)agent_image;
    load->address_space = agent_address_space;
    load->loader_state = (uintptr_t)agent.loader_state;
    load->has_sites = has_sites;
    load->needs_rings = load->is_heap_fixed = false;
    load->patched_count = 0;
    load->rseq_offset = 0;
    load->region_count = !has_reported && map_code((uintptr_t)agent_pool, LARGEST_PAGE, MAP_FIXED);
    has_reported = true;
    load->regions[0] = (struct region){(uintptr_t)agent_pool, LARGEST_PAGE, true};
    for (load->round = 0; call_send(&call); load->round++) {
        agent_address_space = load->address_space;
        agent.loader_state = (const int *)load->loader_state; // NOLINT(performance-no-int-to-ptr)
        has_sites = load->has_sites;
        if (load->needs_rings)
            buffers_attach();
        for (const struct region *at = load->regions; at < load->regions + load->patched_count;
             at++)
            areas_add(&patched_areas, at->address, at->address + at->size);
        if (!load->region_count)
            break;
        map_regions(load);
    }
    if (load->rseq_offset && agent.ring_anchor)
        pages_enable(load->rseq_offset);
    else if (pages_are_enabled())
        pages_disable();
    call_end(&call);
}

void agent_start(int control_segment, const uint64_t *stack, uint64_t start_bit)
{
    long control = SYSCALL(shmat, control_segment, NULL, 0);

    if (control < 0)
        return;
    agent.control = (struct control *)control; // NOLINT(performance-no-int-to-ptr)
    agent.first_stack = (uintptr_t)stack;
    agent.auxiliary = find_auxiliary(stack);
    SYSCALL(madvise, control, sizeof *agent.control, MADV_DONTDUMP);
    if (start_bit && fast_start_begin())
        __atomic_or_fetch(&agent.control->started, start_bit, __ATOMIC_RELAXED);
    else
        report_objects(REQUEST_START);
    mappings_add_loaded();
}

/*
 * Has the recorder check that the jumps of sites are still there, before their code goes. An exit
 * is not reported: a seccomp filter that the agent has not seen would kill the program for it.
 */
static void check_jumps(void)
{
    struct recorder_call call;

    if (!has_sites || !call_begin(&call, REQUEST_CHECK))
        return;
    call.request->check.number_address = (uintptr_t)&agent_address_space;
    call_send(&call);
    call_end(&call);
}

void agent_load(void)
{
    static bool has_loaded;

    if (agent.loader_state && *agent.loader_state == RT_DELETE) {
        check_jumps();
        mappings_remove_loaded();
    }
    if (agent.loader_state && *agent.loader_state != RT_CONSISTENT)
        return;
    if (has_loaded || !fast_start_finish())
        report_objects(REQUEST_LOAD);
    has_loaded = true;
    mappings_add_loaded();
}

void agent_report_unseen_load(void)
{
    struct recorder_call call;

    if (!call_begin(&call, REQUEST_UNSEEN_LOAD))
        return;
    call.request->unseen_load.address_space = agent_address_space;
    call_send(&call);
    call_end(&call);
}

/* Returns whether the recorder was asked to follow the thread. */
static bool announce_exec(int directory, const char *path)
{
    struct recorder_call call;
    size_t length = 0;

    /* Skip the doomed execs of a PATH search. This also proves that `path` can be read. */
    long access = path ? SYSCALL(faccessat, directory, path, F_OK) : 0;
    if (access == -EFAULT || (access == -ENOENT && *path))
        return false;
    check_jumps();
    if (!call_begin(&call, REQUEST_EXEC))
        return false;

    struct exec_request *exec = &call.request->exec;
    for (; path && length < sizeof exec->path - 1 && path[length]; length++)
        exec->path[length] = path[length];
    exec->path[length] = '\0';
    exec->directory = directory;
    call_send(&call);
    call_end(&call);
    return true;
}

long agent_exec(const struct hook_call *call, int directory, const char *path, bool is_leaf)
{
    if (is_leaf) {
        check_jumps();
        return hook_pass_on(call);
    }

    bool is_followed = announce_exec(directory, path);
    long result = hook_pass_on(call);
    struct recorder_call failure;

    if (is_followed && call_begin(&failure, REQUEST_EXEC_FAILED)) {
        call_send(&failure);
        call_end(&failure);
    }
    return result;
}
