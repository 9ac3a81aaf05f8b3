/* Findings, written for people or for CI systems. Text from an input stays text in each format. */
#pragma once

#include "base/json.h"
#include "findings/findings.h"

enum report_format {
    REPORT_TEXT,
    REPORT_JSON,
    REPORT_JUNIT,
    REPORT_SARIF,
};

/* By format, and then NULL. */
extern const char *const report_format_names[];

void report_put(struct buf *out, const struct findings *findings, enum report_format format);

/* To standard output; what kept the check from being made goes to standard error. */
void report_print(const struct findings *findings, enum report_format format);
/* As text, with no summary. The bounds are included. */
void report_print_findings(FILE *stream, const struct findings *findings, enum severity least,
                           enum severity worst);

/* For the writers of each format. */
void report_put_finding(struct buf *out, bool in_colour, const struct finding *finding,
                        bool with_hint);
void report_put_summary(struct buf *out, bool in_colour, const struct findings *findings);
void report_put_json(struct buf *out, const struct findings *findings);
void report_put_junit(struct buf *out, const struct findings *findings);
void report_put_sarif(struct buf *out, const struct findings *findings);
