/*
 * A breakpoint kills its program if the tracer is gone. So the process that the user started, and
 * may kill, only waits and passes on signals, while its child does the work and tidies up.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "record/agent/shared.h"

/* Returns only in the child, unless it fails. The parent exits with the child's status. */
bool guardian_fork(struct error *error);

/* Makes signals wake the recorder from shared_sleep(), or stops that if `shared` is NULL. */
void guardian_use_bell(const struct shared *shared);

bool guardian_is_gone(void);
/* Takes a signal that was sent to us or to our process group, or returns 0. */
int guardian_take_signal(bool *is_for_group);

/* From now on this signal is for us alone, and guardian_take_signal() does not return it. */
void guardian_keep_signal(int number);
/* Returns whether that signal has come since the last call. */
bool guardian_take_kept_signal(void);

/* For the command: puts back the signal dispositions and mask that we were started with. */
void guardian_restore_signals(void);
