/* The start of a packet: the trace's packet.header and the stream's packet.context. */
#pragma once

#include "trace/event.h"
#include "trace/schema.h"

enum {
    PACKET_HEADER_SIZE = 72,
    PACKET_MAX_EVENTS_SIZE = TRACE_MAX_EVENT_SIZE,
};

struct packet {
    size_t events_size;
    size_t size; /* with the header and the padding */
    uint64_t first_time;
    uint64_t last_time;
    uint64_t lost;   /* in its file, up to its end */
    uint64_t serial; /* its place in the order of writing, which settles ties in time */
    struct trace_origin origin;
};

void packet_encode(const struct packet *packet, uint8_t bytes[PACKET_HEADER_SIZE]);
/* Returns what is wrong with the header, or NULL. */
const char *packet_decode(struct packet *packet, const uint8_t bytes[PACKET_HEADER_SIZE]);
