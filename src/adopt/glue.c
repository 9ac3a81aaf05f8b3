#include "adopt/glue.h"

#include <string.h>

#include "adopt/cmake.h"
#include "adopt/macros.h"
#include "adopt/meson.h"
#include "adopt/providers.h"
#include "adopt/survey.h"
#include "templates.h"

#define SCRIPT "sdtkit/sdtkit-build.sh"

static bool has_option_for_probes(const struct words *options)
{
    /* An option of one of Meson's subprojects has a colon. */
    VEC_EACH (name, options)
        if (text_matches(*name,
                         "^([^:]*[_-])?(systemtap|dtrace|usdt|SYSTEMTAP|DTRACE|USDT)([_-][^:]*)?$"))
            return true;
    return false;
}

/* The test reads a target's own file, but only what is linked from a part has its probes for sure.
 */
static bool check_targets(const struct project *project, struct error *error)
{
    VEC_EACH (wiring, &project->wirings) {
        for (size_t i = wiring->old_target_count; i < wiring->targets.count; i++) {
            const struct target *target =
                build_find_target(&project->build, wiring->targets.items[i]);

            if (target->kind == TARGET_ARCHIVE && target->role != TARGET_INSTALLED) {
                error_set(error, target->makefile->path,
                          "%s is a static library that is not installed", target->name);
                return error_hint(
                    error, "name the program or library that links it; any source can call probes");
            }
        }
    }
    return true;
}

/* `make dist` ships only what Makefile.am names. */
static bool add_to_tarball(struct project *project, struct error *error)
{
    struct document *makefile = changes_open(&project->changes, "Makefile.am", error);
    const char *lines = "EXTRA_DIST += sdtkit";

    if (!makefile)
        return false;
    if (!strstr(document_text(makefile), project->system->top_file) ||
        document_has(makefile, "^EXTRA_DIST.* sdtkit( |$)"))
        return true;
    if (!document_has(makefile, "^EXTRA_DIST\\s*=")) {
        project_note(project, "see to it that `make dist` ships sdtkit/ and the probes' files");
        return true;
    }

    const struct wiring *wiring = project->wirings.items;
    lines = arena_printf(&project->arena, "%s %s %s %s.stp.in %s", lines, wiring->source,
                         wiring->header, path_stem(&project->arena, wiring->source),
                         macros_script_path(project));
    if (project->system == &build_system_meson && !path_exists("meson.options") &&
        !path_exists("meson_options.txt"))
        lines = arena_printf(&project->arena, "%s meson_options.txt", lines);
    document_insert_paragraph(makefile, makefile->lines.count, lines);
    document_describe(makefile, "ships the new files");
    return true;
}

bool glue_plan(struct project *project, const struct adopt_options *options, bool *is_own,
               struct error *error)
{
    bool is_meson = project->system == &build_system_meson;
    struct words names = {0};

    *is_own = options->own_option != NULL;
    if (*is_own)
        return true;
    if (!survey(project, &names, error) || !(is_meson ? meson_read : cmake_read)(project, error))
        return false;
    *is_own = project->wirings.count == 0 && has_option_for_probes(&names);
    if (*is_own)
        return true;
    if (options->is_system) {
        error_set(error, project->system->top_file, "--system is only for autotools");
        return error_hint(error, "leave it out: the project gets the few files that it needs, and "
                                 "builds without sdtkit");
    }
    return macros_copy(project, is_meson ? "sdtkit/meson.build" : "sdtkit/sdtkit.cmake",
                       is_meson ? template_sdtkit_meson : template_sdtkit_cmake,
                       "the option and its rules", error) &&
           providers_plan(project, options, error) && check_targets(project, error) &&
           macros_install_script(project, error) &&
           macros_copy(project, SCRIPT,
                       text_replace(&project->arena, template_sdtkit_build_sh, "@SCRIPT@",
                                    macros_script_path(project)),
                       "installs the tapset", error) &&
           (is_meson ? meson_wire : cmake_wire)(project, error) && add_to_tarball(project, error);
}
