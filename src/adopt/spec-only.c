#include "adopt/spec-only.h"

#include <string.h>

#include "adopt/provider-files.h"
#include "adopt/spec-blocks.h"
#include "adopt/spec-command.h"
#include "adopt/spec-option.h"
#include "adopt/spec.h"

/* What a spec is to gain. */
struct additions {
    const char *option; /* upstream's, or NULL to look for it in the spec */
    bool has_tapset;
    const char *install;         /* lines that write the tapset; NULL if the build installs it */
    const struct target *target; /* its package gets the tapset; may be NULL */
};

static const char *requirements(const struct spec_editor *editor, const struct spec_blocks *blocks,
                                const struct additions *additions, const struct spec_option *option)
{
    struct arena *arena = &editor->project->arena;
    /* The first line is for sdtkit, and the rest depend on the switch. */
    const char *sdtkit =
        arena_strndup(arena, blocks->requirements, strcspn(blocks->requirements, "\n") + 1);
    AUTO_BUF lines = {0};

    if (!document_has(editor->spec, "BuildRequires.*systemtap"))
        buf_puts(&lines, "BuildRequires:  systemtap-sdt-devel /usr/bin/dtrace\n");
    if (additions->has_tapset && !document_has(editor->spec, "sdt-tapset\\("))
        buf_puts(&lines, "Provides:       sdt-tapset(%{name}) = %{version}\n");
    if (option->on)
        buf_printf(&lines, "%%global sdt_option %s\n%%else\n%%global sdt_option %s\n", option->on,
                   option->off);
    if (document_has(editor->spec, "BuildRequires:\\s*sdtkit\\b"))
        sdtkit = "";
    if (lines.length == 0)
        return sdtkit;
    return arena_printf(arena, "%s%%if %%{sdt}\n%s%%endif\n", sdtkit, lines.data);
}

static bool edit(struct project *project, struct document *spec, const struct additions *additions,
                 struct error *error)
{
    const struct spec_editor editor = {project, spec, error};
    const struct spec_blocks blocks = spec_blocks_for(project);
    struct spec_option option = {0};

    if (!spec_option_tie(&editor, additions->option, &option))
        return false;
    if (!spec_has_switch(spec))
        document_describe(spec, "the sdt switch");
    if (option.on)
        document_describe(spec, option.on);
    if (!spec_add_switch(&editor, blocks.sdt_switch) ||
        !spec_add_requirements(&editor, requirements(&editor, &blocks, additions, &option)))
        return false;
    if (!spec_has_check(spec)) {
        document_describe(spec, "the check");
        if (!spec_add_check(&editor, blocks.check))
            return false;
    }
    if (!additions->has_tapset)
        return true;
    document_describe(spec, "the tapset");
    if (additions->install && !spec_add_to_install(&editor, additions->install))
        return false;
    return spec_add_files(&editor, additions->target, blocks.files);
}

bool spec_only_follow_wiring(struct project *project, const char *option, struct error *error)
{
    const struct additions additions = {option, true, NULL, specs_target(project)};
    struct words paths = {0};

    if (!specs_find(project, &paths, error))
        return false;
    VEC_EACH (path, &paths)
        if (!edit(project, changes_open(&project->changes, *path, error), &additions, error))
            return specs_give_hint(error);
    return true;
}

bool spec_only_choose_source(struct project *project, const struct adopt_options *options,
                             const struct words *files, struct wiring *wiring, struct error *error)
{
    struct words sources = provider_files_find(project, files), flags = {0}, fitting = {0};

    VEC_EACH (flag, &options->gen_flags)
        words_push(&project->arena, &flags, *flag);
    wiring->flags = words_join(&project->arena, &flags, " ");
    VEC_EACH (source, &sources) {
        wiring->source = *source;
        if (!provider_files_read(project, wiring, error))
            return false;
        if (!options->provider || words_contain(&wiring->providers, options->provider))
            words_push(&project->arena, &fitting, *source);
        buf_printf(&project->by_hand, "    --provider %s  (%s)\n",
                   words_join(&project->arena, &wiring->providers, ", "), *source);
    }
    if (sources.count > 0 && fitting.count != 1)
        return error_set(error, NULL, "name a provider that just one of these files declares:");
    buf_truncate(&project->by_hand, 0);
    wiring->source = fitting.count > 0 ? fitting.items[0] : NULL;
    return !wiring->source || provider_files_read(project, wiring, error);
}

/* Finds the provider file, also in sources that rpmbuild has unpacked beside the spec. */
static bool find_wiring(struct project *project, const struct adopt_options *options,
                        struct error *error)
{
    struct words files = {0};
    struct wiring wiring = {0};

    VEC_EACH (path, &project->files)
        words_push(&project->arena, &files, *path);
    if (!project->system) {
        VEC_EACH (path, &project->foreign_files)
            words_push(&project->arena, &files, *path);
    }
    if (!spec_only_choose_source(project, options, &files, &wiring, error))
        return false;
    if (!wiring.source)
        return true;

    /* The spec's scripts run inside such directories, which have a version in their names. */
    const char *unpacked =
        text_capture(&project->arena, wiring.source, "^(([^/]*[0-9]\\.[0-9][^/]*/)+)");
    if (unpacked && !project->system)
        wiring.source += strlen(unpacked);
    VEC_PUSH(&project->wirings, wiring);
    return true;
}

static bool plan_tapset(struct project *project, const string_list *paths,
                        struct additions *additions, struct error *error)
{
    struct arena *arena = &project->arena;
    struct target *target = arena_alloc(arena, sizeof *target);
    AUTO_BUF arguments = {0};

    if (project->wirings.count == 0) {
        error_set(error, NULL, "a tapset needs upstream's provider file, and there is none here");
        return error_hint(error, "unpack the sources in this directory, as 'fedpkg prep' does");
    }

    const struct wiring *wiring = project->wirings.items;
    if (*wiring->flags)
        buf_printf(&arguments, " %s", wiring->flags);
    VEC_EACH (path, paths) {
        if (!text_matches(*path, "^[/%][A-Za-z0-9_.+/%{}-]*$") || !strchr(*path, '/'))
            return error_set(error, NULL,
                             "--target needs an installed path here, such as '%%{_bindir}/NAME'");
        buf_printf(&arguments, " --binary %s", *path);
    }
    target->path = paths->items[0];
    target->kind = strstr(target->path, ".so") ? TARGET_LIBTOOL : TARGET_PROGRAM;
    additions->target = target;
    additions->has_tapset = true;
    additions->install =
        arena_printf(arena,
                     "%%if %%{sdt}\n"
                     "mkdir -p %%{buildroot}%%{sdt_tapsetdir}\n"
                     "(cd %%{_builddir}/%%{?buildsubdir} && sdtkit gen --tapset%s %s) \\\n"
                     "    >%%{buildroot}%%{sdt_tapsetdir}/%%{name}-%%{_arch}.stp\n"
                     "%%endif\n",
                     arguments.data, wiring->source);
    return true;
}

static bool explain_by_hand(struct project *project, struct error *error)
{
    const struct wiring *wiring = project->wirings.items;
    const char *source = project->wirings.count > 0 ? wiring->source : "FILE.d";

    error_set(error, NULL, "the project builds its own probes, and has no spec file to edit");
    buf_printf(&project->by_hand,
               "\nNothing was changed. To write a tapset, and to check an installation:\n\n"
               "    sdtkit gen --tapset --binary INSTALLED-PATH -o NAME.stp %s\n"
               "    sdtkit verify --root DESTDIR --against %s\n\n"
               "To build the probes without SystemTap's dtrace:\n\n"
               "    ./configure DTRACE=\"$(command -v sdtkit-dtrace)\" ...\n",
               source, source);
    return false;
}

/* Whether the option is the one that init gives a project, so that the build installs a tapset. */
static bool is_our_option(const struct document *spec, const char *option)
{
    if (!option)
        return false;
    if (strcmp(option, "systemtap") != 0 && strcmp(option, "ENABLE_SYSTEMTAP") != 0)
        return false;
    return !document_has(spec, "^[^#]*(able-systemtap|-Dsystemtap=|-DENABLE_SYSTEMTAP)") ||
           spec_has_check(spec);
}

bool spec_only_plan(struct project *project, const struct adopt_options *options,
                    struct error *error)
{
    struct additions additions = {.option = options->own_option};
    const struct build_system *preferred =
        project->system ? project->system : options->build_system;
    bool has_sources = project->system != NULL;
    struct words paths = {0};

    project->uses_installed_macros = true;
    if (!find_wiring(project, options, error))
        return false;
    if (options->spec != SPEC_SKIP && !specs_find(project, &paths, error))
        return false;
    if (paths.count == 0)
        return explain_by_hand(project, error);
    if (options->targets.count > 0 && !plan_tapset(project, &options->targets, &additions, error))
        return false;
    VEC_EACH (path, &paths) {
        struct document *spec = changes_open(&project->changes, *path, error);

        project->system = spec_command_system(spec, preferred);
        if (!preferred && additions.option && spec_command_other_system(spec, project->system)) {
            error_set(error, *path, "it runs several build systems");
            return error_hint(error, "say with --build-system which one takes the option");
        }
        if (!has_sources && is_our_option(spec, additions.option)) {
            if (!spec_edit(project, spec, error))
                return false;
            continue;
        }
        if (!edit(project, spec, &additions, error))
            return false;
        if (document_is_changed(spec) && !document_has(spec, "tapset|sdt_files|/systemtap"))
            project_note(project,
                         "%s packages no tapset; if upstream installs one, add %%{?sdt_files} to "
                         "%%files; if not, --target INSTALLED-PATH writes one",
                         *path);
    }
    return true;
}
