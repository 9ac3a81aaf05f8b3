#include "record/kernel/perf-records.h"

/* How a sample starts, but for its instruction, and how every other record ends. */
struct moment {
    uint32_t pid;
    uint32_t tid;
    uint64_t time;
};

struct mapping_record {
    uint32_t pid, tid;
    uint64_t start, size, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char path[];
};

struct name_record {
    uint32_t pid, tid;
    char name[];
};

struct task_record {
    uint32_t pid, parent_pid, tid, parent_tid;
};

static void push(struct perf_reader *reader, const struct moment *moment,
                 const struct record_parts *parts)
{
    if (moment->time > reader->last_time)
        reader->last_time = moment->time;
    if (!reader->gives_only_mappings || parts->kind >= RECORD_NEW_PROGRAM)
        queue_push(reader->queue, reader->last_time, moment->pid, moment->tid, parts);
}

void perf_reader_lose(struct perf_reader *reader, uint64_t count)
{
    reader->lost += count;
    push(reader, &(struct moment){0},
         &(struct record_parts){reader->gives_only_mappings ? RECORD_MAPPINGS_LOST : RECORD_LOSS,
                                .words = {count}});
}

static void take_sample(struct perf_reader *reader, const uint64_t *words, size_t count)
{
    if (count == 4)
        push(reader, (const void *)&words[1],
             &(struct record_parts){RECORD_FAULT_ENTRY, .words = {words[3], false, words[0]}});
    else
        push(reader, (const void *)words,
             &(struct record_parts){RECORD_FAULT_EXIT, .words = {count == 3}});
}

static struct record_parts switch_parts(unsigned flags)
{
    if (!(flags & PERF_RECORD_MISC_SWITCH_OUT))
        return (struct record_parts){RECORD_SWITCH_IN, .words = {ID_HIDDEN}};
    return (struct record_parts){RECORD_SWITCH_OUT,
                                 flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? 0 : STATE_UNKNOWN,
                                 .words = {ID_HIDDEN}};
}

void perf_reader_take(struct perf_reader *reader, const struct perf_event_header *header)
{
    const void *body = header + 1;
    const struct moment *moment = (const struct moment *)((const char *)header + header->size) - 1;
    const struct mapping_record *mapping = body;
    const struct name_record *name = body;
    const struct task_record *task = body;
    struct record_parts parts;

    switch (header->type) {
    case PERF_RECORD_SAMPLE:
        take_sample(reader, body, (header->size - sizeof *header) / sizeof(uint64_t));
        return;
    case PERF_RECORD_LOST:
        perf_reader_lose(reader, ((const uint64_t *)body)[1]);
        return;
    case PERF_RECORD_MMAP2:
        parts = (struct record_parts){
            RECORD_MAPPING,
            .words = {mapping->start, mapping->size, mapping->offset, mapping->inode},
            .text = mapping->path};
        break;
    case PERF_RECORD_COMM:
        parts = (struct record_parts){header->misc & PERF_RECORD_MISC_COMM_EXEC ? RECORD_NEW_PROGRAM
                                                                                : RECORD_RENAME,
                                      .words = {name->tid}, .text = name->name};
        break;
    case PERF_RECORD_FORK:
        parts = (struct record_parts){RECORD_FORK, .words = {task->pid, task->tid}};
        break;
    case PERF_RECORD_EXIT:
        push(reader, &(struct moment){task->pid, task->tid, moment->time},
             &(struct record_parts){RECORD_EXIT, .words = {UINT64_MAX}});
        return;
    case PERF_RECORD_SWITCH:
        parts = switch_parts(header->misc);
        break;
    default:
        return;
    }
    push(reader, moment, &parts);
}
