#include <poll.h>
#include <unistd.h>

#include "analyse/export/dump.h"
#include "cli/cli.h"
#include "cli/reading.h"

static const char usage[] =
    "usage: sdtkit dump [OPTION]... [TRACE]\n"
    "\n"
    "Prints a trace's events in order of time, one a line.\n"
    "\n" FORMAT_USAGE FILTER_USAGE
    "  --clock=CLOCK      show times as elapsed (the default), wall (UTC) or ticks\n"
    "  --follow           go on printing as the trace grows, until its recording ends\n"
    "\n"
    "Examples:\n"
    "  sdtkit dump --tid=4243 --from=1ms --to=2ms trace\n"
    "  sdtkit dump --event='kernel:syscall_*' --process=ls trace\n"
    "  sdtkit dump --format=json trace | jq .args\n";

/* The recorder empties its buffers four times in this many milliseconds. */
enum {
    FOLLOW_PAUSE = 200,
};

/* Returns false if whoever reads our output has gone, which no write shows while nothing fires. */
static bool pause_for_recorder(void)
{
    struct pollfd output = {STDOUT_FILENO, 0, 0};

    return fflush(stdout) == 0 && !ferror(stdout) && poll(&output, 1, FOLLOW_PAUSE) <= 0;
}

static void dump(struct selection *selection, const struct dump_options *options, bool follows)
{
    do {
        follows = follows && selection_follow(selection);
        dump_events(selection, options, stdout);
    } while (follows && pause_for_recorder());
}

int cli_dump(int argc, char **argv)
{
    static const char *const clocks[] = {"elapsed", "wall", "ticks", NULL};
    static const struct option options[] = {FILTER_OPTIONS,
                                            FORMAT_OPTION,
                                            {"clock", required_argument, NULL, 'c'},
                                            {"follow", no_argument, NULL, 'w'},
                                            {0}};
    AUTO_READING reading = {.command = argv[0], .filter = FILTER_NONE};
    int clock = DUMP_ELAPSED;
    bool follows = false;

    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h')
            return cli_help(usage);
        if (option == 'c')
            clock = cli_choose(argv[0], "--clock", optarg, clocks);
        else if (option == 'w')
            follows = true;
        else if (!reading_take_option(&reading, option, optarg))
            return EXIT_TROUBLE;
        if (clock < 0)
            return EXIT_TROUBLE;
    }
    if (!reading_start(&reading, argc - optind, argv + optind))
        return EXIT_TROUBLE;
    dump(&reading.selection, &(struct dump_options){reading.as_json, clock}, follows);
    return reading_finish(&reading);
}
