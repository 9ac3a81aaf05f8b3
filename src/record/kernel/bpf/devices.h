/* Network and block devices. */
#pragma once

#include "interrupts.h"

enum {
    DISK_NAME_SIZE = 32,
};

IN_WATCHED(net_send)
{
    EMIT_TEXT(ids, RECORD_NET_SEND, RECORD_NAME_SIZE, ARGUMENT(const struct net_device *, 2)->name,
              ARGUMENT(uint32_t, 3));
}

IN_WATCHED(net_receive)
{
    const struct sk_buff *packet = ARGUMENT(const struct sk_buff *, 0);
    const struct net_device *device = BPF_CORE_READ(packet, dev);

    EMIT_TEXT(ids, RECORD_NET_RECEIVE, RECORD_NAME_SIZE, device->name, BPF_CORE_READ(packet, len));
}

static __always_inline void emit_request(uint64_t ids, enum record_kind kind,
                                         const struct request *request, uint32_t size)
{
    const struct gendisk *disk = BPF_CORE_READ(request, q, disk);

    EMIT_TEXT(ids, kind, DISK_NAME_SIZE, disk->disk_name, BPF_CORE_READ(request, __sector), size,
              BPF_CORE_READ(request, cmd_flags) & 1);
}

/* A request that waits in a queue may be issued by another thread. */
IN_WATCHED(block_insert)
{
    (void)ids;
    note_begun(ARGUMENT(uint64_t, 0), true);
}

PROGRAM(block_issue)
{
    const struct request *request = ARGUMENT(const struct request *, 0);
    uint64_t ids = watched_self();

    if (ids != HIDDEN_IDS || was_begun((uint64_t)request)) {
        note_begun((uint64_t)request, true);
        emit_request(ids, RECORD_BLOCK_ISSUE, request, BPF_CORE_READ(request, __data_len));
    }
    return 0;
}

PROGRAM(block_complete)
{
    const struct request *request = ARGUMENT(const struct request *, 0);
    uint32_t size = ARGUMENT(uint32_t, 2);

    if (was_begun((uint64_t)request)) {
        note_begun((uint64_t)request, size < BPF_CORE_READ(request, __data_len));
        emit_request(watched_self(), RECORD_BLOCK_COMPLETE, request, size);
    }
    return 0;
}
