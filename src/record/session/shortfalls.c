#include "record/session/shortfalls.h"

#include <inttypes.h>
#include <pwd.h>

#include "findings/report.h"

static const struct rule untraced_process = {"untraced-process", SEVERITY_WARNING,
                                             "A process was not watched, or not to its end", NULL};
static const struct rule unwatched_file = {"unwatched-file", SEVERITY_WARNING,
                                           "The probes of a loaded file could not be read", NULL};
static const struct rule unwatched_site = {"unwatched-site", SEVERITY_WARNING,
                                           "A site could not be armed", NULL};
static const struct rule blocked_uprobe = {"blocked-uprobe", SEVERITY_WARNING,
                                           "Another tracer missed a site's hits",
                                           "start the other tracer first"};
static const struct rule changed_user = {"changed-user", SEVERITY_WARNING,
                                         "A process of another user's needs breakpoints", NULL};
static const struct rule dropped_root = {
    "dropped-root", SEVERITY_WARNING, "A process that dropped root still has root's buffers",
    "if you do not trust it, record with --user, --pid or --breakpoints"};

static void add_target(const struct target *target, struct findings *findings)
{
    const struct site *site = target->site;
    struct location location = {.file = target->object->path};

    if (target->failure)
        findings_add(findings, &unwatched_site, &location, site->full_name,
                     "%s at 0x%" PRIx64 " was not fully watched: %s", site->full_name,
                     site->address, target->failure);
    else if (target->blocks_uprobe)
        findings_add(findings, &blocked_uprobe, &location, site->full_name,
                     "%s at 0x%" PRIx64 " was patched before another tracer attached to it, so "
                     "that tracer missed hits",
                     site->full_name, site->address);
}

static void add_untraced(const struct untraced_process *process, struct findings *findings)
{
    AUTO_FREE char *others =
        process->count > 1 ? xasprintf(" and %zu more", process->count - 1) : xstrdup("");

    findings_add(findings, &untraced_process, NULL, NULL,
                 "%s (process %d%s) was not fully traced: %s", process->name, process->pid, others,
                 process->reason);
}

void shortfalls_add(const struct objects *objects, const untraced_list *untraced,
                    struct findings *findings)
{
    VEC_EACH (process, untraced)
        add_untraced(process, findings);
    VEC_EACH (each, &objects->list) {
        const struct object *object = *each;
        struct location location = {.file = object->path};

        if (object->failure)
            findings_add(findings, &unwatched_file, &location, NULL, "%s", object->failure);
        VEC_EACH (target, &object->targets)
            add_target(*target, findings);
    }
}

static char *name_of_user(uid_t user)
{
    const struct passwd *account = getpwuid(user);

    return account ? xstrdup(account->pw_name) : xasprintf("%u", user);
}

void shortfalls_print_changed_user(const char *own_command, pid_t pid, uid_t user)
{
    AUTO_FREE char *name = name_of_user(user);
    struct findings findings = {.command = own_command};
    AUTO_BUF command = {0};
    char program[16];

    proc_name(pid, program);
    proc_command(pid, &command);

    struct finding *finding = findings_add(
        &findings, &changed_user, NULL, NULL,
        "%s (process %d) runs as user %s, so its probes need breakpoints, which are hundreds of "
        "times slower",
        program, pid, name);
    findings_hint(&findings, finding, "for full speed, end sdtkit's command with: --user %s -- %s",
                  name, buf_text(&command));
    report_print_findings(stderr, &findings, SEVERITY_WARNING, SEVERITY_WARNING);
    findings_free(&findings);
}

void shortfalls_print_dropped_root(const char *own_command, pid_t pid, uid_t user)
{
    AUTO_FREE char *name = name_of_user(user);
    struct findings findings = {.command = own_command};
    char program[16];

    proc_name(pid, program);
    findings_add(&findings, &dropped_root, NULL, NULL,
                 "%s (process %d) became user %s by a call that sdtkit cannot hook, so it can "
                 "still read and change the events of root's processes, and send sdtkit requests "
                 "in their name",
                 program, pid, name);
    report_print_findings(stderr, &findings, SEVERITY_WARNING, SEVERITY_WARNING);
    findings_free(&findings);
}
