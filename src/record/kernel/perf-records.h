/* Turns perf's records into ours. */
#pragma once

#include <linux/perf_event.h>

#include "record/kernel/queues.h"

/* Three events share a ring. Each samples different fields, so a record's size says which it is. */
enum {
    SAMPLE_COMMON = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
    SAMPLE_MINOR_FAULT = SAMPLE_COMMON,
    SAMPLE_MAJOR_FAULT = SAMPLE_COMMON | PERF_SAMPLE_ADDR,
    SAMPLE_FAULT_ENTRY = SAMPLE_COMMON | PERF_SAMPLE_ADDR | PERF_SAMPLE_IP,
};

struct perf_reader {
    struct queue *queue;
    bool gives_only_mappings;
    uint64_t last_time;
    uint64_t lost;
};

void perf_reader_take(struct perf_reader *reader, const struct perf_event_header *header);
void perf_reader_lose(struct perf_reader *reader, uint64_t count);
