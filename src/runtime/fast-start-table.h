/*
 * The files that the recorder has read, and that have no probe left to record. If a program loads
 * only such files, its agent hooks the loader and the C library itself, and skips the round trip to
 * the recorder.
 *
 * The table follows the agent's code in its segment, which only the recorder can write. An entry
 * never changes once its slot is set.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* The functions of the loader, the C library and libgcc that call the agent; see hooks.c. */
enum hook {
    HOOK_LOADER,
    HOOK_EXECVE,
    HOOK_EXECVEAT,
    HOOK_FEXECVE,
    HOOK_SYSCALL,
    HOOK_VFORK,
    HOOK_PRCTL,
    HOOK_FORK,
    HOOK_CLONE,
    HOOK_MADVISE,
    HOOK_MMAP,
    HOOK_MUNMAP,
    HOOK_MREMAP,
    HOOK_MPROTECT,
    HOOK_PKEY_MPROTECT,
    HOOK_BRK,
    HOOK_SHMAT,
    HOOK_REMAP_FILE_PAGES,
    HOOK_PROCESS_MADVISE,
    HOOK_SETUID,
    HOOK_SETREUID,
    HOOK_SETRESUID,
    HOOK_FIND_FDE,
    HOOK_COUNT
};

static inline bool hook_changes_mappings(enum hook hook)
{
    return hook == HOOK_SYSCALL || (hook >= HOOK_MADVISE && hook <= HOOK_PROCESS_MADVISE);
}

/* Whether the agent has no use for the hook unless it writes events to rings. */
static inline bool hook_is_for_rings(enum hook hook)
{
    return hook == HOOK_VFORK || hook == HOOK_FORK || hook == HOOK_CLONE ||
           (hook >= HOOK_MMAP && hook <= HOOK_PROCESS_MADVISE);
}

enum {
    MAX_FAST_START_FILES = 4096,
    FAST_START_SLOTS = 2 * MAX_FAST_START_FILES,
    MAX_HOOK_SETS = 12,
    HOOK_JUMP_SIZE = 5,
    HOOK_STUB_SIZE = 64,
    HEAD_WORDS = 128,
};

/*
 * A build writes new programs under old names, and they often get old inode numbers. The time is
 * that of the inode's last change, since `cp -p` and reproducible builds set the other one back.
 */
struct file_identity {
    uint64_t device, inode, size, seconds, nanoseconds;
};

/* Addresses are as linked. */
struct ready_hook {
    uint8_t stub[HOOK_STUB_SIZE];
    uint64_t address; /* of the jump to the stub, or 0 */
    uint64_t back;    /* where the function goes on after the code that the stub took over */
    uint8_t original[HOOK_JUMP_SIZE];
};

struct hook_set {
    struct ready_hook hooks[HOOK_COUNT];
    uint64_t code, code_size; /* the pages of the segment that has them all */
    uint64_t loader_state;
};

struct fast_start_file {
    struct file_identity identity;
    uint32_t hook_set; /* an index into hook_sets plus 1, or 0 for none */
    bool is_leaf;      /* see record/process/leaf.h */
    uint64_t head;     /* from head_hash(), or 0 if the file does not start at its address 0 */
};

struct fast_start_table {
    struct hook_set hook_sets[MAX_HOOK_SETS];
    uint16_t slots[FAST_START_SLOTS]; /* the numbers of files, from 1 */
    struct fast_start_file files[MAX_FAST_START_FILES];
};

static inline struct file_identity file_identity_of(const struct stat *status)
{
    return (struct file_identity){status->st_dev, status->st_ino, status->st_size,
                                  status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
}

static inline bool file_identity_equals(const struct file_identity *a,
                                        const struct file_identity *b)
{
    return a->inode == b->inode && a->device == b->device && a->size == b->size &&
           a->seconds == b->seconds && a->nanoseconds == b->nanoseconds;
}

/* Hashes the first kilobyte of a loaded file, which has its segments' sizes and its build ID. */
static inline uint64_t head_hash(const uint64_t words[HEAD_WORDS])
{
    uint64_t hash = 0;

    for (int i = 0; i < HEAD_WORDS; i++)
        hash = (hash ^ hash >> 32 ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash | 1;
}

/*
 * Returns the file's entry. If there is none, returns NULL and sets `slot` to a free slot for it.
 */
static inline const struct fast_start_file *fast_start_find(const struct fast_start_table *table,
                                                            const struct file_identity *identity,
                                                            uint32_t *slot)
{
    uint64_t hash = (identity->inode ^ identity->nanoseconds << 8) * UINT64_C(0x9e3779b97f4a7c15);

    for (*slot = (hash >> 40) % FAST_START_SLOTS;; *slot = (*slot + 1) % FAST_START_SLOTS) {
        unsigned number = __atomic_load_n(&table->slots[*slot], __ATOMIC_ACQUIRE);
        const struct fast_start_file *file = number ? &table->files[number - 1] : 0;

        if (!file || file_identity_equals(&file->identity, identity))
            return file;
    }
}
