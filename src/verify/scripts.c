#include "verify/scripts.h"

#include "base/text.h"
#include "scan/format.h"

/* What has to be known of the whole set before any script is read. */
struct survey {
    struct map binary_of_package; /* any one; under "" for the whole set */
    struct map links;             /* in tapset directories, by the path of their targets */
};

bool in_tapset_directory(const char *path)
{
    return strstr(path, "/tapset/") || strstr(path, "/tapsets/");
}

static bool is_debug_source(const struct set_file *file)
{
    return text_starts_with(shipped_path(file), "/usr/src/debug/");
}

bool script_is_example(const struct set_file *file)
{
    if (file->is_argument)
        return false;
    return strstr(file->path, "/share/doc/") || strstr(file->path, "/systemtap/examples/") ||
           is_debug_source(file);
}

static bool is_placed_as_tapset(const struct set_file *file)
{
    return is_script_name(file->path) && in_tapset_directory(file->path) &&
           !script_is_example(file);
}

static bool is_macro_library(const struct set_file *file)
{
    return text_ends_with(file->path, ".stpm");
}

static const char *package_of(const struct set_file *file)
{
    return file->location.package ? file->location.package : "";
}

/* A script is for the processor of the binaries in its own package, or else of any in the set. */
static const char *arch_for(const struct survey *survey, const struct set_file *file)
{
    const struct binary *binary = name_get(&survey->binary_of_package, package_of(file));

    if (!binary)
        binary = name_get(&survey->binary_of_package, "");
    return binary ? binary->arch->stap_name : "x86_64";
}

static void survey_file(struct survey *survey, const struct paths *paths, struct set_file *file)
{
    struct path_result targets = {0};

    if (file->binaries.count) {
        *name_slot(&survey->binary_of_package, package_of(file)) = file->binaries.items[0];
        *name_slot(&survey->binary_of_package, "") = file->binaries.items[0];
    }
    if (file->kind == FILE_LINK && is_placed_as_tapset(file))
        paths_resolve(paths, shipped_path(file), &targets);
    VEC_EACH (target, &targets.files)
        *name_slot(&survey->links, (*target)->path) = file;
    VEC_FREE(&targets.files);
}

static bool has_alias_for_mark(const struct tapset *tapset)
{
    VEC_EACH (probe, &tapset->probes)
        VEC_EACH (point, &probe->points)
            if (probe->names.count && point->mark)
                return true;
    return false;
}

static void parse(struct scripts *scripts, struct script *script)
{
    const struct set_file *file = script->file;
    const char *text = buf_text(&file->script);

    if (file->script_is_too_large) {
        script->error = (struct script_error){"larger than the limit of 16 MiB", .is_limit = true};
    } else if (is_macro_library(file)) {
        script_tokens tokens = {0};

        script->is_parsed = script_expand(text, file->script.length, &scripts->library, NULL,
                                          script->arch, &tokens, &script->error);
        VEC_FREE(&tokens);
    } else {
        script->is_parsed = tapset_parse(&script->tapset, text, file->script.length,
                                         &scripts->library, script->arch, &script->error);
    }
}

/* Outside a tapset directory, a .stp file may be a user's script or a CAD model. */
static void read_script(struct scripts *scripts, const struct survey *survey,
                        const struct set_file *file)
{
    struct script script = {
        .file = file,
        .link = name_get(&survey->links, file->path),
        .arch = arch_for(survey, file),
        .is_generated = strstr(buf_text(&file->script), "sdtkit-source: ") != NULL,
    };
    bool is_tapset = file->is_argument || script.link || is_placed_as_tapset(file);
    bool is_documentation = !is_tapset && script_is_example(file);

    if (!is_documentation || script.is_generated || is_macro_library(file))
        parse(scripts, &script);
    if (is_documentation && script.is_generated && !is_debug_source(file))
        VEC_PUSH(&scripts->examples, script);
    else if (is_tapset || (!is_documentation && has_alias_for_mark(&script.tapset)))
        VEC_PUSH(&scripts->tapsets, script);
    else
        tapset_free(&script.tapset);
}

void scripts_read(struct scripts *scripts, struct check *check)
{
    const struct set *set = &check->set;
    struct survey survey = {0};

    *scripts = (struct scripts){.check = check};
    VEC_EACH (file, &set->files)
        survey_file(&survey, &check->paths, *file);
    /* Any script may use the macros of any library, so those come first. */
    VEC_EACH (file, &set->files)
        if ((*file)->kind == FILE_SCRIPT && is_macro_library(*file))
            read_script(scripts, &survey, *file);
    VEC_EACH (file, &set->files)
        if ((*file)->kind == FILE_SCRIPT && !is_macro_library(*file))
            read_script(scripts, &survey, *file);
    map_free(&survey.binary_of_package);
    map_free(&survey.links);

    if (scripts->tapsets.count || scripts->examples.count)
        resolver_start(&scripts->resolver, set, &check->paths);
    VEC_EACH (script, &scripts->tapsets)
        VEC_EACH (probe, &script->tapset.probes)
            resolver_add_aliases(&scripts->resolver, probe);
}

struct resolution scripts_resolve(struct scripts *scripts, const struct script *script,
                                  const struct point *point)
{
    struct resolution result = resolver_resolve(&scripts->resolver, point);

    if (!scripts->over_limit && resolver_is_over_limit(&scripts->resolver))
        scripts->over_limit = script;
    return result;
}

static void free_list(script_list *list)
{
    VEC_EACH (script, list)
        tapset_free(&script->tapset);
    VEC_FREE(list);
}

void scripts_free(struct scripts *scripts)
{
    free_list(&scripts->tapsets);
    free_list(&scripts->examples);
    resolver_free(&scripts->resolver);
    macros_free(&scripts->library);
}

struct location script_location(const struct script *script, unsigned line, unsigned column)
{
    struct location location = script->file->location;

    location.line = line;
    location.column = column;
    return location;
}

const char *describe_tapset_probe(struct check *check, const struct tapset_probe *probe)
{
    if (!probe->names.count)
        return "a probe";
    return arena_printf(&check->arena, "the alias %s", probe->names.items[0]);
}
