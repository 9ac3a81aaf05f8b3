#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/flight-options.h"
#include "cli/recording.h"
#include "runtime/ring.h"

enum {
    MAX_BUFFER_SIZE = 1 << 28,
};

static const char usage[] =
    "usage: sdtkit record [OPTION]... -- COMMAND [ARGUMENT]...\n"
    "       sdtkit record [OPTION]... --pid PID [--pid PID]...\n"
    "       sdtkit record [OPTION]... --all\n"
    "\n"
    "Writes each hit of each probe, in the command and all that it starts, to the directory "
    "TRACE.\n"
    "Needs no root. Read the trace with sdtkit dump or sdtkit report.\n"
    "\n"
    "  -o, --output TRACE     a new directory (default " DEFAULT_TRACE ")\n"
    "  -f, --force            replace TRACE if it is a trace\n" RECORDING_USAGE
    "  --stack GLOB           keep the stack at each hit of the probes that match\n"
    "  --discard              drop and count events when a buffer is full, rather than wait\n"
    "  --buffer-size SIZE     of each thread's buffer: a power of two, 128K to 256M (default 1M)\n"
    "\n" FLIGHT_USAGE "\n"
    "  --kernel[=GROUP,...]   add kernel events. The default groups are syscalls, faults, irqs,\n"
    "                         softirqs, sched, process, signals and block; 'all' adds timers,\n"
    "                         pages, pagewait, swap and net. Without root there are only some\n"
    "  -a, --all              record the kernel events of every process\n"
    "  --caller DEPTH         give a system call the address DEPTH calls above it (default 0)\n"
    "  --caller-in RANGE      count only addresses in a file (a glob), or in 0xSTART-0xEND\n"
    "  --kernel-buffer-size SIZE\n"
    "                         of each CPU's buffer, as for --buffer-size (default 8M)\n"
    "\n"
    "Exit status: the command's. If that is 0: 2 if the command could not be traced or the trace\n"
    "could not be written, and 1 if a provider file does not match the program.\n"
    "\n"
    "Examples:\n"
    "  sdtkit record -- ./heapsort\n"
    "  sudo sdtkit record -o trace --kernel -- make\n"
    "  sudo sdtkit record -o trace --kernel --trigger 'app:request > 100ms' --pid 4242\n"
    "  sudo sdtkit record -o trace --all --duration 10\n";

/* Returns what the option takes if the value is not that, or NULL. */
static const char *take_number(struct record_options *options, int option, const char *value)
{
    char *end;
    long long number = strtoll(value, &end, 10);

    if (option == 'c') {
        options->kernel.caller.depth = number;
        return *value && !*end && number >= 0 && number <= MAX_CALLER_DEPTH
                   ? NULL
                   : "--caller takes a depth from 0 to 64";
    }

    int shift = !*end ? 0 : !strcasecmp(end, "K") ? 10 : !strcasecmp(end, "M") ? 20 : -1;
    uint64_t size = shift < 0 || number < 0 || number > INT_MAX ? 0 : (uint64_t)number << shift;
    *(option == 'b' ? &options->buffer_size : &options->kernel.buffer_size) = size;
    return size >= RING_MIN_SIZE && size <= MAX_BUFFER_SIZE && !(size & (size - 1)) ? NULL
           : option == 'b' ? "--buffer-size takes a power of two from 128K to 256M"
                           : "--kernel-buffer-size takes a power of two from 128K to 256M";
}

static const char *take_range(struct caller_options *caller, const char *value)
{
    char *end;

    *caller = (struct caller_options){caller->depth, .file = value};
    if (*value && strncasecmp(value, "0x", 2) != 0)
        return NULL;
    caller->file = NULL;
    caller->start = strtoull(value, &end, 16);
    if (*end == '-' && isxdigit((unsigned char)end[1]))
        caller->end = strtoull(end + 1, &end, 16);
    return !*end && caller->start < caller->end
               ? NULL
               : "--caller-in takes a file, or a rising range such as 0x401000-0x402000";
}

static bool take_groups(struct kernel_options *kernel, const char *list, struct error *error)
{
    return groups_parse(list ? list : "default", &kernel->groups, error);
}

/* Returns what is wrong with the options together, or NULL. */
static const char *settle(struct record_options *options)
{
    struct kernel_options *kernel = &options->kernel;
    bool has_command = *options->watch.command;

    if (kernel->watches_all && !kernel->groups)
        kernel->groups = DEFAULT_GROUPS;
    /* A uprobe does not stop the thread, so its stack could not be read. */
    if (options->pids.count && options->stacks.count)
        options->watch.only_traps = true;
    if (!options->path)
        options->path = DEFAULT_TRACE;
    if (!strcmp(options->path, "-"))
        return "a trace is a directory, so it cannot go to standard output; name one with -o TRACE";
    if (has_command ? options->pids.count : !options->pids.count && !kernel->watches_all)
        return "give either a command or --pid, or --all";
    if (caller_needs_stack(&kernel->caller) && !(kernel->groups & GROUP_SYSCALLS))
        return "--caller and --caller-in need --kernel with the group syscalls";
    return kernel->buffer_size && !kernel->groups ? "--kernel-buffer-size needs --kernel" : NULL;
}

static int record_and_summarise(const char *command, const struct record_options *options,
                                const struct flight_options *flight)
{
    struct findings findings = {.command = command};
    AUTO_BUF summary = {0};
    AUTO_ERROR error = {0};
    int status = flight_record(flight, options, &findings, &summary, &error);

    return recording_finish(&findings, summary.data, &error, status);
}

static int run(int argc, char **argv, struct record_options *options, struct flight_options *flight)
{
    static const struct option long_options[] = {
        {"all", no_argument, NULL, 'a'},
        {"buffer-size", required_argument, NULL, 'b'},
        {"caller", required_argument, NULL, 'c'},
        {"caller-in", required_argument, NULL, 'r'},
        {"discard", no_argument, NULL, 'd'},
        {"force", no_argument, NULL, 'f'},
        {"kernel", optional_argument, NULL, 'k'},
        {"kernel-buffer-size", required_argument, NULL, 'K'},
        {"output", required_argument, NULL, 'o'},
        {"stack", required_argument, NULL, 'S'},
        FLIGHT_OPTIONS,
        RECORDING_OPTIONS,
        {0},
    };

    for (int option;
         (option = getopt_long(argc, argv, RECORDING_LETTERS "afo:", long_options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (option < CHAR_MAX && strchr("bcKr", option)) {
            const char *fault = option == 'r' ? take_range(&options->kernel.caller, optarg)
                                              : take_number(options, option, optarg);

            if (fault)
                return cli_usage_error(argv[0], "%s, not '%s'", fault, optarg);
        } else if (option == 'k') {
            AUTO_ERROR error = {0};

            if (!take_groups(&options->kernel, optarg, &error))
                return cli_usage_error(argv[0], "%s", error.message);
        } else if (option == 'a') {
            options->kernel.watches_all = true;
        } else if (option == 'd') {
            options->discard = true;
        } else if (option == 'f') {
            options->replace = true;
        } else if (option == 'o') {
            options->path = optarg;
        } else if (option == 'S') {
            VEC_PUSH(&options->stacks, optarg);
        } else if (flight_has_option(option)) {
            if (!flight_take_option(flight, argv[0], option, optarg))
                return EXIT_TROUBLE;
        } else if (!recording_take_option(options, argv[0], option, optarg)) {
            return EXIT_TROUBLE;
        }
    }
    options->watch.command = argv + optind;

    const char *fault = settle(options) ?: flight_settle(flight);
    return fault ? cli_usage_error(argv[0], "%s", fault)
                 : record_and_summarise(argv[0], options, flight);
}

int cli_record(int argc, char **argv)
{
    struct record_options options = RECORDING_DEFAULTS;
    struct flight_options flight = FLIGHT_DEFAULTS;
    int status = run(argc, argv, &options, &flight);

    flight_options_free(&flight);
    VEC_FREE(&options.stacks);
    recording_options_free(&options);
    return status;
}
