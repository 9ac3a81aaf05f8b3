#include "record/annotate/postgresql.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    TYPE_ARGUMENT = 4,
    MODE_ARGUMENT = 5,
};

static const char *const modes[] = {
    "NoLock",
    "AccessShareLock",
    "RowShareLock",
    "RowExclusiveLock",
    "ShareUpdateExclusiveLock",
    "ShareLock",
    "ShareRowExclusiveLock",
    "ExclusiveLock",
    "AccessExclusiveLock",
};

/* By the type of the lock's tag. A digit stands for that field of the tag. */
static const char *const objects[] = {
    "relation 2 of database 1",
    "extension of relation 2 of database 1",
    "pg_database.datfrozenxid of database 1",
    "page 3 of relation 2 of database 1",
    "tuple (3,4) of relation 2 of database 1",
    "transaction 1",
    "virtual transaction 1/2",
    "speculative token 2 of transaction 1",
    "object 3 of class 2 of database 1",
    "user lock [1,2,3]",
    "advisory lock [1,2,3,4]",
    "remote transaction 3 of subscription 2 of database 1",
};

bool postgresql_waits_for_lock(const struct target *target)
{
    return text_equal(target->site->full_name, "postgresql:lock__wait__start") &&
           target->is_well_known && !target->object->is_old_postgresql;
}

void postgresql_put_lock(struct buf *out, const struct trace_value *values)
{
    uint64_t type = values[TYPE_ARGUMENT].unsigned_integer;
    uint64_t mode = values[MODE_ARGUMENT].unsigned_integer;

    if (mode >= COUNT_OF(modes) || type >= COUNT_OF(objects)) {
        buf_printf(out, "mode %" PRIu64 " on a lock of type %" PRIu64, mode, type);
        return;
    }
    buf_printf(out, "%s on ", modes[mode]);
    for (const char *c = objects[type]; *c; c++) {
        if (*c >= '1' && *c <= '4')
            buf_printf(out, "%" PRIu64, values[*c - '1'].unsigned_integer);
        else
            buf_putc(out, *c);
    }
}
