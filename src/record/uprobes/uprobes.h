/*
 * Watches a running process from the kernel, for users who may load BPF. The process is never
 * stopped, and the kernel tidies up however we end.
 */
#pragma once

#include "record/session/session.h"

/* Gives the session a source. Returns false, with nothing changed, if this cannot be done here. */
bool uprobes_attach(struct session *session);
