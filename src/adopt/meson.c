#include "adopt/meson.h"

#include <string.h>

#include "adopt/statements.h"
#include "adopt/variables.h"

#define ASSIGNS "^(\\w+)\\s*\\+?=[ \t\\]*"
#define DEFINES                                                                                    \
    "^(\\w+\\s*\\+?=[ "                                                                            \
    "\t\\]*)?(executable|(shared_|static_)?library|both_libraries|shared_module|build_target)\\s*" \
    "\\("
#define PROVIDERS "^sdtkit_providers\\s*\\+?="
#define GLUE "^subdir\\s*\\(\\s*'sdtkit'"

/* The strings in a statement. */
static struct words strings_of(struct arena *arena, const char *text)
{
    struct words strings = {0};
    char *rest = arena_strdup(arena, text);

    while (strsep(&rest, "'") && rest)
        words_push(arena, &strings, strsep(&rest, "'"));
    return strings;
}

/* What init calls a target that the project keeps in no variable. */
static const char *own_variable(struct arena *arena, const struct target *target)
{
    return arena_printf(arena, "sdtkit_%s_target",
                        text_replace(arena, canonical_name(arena, target->name), "@", "_"));
}

static bool may_define(const char *text, const struct target *target)
{
    if (!text_matches(text, DEFINES))
        return false;
    if (text_matches(text, "^[^(]*\\bexecutable\\s*\\("))
        return target->kind == TARGET_PROGRAM;
    if (text_matches(text, "^[^(]*\\bstatic_library\\s*\\("))
        return target->kind == TARGET_ARCHIVE;
    if (text_matches(text, "^[^(]*\\bshared_\\w+\\s*\\("))
        return target->kind == TARGET_SHARED;
    return target->kind != TARGET_PROGRAM || text_matches(text, "^[^(]*\\bbuild_target\\s*\\(");
}

/* The target's name, if the statement spells it out; else NULL. */
static const char *literal_name(struct arena *arena, const char *text)
{
    return text_capture(arena, text, "^[^(]*\\(\\s*'([^']*)'\\s*[,)]");
}

/*
 * Meson tells only which file defines a target. The statement is the one that spells its name, or
 * else the only one that could have computed it. Returns NULL if that leaves a doubt.
 */
static const struct statement *definition_of(struct arena *arena, const statement_list *statements,
                                             const struct target *target)
{
    const char *own = own_variable(arena, target);
    const struct statement *computed = NULL;
    size_t computed_count = 0;
    int loops = 0;

    VEC_EACH (statement, statements) {
        const char *variable = text_capture(arena, statement->text, ASSIGNS);

        if (variable && !strcmp(variable, own))
            return statement;
    }
    VEC_EACH (statement, statements) {
        loops += text_matches(statement->text, "^foreach\\b") -
                 text_matches(statement->text, "^endforeach\\b");
        if (!may_define(statement->text, target))
            continue;

        const char *name = literal_name(arena, statement->text);
        if (name && !strcmp(name, target->name))
            return statement;
        if (!name) {
            /* After a loop, its variable holds only the last target. */
            computed = loops == 0 ? statement : NULL;
            computed_count++;
        }
    }
    return computed_count == 1 ? computed : NULL;
}

/* Sets the target's handle if it can. With `may_edit`, gives a target with no variable one. */
static bool find_variable(struct project *project, struct target *target, bool may_edit,
                          struct error *error)
{
    struct arena *arena = &project->arena;
    struct document *file = changes_open(&project->changes, target->makefile->path, error);

    if (!file)
        return false;

    statement_list statements = statements_of(file, project->system);
    const struct statement *definition = definition_of(arena, &statements, target);
    target->handle = definition ? text_capture(arena, definition->text, ASSIGNS) : NULL;
    if (definition && !target->handle && may_edit) {
        target->handle = own_variable(arena, target);
        document_splice(file, definition->first,
                        strspn(document_line(file, definition->first), " \t"),
                        arena_printf(arena, "%s = ", target->handle));
        document_describe(file, arena_printf(arena, "keeps %s in a variable", target->name));
    }
    VEC_FREE(&statements);
    if (target->handle || !may_edit)
        return true;
    error_set(error, file->path, "cannot tell which statement defines %s", target->name);
    return project_leave_to_user(project, file->path, "keep that target in this variable",
                                 arena_printf(arena, "%s = ...", own_variable(arena, target)));
}

/* The statement that tests the provider file, or NULL. */
static const struct statement *test_of(struct arena *arena, const statement_list *statements,
                                       const struct wiring *wiring)
{
    VEC_EACH (statement, statements)
        if (text_matches(statement->text, "^test\\s*\\(.*\\bsdtkit_run\\b") &&
            strstr(statement->text, arena_printf(arena, "'%s'", wiring->source)))
            return statement;
    return NULL;
}

static void read_wiring(struct project *project, const statement_list *statements, const char *text)
{
    struct arena *arena = &project->arena;
    struct words strings = strings_of(arena, text), flags = {0};

    if (strings.count < 2)
        return;
    for (size_t i = 2; i < strings.count; i++)
        words_push(arena, &flags, strings.items[i]);

    struct wiring wiring = {.source = strings.items[0],
                            .header = strings.items[1],
                            .flags = words_join(arena, &flags, " ")};
    const struct statement *test = test_of(arena, statements, &wiring);
    VEC_EACH (target, &project->build.targets)
        if (test && (*target)->handle &&
            strstr(test->text, arena_printf(arena, "get_variable('%s'", (*target)->handle)))
            words_push(arena, &wiring.targets, (*target)->path);
    wiring.old_target_count = wiring.targets.count;
    wiring.is_old = true;
    VEC_PUSH(&project->wirings, wiring);
}

bool meson_read(struct project *project, struct error *error)
{
    const struct document *top = changes_open(&project->changes, "meson.build", error);

    if (!top)
        return false;
    VEC_EACH (target, &project->build.targets)
        if (!find_variable(project, *target, false, error))
            return false;

    statement_list statements = statements_of(top, project->system);
    VEC_EACH (statement, &statements)
        if (text_matches(statement->text, PROVIDERS))
            for (char *rest = arena_strdup(&project->arena, statement->text); rest;)
                read_wiring(project, &statements, strsep(&rest, "]"));
    VEC_FREE(&statements);
    return true;
}

/* It must come before any target, since it sets the project's flags. */
static void add_provider(struct project *project, struct document *top, const struct wiring *wiring)
{
    struct arena *arena = &project->arena;
    statement_list statements = statements_of(top, project->system);
    const char *entry = arena_printf(
        arena, "[['%s', '%s'%s%s%s]]", wiring->source, wiring->header, *wiring->flags ? ", '" : "",
        text_replace(arena, wiring->flags, " ", "', '"), *wiring->flags ? "'" : "");
    const struct statement *glue = NULL;

    VEC_EACH (statement, &statements)
        if (text_matches(statement->text, GLUE))
            glue = statement;
    /* Meson has seen to it that project() is the first statement. */
    if (glue)
        document_insert(top, glue->first, arena_printf(arena, "sdtkit_providers += %s\n", entry));
    else if (statements.count > 0)
        document_insert_paragraph(
            top, statements.items[0].end,
            arena_printf(arena, "sdtkit_providers = %s\nsubdir('sdtkit')\n", entry));
    document_describe(top,
                      arena_printf(arena, "builds and tests the probes of %s", wiring->source));
    VEC_FREE(&statements);
}

static bool add_to_test(struct project *project, struct document *top, const struct wiring *wiring,
                        const struct target *target, struct error *error)
{
    struct arena *arena = &project->arena;
    statement_list statements = statements_of(top, project->system);
    const struct statement *test = test_of(arena, &statements, wiring);
    /* An option may leave the target out, and its variable unset. */
    const char *argument = arena_printf(arena, ", get_variable('%s', [])", target->handle);
    const char *start =
        test ? text_capture(arena, document_line(top, test->end - 1), "^([^#]*)\\]\\s*\\)\\s*(#|$)")
             : NULL;
    bool ok = !test || start;

    if (!test)
        document_insert_paragraph(
            top, top->lines.count,
            arena_printf(arena, "test('%s', sdtkit_sh,\n     args: [sdtkit_run, 'test', '%s'%s])\n",
                         wiring->source, wiring->source, argument));
    else if (start)
        document_splice(top, test->end - 1, strlen(start), argument);
    VEC_FREE(&statements);
    if (wiring->is_old)
        document_describe(top, arena_printf(arena, "tests the probes of %s", target->name));
    if (ok)
        return true;
    error_set(error, top->path, "cannot find the end of the test of %s", wiring->source);
    return project_leave_to_user(project, top->path, "add to that test's args", argument);
}

static bool add_options(struct project *project, struct error *error)
{
    const char *path = path_exists("meson.options") ? "meson.options" : "meson_options.txt";
    struct document *options = changes_open(&project->changes, path, error);

    if (!options)
        return false;
    options->must_be_committed = true;
    if (document_has(options, "^[^#]*'tapset_install_dir'"))
        return true;
    document_insert_paragraph(
        options, options->lines.count,
        "option('systemtap', type: 'feature', value: 'disabled', description: 'Static probes')\n"
        "option('tapset_install_dir', type: 'string', description: 'Where SystemTap tapsets "
        "go')\n");
    document_describe(options, "-Dsystemtap=enabled");
    return true;
}

bool meson_wire(struct project *project, struct error *error)
{
    struct document *top = changes_open(&project->changes, "meson.build", error);

    if (!top)
        return false;
    VEC_EACH (wiring, &project->wirings) {
        if (!wiring->is_old)
            add_provider(project, top, wiring);
        for (size_t i = wiring->old_target_count; i < wiring->targets.count; i++) {
            const char *path = wiring->targets.items[i];
            struct target *target = map_get(&project->build.targets_by_path, path, strlen(path));

            if (!find_variable(project, target, true, error) ||
                !add_to_test(project, top, wiring, target, error))
                return false;
        }
    }
    return add_options(project, error);
}
