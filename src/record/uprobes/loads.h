/* Finds the file that the kernel has reported as loaded, though its process may have gone. */
#pragma once

#include "record/kernel/bpf/records.h"
#include "record/process/proc.h"

/* As /proc/PID/maps would show it. Free it. */
char *load_path(const struct load *load);
/*
 * Returns an O_PATH descriptor, or -1 if no name leads to that very file. The `relatives` may share
 * a container with the process that loaded it.
 */
int load_open(const struct load *load, const char *path, const pid_list *relatives);
