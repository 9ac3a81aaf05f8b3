#include "record/agent/requests.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "record/agent/boot.h"

struct caller {
    pid_t pid;
    pid_t tid;
    bool is_known;    /* the ids are those that it has here */
    bool is_verified; /* and we have read its memory, so we may change it */
    bool is_gone;     /* it was killed while it waited */
};

static bool has_ticket(const struct session *session, const struct request *request, pid_t tid)
{
    struct proof proof;

    return memory_peek(tid, request->proof_address, &proof, sizeof proof) == sizeof proof &&
           proof.ticket == request->ticket && proof.secret == session->shared.secret;
}

static void answer(struct request *request)
{
    __atomic_store_n(&request->is_answered, 1, __ATOMIC_RELEASE);
    shared_wake(&request->is_answered);
}

/* The caller may be in another PID namespace, or its memory may be closed to us. */
static struct caller search_descendants(const struct session *session,
                                        const struct request *request, struct caller claimed)
{
    pid_list processes = {0}, threads = {0};
    struct caller caller = claimed;
    struct proc_status status;

    caller.is_gone = proc_has_exited(claimed.tid);
    proc_descendants(getpid(), &processes);
    VEC_EACH (pid, &processes)
        proc_threads(*pid, &threads);
    VEC_EACH (tid, &threads) {
        if (!proc_status(*tid, &status) || status.own_tid != claimed.tid)
            continue;
        if (has_ticket(session, request, *tid)) {
            caller = (struct caller){status.pid, *tid, true, true, false};
            break;
        }
        caller.is_gone &= !status.has_memory;
        caller.is_known |= *tid == claimed.tid && status.pid == claimed.pid;
    }
    VEC_FREE(&processes);
    VEC_FREE(&threads);
    return caller;
}

static struct caller identify(const struct session *session, struct request *request)
{
    struct caller caller = {request->pid, request->owner, .is_known = false};

    caller.is_known = caller.is_verified = has_ticket(session, request, caller.tid);
    if (!caller.is_verified)
        caller = search_descendants(session, request, caller);
    request->owner = caller.tid;
    return caller;
}

static void serve_load(struct session *session, struct request *request, struct caller caller)
{
    struct load_request *load = &request->load;
    struct update update = {caller.tid, caller.pid, layouts_get(&session->layouts, load->layout),
                            load, request->kind == REQUEST_START};

    if (update.is_start)
        starts_remove(&session->starts, caller.pid);
    if (!caller.is_verified) {
        if (caller.is_known && !caller.is_gone)
            session_escape(session, caller.pid, NULL, "its memory is closed to other processes");
        load->region_count = 0;
        return;
    }
    layout_update(session, &update);
    load->layout = update.layout->number;
    load->needs_rings = update.layout->has_jump_sites && session->shared.ring_count;
    if (update.layout->loader_state)
        load->loader_state = update.layout->loader_state;
}

bool gains_privileges(const char *path)
{
    struct statvfs file_system;
    struct stat file;

    if (geteuid() == 0 || stat(path, &file) != 0)
        return false;
    return ((file.st_mode & S_ISUID && file.st_uid != geteuid()) ||
            (file.st_mode & S_ISGID && file.st_gid != getegid()) ||
            getxattr(path, "security.capability", NULL, 0) > 0) &&
           !(statvfs(path, &file_system) == 0 && file_system.f_flag & ST_NOSUID);
}

static void serve_exec(struct session *session, struct request *request, struct caller caller)
{
    const struct exec_request *exec = &request->exec;
    AUTO_FREE char *name = xstrndup(exec->path, strnlen(exec->path, sizeof exec->path));
    AUTO_FREE char *path =
        *name == '/' ? xasprintf("/proc/%d/root%s", caller.tid, name)
        : exec->directory == AT_FDCWD
            ? xasprintf("/proc/%d/cwd/%s", caller.tid, name)
            : xasprintf("/proc/%d/fd/%d%s%s", caller.tid, exec->directory, *name ? "/" : "", name);
    const char *reason = NULL;
    struct proc_status status;

    /* The new program may be about to remove what an inner run has just reported on. */
    nested_collect(session, false);
    if (!caller.is_verified)
        reason = "its parent's memory is closed to other processes";
    else if (gains_privileges(path))
        reason = PRIVILEGED_REASON;
    else if (!tracees_follow(&session->tracees, caller.tid) && proc_status(caller.tid, &status) &&
             !nested_adopt(session, status.tracer))
        reason = status.tracer ? "a debugger or another tracer has it" : "ptrace was refused";
    if (reason && !(caller.is_verified ? proc_has_exited(caller.tid) : caller.is_gone))
        session_escape(session, caller.pid, *name ? basename(name) : NULL, reason);
    answer(request);
    if (!reason)
        boot_expect(session, caller.tid, basename(name));
}

static void serve_hit(struct session *session, struct hit_request *request, struct caller caller)
{
    uint32_t site = request->site, size = request->size;
    bool wants_ring =
        request->ring == 0 && caller.is_known && session->shared.ring_count && !session->is_closed;

    request->ring = -1;
    if (site >= session->objects.targets.count || size > sizeof request->fields)
        return;

    struct hit hit = {session->objects.targets.items[site],
                      {caller.pid, caller.tid, TRACE_NO_CPU, ""},
                      request->time ? request->time : clock_ticks(&session->clock),
                      request->unreadable,
                      request->fields,
                      size};
    proc_name(caller.pid, hit.origin.name);
    session_hit(session, &hit,
                layouts_get(&session->layouts, caller.is_verified ? request->layout : 0));
    if (wants_ring)
        request->ring = rings_assign(&session->rings, &hit.origin);
    session->unbuffered_hits += request->ring < 0 && !session->is_closed;
}

static void serve_discard(struct session *session, struct discard_request *request,
                          struct caller caller)
{
    AUTO_CLOSE memory = caller.is_verified ? memory_open(caller.tid) : -1;

    if (memory >= 0)
        request->end = layout_first_patched(layouts_get(&session->layouts, request->layout), memory,
                                            request->start, request->end);
    else if (caller.is_known && !caller.is_gone)
        session_escape(session, caller.pid, NULL, DISCARDED_REASON);
}

static void serve(struct session *session, struct request *request)
{
    struct caller caller = identify(session, request);

    switch (request->kind) {
    case REQUEST_START:
    case REQUEST_LOAD:
        if (session->is_closed)
            request->load.region_count = 0;
        else
            serve_load(session, request, caller);
        break;
    case REQUEST_EXEC:
        if (session->is_closed)
            break;
        serve_exec(session, request, caller);
        return;
    case REQUEST_EXEC_FAILED:
        tracees_unfollow(&session->tracees, caller.tid);
        break;
    case REQUEST_DISCARD:
        serve_discard(session, &request->discard, caller);
        break;
    case REQUEST_HIT:
        serve_hit(session, &request->hit, caller);
        break;
    }
    answer(request);
}

void requests_serve(struct session *session)
{
    struct control *control = session->shared.control;

    for (uint64_t posted = __atomic_exchange_n(&control->posted, 0, __ATOMIC_SEQ_CST); posted;
         posted &= posted - 1)
        serve(session, &control->requests[__builtin_ctzll(posted)]);
}

/* Only an answered request has an owner's id that is surely ours, so others get far longer. */
void requests_tidy(struct control *control, struct request_watch *watches)
{
    for (size_t i = 0; i < MAX_REQUESTS; i++) {
        struct request *request = &control->requests[i];
        struct request_watch *watch = &watches[i];
        int32_t owner = __atomic_load_n(&request->owner, __ATOMIC_ACQUIRE);

        /* They are claimed in order, and reading one would give it a page of memory. */
        if (!owner && !request->ticket)
            break;
        if (!owner || request->ticket != watch->ticket || proc_is_alive(owner))
            *watch = (struct request_watch){request->ticket, 0};
        else if (++watch->age > (request->is_answered ? 1 : 200))
            __atomic_compare_exchange_n(&request->owner, &owner, 0, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED);
    }
}
