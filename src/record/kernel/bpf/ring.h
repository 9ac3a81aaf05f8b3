/* Writes records to the ring of this CPU. */
#pragma once

#include "threads.h"

/* The recorder sets the size and number. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __uint(key_size, sizeof(uint32_t));
} rings SEC(".maps");

#define READ_ONCE(place) (*(volatile __typeof__(place) *)&(place))

enum {
    MAX_TRIES = 4,
};

struct draft {
    struct record *record;
    uint64_t position;
};

/*
 * An interrupt may record at any point here. Reading the time between the look at the head and its
 * exchange keeps the ring in the order of time.
 */
static __always_inline bool begin(struct draft *draft, uint64_t ids, enum record_kind kind,
                                  uint32_t number, uint8_t word_count, uint64_t extra_size)
{
    uint64_t size = sizeof(struct record) + word_count * sizeof(uint64_t) + extra_size;
    struct record_ring *ring = bpf_map_lookup_elem(&rings, &(uint32_t){bpf_get_smp_processor_id()});

    if (!ring || !state.is_recording)
        return false;
#pragma nounroll
    for (int i = 0; i < MAX_TRIES; i++) {
        uint64_t head = READ_ONCE(ring->head), time = bpf_ktime_get_ns();

        if ((int64_t)(head + size - READ_ONCE(ring->tail)) > (int64_t)settings.ring_size)
            break;
        if (__sync_val_compare_and_swap(&ring->head, head, head + size) != head)
            continue;

        struct record *record = (void *)&ring->data[head & (settings.ring_size - 8)];
        record->time = time;
        record->lost = ring->lost;
        record->pid = PID_OF(ids);
        record->tid = TID_OF(ids);
        record->size = size;
        record->kind = kind;
        record->word_count = word_count;
        record->number = number;
        *draft = (struct draft){record, head};
        return true;
    }
    ring->last_loss_time = bpf_ktime_get_ns();
    __sync_fetch_and_add(&ring->lost, 1);
    return false;
}

static __always_inline void commit(const struct draft *draft)
{
    uint32_t stamp = record_stamp(draft->position, settings.secret);

    barrier();
    if (settings.stores_in_order)
        READ_ONCE(draft->record->stamp) = stamp;
    else
        __sync_lock_test_and_set(&draft->record->stamp, stamp);
}

/* Runs `fill`, which may write `extra_size` bytes at `extra`, on a record with these words. */
#define EMIT_WITH(ids, kind, number, extra_size, fill, ...)                                        \
    do {                                                                                           \
        const uint64_t words[] = {0, __VA_ARGS__};                                                 \
        enum {                                                                                     \
            COUNT = sizeof words / sizeof *words - 1                                               \
        };                                                                                         \
        struct draft draft;                                                                        \
                                                                                                   \
        if (begin(&draft, ids, kind, number, COUNT, extra_size)) {                                 \
            __attribute__((unused)) char *extra = (char *)&draft.record->words[COUNT];             \
                                                                                                   \
            _Pragma("unroll") for (int i = 0; i < COUNT; i++) draft.record->words[i] =             \
                words[i + 1];                                                                      \
            fill;                                                                                  \
            commit(&draft);                                                                        \
        }                                                                                          \
    } while (0)

#define EMIT_NUMBER(ids, kind, number, ...) EMIT_WITH(ids, kind, number, 0, , __VA_ARGS__)
#define EMIT(ids, kind, ...) EMIT_NUMBER(ids, kind, 0, __VA_ARGS__)
#define EMIT_TEXT(ids, kind, size, text, ...)                                                      \
    EMIT_WITH(ids, kind, 0, size, bpf_probe_read_kernel_str(extra, size, text), __VA_ARGS__)

enum {
    SYMBOL_SIZE = 48,
};

static __always_inline void put_symbol(char *text, uint64_t address)
{
    static const char format[] SEC(".rodata.format") = "%ps";

    if (bpf_snprintf(text, SYMBOL_SIZE, format, (__u64[]){address}, sizeof address) < 0)
        *text = '\0';
}

#define EMIT_SYMBOL(ids, kind, function, ...)                                                      \
    EMIT_WITH(ids, kind, 0, SYMBOL_SIZE, put_symbol(extra, (uint64_t)(function)), __VA_ARGS__)

/* Tells objects apart without giving away where the kernel keeps them. */
static __always_inline uint32_t disguise(uint64_t address)
{
    return (address ^ address >> 29 ^ settings.secret) * (settings.secret | 1) >> 32;
}

/* A function, or BPF_CORE_READ() would take this for a type of the kernel's too. */
static __always_inline uint64_t argument_at(const struct arguments *arguments, int index)
{
    return arguments->at[index];
}

#define PROGRAM(name) SEC("raw_tp") int name(const struct arguments *arguments)
#define ARGUMENT(type, index) ((type)argument_at(arguments, index))

/* A program that runs only in watched threads. Its body has their `ids`. */
#define WATCHING(section, name, parameter, argument)                                               \
    static __always_inline void name##_body(parameter, uint64_t ids);                              \
    SEC(section) int name(parameter)                                                               \
    {                                                                                              \
        uint64_t ids = watched_self();                                                             \
                                                                                                   \
        if (ids != HIDDEN_IDS)                                                                     \
            name##_body(argument, ids);                                                            \
        return 0;                                                                                  \
    }                                                                                              \
    static __always_inline void name##_body(__attribute__((unused)) parameter, uint64_t ids)

#define IN_WATCHED(name) WATCHING("raw_tp", name, const struct arguments *arguments, arguments)
/* Slower to load, but its arguments can be followed without a call. */
#define IN_WATCHED_TYPED(name, event)                                                              \
    WATCHING("tp_btf/" event, name, const struct arguments *arguments, arguments)
#define AT_FAULT(name) WATCHING("perf_event", name, struct bpf_perf_event_data *fault, fault)
