/* Runs the checks on tapsets. */
#include "verify/checks.h"

#include "verify/scripts.h"

static void check_script(struct scripts *scripts, const struct script *script)
{
    struct check *check = scripts->check;
    struct location location = script_location(script, script->error.line, script->error.column);

    findings_subject(check->findings, location_label(&script->file->location, &check->arena));
    if (script->error.is_limit) {
        check_report_limit(check, &location, script->error.message);
    } else if (!script->is_parsed) {
        findings_add(check->findings, RULE(TAPSET_SYNTAX), &location, NULL, "%s",
                     script->error.message);
    } else if (!script->file->script.length) {
        findings_add(check->findings, RULE(TAPSET_EMPTY), &location, NULL, "the tapset is empty");
    } else if (check->is_complete) {
        check_points(scripts, script);
        check_variables(scripts, script);
    }
}

static void check_all(struct scripts *scripts)
{
    struct check *check = scripts->check;
    const size_t *counts = check->findings->counts;
    size_t earlier_errors = counts[SEVERITY_ERROR];

    VEC_EACH (script, &scripts->tapsets)
        check_script(scripts, script);
    if (!counts[SEVERITY_TROUBLE]) {
        check_aliases(scripts);
        check_lost_tapsets(scripts, counts[SEVERITY_ERROR] > earlier_errors);
    }
    if (scripts->over_limit)
        check_report_limit(check, &scripts->over_limit->file->location,
                           "resolving the probe points takes more steps than the limit");
}

size_t check_tapsets(struct check *check)
{
    struct scripts scripts;

    scripts_read(&scripts, check);
    if (check->options->none)
        VEC_EACH (script, &scripts.tapsets)
            findings_add(check->findings, RULE(UNEXPECTED_TAPSET), &script->file->location, NULL,
                         "this is a tapset, but there should be none");
    else
        check_all(&scripts);

    size_t count = scripts.tapsets.count;
    scripts_free(&scripts);
    return count;
}
