/* JUnit XML: a test case for each subject, and one for the command, so that there always is one. */
#include "findings/report.h"

#include <string.h>

#include "base/printable.h"

static void put_escaped(struct buf *out, const char *printable)
{
    for (; *printable; printable++) {
        if (strchr("<>&\"'", *printable))
            buf_printf(out, "&#%d;", *printable);
        else
            buf_putc(out, *printable);
    }
}

static void put_attribute(struct buf *out, const char *name, const char *value)
{
    AUTO_BUF printable = {0};

    buf_put_printable(&printable, value);
    buf_printf(out, " %s=\"", name);
    put_escaped(out, buf_text(&printable));
    buf_putc(out, '"');
}

static const struct finding *worst_finding(const struct subject *subject)
{
    const struct finding *worst = subject->first;

    for (const struct finding *finding = worst; finding; finding = finding->next_of_subject)
        if (finding->severity > worst->severity)
            worst = finding;
    return worst;
}

static const char *element_for(enum severity severity)
{
    if (severity == SEVERITY_TROUBLE)
        return "error";
    return severity == SEVERITY_ERROR ? "failure" : "system-out";
}

static void put_case(struct buf *out, const char *command, const struct subject *subject)
{
    const struct finding *worst = worst_finding(subject);
    AUTO_BUF text = {0};

    buf_puts(out, "    <testcase");
    put_attribute(out, "classname", command);
    put_attribute(out, "name", subject->name);
    if (!worst) {
        buf_puts(out, "/>\n");
        return;
    }

    const char *element = element_for(worst->severity);
    buf_printf(out, ">\n      <%s", element);
    if (worst->severity >= SEVERITY_ERROR) {
        put_attribute(out, "type", worst->rule->name);
        put_attribute(out, "message", worst->message);
    }
    buf_putc(out, '>');
    for (const struct finding *finding = subject->first; finding;
         finding = finding->next_of_subject)
        report_put_finding(&text, false, finding, true);
    put_escaped(out, buf_text(&text));
    buf_printf(out, "</%s>\n    </testcase>\n", element);
}

void report_put_junit(struct buf *out, const struct findings *findings)
{
    const char *command = findings->command;
    bool needs_own_case = !map_get(&findings->subjects_by_name, command, strlen(command));
    size_t counts[SEVERITY_TROUBLE + 1] = {0};
    AUTO_BUF totals = {0};

    VEC_EACH (subject, &findings->subjects)
        if ((*subject)->first)
            counts[worst_finding(*subject)->severity]++;
    put_attribute(&totals, "name", command);
    buf_printf(&totals, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
               findings->subjects.count + needs_own_case, counts[SEVERITY_ERROR],
               counts[SEVERITY_TROUBLE]);
    buf_puts(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    buf_printf(out, "<testsuites%s>\n  <testsuite%s skipped=\"0\">\n", buf_text(&totals),
               buf_text(&totals));
    if (needs_own_case)
        put_case(out, command, &(struct subject){.name = command});
    VEC_EACH (subject, &findings->subjects)
        put_case(out, command, *subject);
    buf_puts(out, "    <system-out>");
    report_put_summary(out, false, findings);
    buf_puts(out, "</system-out>\n  </testsuite>\n</testsuites>\n");
}
