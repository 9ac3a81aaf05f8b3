#include "adopt/gitignore.h"

#include <string.h>

#include "adopt/script.h"
#include "templates.h"

/* With the index, git says that nothing which it tracks is ignored. */
static bool ask_git(struct project *project, const char *path, bool use_index, bool *is_ignored,
                    struct error *error)
{
    struct words arguments = {0};
    AUTO_BUF answer = {0};

    words_push(&project->arena, &arguments, path);
    words_push(&project->arena, &arguments, use_index ? "" : "--no-index");
    if (!script_run(template_ignored_sh, &arguments, "", &answer, error))
        return error_set(error, path, "git cannot tell whether it is ignored");
    *is_ignored = answer.length > 0;
    return true;
}

/* The rule goes at the end of the nearest .gitignore, where it outranks all others. */
static bool add_rule(struct project *project, const char *prefix, const char *path,
                     const char *suffix, struct error *error)
{
    struct arena *arena = &project->arena;
    const char *directory = path_directory(arena, path);

    while (*directory && !path_exists(path_join(arena, directory, ".gitignore")))
        directory = path_directory(arena, directory);

    struct document *rules =
        changes_open(&project->changes, path_join(arena, directory, ".gitignore"), error);
    if (!rules)
        return false;

    const char *rule = arena_printf(arena, "%s/%s%s", prefix,
                                    path + strlen(directory) + (*directory != '\0'), suffix);
    VEC_EACH (line, &rules->lines)
        if (line->number == 0 && !strcmp(line->text, rule))
            return true;
    document_insert(rules, rules->lines.count, rule);
    document_describe(rules, project->uses_installed_macros ? "keeps generated files out of git"
                                                            : "lets git see the new files");
    return true;
}

/* git does not look into an ignored directory, so its contents are ignored in its place. */
static bool open_parents(struct project *project, const char *path, struct error *error)
{
    const char *parent = path_directory(&project->arena, path);
    bool is_ignored = false;

    if (!*parent)
        return true;
    /* The slash tells git that what does not exist yet is a directory. */
    if (!ask_git(project,
                 arena_printf(&project->arena, "%s%s", parent, path_exists(parent) ? "" : "/"),
                 false, &is_ignored, error))
        return false;
    return !is_ignored ||
           (open_parents(project, parent, error) && add_rule(project, "!", parent, "/", error) &&
            add_rule(project, "", parent, "/*", error));
}

bool gitignore_matches(struct project *project, const char *path)
{
    AUTO_ERROR unknown = {0};
    bool is_ignored = false;

    return ask_git(project, path, true, &is_ignored, &unknown) && is_ignored;
}

bool gitignore_keep(struct project *project, const char *path, struct error *error)
{
    bool is_ignored = false;

    if (!ask_git(project, path, true, &is_ignored, error))
        return false;
    return !is_ignored ||
           (open_parents(project, path, error) && add_rule(project, "!", path, "", error));
}

bool gitignore_ignore(struct project *project, const char *path, struct error *error)
{
    bool is_ignored = false;

    if (!ask_git(project, path, false, &is_ignored, error))
        return false;
    return is_ignored || add_rule(project, "", path, "", error);
}
