/*
 * The project's option and rules stay as they are, since they also serve macOS and the BSDs. An
 * Automake project that has no tapset gains one, and the check by name. For any other, only the
 * spec files change.
 */
#include "adopt/own-probes.h"

#include <string.h>

#include "adopt/macros.h"
#include "adopt/provider-files.h"
#include "adopt/spec-only.h"
#include "adopt/spec-edit.h"
#include "adopt/targets.h"
#include "adopt/variables.h"
#include "adopt/wire.h"
#include "templates.h"

#define CONDITIONAL "SDTKIT_TAPSET"
#define HOOK "^(install-data|uninstall|installcheck)-local\\s*:"

/* The project's options that may be for probes, as "enable-dtrace" or "with-dtrace". */
static struct words likely_options(struct project *project, const char *wanted)
{
    static const char *const macros[] = {"AC_ARG_ENABLE", "AC_ARG_WITH"};
    static const char *const verbs[] = {"enable", "with"};
    struct arena *arena = &project->arena;
    struct words options = {0};

    for (size_t i = 0; i < COUNT_OF(macros); i++) {
        EACH_CALL (call, &project->trace, macros[i]) {
            const char *name = text_replace(arena, call_argument(call, 1), "_", "-");
            const char *option = arena_printf(arena, "%s-%s", verbs[i], name);
            bool fits = name_is_about_probes(arena, name);

            if (wanted) {
                const char *word = text_replace(arena, wanted + strspn(wanted, "-"), "_", "-");

                fits = !strcmp(word, name) || !strcmp(word, option);
            }
            if (fits)
                words_add(arena, &options, option);
        }
    }
    return options;
}

/* Whether configure.ac, or a Makefile.am that it names, has such a line. */
static bool build_has(struct project *project, const char *pattern)
{
    struct words paths = {0};

    words_push(&project->arena, &paths, project->trace.configure);
    EACH_CALL (call, &project->trace, "AC_CONFIG_FILES") {
        struct words outputs = words_split(&project->arena, call_argument(call, 1));

        VEC_EACH (output, &outputs)
            words_push(&project->arena, &paths, arena_printf(&project->arena, "%s.am", *output));
    }
    VEC_EACH (path, &paths) {
        AUTO_ERROR unreadable = {0};
        const char *inside = path_join(&project->arena, "", *path);
        const struct document *file =
            inside ? changes_open(&project->changes, inside, &unreadable) : NULL;

        if (file && document_has(file, pattern))
            return true;
    }
    return false;
}

static bool uses_automake(const struct project *project)
{
    return trace_next(&project->trace, "AM_INIT_AUTOMAKE", NULL) != NULL;
}

bool own_probes_found(struct project *project, const struct adopt_options *options)
{
    bool has_option = likely_options(project, NULL).count > 0;

    if (trace_next(&project->trace, "SDTKIT_INIT", NULL))
        return false;
    if (options->own_option || (has_option && !uses_automake(project)))
        return true;
    return provider_files_find(project, &project->files).count > 0 &&
           (has_option || build_has(project, "^[^#]*(\\bDTRACE\\b|\\bdtrace\\s+-)"));
}

/* The option that an earlier run tied the tapset to, or NULL. */
static const char *wired_option(struct project *project)
{
    const struct macro_call *call = trace_find(&project->trace, "AM_CONDITIONAL", CONDITIONAL);

    return text_capture(&project->arena, call_argument(call, 2), "\\$((enable|with)_\\w+)");
}

static const char *choose_option(struct project *project, const char *wanted, struct error *error)
{
    struct words options = likely_options(project, wanted ? wanted : wired_option(project));

    if (options.count == 1)
        return options.items[0];
    if (wanted && options.count == 0) {
        error_set(error, project->trace.configure, "it has no option '%s'", wanted);
        return NULL;
    }
    error_set(error, project->trace.configure,
              "the project has its own probes, but it is not clear which option turns them on");
    error_hint(error, "name it, as in --option tracing for --enable-tracing");
    VEC_EACH (option, &options)
        buf_printf(&project->by_hand, "    --option %s\n", *option);
    return NULL;
}

static bool add_conditional(struct project *project, const char *option, struct error *error)
{
    struct arena *arena = &project->arena;

    document_describe(changes_open(&project->changes, project->trace.configure, error),
                      arena_printf(arena, "ties the tapset to --%s", option));
    return wire_add_lines(
        project,
        arena_printf(arena,
                     "# SystemTap's tapset goes with the probes, where there is SystemTap.\n"
                     "AM_CONDITIONAL([" CONDITIONAL
                     "], [test \"x$%s\" = xyes && test \"`uname`\" = Linux])\n",
                     canonical_name(arena, option)),
        error);
}

/* The directory in which Automake installs the target, as make spells it; or NULL. */
static const char *install_directory(struct variables *variables, const struct target *target)
{
    struct arena *arena = variables->changes->arena;

    VEC_EACH (variable, &variables->all) {
        const char *list = (*variable)->name;
        const char *place = text_capture(arena, list, "^(.*)_(PROGRAMS|LTLIBRARIES|LIBRARIES)$");

        if (!place || text_matches(place, "^(EXTRA|noinst|check)$"))
            continue;

        struct words names = variables_expand_names(variables, list);
        if (!words_contain(&names, target->name))
            continue;
        if (!text_starts_with(place, "nobase_"))
            return arena_printf(arena, "$(%sdir)", place);
        return arena_printf(arena, "$(%sdir)/%s", place + strlen("nobase_"),
                            strchr(target->name, '/') ? path_directory(arena, target->name) : ".");
    }
    return NULL;
}

static const char *fill_in_rules(struct project *project, const struct wiring *wiring,
                                 const char *installs, bool has_extra_dist)
{
    struct arena *arena = &project->arena;
    const char *rules = template_tapset_rules_mk;

    rules = text_replace(arena, rules, "@SOURCE@", wiring->source);
    rules = text_replace(arena, rules, "@TEMPLATE@", wiring_template(arena, wiring));
    rules = text_replace(arena, rules, "@SCRIPT@", macros_script_path(project));
    rules = text_replace(arena, rules, "@ASSIGN@", has_extra_dist ? "+=" : "=");
    rules = text_replace(arena, rules, "@FLAGS@",
                         *wiring->flags ? arena_printf(arena, " %s", wiring->flags) : "");
    return text_replace(arena, rules, "@INSTALLS@", installs);
}

/* Automake refuses a second rule for a hook if the first has two colons or a condition. */
static bool has_awkward_hook(const struct document *makefile)
{
    int depth = 0;

    VEC_EACH (line, &makefile->lines) {
        depth += text_matches(line->text, "^if\\s") - text_matches(line->text, "^endif\\b");
        if (text_matches(line->text, depth > 0 ? HOOK : HOOK ":"))
            return true;
    }
    return false;
}

static bool add_rules(struct project *project, const struct wiring *wiring,
                      struct variables *variables, struct document *makefile, struct error *error)
{
    const char *all = words_join(&project->arena, &wiring->targets, " ");
    AUTO_BUF installs = {0};

    if (!variables_read(variables, makefile->path, error))
        return false;
    VEC_EACH (path, &wiring->targets) {
        const struct target *target = build_find_target(&project->build, *path);

        if (strcmp(target->makefile->path, makefile->path) != 0)
            continue;

        const char *directory = install_directory(variables, target);
        if (!directory)
            return error_set(error, makefile->path, "cannot tell where %s is installed",
                             target->name);
        buf_printf(&installs,
                   " && \\\n\tsh $(sdt_script) tapsets $(sdt_source) $(subdir) %s '%s' '%s'",
                   target->name, directory, all);
    }

    const char *rules = fill_in_rules(project, wiring, buf_text(&installs),
                                      variables_find(variables, "EXTRA_DIST") != NULL);
    if (wire_is_generated(makefile) || has_awkward_hook(makefile)) {
        error_set(error, makefile->path,
                  "it is generated, or has a conditional or double-colon -local rule");
        return project_leave_to_user(project, makefile->path,
                                     "add these lines, joined with its own -local rules", rules);
    }
    document_insert_paragraph(makefile, makefile->lines.count, rules);
    document_describe(makefile, "installs the tapset; make installcheck checks the probes");
    return true;
}

static bool wire_target(struct project *project, const struct wiring *wiring,
                        const struct target *target, struct error *error)
{
    struct document *makefile = changes_open(&project->changes, target->makefile->path, error);
    struct variables variables = {.changes = &project->changes};

    if (!makefile)
        return false;
    if (document_has(makefile, "^if " CONDITIONAL)) {
        const char *call = arena_printf(&project->arena, "$(subdir) %s '", target->name);

        if (strstr(document_text(makefile), call))
            return true;
        error_set(error, makefile->path, "its rule for the tapset does not cover %s", target->name);
        return error_hint(error, "remove that rule, and run init with a --target for each target");
    }

    bool ok = add_rules(project, wiring, &variables, makefile, error);
    variables_free(&variables);
    return ok;
}

static bool choose_targets(struct project *project, const struct adopt_options *options,
                           struct wiring *wiring, struct error *error)
{
    struct words paths = {0};

    /* A later run only refreshes the generated files, unless it names targets. */
    if (wired_option(project) && options->targets.count == 0)
        return true;
    if (!targets_choose(project, &options->targets, &paths, error))
        return false;
    targets_add_carriers(project, &paths);
    VEC_EACH (path, &paths)
        if (build_find_target(&project->build, *path)->role == TARGET_INSTALLED)
            words_push(&project->arena, &wiring->targets, *path);
    /* The probes are called already, so there are no next steps to report. */
    wiring->old_target_count = wiring->targets.count;
    return wiring->targets.count > 0 ||
           error_set(error, NULL, "%s is not installed, so it needs no tapset", paths.items[0]);
}

static bool add_tapset(struct project *project, const struct adopt_options *options,
                       struct wiring *wiring, struct error *error)
{
    if (!project_read_automake(project, error) || !choose_targets(project, options, wiring, error))
        return false;
    VEC_PUSH(&project->wirings, *wiring);
    if (!provider_files_create_tapset(project, wiring, error) ||
        !macros_install_script(project, error))
        return false;
    VEC_EACH (path, &wiring->targets)
        if (!wire_target(project, wiring, build_find_target(&project->build, *path), error))
            return false;
    if (!wired_option(project) && !add_conditional(project, options->own_option, error))
        return false;
    if (options->spec == SPEC_CREATE)
        project_note(project, "--spec writes no spec for a project that has its own probes");
    return options->spec == SPEC_SKIP ||
           spec_only_follow_wiring(project, options->own_option, error);
}

bool own_probes_plan(struct project *project, const struct adopt_options *options,
                     struct error *error)
{
    struct adopt_options chosen = *options;
    struct wiring wiring = {0};

    chosen.own_option = choose_option(project, options->own_option, error);
    if (!chosen.own_option ||
        !spec_only_choose_source(project, options, &project->files, &wiring, error))
        return false;

    bool has_own_tapset = !wired_option(project) && build_has(project, "^[^#]*(tapset|\\.stp\\b)");
    if (!wiring.source || has_own_tapset || !uses_automake(project) || options->is_system)
        return spec_only_plan(project, &chosen, error);
    if (!wired_option(project))
        project_note(project,
                     "the project's own rules still build the probes of %s; without SystemTap's "
                     "dtrace, run ./configure --%s DTRACE=\"$(command -v sdtkit-dtrace)\"",
                     wiring.source, chosen.own_option);
    return add_tapset(project, &chosen, &wiring, error);
}
