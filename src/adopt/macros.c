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
    const char *serial = text_capture(arena, text, "# *serial +([0-9]+)");

    return serial ? strtoul(serial, NULL, 10) : 0;
}

const char *macros_install(struct project *project, struct error *error)
{
    struct arena *arena = &project->arena;
    const char *path = choose_path(project);
    struct document *macros = changes_open(&project->changes, path, error);

    if (!macros)
        return NULL;
    macros->must_be_committed = true;

    unsigned long ours = serial_of(arena, template_sdtkit_m4);
    unsigned long theirs = macros->original ? serial_of(arena, macros->original) : 0;
    if (theirs > ours) {
        project_note(project, "%s is from a later sdtkit, and was left as it is", path);
        return path;
    }
    document_set(macros, template_sdtkit_m4);
    document_describe(macros, "the Autoconf macros");
    if (theirs == ours && document_is_changed(macros)) {
        struct document *backup =
            changes_open(&project->changes, arena_printf(arena, "%s~", path), error);

        if (!backup)
            return NULL;
        document_set(backup, text_replace(arena, macros->original, "\r\n", "\n"));
        document_describe(backup, "your edited copy of the macros");
    }
    return path;
}

bool macros_are_read(struct project *project, const char *path)
{
    return included_copy(project) ||
           words_contain(&project->trace.macro_directories, path_directory(&project->arena, path));
}
