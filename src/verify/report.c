#include "verify/report.h"

#include "base/text.h"

const char *const report_format_names[] = {"text", "json", "junit", "sarif", NULL};

void report_put_finding(struct buf *out, const struct finding *finding, bool with_hint)
{
    buf_put_printable(out, finding->label);
    buf_printf(out, ": %s: ", severity_name(finding->severity));
    buf_put_printable(out, finding->message);
    buf_printf(out, " [%s]\n", finding->rule->name);
    if (with_hint && finding->hint) {
        buf_puts(out, "  hint: ");
        buf_put_printable(out, finding->hint);
        buf_putc(out, '\n');
    }
}

void report_put_summary(struct buf *out, const struct findings *findings)
{
    static const char *const verdicts[] = {"passed", "FAILED", "INCOMPLETE"};
    size_t errors = findings->counts[SEVERITY_ERROR] + findings->counts[SEVERITY_TROUBLE];
    size_t warnings = findings->counts[SEVERITY_WARNING];

    buf_printf(out, "%s: %zu error%s, %zu warning%s", verdicts[findings_status(findings)], errors,
               text_plural(errors), warnings, text_plural(warnings));
    if (findings->ignored_count)
        buf_printf(out, ", %zu ignored", findings->ignored_count);
    VEC_EACH (tally, &findings->tallies)
        buf_printf(out, "%s%zu %s", tally == findings->tallies.items ? "; " : ", ", tally->count,
                   tally->count == 1 ? tally->singular : tally->plural);
}

/* A run of findings with one hint gets it once. */
void report_put_findings(struct buf *out, const struct findings *findings, enum severity least,
                         enum severity worst)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct finding *finding = findings->list.items[i];
        bool is_repeated = i + 1 < findings->list.count &&
                           text_equal(findings->list.items[i + 1]->hint, finding->hint);

        if (finding->severity >= least && finding->severity <= worst)
            report_put_finding(out, finding, !is_repeated);
    }
}

void report_put_text(struct buf *out, const struct findings *findings, enum severity worst)
{
    report_put_findings(out, findings, SEVERITY_NOTE, worst);
    buf_printf(out, "%s: ", findings->command);
    report_put_summary(out, findings);
    buf_putc(out, '\n');
}

void report_put(struct buf *out, const struct findings *findings, enum report_format format)
{
    switch (format) {
    case REPORT_TEXT:
        report_put_text(out, findings, SEVERITY_TROUBLE);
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
