#include "adopt/providers.h"

#include <ctype.h>
#include <string.h>

#include "adopt/provider-files.h"
#include "adopt/targets.h"

static const char *provider_name(struct project *project, const struct adopt_options *options)
{
    AUTO_BUF name = {0};
    bool gap = false;

    if (options->provider)
        return options->provider;
    for (const char *c = project->package; *c; c++) {
        if (isalnum((unsigned char)*c))
            buf_printf(&name, "%s%c", gap && name.length > 0 ? "_" : "", *c);
        gap = !isalnum((unsigned char)*c);
    }
    if (name.length == 0)
        return "pkg";
    return arena_printf(&project->arena, "%s%s", isdigit((unsigned char)*name.data) ? "pkg_" : "",
                        name.data);
}

static struct wiring *wiring_of_provider(const struct project *project, const char *name)
{
    VEC_EACH (wiring, &project->wirings)
        if (words_contain(&wiring->providers, name))
            return wiring;
    return NULL;
}

static bool is_wired_source(const struct project *project, const char *path)
{
    VEC_EACH (wiring, &project->wirings)
        if (!strcmp(wiring->source, path))
            return true;
    return false;
}

static bool are_wired_targets(const struct project *project, const struct words *paths)
{
    VEC_EACH (path, paths) {
        bool found = false;

        VEC_EACH (wiring, &project->wirings)
            found |= words_contain(&wiring->targets, *path);
        if (!found)
            return false;
    }
    return true;
}

/* The project's one provider file that nothing uses yet, or NULL. */
static const char *only_loose_source(struct project *project)
{
    struct words sources = provider_files_find(project, &project->files), loose = {0};

    VEC_EACH (path, &sources)
        if (!is_wired_source(project, *path))
            words_push(&project->arena, &loose, *path);
    return loose.count == 1 ? loose.items[0] : NULL;
}

/* A second provider beside the project's own is seldom what its maintainer wants. */
static void note_loose_sources(struct project *project)
{
    struct words sources = provider_files_find(project, &project->files);

    VEC_EACH (path, &sources)
        if (!is_wired_source(project, *path))
            project_note(project, "%s declares probes too, and was left alone", *path);
}

/* Takes a provider file that exists, unless it lacks the provider that was asked for. */
static bool choose_source(struct project *project, const struct adopt_options *options,
                          const char *directory, struct wiring *wiring, struct error *error)
{
    struct arena *arena = &project->arena;
    const char *name = provider_name(project, options);
    const char *usual = path_join(arena, directory, "probes.d");
    const char *own = path_join(arena, directory, arena_printf(arena, "%s-probes.d", name));
    const char *const existing[] = {usual, own, only_loose_source(project)};

    for (size_t i = 0; i < COUNT_OF(existing); i++) {
        wiring->source = existing[i];
        if (!wiring->source || !path_exists(wiring->source) ||
            is_wired_source(project, wiring->source))
            continue;
        if (!provider_files_read(project, wiring, error))
            return false;
        if (!options->provider || words_contain(&wiring->providers, name))
            return true;
    }
    wiring->source = usual;
    if (path_exists(usual) || is_wired_source(project, usual) || project->wirings.count > 0 ||
        !provider_files_may_write(project, wiring_template(arena, wiring)))
        wiring->source = own;
    if (path_exists(wiring->source))
        return error_set(error, wiring->source, "it declares no probe of the provider '%s'", name);
    return true;
}

static bool has_base_name(const char *path, const char *name)
{
    const char *base = path_base(path);

    return text_starts_with(base, name) &&
           (!base[strlen(name)] || !strcmp(base + strlen(name), ".in"));
}

/* Any other header of that name could be on a source's include path, and hide ours or be hidden. */
static bool is_header_taken(struct project *project, const char *header)
{
    static const char *const macros[] = {"AC_CONFIG_HEADERS", "AC_CONFIG_FILES"};
    const struct words *lists[] = {&project->files, &project->foreign_files};
    const char *name = path_base(header);

    VEC_EACH (wiring, &project->wirings)
        if (has_base_name(wiring->header, name))
            return true;
    if (path_exists(header))
        return !provider_files_may_write(project, header);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        VEC_EACH (path, lists[i])
            if (has_base_name(*path, name))
                return true;
    for (size_t i = 0; i < COUNT_OF(macros); i++) {
        EACH_CALL (call, &project->trace, macros[i]) {
            struct words paths = words_split(
                &project->arena, text_replace(&project->arena, call_argument(call, 1), ":", " "));

            VEC_EACH (path, &paths)
                if (has_base_name(*path, name))
                    return true;
        }
    }
    return build_mentions_header(&project->build, name);
}

static bool choose_header(struct project *project, const char *name, struct wiring *wiring,
                          struct error *error)
{
    struct arena *arena = &project->arena;
    const char *directory = path_directory(arena, wiring->source);
    const char *const headers[] = {
        arena_printf(arena, "%s.h", path_stem(arena, wiring->source)),
        path_join(arena, directory, arena_printf(arena, "%s-probes.h", name)),
        path_join(arena, directory, arena_printf(arena, "%s-sdt-probes.h", name)),
    };

    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        wiring->header = headers[i];
        if (!is_header_taken(project, wiring->header))
            return true;
    }
    return error_set(error, wiring->header, "this name is taken, like the others for the header");
}

static bool add_wiring(struct project *project, const struct adopt_options *options,
                       const struct words *targets, struct error *error)
{
    const char *name = provider_name(project, options);
    const char *directory =
        target_directory(project, build_find_target(&project->build, targets->items[0]));
    struct words flags = {0};

    VEC_EACH (flag, &options->gen_flags)
        words_push(&project->arena, &flags, *flag);

    struct wiring wiring = {.targets = *targets, .flags = words_join(&project->arena, &flags, " ")};
    if (!choose_source(project, options, directory, &wiring, error) ||
        !choose_header(project, name, &wiring, error) ||
        !provider_files_create(project, &wiring, name, error))
        return false;
    targets_note_others(project, targets);
    VEC_PUSH(&project->wirings, wiring);
    note_loose_sources(project);
    return true;
}

static bool ask_for_provider(struct project *project, struct error *error)
{
    VEC_EACH (wiring, &project->wirings)
        VEC_EACH (name, &wiring->providers)
            buf_printf(&project->by_hand, "    --provider %s  (%s)\n", *name, wiring->source);
    return error_set(error, NULL, "several providers fit; name a new one, or one of these:");
}

bool providers_plan(struct project *project, const struct adopt_options *options,
                    struct error *error)
{
    const char *name = provider_name(project, options);
    struct words targets = {0};

    VEC_EACH (wiring, &project->wirings)
        if (!provider_files_create(project, wiring, name, error))
            return false;

    struct wiring *wiring = wiring_of_provider(project, name);
    bool is_new = options->provider ? !wiring : project->wirings.count == 0;
    if (!is_new && options->targets.count == 0)
        return true;
    if (!targets_choose(project, &options->targets, &targets, error))
        return false;
    if (!options->provider && are_wired_targets(project, &targets))
        return true;
    targets_add_carriers(project, &targets);
    if (is_new)
        return add_wiring(project, options, &targets, error);

    if (!wiring && project->wirings.count > 1)
        return ask_for_provider(project, error);
    wiring = wiring ? wiring : project->wirings.items;
    VEC_EACH (path, &targets)
        words_add(&project->arena, &wiring->targets, *path);
    return true;
}
