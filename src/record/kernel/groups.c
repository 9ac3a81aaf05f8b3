#include "record/kernel/groups.h"

#include <string.h>

static const char *const names[] = {"syscalls", "faults",  "irqs",   "softirqs", "sched",
                                    "process",  "signals", "timers", "pages",    "pagewait",
                                    "swap",     "net",     "block"};

static unsigned named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(name, names[i]))
            return 1u << i;
    if (!strcmp(name, "all"))
        return EVERY_GROUP;
    if (!strcmp(name, "default"))
        return DEFAULT_GROUPS;
    return 0;
}

bool groups_parse(const char *list, unsigned *groups, struct error *error)
{
    static const char separators[] = ", \t\r\n";
    AUTO_FREE char *copy = xstrdup(list);
    char *rest, *name = strtok_r(copy, separators, &rest);

    while (name && named(name)) {
        *groups |= named(name) | GROUP_PROCESS;
        if (!(name = strtok_r(NULL, separators, &rest)))
            return true;
    }

    AUTO_BUF known = {0};
    groups_put(&known, EVERY_GROUP, ", ");
    return error_set(error, NULL, "--kernel takes some of %s, default and all, not '%s'",
                     known.data, name ? name : list);
}

void groups_put(struct buf *text, unsigned groups, const char *separator)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (groups >> i & 1)
            buf_printf(text, "%s%s", names[i], groups >> i > 1 ? separator : "");
}
