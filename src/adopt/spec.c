#include "adopt/spec.h"

#include <string.h>

bool spec_is_rpm(const struct document *document)
{
    return document_has(document, "^[Nn][Aa][Mm][Ee]\\s*:") &&
           document_has(document, "^%description");
}

/* Whether it packages this project, rather than being a sample or a test's input. */
static bool is_own_spec(struct project *project, const char *path)
{
    const char *stem = text_capture(&project->arena, path_base(path), "^(.*)\\.spec");

    return !strchr(path, '/') || text_matches(path, "^(rpm|packag|redhat|fedora)[^/]*/[^/]*$") ||
           !strcasecmp(stem, project->package) ||
           (text_starts_with(stem, "lib") && !strcasecmp(stem + strlen("lib"), project->package));
}

bool specs_plan(struct project *project, bool create, struct error *error)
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

        struct document *spec = changes_open(&project->changes, *path, error);
        if (!spec || (spec_is_rpm(spec) && !spec_edit(project, spec, error)))
            return error->hint ? false : error_hint(error, "--no-spec leaves spec files alone");
        create &= !spec_is_rpm(spec);
    }
    return !create || spec_create(project, error);
}
