#include "adopt/macros.h"

#include <string.h>

#include "adopt/gitignore.h"
#include "templates.h"

#define FILE_NAME "sdtkit.m4"

static const char *included_copy(struct project *project)
{
    EACH_CALL (call, &project->trace, "m4_include") {
        const char *path = path_join(&project->arena, "", call_argument(call, 1));

        if (path && !strcmp(path_base(path), FILE_NAME) &&
            strcmp(path_base(call->file), "aclocal.m4") != 0)
            return path;
    }
    return NULL;
}

static const char *choose_path(struct project *project)
{
    struct arena *arena = &project->arena;
    const char *included = included_copy(project);
    struct words paths = {0};

    if (included)
        return included;
    VEC_EACH (directory, &project->trace.macro_directories) {
        const char *path = path_join(arena, *directory, FILE_NAME);

        if (path_exists(path))
            return path;
        if (!path_is_in_submodule(arena, path))
            words_push(arena, &paths, path);
    }
    /* What git ignores, such as gnulib's directory, a bootstrap script may empty. */
    VEC_EACH (path, &paths)
        if (paths.count == 1 || !gitignore_matches(project, *path))
            return *path;
    if (paths.count > 0)
        return paths.items[0];
    return path_is_in_submodule(arena, "m4") ? FILE_NAME : "m4/" FILE_NAME;
}

static unsigned long serial_of(struct arena *arena, const char *text)
{
    const char *serial = text_capture(arena, text, "serial +([0-9]+)");

    return serial ? strtoul(serial, NULL, 10) : 0;
}

/* A copy with our own serial number but other text has been edited, and is saved first. */
static bool refresh_copy(struct project *project, struct document *copy, const char *text,
                         struct error *error)
{
    struct arena *arena = &project->arena;

    document_set(copy, text);
    if (!copy->original || !document_is_changed(copy) ||
        serial_of(arena, copy->original) != serial_of(arena, text))
        return true;

    struct document *backup =
        changes_open(&project->changes, arena_printf(arena, "%s~", copy->path), error);
    if (!backup)
        return false;
    document_set(backup, text_replace(arena, copy->original, "\r\n", "\n"));
    document_describe(backup, "your edited copy");
    return true;
}

/* aclocal would prefer the project's copy to the installed macros. */
static bool refuse_copy(const char *path, struct error *error)
{
    error_set(error, path, "with --system, the project must not have a copy of the macros");
    return error_hint(error, "remove it, any m4_include of it, and the generated files from git");
}

bool macros_copy(struct project *project, const char *path, const char *text, const char *summary,
                 struct error *error)
{
    struct arena *arena = &project->arena;
    struct document *copy = changes_open(&project->changes, path, error);

    if (!copy)
        return false;
    if (copy->original && !text_ends_with(path, FILE_NAME) &&
        !document_has(copy, "^#.* From sdtkit")) {
        error_set(error, path, "init needs a file of this name, but the project has its own");
        return error_hint(error, "rename it");
    }
    copy->must_be_committed = true;
    if (copy->original && serial_of(arena, copy->original) > serial_of(arena, text)) {
        project->has_later_macros = true;
        project_note(project, "%s is from a later sdtkit, and was left as it is", path);
        return true;
    }
    document_describe(copy, summary);
    return refresh_copy(project, copy, text, error);
}

bool macros_install(struct project *project, const char **path, struct error *error)
{
    const char *place = choose_path(project);

    if (project->uses_installed_macros)
        return !path_exists(place) || refuse_copy(place, error);
    *path = place;
    return macros_copy(project, place, template_sdtkit_m4, "the Autoconf macros", error);
}

const char *macros_script_path(struct project *project)
{
    struct arena *arena = &project->arena;

    return path_join(arena, path_directory(arena, project->wirings.items[0].source), "sdtkit.sh");
}

bool macros_install_script(struct project *project, struct error *error)
{
    const char *path = macros_script_path(project);
    struct document *script = changes_open(&project->changes, path, error);

    if (!script)
        return false;
    if (script->original && !document_has(script, "^# From sdtkit")) {
        error_set(error, path,
                  "the macros need a script of this name, but the project has its own");
        return error_hint(error, "rename it");
    }
    if (project->uses_installed_macros)
        return gitignore_ignore(project, path, error);
    script->must_be_committed = true;
    if (project->has_later_macros)
        return true;
    document_describe(script, project->system == &build_system_autotools
                                  ? "installs the tapset and checks the probes"
                                  : "refreshes the header and checks the probes");
    return refresh_copy(project, script, template_sdtkit_sh, error);
}

bool macros_are_read(struct project *project, const char *path)
{
    return included_copy(project) ||
           words_contain(&project->trace.macro_directories, path_directory(&project->arena, path));
}
