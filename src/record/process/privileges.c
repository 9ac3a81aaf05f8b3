#include "record/process/privileges.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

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
