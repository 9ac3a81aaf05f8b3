#include "adopt/survey.h"

#include <json.h>
#include <string.h>

#include "adopt/script.h"
#include "scan/library.h"
#include "templates.h"

/* clang-format off */
#define JSON_FUNCTIONS(F) \
    F(json_tokener_parse) F(json_object_object_get_ex) F(json_object_is_type) \
    F(json_object_get_string) F(json_object_get_boolean) F(json_object_array_length) \
    F(json_object_array_get_idx) F(json_object_put)
/* clang-format on */
LAZY_LIBRARY(lib, LIBJSON_SONAME, JSON_FUNCTIONS)

static json_object *member(json_object *object, const char *key)
{
    json_object *value = NULL;

    lib.json_object_object_get_ex(object, key, &value);
    return value;
}

/* Returns "" for what is absent. */
static const char *text_of(struct project *project, json_object *value)
{
    return value ? arena_strdup(&project->arena, lib.json_object_get_string(value)) : "";
}

static size_t length_of(json_object *array)
{
    return lib.json_object_is_type(array, json_type_array) ? lib.json_object_array_length(array)
                                                           : 0;
}

static json_object *item_of(json_object *array, size_t index)
{
    return index < length_of(array) ? lib.json_object_array_get_idx(array, index) : NULL;
}

static void add_source(struct project *project, struct target *target, const char *name)
{
    const char *path = path_join(&project->arena, "", name);

    if (path && text_matches(path, C_SOURCE))
        words_push(&project->arena, &target->sources, path);
}

/* Its path is the directory that defines it and the name of its file, without any version. */
static struct target *add_target(struct project *project, const char *name, const char *directory,
                                 const char *file, bool is_installed)
{
    struct arena *arena = &project->arena;
    const char *unversioned = text_capture(arena, file, "^(.*\\.so)\\.[0-9]");
    const char *path = path_join(arena, directory, path_base(unversioned ? unversioned : file));

    if (!path || build_find_target(&project->build, path))
        return NULL;

    struct target *target = arena_alloc(arena, sizeof *target);
    target->name = name;
    target->path = path;
    target->role = is_installed ? TARGET_INSTALLED : TARGET_UNINSTALLED;
    target->kind = TARGET_PROGRAM;
    if (text_ends_with(path, ".so"))
        target->kind = TARGET_SHARED;
    else if (text_ends_with(path, ".a"))
        target->kind = TARGET_ARCHIVE;
    target->makefile = arena_alloc(arena, sizeof *target->makefile);
    target->makefile->path = path_join(arena, directory, project->system->top_file);
    VEC_PUSH(&project->build.targets, target);
    *map_slot(&project->build.targets_by_path, path, strlen(path)) = target;
    return target;
}

static void read_meson_target(struct project *project, json_object *facts)
{
    json_object *groups = member(facts, "target_sources");

    if (member(facts, "subproject") ||
        !text_matches(text_of(project, member(facts, "type")), "^executable$|library$|module$"))
        return;

    struct target *target =
        add_target(project, text_of(project, member(facts, "name")),
                   path_directory(&project->arena, text_of(project, member(facts, "defined_in"))),
                   text_of(project, item_of(member(facts, "filename"), 0)),
                   lib.json_object_get_boolean(member(facts, "installed")));
    for (size_t i = 0; target && i < length_of(groups); i++) {
        json_object *sources = member(item_of(groups, i), "sources");

        project->has_cxx |=
            !strcmp(text_of(project, member(item_of(groups, i), "language")), "cpp");
        for (size_t j = 0; j < length_of(sources); j++)
            add_source(project, target, text_of(project, item_of(sources, j)));
    }
}

static void read_meson(struct project *project, json_object *facts, struct words *options)
{
    json_object *settings = member(facts, "buildoptions"), *targets = member(facts, "targets");
    json_object *about = member(facts, "projectinfo");

    project->package = text_of(project, member(about, "descriptive_name"));
    project->version = text_of(project, member(about, "version"));
    if (!strcmp(project->version, "undefined"))
        project->version = "";
    for (size_t i = 0; i < length_of(settings); i++)
        words_push(&project->arena, options,
                   text_of(project, member(item_of(settings, i), "name")));
    for (size_t i = 0; i < length_of(targets); i++)
        read_meson_target(project, item_of(targets, i));
}

static void read_cmake_target(struct project *project, json_object *facts)
{
    json_object *sources = member(facts, "sources");

    /* An object library, like a custom target, has no file. */
    if (!member(facts, "nameOnDisk"))
        return;

    struct target *target =
        add_target(project, text_of(project, member(facts, "name")),
                   text_of(project, member(member(facts, "paths"), "source")),
                   text_of(project, member(facts, "nameOnDisk")), member(facts, "install") != NULL);
    if (!target)
        return;
    target->handle = target->name;
    for (size_t i = 0; i < length_of(sources); i++)
        add_source(project, target, text_of(project, member(item_of(sources, i), "path")));
}

static void read_cmake(struct project *project, json_object *facts, struct words *options)
{
    json_object *entries = member(member(facts, "cache"), "entries");
    json_object *targets = member(facts, "targets");

    project->package = project->version = "";
    for (size_t i = 0; i < length_of(entries); i++) {
        const char *name = text_of(project, member(item_of(entries, i), "name"));
        const char *value = text_of(project, member(item_of(entries, i), "value"));

        if (!strcmp(name, "CMAKE_PROJECT_NAME"))
            project->package = value;
        else if (!strcmp(name, "CMAKE_PROJECT_VERSION"))
            project->version = value;
        else if (!strcmp(name, "CMAKE_CXX_COMPILER"))
            project->has_cxx = true;
        else if (!strcmp(text_of(project, member(item_of(entries, i), "type")), "BOOL"))
            words_push(&project->arena, options, name);
    }
    for (size_t i = 0; i < length_of(targets); i++)
        read_cmake_target(project, item_of(targets, i));
}

bool survey(struct project *project, struct words *options, struct error *error)
{
    const struct build_system *system = project->system;
    struct words arguments = {0};
    AUTO_BUF output = {0};

    if (!load_lib(error))
        return false;
    words_push(&project->arena, &arguments, system->name);
    if (!script_run(template_survey_sh, &arguments, "", &output, error)) {
        error_set(error, system->top_file, "%s cannot configure the project", system->name);
        return error_hint(error,
                          "install %s and what the project needs; any options that it must have go "
                          "in SDTKIT_SETUP_FLAGS",
                          system->name);
    }

    json_object *facts = lib.json_tokener_parse(buf_text(&output));
    if (!facts)
        return error_set(error, system->top_file, "%s's account of it is not JSON", system->name);
    if (system == &build_system_meson)
        read_meson(project, facts, options);
    else
        read_cmake(project, facts, options);
    lib.json_object_put(facts);
    return true;
}
