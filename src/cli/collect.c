#include "base/text.h"
#include "cli/cli.h"
#include "library/collection.h"
#include "record/collect.h"

static const char usage[] = "usage: sdtkit collect VERSION create|replace wait|discard TRACE\n"
                            "\n"
                            "libsdtkit runs this for a program; see sdtkit_trace_start(3).\n";

int cli_collect(int argc, char **argv)
{
    AUTO_ERROR error = {0};

    if (argc == 2 && text_equal(argv[1], "--help"))
        return cli_help(usage);
    if (argc != 5 || !text_equal(argv[1], COLLECTION_VERSION))
        return cli_usage_error(argv[0],
                               "only the libsdtkit of sdtkit %s, for this processor, can run this",
                               PACKAGE_VERSION);

    struct collect_options options = {argv[4], text_equal(argv[2], "replace"),
                                      text_equal(argv[3], "discard")};
    return collect(&options, &error) ? EXIT_FINE : cli_fail(&error);
}
