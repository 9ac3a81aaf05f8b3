/*
 * What the BPF programs and the recorder share. perf's records are put into the same form. This is
 * compiled for BPF too, so it needs no C library.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A record holds the fields of its event class, in order, unless a comment here says otherwise. */
enum record_kind {
    RECORD_SNAPSHOT,
    RECORD_CALL_ENTRY,  /* the call in `number`; see struct call_shape */
    RECORD_CALL_EXIT,   /* the call in `number`, or CALL_UNKNOWN; the result */
    RECORD_FAULT_ENTRY, /* its fields, then the address of the instruction */
    RECORD_FAULT_EXIT,
    RECORD_TRAP,
    RECORD_IRQ_ENTRY,
    RECORD_VECTOR_ENTRY, /* an x86 vector, negated */
    RECORD_IRQ_EXIT,
    RECORD_SOFTIRQ_ENTRY, /* these three have the softirq in `number` */
    RECORD_SOFTIRQ_EXIT,
    RECORD_SOFTIRQ_RAISE,
    RECORD_TASKLET_ENTRY,
    RECORD_TASKLET_EXIT,
    RECORD_SWITCH_OUT, /* the thread's state in `number`, with STATE_ flags; the next thread */
    RECORD_SWITCH_IN,
    RECORD_WAKEUP,
    RECORD_MIGRATE,
    RECORD_WAIT_TASK,
    RECORD_KTHREAD_STOP,
    RECORD_FORK,
    RECORD_EXEC, /* `number` has the size of the arguments, whose start follows the path */
    RECORD_RENAME,
    RECORD_EXIT, /* `number` says whether it is the last thread of its process */
    RECORD_PROCESS_WAIT,
    RECORD_PROCESS_FREE,
    RECORD_SIGNAL_SEND,
    RECORD_SIGNAL_DELIVER,
    RECORD_ITIMER_SET,
    RECORD_ITIMER_EXPIRE,
    RECORD_TIMER_SET,
    RECORD_TIMER_EXPIRE,
    RECORD_HRTIMER_SET,
    RECORD_HRTIMER_EXPIRE,
    RECORD_PAGE_ALLOC,
    RECORD_PAGE_FREE,
    RECORD_PAGE_WAIT_START,
    RECORD_PAGE_WAIT_END,
    RECORD_SWAP_IN,
    RECORD_SWAP_OUT,
    RECORD_NET_SEND,
    RECORD_NET_RECEIVE,
    RECORD_BLOCK_ISSUE,
    RECORD_BLOCK_COMPLETE,
    RECORD_CLASS_COUNT,

    RECORD_LOSS = RECORD_CLASS_COUNT, /* the count */
    RECORD_NEW_PROGRAM,               /* its name; before its mappings, and before RECORD_EXEC */
    RECORD_MAPPING,                   /* of code: start, size, offset and inode; the path */
    RECORD_MAPPINGS_LOST,
};

#define ID_HIDDEN UINT32_MAX
#define CALL_UNKNOWN UINT32_MAX

enum {
    CALL_32_BIT = 1 << 29,
    CALL_NUMBER_MASK = CALL_32_BIT - 1,

    STATE_WAITS_FOR_IO = 1 << 30,
    STATE_UNKNOWN = 1 << 29, /* but not runnable */
    STATE_HELD_BY_RECORDER = 1 << 28,

    RECORD_NAME_SIZE = 16,
    RECORD_STACK_SIZE = 8192,
    RECORD_PATH_SIZE = 4096,
    LOAD_NAME_SIZE = 256,
    RING_OVERRUN = 3 * RECORD_STACK_SIZE,

    SYSCALL_NUMBERS = 1024,
};

/*
 * The arguments of a system call that are recorded, counted from 1; or 0. The words of its entry
 * are the address of the call, the two descriptors with the first in the low half, and perhaps the
 * number of paths. Then come a struct record_path for each path, and perhaps a struct record_stack.
 */
struct call_shape {
    uint8_t descriptors[2];
    uint8_t paths[2];
};

struct record_path {
    uint64_t address;
    uint64_t size; /* of the text, with its NUL and padding; 0 if it could not be read */
    char text[];
};

/* Its words follow, and then its strings: the second starts RECORD_NAME_SIZE after the first. */
struct record {
    uint64_t time;  /* CLOCK_MONOTONIC, outside any time namespace */
    uint32_t stamp; /* written last; see record_stamp() */
    uint32_t lost;  /* the low bits of the ring's count when this was written */
    uint32_t pid;
    uint32_t tid;
    uint16_t size; /* of all of it: a multiple of 8 */
    uint8_t kind;
    uint8_t word_count;
    uint32_t number;
    uint64_t words[];
};

struct record_stack {
    uint64_t stack_pointer;
    uint64_t frame_pointer;
    uint64_t link; /* the return address, on a processor that keeps it in a register */
    uint8_t bytes[];
};

/* One for each CPU. A record that starts near the end goes on past it, into RING_OVERRUN. */
struct record_ring {
    uint64_t head;
    uint64_t lost;
    uint64_t last_loss_time;
    uint64_t apart[13];
    uint64_t tail;
    uint64_t also_apart[15];
    uint8_t data[];
};

/* Fixed before the programs are loaded, so the kernel drops the code that is not needed. */
struct program_settings {
    uint64_t ring_size; /* a power of two */
    uint64_t secret;
    bool watches_all;
    bool is_in_namespace;
    bool copies_stacks;
    bool stores_in_order; /* the processor needs no barrier between two stores */
    struct call_shape shapes[2][SYSCALL_NUMBERS]; /* of 64-bit calls, and of 32-bit ones */
};

struct program_state {
    uint32_t is_recording;
    uint32_t level;         /* of the recorder's PID namespace */
    uint64_t pid_namespace; /* its address */
    uint32_t to_adopt;      /* a process id, in that namespace */
    /* Process ids, as the initial PID namespace numbers them. */
    uint32_t recorder;
    uint32_t adopted;

    /* The rest is for uprobes. */
    uint32_t has_forked;   /* a member has started a process */
    uint64_t lost_members; /* for which the table had no room */
    uint64_t lost_samples;
    uint64_t lost_loads;
    uint64_t root, root_mount; /* the addresses of the recorder's root directory and its mount */
};

/* A thread whose uprobe hits are recorded. The ids are those of the recorder's PID namespace. */
struct member {
    uint32_t pid;
    uint32_t tid;
    char name[RECORD_NAME_SIZE]; /* of its process */
};

/* A file that a member is about to map as code. The report ends with the last of its names. */
struct load {
    uint64_t inode;
    uint64_t size;
    uint32_t device;
    uint32_t pid;
    uint32_t names_size; /* counts modulo RECORD_PATH_SIZE */
    bool is_program;
    /* The file's name, and then that of each directory above it. Each ends with a NUL. */
    char names[RECORD_PATH_SIZE + LOAD_NAME_SIZE];
};

/* A uprobe's hit. It is followed by a word for each operand, and then by a slot for each string. */
struct sample {
    uint64_t time;
    struct member member;
    uint32_t site;
    uint16_t faults; /* a bit for each operand or string that could not be read */
    uint16_t slot_size;
    uint64_t operands[];
};

/* A value that marks a record as finished, and differs from what the ring held there before. */
static inline uint32_t record_stamp(uint64_t position, uint64_t secret)
{
    return (uint32_t)((position >> 2) ^ secret) | 1;
}
