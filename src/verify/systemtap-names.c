/* tests/verify/aliases.bats compares these lists with those of the installed stap. */
#include "verify/systemtap-names.h"

#include <string.h>

#include "base/memory.h"

static const char *const built_in[] = {
    "begin",     "debuginfod", "end",  "error",   "java",   "kernel",  "kprobe",  "module",
    "netfilter", "never",      "perf", "process", "procfs", "python2", "python3", "timer",
};

static const char *const in_tapsets[] = {
    "dw_kprocess",   "dw_syscall",  "generic",
    "init",          "input",       "ioblock",
    "ioblock_trace", "ioscheduler", "ioscheduler_trace",
    "ipmib",         "irq_handler", "json_data",
    "kprocess",      "linuxmib",    "nd1_syscall",
    "nd2_syscall",   "nd_syscall",  "netdev",
    "nfs",           "nfsd",        "oneshot",
    "prometheus",    "python",      "scheduler",
    "scsi",          "signal",      "socket",
    "softirq",       "stap",        "stapio",
    "staprun",       "sunrpc",      "syscall",
    "syscall_any",   "tcp",         "tcpmib",
    "tp_kprocess",   "tp_syscall",  "tty",
    "udp",           "vfs",         "vm",
    "workqueue",
};

static bool is_listed(const char *part, size_t length, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!strncmp(names[i], part, length) && !names[i][length])
            return true;
    return false;
}

bool is_systemtap_name(const char *part, size_t length)
{
    /* SystemTap's internal aliases have the same names after underscores. */
    for (; length > 0 && *part == '_'; length--)
        part++;
    return is_listed(part, length, built_in, COUNT_OF(built_in)) ||
           is_listed(part, length, in_tapsets, COUNT_OF(in_tapsets));
}
