#include "adopt/targets.h"

#include <string.h>

/* As path_is_plain(), but a name may refer to a variable. */
static bool can_be_wired(const char *path)
{
    return text_matches(path, "^[A-Za-z0-9_.+]([A-Za-z0-9_.+@/-]|\\$\\(\\w+\\))*$");
}

/* Follows a message that ends in "these:". */
static bool list_targets(struct project *project, const struct words *paths)
{
    static const char *const kinds[] = {"program", "libtool library", "shared library",
                                        "static library"};
    int width = 0;

    VEC_EACH (path, paths)
        width = (int)strlen(*path) > width ? (int)strlen(*path) : width;
    VEC_EACH (path, paths) {
        const struct target *target = build_find_target(&project->build, *path);

        buf_printf(&project->by_hand, "    --target %-*s  %s%s\n", width, *path,
                   kinds[target->kind], target->role == TARGET_INSTALLED ? "" : ", not installed");
    }
    return false;
}

/* The targets that have the best role of any. */
static struct words likely_targets(struct project *project)
{
    struct words paths = {0};

    for (enum target_role role = 0; role <= TARGET_AUXILIARY && paths.count == 0; role++)
        VEC_EACH (target, &project->build.targets)
            if ((*target)->role == role && !(*target)->is_foreign)
                words_push(&project->arena, &paths, (*target)->path);
    return paths;
}

/* The targets with this path; failing that, with this name in a Makefile.am or on disk. */
static struct words named_targets(struct project *project, const char *name)
{
    const char *path = path_join(&project->arena, "", name);
    const struct target *exact = path ? build_find_target(&project->build, path) : NULL;
    struct words paths = {0};

    /* What the build files call one target may be the name of another's file. */
    VEC_EACH (target, &project->build.targets)
        if ((*target)->handle && !strcmp((*target)->handle, name))
            exact = *target;
    if (exact) {
        words_push(&project->arena, &paths, exact->path);
        return paths;
    }
    VEC_EACH (target, &project->build.targets)
        if (!strcmp((*target)->name, name) || !strcmp(path_base((*target)->path), name))
            words_push(&project->arena, &paths, (*target)->path);
    return paths;
}

static bool take_only(struct project *project, const struct words *candidates, struct words *paths,
                      struct error *error)
{
    if (candidates->count > 1) {
        error_set(error, NULL, "several targets fit; name one or more of these:");
        return list_targets(project, candidates);
    }

    const struct target *target = build_find_target(&project->build, candidates->items[0]);
    if (target->is_foreign)
        return error_set(error, target->makefile->path, "%s has no source in C or C++",
                         target->name);
    if (!can_be_wired(target->path))
        return error_set(error, target->makefile->path,
                         "the path '%s' has a character that make or m4 would misread",
                         target->path);
    words_add(&project->arena, paths, target->path);
    return true;
}

bool targets_choose(struct project *project, const string_list *names, struct words *paths,
                    struct error *error)
{
    struct words likely = likely_targets(project);
    bool is_automake = project->system == &build_system_autotools;
    const char *file = is_automake ? "Makefile.am" : project->system->top_file;

    if (likely.count == 0 && !is_automake)
        return error_set(error, file, "it builds no program or library");
    if (likely.count == 0) {
        error_set(error, project->trace.configure,
                  "no Makefile.am of this package builds a program or library from C or C++");
        return error_hint(error, "if a subdirectory has its own configure.ac, run init there");
    }
    if (names->count == 0)
        return take_only(project, &likely, paths, error);
    VEC_EACH (name, names) {
        struct words candidates = named_targets(project, *name);

        if (candidates.count == 0) {
            error_set(error, NULL, "no %s builds '%s'; the project has these:", file, *name);
            return list_targets(project, &likely);
        }
        if (!take_only(project, &candidates, paths, error))
            return false;
    }
    return true;
}

/* The target, then the uninstalled libraries that it links, directly or through each other. */
static struct words parts_of(struct arena *arena, const struct build *build,
                             const struct target *target)
{
    struct words parts = {0};

    words_push(arena, &parts, target->path);
    for (size_t i = 0; i < parts.count; i++) {
        VEC_EACH (link, &build_find_target(build, parts.items[i])->links) {
            const struct target *library = build_find_target(build, *link);

            if (library && library->role != TARGET_INSTALLED)
                words_add(arena, &parts, library->path);
        }
    }
    return parts;
}

static bool contains(const struct project *project, const struct target *target, const char *path)
{
    struct arena scratch = {0};
    struct words parts = parts_of(&scratch, &project->build, target);
    bool found = words_contain(&parts, path);

    arena_free(&scratch);
    return found;
}

void targets_add_carriers(struct project *project, struct words *paths)
{
    for (size_t i = 0, count = paths->count; i < count; i++) {
        struct words carriers = {0};

        VEC_EACH (target, &project->build.targets)
            if ((*target)->role == TARGET_INSTALLED && contains(project, *target, paths->items[i]))
                words_push(&project->arena, &carriers, (*target)->path);
        /* A library takes in every object. One of several programs may take none with a probe. */
        VEC_EACH (path, &carriers)
            if (can_be_wired(*path) &&
                (carriers.count == 1 ||
                 build_find_target(&project->build, *path)->kind == TARGET_LIBTOOL))
                words_add(&project->arena, paths, *path);
    }
}

static struct words others_with_code_of(struct project *project, const struct target *target,
                                        const struct words *chosen)
{
    struct words others = {0};
    struct map sources = {0};

    VEC_EACH (source, &target->sources)
        *map_slot(&sources, *source, strlen(*source)) = &sources;
    VEC_EACH (other, &project->build.targets) {
        if ((*other)->role != TARGET_INSTALLED || words_contain(chosen, (*other)->path))
            continue;

        bool shares = contains(project, *other, target->path);
        VEC_EACH (source, &(*other)->sources)
            shares |= map_get(&sources, *source, strlen(*source)) != NULL;
        if (shares)
            words_push(&project->arena, &others, (*other)->path);
    }
    map_free(&sources);
    return others;
}

void targets_note_others(struct project *project, const struct words *paths)
{
    /* Meson and CMake give a tapset to whatever they install with probes. */
    if (project->system != &build_system_autotools)
        return;
    VEC_EACH (path, paths) {
        struct words others =
            others_with_code_of(project, build_find_target(&project->build, *path), paths);

        if (others.count > 0)
            project_note(project,
                         "code of %s is also in %s; if probes are too, add each with --target so "
                         "that the tapset covers it",
                         *path, words_join(&project->arena, &others, ", "));
    }
}

const struct target *target_with_sources(const struct project *project, const struct target *target)
{
    struct arena scratch = {0};
    struct words parts = parts_of(&scratch, &project->build, target);

    VEC_EACH (path, &parts) {
        if (build_find_target(&project->build, *path)->sources.count > 0) {
            target = build_find_target(&project->build, *path);
            break;
        }
    }
    arena_free(&scratch);
    return target;
}

const char *target_directory(struct project *project, const struct target *target)
{
    const char *best = path_directory(&project->arena, target->makefile->path);
    struct map counts = {0};
    size_t most = 0;

    VEC_EACH (source, &target_with_sources(project, target)->sources) {
        const char *directory = path_directory(&project->arena, *source);
        size_t **count = (size_t **)map_slot(&counts, directory, strlen(directory));

        if (!*count)
            *count = arena_alloc(&project->arena, sizeof **count);
        if (++**count > most && path_exists(directory) &&
            !path_is_in_submodule(&project->arena, directory) &&
            (!*directory || path_is_plain(directory))) {
            most = **count;
            best = directory;
        }
    }
    map_free(&counts);
    return best;
}

const char *target_sample_source(struct project *project, const struct target *target)
{
    const char *name = path_stem(&project->arena, path_base(target->path)), *sample = NULL;

    VEC_EACH (source, &target_with_sources(project, target)->sources) {
        const char *stem = path_stem(&project->arena, path_base(*source));

        if (path_exists(*source) && (!sample || !strcmp(stem, "main") || !strcmp(stem, name)))
            sample = *source;
    }
    return sample;
}
