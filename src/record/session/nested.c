#include "record/session/nested.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "record/session/session.h"

/* The number changes with the layout below. */
#define ACCOUNT_NAME "sdtkit-cover-1"

enum {
    MAX_ACCOUNT_SIZE = 1 << 30,
};

/* Each is followed by two strings. */
struct entry {
    enum {
        ENTRY_FILE,
        ENTRY_FIRED,
        ENTRY_ESCAPE,
        ENTRY_END
    } kind;
    pid_t pid;
    uint64_t number; /* of a site among its file's, or whether an escape hides nothing */
    struct file_identity identity;
};

static void put(struct buf *out, struct entry entry, const char *first, const char *second)
{
    buf_append(out, &entry, sizeof entry);
    buf_append(out, first, strlen(first) + 1);
    buf_append(out, second, strlen(second) + 1);
}

int nested_open_account(void)
{
    return memfd_create(ACCOUNT_NAME, MFD_CLOEXEC);
}

void nested_give_account(int account, const struct session *session, const char *const *samples)
{
    AUTO_BUF out = {0};

    VEC_EACH (each, &session->objects.list) {
        const struct object *object = *each;

        if (object->binary || object->failure)
            put(&out, (struct entry){ENTRY_FILE, .identity = object->identity}, object->path, "");
        for (size_t i = 0; i < object->targets.count; i++) {
            const struct target *target = object->targets.items[i];

            if (samples[target->plan.site])
                put(&out, (struct entry){ENTRY_FIRED, .number = i}, target->site->full_name,
                    samples[target->plan.site]);
        }
    }
    VEC_EACH (escape, &session->escapes)
        put(&out, (struct entry){ENTRY_ESCAPE, escape->pid, .number = escape->hides_nothing},
            escape->name, escape->reason);
    put(&out, (struct entry){.kind = ENTRY_END}, "", "");

    /* An account that is cut short has no end, and the outer run says so. */
    if (write(account, out.data, out.length) < 0)
        return;
}

static bool is_account(const char *path, const void *unused)
{
    static const char name[] = "/memfd:" ACCOUNT_NAME " (deleted)";
    char target[sizeof name] = "";

    (void)unused;
    return readlink(path, target, sizeof target) == sizeof name - 1 && !strcmp(target, name);
}

bool nested_adopt(struct session *session, pid_t tracer)
{
    if (!tracer || !session->observer.fired)
        return false;
    VEC_EACH (run, &session->inner_runs)
        if (run->pid == tracer)
            return true;

    AUTO_FREE char *path = proc_find_descriptor(tracer, is_account, NULL);
    struct inner_run run = {tracer, path ? open(path, O_RDONLY | O_CLOEXEC) : -1};
    if (run.account >= 0)
        VEC_PUSH(&session->inner_runs, run);
    return run.account >= 0;
}

static void take_entry(struct session *session, const struct entry *entry, const char *first,
                       const char *second, const struct object **object)
{
    if (entry->kind == ENTRY_FILE) {
        *object = objects_find_named(&session->objects, first, entry->identity);
        session_announce(session);
    } else if (entry->kind == ENTRY_ESCAPE) {
        session_escape(session, entry->pid, first, arena_strdup(&session->objects.arena, second))
            ->hides_nothing = entry->number;
    } else if (*object && entry->number < (*object)->targets.count) {
        struct target *target = (*object)->targets.items[entry->number];

        if (!strcmp(target->site->full_name, first))
            session->observer.fired(session->observer.context, target, second);
    }
}

/* Returns whether it was complete. Taking in a part twice does no harm. */
static bool take_account(struct session *session, int account)
{
    const struct object *object = NULL;
    struct entry entry;
    AUTO_BUF bytes = {0};
    AUTO_ERROR error = {0};

    if (lseek(account, 0, SEEK_SET) != 0 ||
        !file_read_fd(account, NULL, MAX_ACCOUNT_SIZE, &bytes, &error))
        return false;
    for (const char *at = buf_text(&bytes), *end = at + bytes.length;
         end - at > (ptrdiff_t)sizeof entry;) {
        const char *first = at + sizeof entry, *second = first + strlen(first) + 1;

        memcpy(&entry, at, sizeof entry);
        if (second >= end || (at = second + strlen(second) + 1) > end)
            break;
        if (entry.kind == ENTRY_END)
            return true;
        take_entry(session, &entry, first, second, &object);
    }
    return false;
}

void nested_collect(struct session *session, bool is_last)
{
    for (size_t i = session->inner_runs.count; i--;) {
        struct inner_run *run = &session->inner_runs.items[i];
        bool is_over = is_last || !proc_is_alive(run->pid);
        bool is_complete = take_account(session, run->account);

        if (is_over && !is_complete)
            session_escape(session, run->pid, "sdtkit cover", "it did not say what it had seen");
        if (is_over || is_complete) {
            close(run->account);
            *run = session->inner_runs.items[--session->inner_runs.count];
        }
    }
}
