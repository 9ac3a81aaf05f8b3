#include "adopt/cmake.h"

#include <string.h>

#include "adopt/statements.h"

#define TOP "CMakeLists.txt"
#define INCLUDE "include(sdtkit/sdtkit.cmake)\n"

/* The names of CMake's commands ignore case. */
static bool calls(const struct statement *statement, const char *command)
{
    size_t length = strlen(command);

    return !strncasecmp(statement->text, command, length) &&
           text_matches(statement->text + length, "^\\s*\\(");
}

/* The arguments of a call of sdtkit_provider(): none if the statement is something else. */
static struct words provider_arguments(struct arena *arena, const struct statement *statement)
{
    const char *text = calls(statement, "sdtkit_provider")
                           ? text_capture(arena, statement->text, "\\((.*)\\)")
                           : NULL;

    return words_split(arena, text ? text_replace(arena, text, "\"", "") : "");
}

static bool is_wired(const struct project *project, const char *source)
{
    VEC_EACH (wiring, &project->wirings)
        if (!strcmp(wiring->source, source))
            return true;
    return false;
}

static void read_wiring(struct project *project, const struct words *arguments)
{
    struct arena *arena = &project->arena;
    struct words names = words_split(arena, text_replace(arena, arguments->items[2], ";", " "));
    struct words flags = {0};

    for (size_t i = 3; i < arguments->count; i++)
        words_push(arena, &flags, arguments->items[i]);

    struct wiring wiring = {.source = arguments->items[0],
                            .header = arguments->items[1],
                            .flags = words_join(arena, &flags, " "),
                            .is_old = true};
    VEC_EACH (target, &project->build.targets)
        if (words_contain(&names, (*target)->name))
            words_push(arena, &wiring.targets, (*target)->path);
    wiring.old_target_count = wiring.targets.count;
    VEC_PUSH(&project->wirings, wiring);
}

bool cmake_read(struct project *project, struct error *error)
{
    const struct document *top = changes_open(&project->changes, TOP, error);

    if (!top)
        return false;

    statement_list statements = statements_of(top, project->system);
    VEC_EACH (statement, &statements) {
        struct words arguments = provider_arguments(&project->arena, statement);

        if (arguments.count >= 3 && !is_wired(project, arguments.items[0]))
            read_wiring(project, &arguments);
    }
    VEC_FREE(&statements);
    return true;
}

/* After project() and any condition around it. Returns 0 if a target would come before that. */
static size_t place_for_include(const statement_list *statements)
{
    bool has_project = false;
    int depth = 0;

    VEC_EACH (statement, statements) {
        if (calls(statement, "add_subdirectory") || calls(statement, "add_executable") ||
            calls(statement, "add_library"))
            break;
        depth += calls(statement, "if") - calls(statement, "endif");
        has_project |= calls(statement, "project");
        if (has_project && depth == 0)
            return statement->end;
    }
    return 0;
}

static bool add_include(struct project *project, struct document *top, struct error *error)
{
    if (document_has(top, "^[^#]*sdtkit\\.cmake"))
        return true;

    statement_list statements = statements_of(top, project->system);
    size_t index = place_for_include(&statements);
    VEC_FREE(&statements);
    if (index == 0) {
        error_set(error, TOP, "cannot find a place after project() and before the first target");
        return project_leave_to_user(project, TOP, "add there", INCLUDE);
    }
    document_insert_paragraph(top, index, INCLUDE);
    document_describe(top, "-DENABLE_SYSTEMTAP=ON");
    return true;
}

/* `old_names` are the targets that the call has already, or NULL. */
static const char *call_text(struct project *project, const struct wiring *wiring,
                             const char *old_names)
{
    struct arena *arena = &project->arena;
    struct words names = {0};

    if (old_names)
        words_push(arena, &names, old_names);
    for (size_t i = wiring->old_target_count; i < wiring->targets.count; i++)
        words_push(arena, &names,
                   build_find_target(&project->build, wiring->targets.items[i])->name);
    return arena_printf(arena, "sdtkit_provider(%s %s \"%s\"%s%s)\n", wiring->source,
                        wiring->header, words_join(arena, &names, ";"), *wiring->flags ? " " : "",
                        wiring->flags);
}

/* The call must follow all that the project installs, so it goes wherever the file can end. */
static void write_calls(struct project *project, struct document *top, const struct wiring *wiring)
{
    statement_list statements = statements_of(top, project->system);
    int functions = 0;

    if (!wiring->is_old)
        document_insert_paragraph(top, top->lines.count, call_text(project, wiring, NULL));
    /* Backwards, so that no edit moves a statement that is yet to come. */
    for (size_t i = statements.count; i-- > 0;) {
        const struct statement *statement = &statements.items[i];
        struct words arguments = provider_arguments(&project->arena, statement);

        functions += calls(statement, "endfunction") - calls(statement, "function");
        if (!wiring->is_old && functions == 0 && calls(statement, "return"))
            document_insert(top, statement->first, call_text(project, wiring, NULL));
        if (arguments.count >= 3 && !strcmp(arguments.items[0], wiring->source)) {
            for (size_t line = statement->first; line < statement->end; line++)
                document_remove(top, statement->first);
            document_insert(top, statement->first, call_text(project, wiring, arguments.items[2]));
        }
    }
    VEC_FREE(&statements);
    document_describe(
        top, arena_printf(&project->arena, "builds and tests the probes of %s", wiring->source));
}

bool cmake_wire(struct project *project, struct error *error)
{
    struct document *top = changes_open(&project->changes, TOP, error);

    if (!top || !add_include(project, top, error))
        return false;
    VEC_EACH (wiring, &project->wirings)
        if (wiring->targets.count > wiring->old_target_count)
            write_calls(project, top, wiring);
    return true;
}
