/* The options and the output that every checking command has. */
#pragma once

#include <getopt.h>

#include "findings/report.h"

struct report_file {
    enum report_format format;
    const char *path;
};

/* Zero it, and set findings.command. */
struct reporting {
    struct findings findings;
    enum report_format format;
    VEC(struct report_file) files;
};

#define AUTO_REPORTING __attribute__((cleanup(reporting_free))) struct reporting

enum {
    OPTION_FORMAT = 0x100,
    OPTION_REPORT,
    OPTION_STRICT,
};

// clang-format off
#define REPORTING_OPTIONS                                                                          \
    {"format", required_argument, NULL, OPTION_FORMAT},                                            \
    {"report", required_argument, NULL, OPTION_REPORT},                                            \
    {"strict", no_argument, NULL, OPTION_STRICT}
// clang-format on

#define REPORTING_USAGE                                                                            \
    "  --strict               make warnings errors\n"                                              \
    "  --format FORMAT        print text (the default), json, junit or sarif\n"                    \
    "  --report FORMAT:FILE   also write a report to FILE\n"

/* Takes a result of getopt_long() that the command does not know. False after a usage error. */
bool reporting_take_option(struct reporting *reporting, int option, const char *value);
/* If a report would overwrite one of these files, prints an error and returns false. */
bool reporting_spares(const struct reporting *reporting, const string_list *inputs);
/* For --list-rules. Returns the exit status. */
int reporting_list_rules(const struct rule *rules, size_t count);
/* Writes the reports, and returns the exit status. */
int reporting_finish(const struct reporting *reporting);
void reporting_free(struct reporting *reporting);
