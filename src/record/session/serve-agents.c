#include "record/session/serve-agents.h"

#include <fcntl.h>
#include <string.h>

#include "record/patch/other-tracers.h"
#include "record/process/machine.h"
#include "record/process/privileges.h"
#include "record/ptrace/tracees.h"

/* The channel whose requests are being served. */
struct service {
    struct session *session;
    struct channel *channel;
};

static void serve_load(struct session *session, const struct shared *shared,
                       struct request *request, struct sender sender)
{
    struct load_request *load = &request->load;
    struct update update = {sender.tid, sender.pid,
                            address_spaces_get(&session->address_spaces, load->address_space), load,
                            request->kind == REQUEST_START};

    if (update.is_start)
        starts_remove(&session->starts, sender.pid);
    if (!sender.is_verified) {
        if (sender.is_known && !sender.is_gone)
            untraced_add(&session->untraced, sender.pid, NULL,
                         "its memory is closed to other processes");
        load->region_count = 0;
        return;
    }

    const struct address_space *updated = session_update_for(session, &update, shared);
    load->address_space = updated->number;
    load->has_sites = updated->has_jump_sites;
    load->needs_rings = updated->has_jump_sites && session->shared.ring_count;
    load->rseq_offset = updated->rseq_offset;
    if (updated->loader_state)
        load->loader_state = updated->loader_state;
}

/* The path by which the recorder reaches the file that a thread gave to execveat(). */
static char *path_from_outside(pid_t tid, int directory, const char *name)
{
    if (*name == '/')
        return xasprintf("/proc/%d/root%s", tid, name);
    if (directory == AT_FDCWD)
        return xasprintf("/proc/%d/cwd/%s", tid, name);
    return xasprintf("/proc/%d/fd/%d%s%s", tid, directory, *name ? "/" : "", name);
}

static void serve_exec(struct session *session, struct request *request, struct sender sender)
{
    const struct exec_request *exec = &request->exec;
    AUTO_FREE char *name = xstrndup(exec->path, strnlen(exec->path, sizeof exec->path));
    AUTO_FREE char *path = path_from_outside(sender.tid, exec->directory, name);
    const char *reason = NULL;
    struct proc_status status;

    /* The new program may be about to remove what an inner run has just reported on. */
    nested_collect(&session->nested, false);
    if (!sender.is_verified)
        reason = "its parent's memory is closed to other processes";
    else if (gains_privileges(path))
        reason = PRIVILEGED_REASON;
    else if (!tracees_follow(&session->tracees, sender.tid) && proc_status(sender.tid, &status) &&
             !nested_adopt(&session->nested, status.tracer))
        reason = status.tracer ? "a debugger or another tracer has it" : "ptrace was refused";
    /* Even rm must now wait until the inner run's report has been read. */
    if (session->nested.runs.count)
        fast_start_follow_leaves(&session->fast_start, &session->shared);
    if (reason && !(sender.is_verified ? proc_has_exited(sender.tid) : sender.is_gone))
        untraced_add(&session->untraced, sender.pid, *name ? basename(name) : NULL, reason);
    request_answer(request);

    struct task *task = task_find(&session->tracees, sender.tid);
    if (task && !reason)
        boot_expect(&task->next_program, &session->shared, sender.tid, basename(name));
}

static void serve_hit(struct session *session, struct rings *rings, struct hit_request *request,
                      struct sender sender)
{
    uint32_t site = request->site, size = request->size;
    bool wants_ring =
        request->ring == 0 && sender.is_known && session->shared.ring_count && !session->is_closed;

    request->ring = -1;
    if (site >= session->objects.targets.count || size > sizeof request->fields)
        return;

    struct hit hit = {session->objects.targets.items[site],
                      {sender.pid, sender.tid, TRACE_NO_CPU, ""},
                      request->time ? request->time : clock_ticks(session->clock),
                      request->unreadable,
                      request->fields,
                      .size = size};
    uint64_t registers[MACHINE_REGISTERS] = {0};
    if (hit.target->plan.stack_site && sender.is_verified &&
        memory_peek(sender.tid, request->registers, registers, sizeof registers)) {
        hit.address = request->stack_site;
        hit.registers = registers;
    }
    proc_name(sender.pid, hit.origin.name);
    session_hit(session, &hit,
                address_spaces_get(&session->address_spaces,
                                   sender.is_verified ? request->address_space : 0));
    if (wants_ring)
        request->ring = rings_assign(rings, &hit.origin);

    /* A process is without rings for a moment as it leaves root's, which is not worth a note. */
    bool is_moving =
        !rings->shared->is_lent && pid_list_has(&session->sweep.expected_drops, sender.pid);
    session->unbuffered_hits +=
        request->ring < 0 && !session->is_closed && !hit.registers && !is_moving;
}

static void serve_discard(struct session *session, const struct shared *shared,
                          struct discard_request *request, struct sender sender)
{
    AUTO_CLOSE memory = sender.is_verified ? memory_open(sender.tid) : -1;

    if (memory >= 0 && shared_may_serve(shared, sender.tid))
        request->end = address_space_first_patched(
            address_spaces_get(&session->address_spaces, request->address_space), memory,
            request->start, request->end);
    else if (sender.is_known && !sender.is_gone)
        untraced_add(&session->untraced, sender.pid, NULL, DISCARDED_REASON);
}

static void serve_unseen_load(struct session *session, const struct unseen_load_request *request,
                              struct sender sender)
{
    struct patcher patcher = session_patcher(session);

    if (sender.is_verified && !session->is_closed)
        update_report_missed_loads(
            &patcher, sender.pid,
            address_spaces_get(&session->address_spaces, request->address_space));
}

static void serve_drop(struct session *session, struct drop_request *request, struct sender sender)
{
    struct proc_status status;

    request->is_in_parents_memory = sender.is_known && proc_status(sender.tid, &status) &&
                                    proc_shares_memory(sender.tid, status.parent);
    if (request->is_in_parents_memory || session->is_closed)
        return;
    sweep_expect_drop(&session->sweep, sender.pid);

    const struct shared *shared =
        channels_memory_for(&session->channels, request->user, &session->sharing);
    if (!shared)
        return;
    /* After seteuid() it can attach only what its user may. */
    if (request->effective_user == request->user)
        shared_open_to_user(shared);
    request->control_segment = shared->control_segment;
    request->secret = shared->secret;
}

static void serve(void *context, struct request *request)
{
    const struct service *service = context;
    struct session *session = service->session;
    const struct shared *shared = service->channel->shared;
    struct sender sender = request_identify(shared, request);

    switch (request->kind) {
    case REQUEST_START:
    case REQUEST_LOAD:
        if (session->is_closed)
            request->load.region_count = 0;
        else
            serve_load(session, shared, request, sender);
        break;
    case REQUEST_EXEC:
        if (session->is_closed)
            break;
        serve_exec(session, request, sender);
        return;
    case REQUEST_EXEC_FAILED:
        tracees_unfollow(&session->tracees, sender.tid);
        break;
    case REQUEST_DISCARD:
        serve_discard(session, shared, &request->discard, sender);
        break;
    case REQUEST_UNSEEN_LOAD:
        serve_unseen_load(session, &request->unseen_load, sender);
        break;
    case REQUEST_CHECK:
        if (sender.is_verified && !session->is_closed)
            other_tracers_find_lost_jumps(&session->address_spaces, sender.tid,
                                          request->check.number_address);
        break;
    case REQUEST_HIT:
        serve_hit(session, &service->channel->rings, &request->hit, sender);
        break;
    case REQUEST_DROP:
        /* Only root is believed about who it will be. */
        if (!shared->is_lent)
            serve_drop(session, &request->drop, sender);
        break;
    case REQUEST_STRANDED:
        untraced_add(&session->untraced, sender.pid, NULL,
                     "it dropped root and could not get its new user's shared memory, so use "
                     "--breakpoints");
        break;
    }
    request_answer(request);
}

void serve_agents(struct session *session)
{
    /* A request may add a channel. */
    for (size_t i = 0; i < session->channels.list.count; i++) {
        struct service service = {session, session->channels.list.items[i]};

        requests_serve(service.channel->shared->control, serve, &service);
    }
}
