#include "record/kernel/programs.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/kernel/call-arguments.h"
#include "record/kernel/cpu-rings.h"
#include "record/kernel/hooks.h"
#include "record/kernel/perf.h"
#include "record/process/proc.h"
#include "scan/library.h"

// clang-format off
#define LIBBPF_FUNCTIONS(F)                                                                        \
    F(bpf_iter_create) F(bpf_link_create) F(bpf_map__fd) F(bpf_map__set_initial_value)             \
    F(bpf_map__set_max_entries) F(bpf_map__set_value_size) F(bpf_obj_get_info_by_fd)               \
    F(bpf_object__close) F(bpf_object__find_map_by_name) F(bpf_object__find_program_by_name)       \
    F(bpf_object__load) F(bpf_object__next_program) F(bpf_object__open_mem)                        \
    F(bpf_prog_test_run_opts) F(bpf_program__fd) F(bpf_program__set_autoload)                      \
    F(bpf_raw_tracepoint_open) F(libbpf_num_possible_cpus) F(libbpf_set_print)
// clang-format on
LAZY_LIBRARY(libbpf, LIBBPF_SONAME, LIBBPF_FUNCTIONS)

#define FIRST_PID_NAMESPACE 0xeffffffc

enum {
    RING_SIZE = 8 << 20,
    STACK_RING_SIZE = 64 << 20,
    MIN_RING_SIZE = 1 << 20,
    RINGS_BUDGET = 256 << 20,
};

/* The labels are global, since link-time optimisation may move their users to another object. */
__asm__(".pushsection .rodata\n"
        ".globl kernel_programs_start, kernel_programs_end\n"
        ".hidden kernel_programs_start, kernel_programs_end\n"
        ".balign 16\n"
        "kernel_programs_start: .incbin \"kernel-programs.bpf\"\n"
        "kernel_programs_end:\n"
        ".popsection");
__attribute__((visibility("hidden"))) extern const char kernel_programs_start[],
    kernel_programs_end[];

struct programs {
    struct program_settings settings;
    const char *adopter; /* the program that finds running processes, or NULL */
    struct bpf_object *object;
    struct program_state *state;
    struct cpu_rings rings;
    VEC(int) attachments;
    unsigned groups;
    struct buf lacking;
};

static struct bpf_program *program_named(const struct programs *programs, const char *name)
{
    return libbpf.bpf_object__find_program_by_name(programs->object, name);
}

static int program_fd(const struct programs *programs, const char *name)
{
    return libbpf.bpf_program__fd(program_named(programs, name));
}

static struct bpf_map *map_named(const struct programs *programs, const char *name)
{
    return libbpf.bpf_object__find_map_by_name(programs->object, name);
}

static void choose_programs(const struct programs *programs, unsigned groups)
{
    for (struct bpf_program *each = NULL;
         (each = libbpf.bpf_object__next_program(programs->object, each));)
        libbpf.bpf_program__set_autoload(each, false);
    for (size_t i = 0; i < hook_count; i++)
        if (hooks[i].group & groups)
            libbpf.bpf_program__set_autoload(program_named(programs, hooks[i].program), true);
    libbpf.bpf_program__set_autoload(program_named(programs, "identify"), true);
    if (programs->adopter)
        libbpf.bpf_program__set_autoload(program_named(programs, programs->adopter), true);
}

static bool make_room_for_members(const struct programs *programs)
{
    return !libbpf.bpf_map__set_max_entries(map_named(programs, "members"), MAX_MEMBERS) &&
           !libbpf.bpf_map__set_max_entries(map_named(programs, "samples"), SAMPLE_RING_SIZE) &&
           !libbpf.bpf_map__set_max_entries(map_named(programs, "loads"), LOAD_RING_SIZE);
}

/* Replaces what was loaded. Fails with errno. */
static bool load(struct programs *programs, unsigned groups)
{
    libbpf.bpf_object__close(programs->object);
    programs->object = libbpf.bpf_object__open_mem(
        kernel_programs_start, (uintptr_t)kernel_programs_end - (uintptr_t)kernel_programs_start,
        &(struct bpf_object_open_opts){sizeof(struct bpf_object_open_opts),
                                       .object_name = "sdtkit"});
    if (!programs->object)
        return false;

    struct bpf_map *rings = map_named(programs, "rings");
    choose_programs(programs, groups);
    if (groups & GROUP_MEMBERS && !make_room_for_members(programs))
        return false;
    return !libbpf.bpf_map__set_max_entries(rings, programs->rings.count) &&
           !libbpf.bpf_map__set_value_size(rings, cpu_rings_stride(&programs->rings)) &&
           !libbpf.bpf_map__set_initial_value(map_named(programs, ".rodata"), &programs->settings,
                                              sizeof programs->settings) &&
           !libbpf.bpf_object__load(programs->object);
}

static void note_lacking(struct programs *programs, const char *event)
{
    buf_printf(&programs->lacking, "%s%s", programs->lacking.length ? ", " : "", event);
}

/* One program that this kernel refuses fails the whole object, so then each group is tried. */
static bool load_what_loads(struct programs *programs, unsigned needed, unsigned *groups)
{
    if (load(programs, *groups))
        return true;
    if (!load(programs, needed))
        return false;
    for (unsigned group = 1; group <= *groups; group *= 2)
        if (*groups & group && !load(programs, group))
            *groups &= ~group;
    return load(programs, *groups);
}

/* The program drops each sample, so only what it records leaves the kernel. */
static bool attach_event(struct programs *programs, const struct perf_event_attr *attributes,
                         int cpu, int program)
{
    int fd = perf_open_event(attributes, -1, cpu);

    if (fd < 0)
        return false;
    VEC_PUSH(&programs->attachments, fd);
    return ioctl(fd, PERF_EVENT_IOC_SET_BPF, program) == 0;
}

static bool attach_counter(struct programs *programs, int counter, int program)
{
    struct perf_event_attr attributes = perf_counter(counter);

    for (size_t cpu = 0; cpu < programs->rings.count; cpu++)
        if (!attach_event(programs, &attributes, (int)cpu, program) && errno != ENODEV)
            return false;
    return true;
}

/* The program runs on every CPU, whichever one the event is for. */
static bool attach_kprobe(struct programs *programs, const char *function, int program)
{
    struct perf_event_attr attributes = {
        .type = perf_source_type("kprobe"),
        .size = sizeof attributes,
        .kprobe_func = (uintptr_t)function,
    };

    return attach_event(programs, &attributes, sched_getcpu(), program);
}

static bool attach(struct programs *programs, const struct hook *hook)
{
    int program = program_fd(programs, hook->program);

    if (hook->kind == HOOK_COUNTER)
        return attach_counter(programs, hook->counter, program);
    if (hook->kind == HOOK_KPROBE)
        return attach_kprobe(programs, hook->event, program);

    int fd = libbpf.bpf_raw_tracepoint_open(hook->kind == HOOK_TYPED ? NULL : hook->event, program);
    if (fd >= 0)
        VEC_PUSH(&programs->attachments, fd);
    return fd >= 0;
}

static bool attach_groups(struct programs *programs, unsigned groups, struct error *error)
{
    for (const struct hook *hook = hooks; hook < hooks + hook_count; hook++) {
        if (!(hook->group & groups))
            continue;
        if (attach(programs, hook))
            programs->groups |= hook->group;
        else if (hook->kind == HOOK_NEEDED)
            return error_set(error, NULL, "cannot attach to %s: %s", hook->event, strerror(errno));
        else if (hook->kind != HOOK_OPTIONAL || errno != ENOENT)
            note_lacking(programs, hook->event);
    }
    return true;
}

static bool identify(struct programs *programs)
{
    struct bpf_test_run_opts run = {.sz = sizeof run};
    void *state = mmap(NULL, sizeof *programs->state, PROT_READ | PROT_WRITE, MAP_SHARED,
                       programs_map(programs, ".bss"), 0);

    programs->state = state == MAP_FAILED ? NULL : state;
    return programs->state &&
           !libbpf.bpf_prog_test_run_opts(program_fd(programs, "identify"), &run);
}

static bool iterate(int link)
{
    AUTO_CLOSE iterator = link < 0 ? -1 : libbpf.bpf_iter_create(link);
    char byte;

    return iterator >= 0 && read(iterator, &byte, 1) >= 0;
}

static bool adopt(const struct programs *programs, const pid_list *pids, struct error *error)
{
    AUTO_CLOSE link =
        libbpf.bpf_link_create(program_fd(programs, programs->adopter), 0, BPF_TRACE_ITER, NULL);
    bool has_found = false;

    VEC_EACH (pid, pids) {
        programs->state->to_adopt = *pid;
        programs->state->adopted = 0;
        for (int pass = 0; pass < 2; pass++)
            if (!iterate(link))
                return error_errno(error, NULL, "find the process with BPF");
        has_found |= programs->state->adopted != 0;
    }
    return has_found || error_set(error, NULL, "BPF does not find the process");
}

static uint64_t ring_size(const struct kernel_options *options, size_t cpus)
{
    uint64_t size = caller_needs_stack(&options->caller) ? STACK_RING_SIZE : RING_SIZE;

    while (size > MIN_RING_SIZE && size * cpus > RINGS_BUDGET)
        size /= 2;
    return options->buffer_size ? options->buffer_size : size;
}

static bool settle(struct programs *programs, const struct kernel_options *options)
{
    struct cpu_rings *rings = &programs->rings;
    int cpus = libbpf.libbpf_num_possible_cpus();
    struct stat namespace;

    if (cpus < 0 || stat("/proc/self/ns/pid", &namespace) != 0 ||
        getentropy(&rings->secret, sizeof rings->secret) != 0)
        return false;
    rings->count = cpus;
    rings->size = ring_size(options, cpus);
    programs->settings = (struct program_settings){
        rings->size,
        rings->secret,
        options->watches_all,
        .is_in_namespace = namespace.st_ino != FIRST_PID_NAMESPACE,
        .copies_stacks = caller_needs_stack(&options->caller),
#ifdef __x86_64__
        .stores_in_order = true,
#endif
    };
    for (uint32_t call = 0; call < SYSCALL_NUMBERS && options->groups & GROUP_SYSCALLS; call++) {
        programs->settings.shapes[0][call] = call_shape_of(call);
        programs->settings.shapes[1][call] = call_shape_of(call | CALL_32_BIT);
    }
    return true;
}

static bool explain_load_failure(struct error *error)
{
    if (errno == EPERM)
        return error_set(error, NULL, geteuid() ? "BPF needs root" : "this system forbids BPF");
    if (errno == ESRCH)
        return error_set(error, NULL, "BPF needs a kernel built with CONFIG_DEBUG_INFO_BTF");
    return error_errno(error, NULL, "load BPF programs");
}

static bool start(struct programs *programs, const struct kernel_options *options,
                  const pid_list *pids, struct queues *queues, struct error *error)
{
    unsigned groups = options->groups;

    programs->adopter = pids->count ? "adopt" : NULL;
    if (!settle(programs, options) || !load_what_loads(programs, GROUP_PROCESS, &groups) ||
        !identify(programs))
        return explain_load_failure(error);
    if (!attach_groups(programs, groups, error) || (pids->count && !adopt(programs, pids, error)))
        return false;
    return cpu_rings_map(&programs->rings, programs_map(programs, "rings"), queues, error);
}

static struct programs *programs_new(struct error *error)
{
    if (!load_libbpf(error)) {
        error_set(error, NULL, "%s is missing, or older than 1.0", LIBBPF_SONAME);
        return NULL;
    }
    if (!getenv("SDTKIT_DEBUG_BPF"))
        libbpf.libbpf_set_print(NULL);
    return xcalloc(1, sizeof(struct programs));
}

struct programs *programs_open(const struct kernel_options *options, const pid_list *pids,
                               struct queues *queues, struct error *error)
{
    struct programs *programs = programs_new(error);
    struct rlimit locked;

    /* libbpf may raise this limit, and the command would inherit that. */
    getrlimit(RLIMIT_MEMLOCK, &locked);
    bool has_started = programs && start(programs, options, pids, queues, error);
    if (!pids->count)
        setrlimit(RLIMIT_MEMLOCK, &locked);
    if (has_started)
        return programs;
    programs_free(programs);
    return NULL;
}

static bool start_members(struct programs *programs, const pid_list *pids, struct error *error)
{
    /* The CPUs' rings are not used, but must exist. */
    const struct kernel_options options = {.buffer_size = RING_OVERRUN};
    bool has_kprobes = perf_source_type("kprobe") >= 0;
    unsigned groups =
        GROUP_MEMBERS | (has_kprobes ? GROUP_LOADS_BY_KPROBE : GROUP_LOADS_BY_TRACEPOINT);

    programs->adopter = "adopt_members";
    if (!settle(programs, &options) || !load_what_loads(programs, GROUP_MEMBERS, &groups) ||
        !identify(programs))
        return explain_load_failure(error);
    return attach_groups(programs, groups, error) && adopt(programs, pids, error);
}

struct programs *programs_open_members(const pid_list *pids, struct error *error)
{
    struct programs *programs = programs_new(error);

    if (programs && start_members(programs, pids, error))
        return programs;
    programs_free(programs);
    return NULL;
}

int programs_map(const struct programs *programs, const char *name)
{
    return libbpf.bpf_map__fd(map_named(programs, name));
}

const struct program_state *programs_state(const struct programs *programs)
{
    return programs->state;
}

unsigned programs_groups(const struct programs *programs)
{
    return programs->groups;
}

bool programs_report_loads(const struct programs *programs)
{
    return programs->groups & ~GROUP_MEMBERS && !programs->lacking.length;
}

const char *programs_lacking(const struct programs *programs)
{
    return buf_text(&programs->lacking);
}

bool programs_have_room(const struct programs *programs)
{
    return programs->rings.size >= RING_SIZE;
}

void programs_set_recording(struct programs *programs, bool is_recording)
{
    __atomic_store_n(&programs->state->is_recording, is_recording, __ATOMIC_SEQ_CST);
}

uint64_t programs_drain(struct programs *programs, uint64_t now, bool is_last)
{
    return cpu_rings_drain(&programs->rings, now, is_last);
}

uint64_t programs_skipped(const struct programs *programs)
{
    uint64_t count = 0;

    for (struct bpf_program *each = NULL;
         (each = libbpf.bpf_object__next_program(programs->object, each));) {
        struct bpf_prog_info information = {0};
        int fd = libbpf.bpf_program__fd(each);

        if (fd >= 0 &&
            !libbpf.bpf_obj_get_info_by_fd(fd, &information, &(uint32_t){sizeof information}))
            count += information.recursion_misses;
    }
    return count;
}

void programs_free(struct programs *programs)
{
    if (!programs)
        return;
    VEC_EACH (attachment, &programs->attachments)
        close(*attachment);
    VEC_FREE(&programs->attachments);
    cpu_rings_free(&programs->rings);
    if (programs->state)
        munmap(programs->state, sizeof *programs->state);
    libbpf.bpf_object__close(programs->object);
    buf_free(&programs->lacking);
    free(programs);
}
