#include "adopt/spec.h"

#include <string.h>

#include "adopt/spec-blocks.h"
#include "adopt/spec-command.h"
#include "adopt/spec-edit.h"
#include "adopt/spec-sections.h"
#include "adopt/spec-upgrade.h"

bool spec_is_rpm(const struct document *document)
{
    /* Macros may write the Name and the %description, as for fonts. */
    return document_has(document, SPEC_TAG) &&
           document_has(document, "^%(description|prep|changelog)");
}

/* Whether it packages this project, rather than being a sample or a test's input. */
static bool is_own_spec(struct project *project, const char *path)
{
    const char *stem = text_capture(&project->arena, path_base(path), "^(.*)\\.spec");
    const char *package = project->package ? project->package : "";

    return !strchr(path, '/') || text_matches(path, "^(rpm|packag|redhat|fedora)[^/]*/[^/]*$") ||
           !strcasecmp(stem, package) ||
           (text_starts_with(stem, "lib") && !strcasecmp(stem + strlen("lib"), package));
}

bool specs_find(struct project *project, struct words *paths, struct error *error)
{
    struct arena *arena = &project->arena;

    VEC_EACH (path, &project->files) {
        /* configure writes X.spec from X.spec.in. */
        if (!text_matches(*path, "\\.spec(\\.in)?$") ||
            path_exists(arena_printf(arena, "%s.in", *path)))
            continue;
        if (!is_own_spec(project, *path)) {
            project_note(project, "%s was left alone: it is not named after the package", *path);
            continue;
        }

        const struct document *spec = changes_open(&project->changes, *path, error);
        if (!spec)
            return specs_give_hint(error);
        if (spec_is_rpm(spec))
            words_push(arena, paths, *path);
    }
    return true;
}

bool specs_give_hint(struct error *error)
{
    return error->hint ? false : error_hint(error, "--no-spec leaves spec files alone");
}

static bool names_file(const struct document *spec, const char *pattern, const char *path)
{
    VEC_EACH (line, &spec->lines) {
        if (!text_matches(line->text, pattern))
            continue;

        struct words words = words_split(spec->arena, line->text);
        if (words_contain(&words, path))
            return true;
    }
    return false;
}

/* Has the spec's check, in whichever form it has, cover a provider file that is new to it. */
static void extend_check(const struct spec_editor *editor, const struct wiring *wiring)
{
    struct document *spec = editor->spec;
    size_t script_line = document_find(spec, SPEC_SCRIPT_CHECK);
    size_t macro_line = document_find(spec, SPEC_MACRO_CHECK);

    if (names_file(spec, SPEC_SCRIPT_CHECK "|^%sdt_check|--against", wiring->source))
        return;
    document_describe(spec, arena_printf(spec->arena, "checks %s", wiring->source));
    if (script_line < spec->lines.count)
        document_insert(spec, script_line + 1, spec_check_line(editor->project, wiring));
    else
        document_splice(spec, macro_line, strlen(document_line(spec, macro_line)),
                        spec_check_options(editor->project, wiring));
}

const struct target *specs_target(const struct project *project)
{
    const struct target *target = NULL;

    VEC_EACH (wiring, &project->wirings)
        VEC_EACH (path, &wiring->targets)
            if (!target || target->role != TARGET_INSTALLED)
                target = build_find_target(&project->build, *path);
    return target;
}

static bool add_blocks(const struct spec_editor *editor, const struct build_system *system)
{
    const struct spec_blocks blocks = spec_blocks_for(editor->project);

    if (!spec_add_flags(editor, system, blocks.configure_flags) ||
        !spec_add_switch(editor, blocks.sdt_switch) ||
        !spec_add_requirements(editor, blocks.requirements) ||
        !spec_add_check(editor, blocks.check) ||
        !spec_add_files(editor, specs_target(editor->project), blocks.files))
        return false;
    document_describe(editor->spec,
                      "the sdt switch, BuildRequires, configure flags, check and files");
    return true;
}

/* A spec that chooses between build systems gains the flags of each as init wires it. */
static bool serve_two_systems(const struct spec_editor *editor, const struct build_system *system)
{
    const struct build_system *other = spec_command_other_system(editor->spec, system);

    if (!other)
        return true;
    if (!strstr(document_text(editor->spec), other->spec_flags))
        project_note(editor->project,
                     "%s also runs %s; if that builds the package, run init with --build-system=%s",
                     editor->spec->path, other->command, other->name);
    return spec_add_flags(editor, system, spec_blocks_for(editor->project).configure_flags);
}

bool spec_edit(struct project *project, struct document *spec, struct error *error)
{
    const struct spec_editor editor = {project, spec, error};
    const struct build_system *system = project->system ? project->system : &build_system_autotools;
    const struct build_system *used = spec_command_system(spec, system);

    if (used && used != system) {
        if (!build_system_is_here(used))
            return error_set(error, spec->path, "it runs %s, but the project has no %s",
                             used->command, used->top_file);
        project_note(project, "%s was left alone: it runs %s, so it needs --build-system=%s",
                     spec->path, used->command, used->name);
        return true;
    }
    if (document_has(spec, "^[^#]*%\\{?sdt_configure")) {
        project_note(project, "%s was left alone: it uses sdtkit's RPM macros", spec->path);
        return true;
    }
    if (!spec_upgrade(project, spec, error))
        return false;
    if (!spec_has_switch(spec) || !spec_has_check(spec)) {
        if (!add_blocks(&editor, system))
            return false;
    }
    VEC_EACH (wiring, &project->wirings)
        extend_check(&editor, wiring);
    return serve_two_systems(&editor, system);
}

bool specs_plan(struct project *project, bool create, struct error *error)
{
    struct words paths = {0};

    if (!specs_find(project, &paths, error))
        return false;
    VEC_EACH (path, &paths)
        if (!spec_edit(project, changes_open(&project->changes, *path, error), error))
            return specs_give_hint(error);
    return !create || paths.count > 0 || spec_create(project, error);
}
