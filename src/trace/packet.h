/* Encodes and decodes the header of a packet, which CTF calls packet.header and packet.context. */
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
    uint64_t lost;   /* events lost in this packet and all earlier ones in its file */
    uint64_t serial; /* counts packets as they are written; orders events whose times are equal */
    struct trace_origin origin;
    uint64_t event_count; /* without sdtkit:lost; only a writer knows this, and no file has it */
};

void packet_encode(const struct packet *packet, uint8_t bytes[PACKET_HEADER_SIZE]);
/* Returns NULL, or a message that says what is wrong with the header. */
const char *packet_decode(struct packet *packet, const uint8_t bytes[PACKET_HEADER_SIZE]);
