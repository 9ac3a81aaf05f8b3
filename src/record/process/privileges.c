#include "record/process/privileges.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "record/process/proc.h"

bool gains_privileges(const char *path)
{
    struct statvfs file_system;
    struct stat file;

    if (geteuid() == 0 || stat(path, &file) != 0)
        return false;

    bool changes_user = file.st_mode & S_ISUID && file.st_uid != geteuid();
    bool changes_group = file.st_mode & S_ISGID && file.st_gid != getegid();
    if (!changes_user && !changes_group && getxattr(path, "security.capability", NULL, 0) <= 0)
        return false;
    return statvfs(path, &file_system) != 0 || !(file_system.f_flag & ST_NOSUID);
}

bool switches_user(const char *name)
{
    static const char *const names[] = {"runuser", "su", "setpriv", "sudo", "doas", "gosu"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(name, names[i]))
            return true;
    return false;
}

/* The kernel gives root the files of a process that is not dumpable. */
bool is_open_to_user(pid_t tid, uid_t user)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/mem", tid);
    struct proc_status status;
    struct stat memory;

    return proc_status(tid, &status) && status.user == user && !status.is_privileged &&
           stat(path, &memory) == 0 && memory.st_uid == user;
}

static const struct passwd *find_user(const char *name)
{
    const struct passwd *user = getpwnam(name);
    char *end;
    unsigned long number = strtoul(name, &end, 10);
    bool is_number = *name >= '0' && *name <= '9' && !*end && number == (uid_t)number;

    if (!user && is_number)
        return getpwuid((uid_t)number);
    return user;
}

bool user_can_become(const char *name, struct error *error)
{
    const struct passwd *user = find_user(name);

    if (!user)
        return error_set(error, NULL, "there is no user '%s'", name);
    if (geteuid() == 0 || geteuid() == user->pw_uid)
        return true;
    error_set(error, NULL, "only root can run a command as '%s'", name);
    return error_hint(error, "run sdtkit with sudo");
}

bool user_become(const char *name)
{
    const struct passwd *user = find_user(name);

    errno = EPERM;
    if (!user || geteuid() != 0)
        return user && geteuid() == user->pw_uid;

    uid_t id = user->pw_uid;
    gid_t group = user->pw_gid;
    AUTO_FREE char *login = xstrdup(user->pw_name);
    bool has_variables = !setenv("HOME", user->pw_dir, true) &&
                         !setenv("SHELL", user->pw_shell, true) && !setenv("USER", login, true) &&
                         !setenv("LOGNAME", login, true);
    return has_variables && !initgroups(login, group) && !setresgid(group, group, group) &&
           !setresuid(id, id, id);
}
