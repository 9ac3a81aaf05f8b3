/* JSON. doc/checking.md lists its fields. */
#include "findings/report.h"

static void put_location(struct json *json, const struct location *location)
{
    json_optional(json, "package", location->package);
    json_optional(json, "file", location->file);
    json_optional(json, "member", location->member);
    if (location->line) {
        json_number(json, "line", location->line);
        json_number(json, "column", location->column);
    }
}

static void put_finding(struct json *json, const struct finding *finding)
{
    json_open(json, NULL, '{');
    json_string(json, "rule", finding->rule->name);
    json_string(json, "severity", severity_name(finding->severity));
    put_location(json, &finding->location);
    json_optional(json, "probe", finding->probe);
    json_string(json, "message", finding->message);
    json_optional(json, "hint", finding->hint);
    if (finding->source.file) {
        json_open(json, "declaration", '{');
        put_location(json, &finding->source);
        json_close(json, '}');
    }
    json_close(json, '}');
}

void report_put_json(struct buf *out, const struct findings *findings)
{
    static const char *const results[] = {"passed", "failed", "incomplete"};
    struct json json = {out, .indent = true};

    json_open(&json, NULL, '{');
    json_string(&json, "command", findings->command);
    json_string(&json, "version", PACKAGE_VERSION);
    json_string(&json, "result", results[findings_status(findings)]);
    json_open(&json, "summary", '{');
    json_number(&json, "errors", findings_error_count(findings));
    json_number(&json, "warnings", findings->counts[SEVERITY_WARNING]);
    json_number(&json, "ignored", findings->ignored_count);
    VEC_EACH (tally, &findings->tallies)
        json_number(&json, tally->plural, tally->count);
    json_close(&json, '}');
    json_open(&json, "findings", '[');
    VEC_EACH (finding, &findings->list)
        put_finding(&json, *finding);
    json_close(&json, ']');
    json_close(&json, '}');
}
