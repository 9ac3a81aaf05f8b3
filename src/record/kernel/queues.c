#include "record/kernel/queues.h"

#include <limits.h>
#include <string.h>

enum {
    USUAL_CAPACITY = 512 * 1024,
};

struct queue *queues_add(struct queues *queues, int cpu)
{
    struct queue *queue = xcalloc(1, sizeof *queue);

    queue->cpu = cpu;
    VEC_PUSH(&queues->all, queue);
    return queue;
}

void queue_push(struct queue *queue, uint64_t time, uint32_t pid, uint32_t tid,
                const struct record_parts *parts)
{
    size_t length = parts->text ? strnlen(parts->text, PATH_MAX) : 0;
    size_t name_size = parts->name ? RECORD_NAME_SIZE : 0;
    size_t size = sizeof(struct record) + sizeof parts->words + name_size + length / 8 * 8 + 8;
    struct record *record = memset(buf_reserve(&queue->records, size), 0, size);
    char *strings = (char *)&record->words[COUNT_OF(parts->words)];

    *record = (struct record){
        time, .pid = pid, tid, size, parts->kind, COUNT_OF(parts->words), parts->number};
    memcpy(record->words, parts->words, sizeof parts->words);
    if (parts->name)
        memcpy(strings, parts->name, strnlen(parts->name, RECORD_NAME_SIZE - 1));
    if (parts->text)
        memcpy(strings + name_size, parts->text, length);
    buf_commit(&queue->records, size);
}

static uint64_t next_time(const struct queue *queue)
{
    const struct record *record = queue_at(queue, queue->taken);

    return record ? record->time : UINT64_MAX;
}

static void sink(struct queue **heap, size_t count, size_t at)
{
    struct queue *queue = heap[at];
    uint64_t time = next_time(queue);

    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && next_time(heap[child + 1]) < next_time(heap[child]);
        if (time <= next_time(heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = queue;
}

static void drop_taken(struct queue *queue)
{
    size_t left = queue->records.length - queue->taken;

    if (!queue->taken)
        return;

    /* A queue grows while the recorder is held up, and would keep that memory for days. */
    bool is_oversized = queue->records.capacity > USUAL_CAPACITY &&
                        queue->records.length < queue->records.capacity / 64;
    memmove(queue->records.data, queue->records.data + queue->taken, left);
    buf_truncate(&queue->records, left);
    queue->taken = 0;
    if (is_oversized) {
        queue->records.capacity = left + USUAL_CAPACITY / 2;
        queue->records.data = xreallocarray(queue->records.data, queue->records.capacity, 1);
    }
}

void queues_merge(struct queues *queues, uint64_t limit,
                  void (*take)(void *context, int cpu, const struct record *record), void *context)
{
    struct queue **heap = queues->all.items;
    size_t count = queues->all.count;

    for (size_t i = count / 2; i--;)
        sink(heap, count, i);
    while (count && next_time(*heap) < limit) {
        const struct record *record = queue_at(*heap, (*heap)->taken);

        take(context, (*heap)->cpu, record);
        (*heap)->taken += record->size;
        sink(heap, count, 0);
    }
    VEC_EACH (queue, &queues->all)
        drop_taken(*queue);
}

void queues_free(struct queues *queues)
{
    VEC_EACH (queue, &queues->all) {
        buf_free(&(*queue)->records);
        free(*queue);
    }
    VEC_FREE(&queues->all);
}
