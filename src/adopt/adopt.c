#include "adopt/adopt.h"

#include <string.h>

#include "adopt/gitignore.h"
#include "adopt/glue.h"
#include "adopt/macros.h"
#include "adopt/own-probes.h"
#include "adopt/providers.h"
#include "adopt/spec-only.h"
#include "adopt/spec.h"
#include "adopt/targets.h"
#include "adopt/wire.h"
#include "base/printable.h"

static bool keep_new_files(struct project *project, struct error *error)
{
    /* Counted first, since this opens more documents. */
    for (size_t i = 0, count = project->changes.documents.count; i < count; i++) {
        const struct document *document = project->changes.documents.items[i];

        if (document->must_be_committed && !document->is_outside &&
            !path_is_in_submodule(&project->arena, document->path) &&
            !gitignore_keep(project, document->path, error))
            return false;
    }
    return true;
}

static bool plan_specs(struct project *project, const struct adopt_options *options,
                       struct error *error)
{
    return options->spec == SPEC_SKIP || specs_plan(project, options->spec == SPEC_CREATE, error);
}

static bool plan_autotools(struct project *project, const struct adopt_options *options,
                           struct error *error)
{
    const char *macros = NULL;

    if (!project_read_autoconf(project, error))
        return false;
    if (own_probes_found(project, options))
        return own_probes_plan(project, options, error);
    return project_read_automake(project, error) && wire_check_for_own_option(project, error) &&
           macros_install(project, &macros, error) && providers_plan(project, options, error) &&
           macros_install_script(project, error) && wire_configure(project, macros, error) &&
           wire_makefiles(project, error) && plan_specs(project, options, error);
}

static bool plan_meson_or_cmake(struct project *project, const struct adopt_options *options,
                                struct error *error)
{
    bool has_own_probes;

    if (!glue_plan(project, options, &has_own_probes, error))
        return false;
    return has_own_probes ? spec_only_plan(project, options, error)
                          : plan_specs(project, options, error);
}

static void choose_build_system(struct project *project, const struct adopt_options *options)
{
    for (const struct build_system *const *system = build_systems; *system; system++) {
        if (!build_system_is_here(*system) ||
            (options->build_system && options->build_system != *system))
            continue;
        if (!project->system)
            project->system = *system;
        else
            project_note(project, "to build probes with %s too, run init with --build-system=%s",
                         (*system)->top_file, (*system)->name);
    }
}

static bool has_spec(const struct project *project)
{
    VEC_EACH (path, &project->files)
        if (text_matches(*path, "^[^/]*\\.spec$"))
            return true;
    return false;
}

static bool plan_project(struct project *project, const struct adopt_options *options,
                         struct error *error)
{
    if (project->system == &build_system_autotools)
        return plan_autotools(project, options, error);
    if (project->system)
        return plan_meson_or_cmake(project, options, error);
    if (has_spec(project))
        return spec_only_plan(project, options, error);
    error_set(error, NULL, "there is no %s in this directory",
              options->build_system ? options->build_system->top_file
                                    : "configure.ac, meson.build, CMakeLists.txt or spec file");
    return error_hint(error, "run it at the top of a project, or name that directory");
}

static bool plan(struct project *project, const struct adopt_options *options, struct error *error)
{
    project->changes.arena = &project->arena;
    project->uses_installed_macros = options->is_system;
    project_list_files(project);
    choose_build_system(project, options);
    return plan_project(project, options, error) && keep_new_files(project, error) &&
           changes_finish(&project->changes, error);
}

static void put_line(struct buf *out, const char *prefix, const char *text)
{
    buf_puts(out, prefix);
    buf_put_printable(out, text);
    buf_putc(out, '\n');
}

/* Lists the new files, or else the edited ones. Returns how many there are. */
static size_t report_files(struct project *project, bool are_new, struct buf *report)
{
    size_t count = 0;
    int width = 0;

    VEC_EACH (document, &project->changes.documents)
        if (document_is_changed(*document) && (int)strlen((*document)->path) > width)
            width = (int)strlen((*document)->path);
    VEC_EACH (document, &project->changes.documents) {
        if (document_is_changed(*document) && are_new == !(*document)->original) {
            put_line(report, are_new ? "created  " : "edited   ",
                     arena_printf(&project->arena, "%-*s  %s", width, (*document)->path,
                                  words_join(&project->arena, &(*document)->summary, "; ")));
            count++;
        }
    }
    return count;
}

static void report_next_steps(struct project *project, const struct wiring *wiring,
                              struct buf *report)
{
    const struct target *target =
        build_find_target(&project->build, wiring->targets.items[wiring->old_target_count]);
    const char *sample = target_sample_source(project, target);

    buf_printf(report, "\nNext:\n  1. Call a probe in a source of %s", target->path);
    if (sample) {
        buf_puts(report, ", such as ");
        buf_put_printable(report, sample);
    }
    buf_printf(report,
               ":\n"
               "       #include \"%s\"\n"
               "       %s;\n"
               "  2. %s\n"
               "  3. Declare your own probes in %s. %s regenerates what depends on it.\n",
               path_base(wiring->header), wiring->example, project->system->first_build,
               wiring->source, project->system == &build_system_autotools ? "make" : "The build");
    if (!project->uses_installed_macros)
        buf_puts(report,
                 "  4. Commit the generated files too, so that others build without sdtkit.\n");
}

static void report_changes(struct project *project, struct buf *report)
{
    size_t count = report_files(project, true, report);

    count += report_files(project, false, report);
    if (count == 0)
        buf_puts(report, "Nothing to change: the project is already set up for probes.\n");
    VEC_EACH (wiring, &project->wirings)
        if (wiring->targets.count > wiring->old_target_count)
            report_next_steps(project, wiring, report);
}

bool adopt(const struct adopt_options *options, struct adopt_outcome *outcome, struct error *error)
{
    struct project project = {0};
    bool ok = plan(&project, options, error) &&
              (options->dry_run ? changes_diff(&project.changes, &outcome->report, error)
                                : changes_commit(&project.changes, error));

    if (ok) {
        if (!options->dry_run)
            report_changes(&project, &outcome->report);
        VEC_EACH (note, &project.notes)
            put_line(&outcome->advice, "note: ", *note);
    } else {
        for (char *rest = project.by_hand.data; rest && *rest;)
            put_line(&outcome->advice, "", strsep(&rest, "\n"));
    }
    project_free(&project);
    return ok;
}
