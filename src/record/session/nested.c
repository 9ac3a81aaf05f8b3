#include "record/session/nested.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

/* The number changes with the format below. */
#define ACCOUNT_NAME "sdtkit-cover-1"

enum {
    MAX_ACCOUNT_SIZE = 1 << 30,
};

/* Each is followed by two strings. */
struct entry {
    enum {
        ENTRY_FILE,
        ENTRY_FIRED,
        ENTRY_UNTRACED,
        ENTRY_END
    } kind;
    pid_t pid;
    uint64_t number; /* of a site among its file's, or a process's hides_nothing */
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

void nested_give_account(int account, const struct objects *objects, const untraced_list *untraced,
                         const char *const *samples)
{
    AUTO_BUF out = {0};

    VEC_EACH (each, &objects->list) {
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
    VEC_EACH (process, untraced)
        put(&out, (struct entry){ENTRY_UNTRACED, process->pid, .number = process->hides_nothing},
            process->name, process->reason);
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

bool nested_adopt(struct nested *nested, pid_t tracer)
{
    if (!tracer || !nested->fired)
        return false;
    VEC_EACH (run, &nested->runs)
        if (run->pid == tracer)
            return true;

    AUTO_FREE char *path = proc_find_descriptor(tracer, is_account, NULL);
    struct inner_run run = {tracer, path ? open(path, O_RDONLY | O_CLOEXEC) : -1};
    if (run.account >= 0)
        VEC_PUSH(&nested->runs, run);
    return run.account >= 0;
}

static void take_entry(struct nested *nested, const struct entry *entry, const char *first,
                       const char *second, const struct object **object)
{
    if (entry->kind == ENTRY_FILE) {
        *object = objects_find_named(nested->objects, first, entry->identity);
        objects_announce(nested->objects);
    } else if (entry->kind == ENTRY_UNTRACED) {
        untraced_add(nested->untraced, entry->pid, first,
                     arena_strdup(&nested->objects->arena, second))
            ->hides_nothing = entry->number;
    } else if (*object && entry->number < (*object)->targets.count) {
        struct target *target = (*object)->targets.items[entry->number];

        if (!strcmp(target->site->full_name, first))
            nested->fired(nested->context, target, second);
    }
}

/* Returns whether it was complete. Taking in a part twice does no harm. */
static bool take_account(struct nested *nested, int account)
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
        take_entry(nested, &entry, first, second, &object);
    }
    return false;
}

void nested_collect(struct nested *nested, bool is_last)
{
    for (size_t i = nested->runs.count; i--;) {
        struct inner_run *run = &nested->runs.items[i];
        bool is_over = is_last || !proc_is_alive(run->pid);
        bool is_complete = take_account(nested, run->account);

        if (is_over && !is_complete)
            untraced_add(nested->untraced, run->pid, "sdtkit cover",
                         "it did not say what it had seen");
        if (is_over || is_complete) {
            close(run->account);
            *run = nested->runs.items[--nested->runs.count];
        }
    }
}
