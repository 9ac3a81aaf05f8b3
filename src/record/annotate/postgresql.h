/* Says which lock a PostgreSQL backend waits for, in the words of the server's own log. */
#pragma once

#include "base/buf.h"
#include "record/process/object.h"
#include "trace/fields.h"

/* Whether the site is lock__wait__start, with the arguments that postgresql_put_lock() expects. */
bool postgresql_waits_for_lock(const struct target *target);
/* Appends "ShareLock on transaction 735". */
void postgresql_put_lock(struct buf *out, const struct trace_value *values);
