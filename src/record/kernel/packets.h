/* Encodes the kernel's events, and keeps each CPU's until they are worth a packet. */
#pragma once

#include "record/kernel/bpf/records.h"
#include "record/kernel/syscalls.h"
#include "record/output/output.h"

/* Set the first members, and zero the rest. */
struct packets {
    struct output *output;
    const struct clock_bridge *bridge;

    VEC(struct batch) batches; /* by CPU */
    /* Each is NULL until it is in the trace, whose writer owns it. */
    const struct trace_class *classes[RECORD_CLASS_COUNT];
    const struct trace_class *call_classes[SYSCALL_SLOTS][2];
    uint64_t count;
    uint64_t lost;
};

/* Integer fields take the words in turn, and strings the texts; a NULL one is unreadable. */
struct event {
    int cpu;
    uint64_t time;
    uint32_t pid;
    uint32_t tid;
    enum record_kind kind;
    uint32_t call;
    const uint64_t *words;
    const char *texts[3];
};

void packets_put(struct packets *packets, const struct event *event);
void packets_put_loss(struct packets *packets, int cpu, uint64_t time, uint64_t count);
void packets_flush(struct packets *packets);
void packets_free(struct packets *packets);
