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

void spec_add_gen_flags(struct project *project, struct document *spec)
{
    size_t providers = document_find(spec, "^%global\\s+sdt_providers\\s");
    size_t index = document_find(spec, "^%global\\s+sdt_gen_flags\\s");
    bool has_line = index < spec->lines.count;
    AUTO_BUF flags = {0};

    VEC_EACH (wiring, &project->wirings)
        if (*wiring->flags && !(has_line && wiring->call))
            buf_printf(&flags, " --against-with %s %s", wiring->source, wiring->flags);
    if (!flags.length || providers == spec->lines.count)
        return;
    if (has_line)
        document_splice(spec, index, strlen(document_line(spec, index)), flags.data);
    else
        document_insert(spec, providers + 1,
                        arena_printf(&project->arena, "%%global sdt_gen_flags%s\n", flags.data));
    document_describe(spec, "the flags for reading provider files");
}

bool specs_plan(struct project *project, bool create, struct error *error)
{
    struct arena *arena = &project->arena;
    struct words sources = {0};

    VEC_EACH (wiring, &project->wirings)
        words_add(arena, &sources, wiring->source);

    const char *providers = words_join(arena, &sources, " ");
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
        if (!spec || (spec_is_rpm(spec) && !spec_edit(project, spec, providers, error)))
            return error->hint ? false : error_hint(error, "--no-spec leaves spec files alone");
        spec_add_gen_flags(project, spec);
        create &= !spec_is_rpm(spec);
    }
    return !create || spec_create(project, providers, error);
}
