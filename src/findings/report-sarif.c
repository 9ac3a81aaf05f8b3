/* SARIF 2.1.0. */
#include "findings/report.h"

#include <ctype.h>
#include <string.h>

#include "base/printable.h"

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

/* In a message, square brackets make links and braces make placeholders. */
static void put_message(struct json *json, const char *key, const char *text)
{
    AUTO_BUF printable = {0};
    AUTO_BUF escaped = {0};

    buf_put_printable(&printable, text);
    for (const char *next = buf_text(&printable); *next; next++) {
        if (strchr("[]\\", *next))
            buf_putc(&escaped, '\\');
        else if (strchr("{}", *next))
            buf_putc(&escaped, *next);
        buf_putc(&escaped, *next);
    }
    json_open(json, key, '{');
    json_string(json, "text", buf_text(&escaped));
    json_close(json, '}');
}

static void put_uri(struct json *json, const char *path)
{
    AUTO_BUF uri = {0};

    if (*path == '/')
        buf_puts(&uri, "file://");
    while (!strncmp(path, "./", 2))
        path += 1 + strspn(path + 1, "/");
    for (const unsigned char *next = (const unsigned char *)path; *next; next++)
        buf_printf(&uri, isalnum(*next) || strchr("/-._~", *next) ? "%c" : "%%%02X", *next);
    json_string(json, "uri", uri.length ? buf_text(&uri) : ".");
}

/* A viewer can open a package, but not a file inside it; the message names that. */
static void put_physical_location(struct json *json, const struct location *location)
{
    json_open(json, "physicalLocation", '{');
    json_open(json, "artifactLocation", '{');
    put_uri(json, location->package ? location->package : location->file);
    json_close(json, '}');
    if (location->line && !location->package) {
        json_open(json, "region", '{');
        json_number(json, "startLine", location->line);
        json_number(json, "startColumn", location->column);
        json_close(json, '}');
    }
    json_close(json, '}');
}

/*
 * Code review shows a result only at a line of source, so the declaration is preferred. GitHub
 * rejects a whole file if one result has no location.
 */
static struct location best_location(const struct findings *findings, const struct finding *finding)
{
    if (finding->source.file)
        return finding->source;
    if (finding->location.package || finding->location.file)
        return finding->location;
    return (struct location){.file = findings->main_input ? findings->main_input : "."};
}

static void put_locations(struct json *json, const struct findings *findings,
                          const struct finding *finding)
{
    struct location location = best_location(findings, finding);

    json_open(json, "locations", '[');
    json_open(json, NULL, '{');
    put_physical_location(json, &location);
    if (finding->probe) {
        json_open(json, "logicalLocations", '[');
        json_open(json, NULL, '{');
        json_string(json, "fullyQualifiedName", finding->probe);
        json_close(json, '}');
        json_close(json, ']');
    }
    json_close(json, '}');
    json_close(json, ']');
}

static void put_result(struct json *json, const struct findings *findings,
                       const struct finding *finding)
{
    AUTO_BUF text = {0};

    buf_printf(&text, "%s: %s", finding->label, finding->message);
    if (finding->hint)
        buf_printf(&text, ". Hint: %s", finding->hint);
    json_open(json, NULL, '{');
    json_string(json, "ruleId", finding->rule->name);
    json_string(json, "level", severity_name(finding->severity));
    put_message(json, "message", buf_text(&text));
    put_locations(json, findings, finding);
    json_close(json, '}');
}

static void put_rules(struct json *json, const struct findings *findings)
{
    struct map seen = {0};

    json_open(json, "rules", '[');
    VEC_EACH (finding, &findings->list) {
        const struct rule *rule = (*finding)->rule;
        void **slot = map_slot(&seen, rule->name, strlen(rule->name));

        if (*slot)
            continue;
        *slot = *finding;
        json_open(json, NULL, '{');
        json_string(json, "id", rule->name);
        put_message(json, "shortDescription", rule->summary);
        if (rule->hint)
            put_message(json, "help", rule->hint);
        json_open(json, "defaultConfiguration", '{');
        json_string(json, "level", severity_name(rule->severity));
        json_close(json, '}');
        json_close(json, '}');
    }
    json_close(json, ']');
    map_free(&seen);
}

static void put_run(struct json *json, const struct findings *findings)
{
    json_open(json, NULL, '{');
    json_open(json, "tool", '{');
    json_open(json, "driver", '{');
    json_string(json, "name", findings->command);
    json_string(json, "semanticVersion", PACKAGE_VERSION);
    put_rules(json, findings);
    json_close(json, '}');
    json_close(json, '}');
    json_open(json, "invocations", '[');
    json_open(json, NULL, '{');
    json_boolean(json, "executionSuccessful", !findings->counts[SEVERITY_TROUBLE]);
    json_number(json, "exitCode", findings_status(findings));
    json_close(json, '}');
    json_close(json, ']');
    json_open(json, "results", '[');
    VEC_EACH (finding, &findings->list)
        put_result(json, findings, *finding);
    json_close(json, ']');
    json_close(json, '}');
}

void report_put_sarif(struct buf *out, const struct findings *findings)
{
    struct json json = {out, .indent = true};

    json_open(&json, NULL, '{');
    json_string(&json, "$schema", SCHEMA);
    json_string(&json, "version", "2.1.0");
    json_open(&json, "runs", '[');
    put_run(&json, findings);
    json_close(&json, ']');
    json_close(&json, '}');
}
