/* Writes a spec file from template.spec. */
#include "adopt/spec.h"

#include <string.h>

#include "adopt/spec-blocks.h"
#include "templates.h"

static const char *tarball_extension(const struct project *project)
{
    const struct trace *trace = &project->trace;
    static const char *const formats[][2] = {
        {"dist-xz", "xz"}, {"dist-bzip2", "bz2"}, {"dist-zstd", "zst"}, {"dist-lzip", "lz"}};

    if (project->system == &build_system_meson)
        return "xz";
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (trace_find(trace, "_AM_SET_OPTION", "no-dist-gzip") &&
            trace_find(trace, "_AM_SET_OPTION", formats[i][0]))
            return formats[i][1];
    return "gz";
}

/* Only the licence files that Automake puts in every tarball are sure to be there. */
static const char *license_lines(struct arena *arena)
{
    static const char *const names[] = {"COPYING", "COPYING.LESSER", "COPYING.LIB"};
    AUTO_BUF lines = {0};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (path_exists(names[i]))
            buf_printf(&lines, "%%license %s\n", names[i]);
    return arena_strdup(arena, buf_text(&lines));
}

static const char *fill_template(struct project *project, const char *version)
{
    struct arena *arena = &project->arena;
    /* rpm allows no dash in a version. */
    bool has_dash = strchr(version, '-');
    const char *folder = arena_printf(arena, "%%{name}-%s", has_dash ? version : "%{version}");
    const struct build_system *system = project->system;
    struct spec_blocks placeholders = spec_template_blocks(arena);
    struct spec_blocks blocks = spec_blocks_for(project);
    const char *const fills[][2] = {
        {placeholders.requirements, blocks.requirements},
        {placeholders.configure_flags, blocks.configure_flags},
        {placeholders.check, blocks.check},
        {placeholders.files, blocks.files},
        {"@NAME@", project->package},
        {"@VERSION@", text_replace(arena, version, "-", ".")},
        {"@SUMMARY@", arena_printf(arena, "The %s package", project->package)},
        {"@LICENSE@", "LicenseRef-Unknown"},
        {"@DESCRIPTION@", "%{summary}."},
        {"%{name}-%{version}.tar.gz",
         arena_printf(arena, "%s.tar.%s", folder, tarball_extension(project))},
        {"%autosetup\n",
         arena_printf(arena, "%%autosetup%s%s\n", has_dash ? " -n " : "", has_dash ? folder : "")},
        {"  gcc\n", project->has_cxx ? "  gcc\nBuildRequires:  gcc-c++\n" : "  gcc\n"},
        {"%make_install\n",
         arena_printf(arena, "%s\n%s", system->spec_install, template_file_list_spec)},
        {"%make_build", system->spec_build},
        {"%configure", system == &build_system_autotools ? "%configure" : system->command},
        {"  make\n", arena_printf(arena, "  %s\n", system->spec_requirement)},
        {"%files\n@FILES@\n",
         arena_printf(arena, "%%files -f installed-files.txt\n%s", license_lines(arena))},
    };
    const char *text = template_template_spec;

    for (size_t i = 0; i < COUNT_OF(fills); i++)
        text = text_replace(arena, text, fills[i][0], fills[i][1]);
    return text;
}

bool spec_create(struct project *project, struct error *error)
{
    struct arena *arena = &project->arena;
    bool is_autotools = project->system == &build_system_autotools;

    /* Many a project() has no version. */
    if (!is_autotools && !*project->version) {
        project->version = "0";
        project_note(project, "project() gives no version, so set Version in %s.spec",
                     project->package);
    }

    const char *version =
        text_capture(arena, project->version, "^['\"]?([A-Za-z0-9_.+~-]+)['\"]?$");

    if (!version || !text_matches(project->package, "^\\w[A-Za-z0-9_.+-]*$")) {
        error_set(error, is_autotools ? project->trace.configure : project->system->top_file,
                  "an RPM cannot have the name '%s' and the version '%s'", project->package,
                  project->version);
        return error_hint(error, "see to it that %s gets both, or leave out --spec",
                          is_autotools ? "AC_INIT" : "project()");
    }

    struct document *spec =
        changes_open(&project->changes, arena_printf(arena, "%s.spec", project->package), error);
    if (!spec)
        return false;
    if (spec->original)
        return error_set(error, spec->path, "it exists, but is not an RPM spec file");
    document_set(spec, fill_template(project, version));
    document_describe(spec, "builds an RPM from the tarball, with probes on or off");
    spec->must_be_committed = true;
    project_note(project, "fill in Summary, License and %%description in %s", spec->path);
    return true;
}
