/* What the recorder knows about one program or library, and about each site in it. */
#pragma once

#include <gelf.h>

#include "record/process/proc.h"
#include "runtime/capture.h"
#include "runtime/fast-start-table.h"
#include "scan/binary.h"
#include "trace/schema.h"

enum {
    CODE_WINDOW = 24, /* enough for any instruction that starts within a jump's length */
};

/* A place in a file's code. The address is as linked, and 0 if there is no such place. */
struct code {
    uint64_t address;
    uint8_t bytes[CODE_WINDOW];
    size_t size;
    size_t nop_size; /* at a site: of the instruction that its note points at */
};

enum way {
    WAY_JUMP = 1, /* to the agent, inside the process */
    WAY_TRAP = 2, /* a breakpoint, which stops the thread */
    WAY_UPROBE = 4,
};

/* A site that the recorder may arm, and how to read its arguments. */
struct target {
    struct object *object;
    const struct site *site;
    struct code code;
    struct capture_plan plan; /* as if the file were loaded where it was linked */
    uint32_t moving;          /* a bit for each argument whose offset moves with the file */
    struct trace_field fields[CAPTURE_MAX_ARGUMENTS];
    const struct probe *declaration; /* may be NULL */
    bool is_well_known;              /* the declaration is one that sdtkit carries */
    /* A provider file's declaration that was refused for its number of arguments, or NULL. */
    const struct probe *wrong_declaration;

    bool handles_faults; /* its function may care at which address an instruction faults */
    bool is_wanted;
    unsigned ways;       /* a mask of enum way: how it has been armed so far */
    const char *failure; /* why it could not be armed in some process, or NULL */
    bool blocks_uprobe;  /* another tracer set one after it had become a jump */
};

struct object {
    const char *path;
    struct file_identity identity; /* zero if the file was not found */
    const char *failure;           /* why its probes are unknown, or NULL */
    const struct arch *arch;
    struct binary *binary; /* NULL if it has nothing to do with probes */
    VEC(GElf_Phdr) loads;
    VEC(struct target *) targets; /* by address */
    struct code hooks[HOOK_COUNT];
    /* For each system call instruction that needs a hook, the code from the hook to its end. */
    VEC(struct code) syscalls;
    uint64_t loader_state;
    uint64_t rseq_offset; /* the address of the variable __rseq_offset, or 0 */

    const char *hides_its_program; /* for an emulator: why its guest's probes are not seen */
    bool is_system;
    bool is_loader;
    bool is_static;
    bool is_go;
    bool is_leaf;          /* see leaf.h */
    bool is_command;       /* the program that the user named */
    bool checks_leaks;     /* LeakSanitizer, which needs ptrace for itself */
    bool bypasses_libc;    /* it makes its own system call to exec, as Go does */
    bool hides_mappings;   /* it may unmap or protect memory by a system call of its own */
    bool hides_syscalls;   /* one that the agent must hear of cannot be hooked */
    bool hides_its_loader; /* it is static, and has no symbol to say when it loads a library */
    bool relocates_its_code;
    bool is_old_postgresql; /* before 13, when the types of locks had other numbers */
    bool was_offered;       /* to the fast-start table */
};
