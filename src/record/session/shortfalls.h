/* Turns every process, file and site that could not be watched into a warning. */
#pragma once

#include "findings/findings.h"
#include "record/process/objects.h"
#include "record/process/untraced.h"

void shortfalls_add(const struct objects *objects, const untraced_list *untraced,
                    struct findings *findings);
/* This one is printed at once, since a server would crawl until the summary. */
void shortfalls_print_changed_user(const char *own_command, pid_t pid, uid_t user);
/* So is this one, so that the recording can be stopped. */
void shortfalls_print_dropped_root(const char *own_command, pid_t pid, uid_t user);
