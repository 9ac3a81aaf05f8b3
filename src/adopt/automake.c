#include "adopt/automake.h"

#include <string.h>

#include "adopt/variables.h"

#define SUBSTITUTED "(^| )(@[^@ ]*@|\\$[({][^ )}]*[)}])( |$)"
#define FOREIGN_SOURCE "\\.([fF](|77|90|95|03|08|or)|vala|java|go|[sS]|asm)$"

static struct words expand_for(struct variables *variables, const char *prefix,
                               const struct target *target, const char *suffix)
{
    struct arena *arena = variables->changes->arena;

    return variables_expand(variables, arena_printf(arena, "%s%s_%s", prefix,
                                                    canonical_name(arena, target->name), suffix));
}

static struct words listed_sources(struct variables *variables, const struct target *target)
{
    static const char *const prefixes[] = {"", "dist_", "nodist_", "EXTRA_"};
    struct arena *arena = variables->changes->arena;
    const char *canonical = canonical_name(arena, target->name);
    struct words sources = {0};
    bool is_listed = false;

    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const char *name = arena_printf(arena, "%s%s_SOURCES", prefixes[i], canonical);
        struct words words = variables_expand(variables, name);

        is_listed |= variables_find(variables, name) != NULL;
        VEC_EACH (word, &words)
            words_push(arena, &sources, *word);
    }
    if (!is_listed) {
        struct words extension = variables_expand(variables, "AM_DEFAULT_SOURCE_EXT");
        const char *stem =
            target->kind == TARGET_PROGRAM ? target->name : path_stem(arena, target->name);

        words_push(arena, &sources,
                   arena_printf(arena, "%s%s", stem, extension.count ? extension.items[0] : ".c"));
    }
    return sources;
}

static void read_inputs(struct variables *variables, struct target *target)
{
    struct arena *arena = variables->changes->arena;
    struct words sources = listed_sources(variables, target);
    struct words links =
        expand_for(variables, "", target, target->kind == TARGET_PROGRAM ? "LDADD" : "LIBADD");

    VEC_EACH (source, &sources) {
        const char *path = path_join(arena, variables->directory, *source);

        if (path && text_matches(path, C_SOURCE))
            words_push(arena, &target->sources, path);
        target->is_foreign |= text_matches(*source, FOREIGN_SOURCE);
    }
    target->is_foreign &= target->sources.count == 0;

    if (links.count == 0 && target->kind == TARGET_PROGRAM)
        links = variables_expand(variables, "LDADD");
    VEC_EACH (link, &links) {
        const char *path = path_join(arena, variables->directory, *link);

        if (path)
            words_push(arena, &target->links, path);
    }
}

static enum target_role role_of(const char *list)
{
    if (text_matches(list, "^(check|EXTRA)_"))
        return TARGET_AUXILIARY;
    return text_starts_with(list, "noinst_") ? TARGET_UNINSTALLED : TARGET_INSTALLED;
}

static enum target_kind kind_of(const char *list)
{
    if (text_ends_with(list, "_PROGRAMS"))
        return TARGET_PROGRAM;
    return text_ends_with(list, "_LTLIBRARIES") ? TARGET_LIBTOOL : TARGET_ARCHIVE;
}

/* The macros find a target's Makefile by this, so ".." stays. They drop one leading "./". */
static const char *wired_path(struct arena *arena, const char *directory, const char *name)
{
    if (!*directory && !text_starts_with(name, "./"))
        return name;
    return arena_printf(arena, "%s/%s", *directory ? directory : ".", name);
}

static void read_targets(struct build *build, struct variables *variables,
                         struct makefile *makefile, const char *list)
{
    struct arena *arena = variables->changes->arena;
    struct words names = variables_expand_names(variables, list);

    VEC_EACH (name, &names) {
        const char *path = path_join(arena, variables->directory, *name);

        /* What configure substitutes is named again in an EXTRA_ list. */
        if (!path || text_matches(*name, SUBSTITUTED))
            continue;

        struct target *target = map_get(&build->targets_by_path, path, strlen(path));
        if (!target) {
            target = arena_alloc(arena, sizeof *target);
            *target = (struct target){.name = *name,
                                      .path = wired_path(arena, variables->directory, *name),
                                      .makefile = makefile,
                                      .role = TARGET_AUXILIARY,
                                      .kind = kind_of(list)};
            read_inputs(variables, target);
            VEC_PUSH(&build->targets, target);
            *map_slot(&build->targets_by_path, path, strlen(path)) = target;
            *map_slot(&build->targets_by_path, target->path, strlen(target->path)) = target;
        }
        if (role_of(list) < target->role)
            target->role = role_of(list);
    }
}

/* "bin_PROGRAMS = @OPTIONAL@" may install any of the programs in EXTRA_PROGRAMS. */
static bool installs_by_substitution(struct variables *variables, const char *list)
{
    struct words names = variables_expand(variables, list);

    return role_of(list) == TARGET_INSTALLED &&
           text_matches(words_join(variables->changes->arena, &names, " "), SUBSTITUTED);
}

static void note_words(struct build *build, struct arena *arena, struct makefile *makefile,
                       const char *text)
{
    struct words words = words_split(arena, text_replace(arena, text, ":", " "));

    makefile->globs_d_files |= text_matches(text, "\\*\\.d\\b");
    VEC_EACH (word, &words)
        if (text_ends_with(*word, ".h"))
            *map_slot(&build->headers, path_base(*word), strlen(path_base(*word))) = build;
}

static void take_variables(struct build *build, struct variables *variables,
                           struct makefile *makefile)
{
    struct arena *arena = variables->changes->arena;
    const struct variable *defs = variables_find(variables, "DEFS");
    size_t first = build->targets.count;
    bool may_install[TARGET_ARCHIVE + 1] = {false};

    VEC_EACH (variable, &variables->all) {
        const char *name = (*variable)->name;

        note_words(build, arena, makefile, buf_text(&(*variable)->value));
        if (text_matches(name, "._(PROGRAMS|LTLIBRARIES|LIBRARIES)$")) {
            read_targets(build, variables, makefile, name);
            may_install[kind_of(name)] |= installs_by_substitution(variables, name);
        }
    }
    for (size_t i = first; i < build->targets.count; i++) {
        struct target *target = build->targets.items[i];
        static const char *const extra[] = {"EXTRA_PROGRAMS", "EXTRA_LTLIBRARIES",
                                            "EXTRA_LIBRARIES"};

        if (target->role == TARGET_AUXILIARY && may_install[target->kind]) {
            struct words names = variables_expand_names(variables, extra[target->kind]);

            if (words_contain(&names, target->name))
                target->role = TARGET_INSTALLED;
        }
    }
    VEC_EACH (line, &variables->other_lines) {
        note_words(build, arena, makefile, *line);
        makefile->has_rules |= text_starts_with(*line, "@SDTKIT_RULES@");
    }
    makefile->replaces_defs =
        defs && defs->is_assigned && !strstr(buf_text(&defs->value), "@DEFS@");
}

bool build_read_makefile(struct build *build, struct changes *changes, const char *path,
                         const char *package, struct error *error)
{
    struct variables variables = {.changes = changes};
    struct makefile *makefile = arena_alloc(changes->arena, sizeof *makefile);
    bool ok = variables_read(&variables, path, error);

    makefile->path = path;
    if (!variables_find(&variables, "PACKAGE"))
        variables_append(&variables, "PACKAGE", package);
    if (ok)
        take_variables(build, &variables, makefile);
    ok = ok && variables_check_limits(&variables, path, error);
    variables_free(&variables);
    return ok;
}

const struct target *build_find_target(const struct build *build, const char *path)
{
    return map_get(&build->targets_by_path, path, strlen(path));
}

bool build_mentions_header(const struct build *build, const char *base_name)
{
    return map_get(&build->headers, base_name, strlen(base_name)) != NULL;
}

void build_free(struct build *build)
{
    VEC_FREE(&build->targets);
    map_free(&build->targets_by_path);
    map_free(&build->headers);
}
