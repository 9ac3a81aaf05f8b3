/* Findings, written for people or for CI systems. Each format escapes the text of inputs. */
#pragma once

#include "base/json.h"
#include "findings/findings.h"

enum report_format {
    REPORT_TEXT,
    REPORT_JSON,
    REPORT_JUNIT,
    REPORT_SARIF,
};

/* Indexed by format, and ended by NULL. */
extern const char *const report_format_names[];

void report_put(struct buf *out, const struct findings *findings, enum report_format format);

/* Prints the report to standard output, and inputs that could not be read to standard error. */
void report_print(const struct findings *findings, enum report_format format);
/* Prints the findings from severity `least` to `worst`, inclusive, as text with no summary. */
void report_print_findings(FILE *stream, const struct findings *findings, enum severity least,
                           enum severity worst);

/* For the writers of each format. */
void report_put_finding(struct buf *out, bool in_colour, const struct finding *finding,
                        bool with_hint);
void report_put_summary(struct buf *out, bool in_colour, const struct findings *findings);
void report_put_json(struct buf *out, const struct findings *findings);
void report_put_junit(struct buf *out, const struct findings *findings);
void report_put_sarif(struct buf *out, const struct findings *findings);
