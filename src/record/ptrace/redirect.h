/*
 * The kernel wakes the main thread for a signal that is sent to the process, and programs count on
 * that to end its wait. But a thread that we resume takes any such signal that is still pending.
 * This passes it back.
 */
#pragma once

#include "record/ptrace/tasks.h"

/* For a thread that is about to take a signal. Returns it, or 0 if the main thread now has it. */
int redirect_take_signal(const struct tracees *tracees, const struct task *task, int signal);
