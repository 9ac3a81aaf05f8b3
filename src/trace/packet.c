#include "trace/packet.h"

#include "trace/decode.h"

static const uint32_t ctf_magic = 0xc1fc1fc1;
/* Stands for an empty process name, for which Babeltrace 2.0 would print an earlier packet's. */
static const char no_name[] = "-";

void packet_encode(const struct packet *packet, uint8_t bytes[PACKET_HEADER_SIZE])
{
    uint8_t *at = trace_put_integer(bytes, ctf_magic, 4);

    at = trace_put_integer(at, 8 * (uint64_t)(PACKET_HEADER_SIZE + packet->events_size), 4);
    at = trace_put_integer(at, 8 * (uint64_t)packet->size, 4);
    at = trace_put_integer(at, packet->first_time, 8);
    at = trace_put_integer(at, packet->last_time, 8);
    at = trace_put_integer(at, packet->lost, 8);
    at = trace_put_integer(at, packet->serial, 8);
    at = trace_put_integer(at, packet->origin.pid, 4);
    at = trace_put_integer(at, packet->origin.tid, 4);
    at = trace_put_integer(at, (uint32_t)packet->origin.cpu, 4);
    memset(at, 0, TRACE_NAME_SIZE);

    const char *name = *packet->origin.name ? packet->origin.name : no_name;
    memcpy(at, name, strnlen(name, TRACE_NAME_SIZE - 1));
}

static uint64_t take(const uint8_t **at, size_t size)
{
    *at += size;
    return trace_get_integer(*at - size, size);
}

const char *packet_decode(struct packet *packet, const uint8_t bytes[PACKET_HEADER_SIZE])
{
    const uint8_t *at = bytes;

    if (take(&at, 4) != ctf_magic)
        return "no packet starts here";

    uint32_t content_bits = take(&at, 4), packet_bits = take(&at, 4);
    if (content_bits % 8 || packet_bits % 8 || content_bits > packet_bits ||
        content_bits / 8 < PACKET_HEADER_SIZE ||
        content_bits / 8 > PACKET_HEADER_SIZE + PACKET_MAX_EVENTS_SIZE)
        return "a packet has an impossible size";
    packet->events_size = content_bits / 8 - PACKET_HEADER_SIZE;
    packet->size = packet_bits / 8;
    packet->first_time = take(&at, 8);
    packet->last_time = take(&at, 8);
    packet->lost = take(&at, 8);
    packet->serial = take(&at, 8);
    packet->origin.pid = take(&at, 4);
    packet->origin.tid = take(&at, 4);
    packet->origin.cpu = (int32_t)take(&at, 4);
    memset(packet->origin.name, 0, TRACE_NAME_SIZE);
    if (memcmp(at, no_name, sizeof no_name) != 0)
        memcpy(packet->origin.name, at, strnlen((const char *)at, TRACE_NAME_SIZE - 1));
    return packet->first_time > packet->last_time ? "a packet ends before it begins" : NULL;
}
