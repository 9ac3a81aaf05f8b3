/* Records that have left the kernel's buffers, and wait to be taken in the order of time. */
#pragma once

#include "base/buf.h"
#include "base/vec.h"
#include "record/kernel/bpf/records.h"

/* The records from one of the kernel's buffers. */
struct queue {
    int cpu;
    struct buf records;
    size_t taken;
};

struct queues {
    VEC(struct queue *) all;
};

struct queue *queues_add(struct queues *queues, int cpu);
/* Passes on the records from before `limit`, earliest first. */
void queues_merge(struct queues *queues, uint64_t limit,
                  void (*take)(void *context, int cpu, const struct record *record), void *context);
void queues_free(struct queues *queues);

/* A record that the recorder makes itself. */
struct record_parts {
    enum record_kind kind;
    uint32_t number;
    uint64_t words[4];
    const char *name; /* the first of two strings, or NULL */
    const char *text; /* or NULL */
};

void queue_push(struct queue *queue, uint64_t time, uint32_t pid, uint32_t tid,
                const struct record_parts *parts);

static inline const struct record *queue_at(const struct queue *queue, size_t offset)
{
    return offset < queue->records.length ? (const void *)(queue->records.data + offset) : NULL;
}

/* Returns the strings or stack that follow the record's words, and sets their size. */
static inline const char *record_extra(const struct record *record, size_t *size)
{
    *size = record->size - sizeof *record - record->word_count * sizeof *record->words;
    return (const char *)&record->words[record->word_count];
}
