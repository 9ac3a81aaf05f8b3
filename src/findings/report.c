#include "findings/report.h"

#include "base/terminal.h"
#include "base/text.h"

const char *const report_format_names[] = {"text", "json", "junit", "sarif", NULL};

void report_put_finding(struct buf *out, bool in_colour, const struct finding *finding,
                        bool with_hint)
{
    diagnostic_put(out, in_colour, finding->label, finding->severity, finding->message);
    buf_printf(out, " [%s]\n", finding->rule->name);
    if (with_hint && finding->hint)
        diagnostic_put_hint(out, in_colour, finding->hint);
}

void report_put_summary(struct buf *out, bool in_colour, const struct findings *findings)
{
    static const char *const verdicts[] = {"passed", "FAILED", "INCOMPLETE"};
    size_t errors = findings_error_count(findings);
    size_t warnings = findings->counts[SEVERITY_WARNING];
    int status = findings_status(findings);

    buf_put_coloured(out, in_colour, status ? RED : GREEN, verdicts[status]);
    buf_printf(out, ": %zu error%s, %zu warning%s", errors, text_plural(errors), warnings,
               text_plural(warnings));
    if (findings->ignored_count)
        buf_printf(out, ", %zu ignored", findings->ignored_count);
    VEC_EACH (tally, &findings->tallies)
        buf_printf(out, "%s%zu %s", tally == findings->tallies.items ? "; " : ", ", tally->count,
                   tally->count == 1 ? tally->singular : tally->plural);
}

/* When consecutive findings have the same hint, only the last of them shows it. */
static void put_findings(struct buf *out, bool in_colour, const struct findings *findings,
                         enum severity least, enum severity worst)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct finding *finding = findings->list.items[i];
        bool is_repeated = i + 1 < findings->list.count &&
                           text_equal(findings->list.items[i + 1]->hint, finding->hint);

        if (finding->severity >= least && finding->severity <= worst)
            report_put_finding(out, in_colour, finding, !is_repeated);
    }
}

static void put_text(struct buf *out, bool in_colour, const struct findings *findings,
                     enum severity worst)
{
    put_findings(out, in_colour, findings, SEVERITY_NOTE, worst);
    buf_printf(out, "%s: ", findings->command);
    report_put_summary(out, in_colour, findings);
    buf_putc(out, '\n');
}

void report_print_findings(FILE *stream, const struct findings *findings, enum severity least,
                           enum severity worst)
{
    AUTO_BUF text = {0};

    put_findings(&text, terminal_has_colour(stream), findings, least, worst);
    fputs(buf_text(&text), stream);
}

void report_print(const struct findings *findings, enum report_format format)
{
    AUTO_BUF text = {0};

    report_print_findings(stderr, findings, SEVERITY_TROUBLE, SEVERITY_TROUBLE);
    if (format == REPORT_TEXT)
        put_text(&text, terminal_has_colour(stdout), findings, SEVERITY_ERROR);
    else
        report_put(&text, findings, format);
    fputs(buf_text(&text), stdout);
}

void report_put(struct buf *out, const struct findings *findings, enum report_format format)
{
    switch (format) {
    case REPORT_TEXT:
        put_text(out, false, findings, SEVERITY_TROUBLE);
        break;
    case REPORT_JSON:
        report_put_json(out, findings);
        break;
    case REPORT_JUNIT:
        report_put_junit(out, findings);
        break;
    case REPORT_SARIF:
        report_put_sarif(out, findings);
        break;
    }
}
