#include "adopt/wire.h"

#include <string.h>

#include "adopt/macros.h"
#include "adopt/targets.h"

#define RULES "@SDTKIT_RULES@"
/* Without this, autoconf would write a broken configure where sdtkit is not installed. */
#define NEEDS_INSTALLED_MACROS                                                                     \
    "m4_ifndef([SDTKIT_INIT], [m4_fatal([install sdtkit, or add its share/aclocal to "             \
    "ACLOCAL_PATH])])\n"
#define COMMENT "^\\s*(#|dnl\\b)"

struct position {
    size_t index;
    size_t column;
};

/* The index of the line that the call starts, or the count of lines if it starts none. */
static size_t find_call(const struct project *project, const struct document *configure,
                        const struct macro_call *call)
{
    VEC_EACH (line, &configure->lines)
        if (line->number == call->line && !strcmp(call->file, project->trace.configure) &&
            text_starts_with(line->text + strspn(line->text, " \t"), call->macro))
            return line - configure->lines.items;
    return configure->lines.count;
}

/* Finds the comma or parenthesis that ends argument `number`, or else the call, on line `index`. */
static bool find_argument_end(const struct document *configure, size_t index, size_t number,
                              struct position *end)
{
    int quotes = 0, parentheses = 0;

    for (; index < configure->lines.count; index++) {
        const char *text = document_line(configure, index);

        for (const char *c = text; *c && (quotes > 0 || *c != '#'); c++) {
            quotes += (*c == '[') - (*c == ']');
            if (quotes > 0)
                continue;
            if (parentheses == 1 && (*c == ')' || (*c == ',' && --number == 0))) {
                *end = (struct position){index, c - text};
                return true;
            }
            parentheses += (*c == '(') - (*c == ')');
        }
    }
    return false;
}

/* Finds the bracket that closes the list of targets. */
static bool find_targets_end(const struct project *project, const struct document *configure,
                             const struct macro_call *call, struct position *end)
{
    if (!find_argument_end(configure, find_call(project, configure, call), 2, end))
        return false;

    const char *text = document_line(configure, end->index);
    while (end->column > 0 && strchr(" \t", text[end->column - 1]))
        end->column--;
    if (end->column > 0 && text[end->column - 1] == ']')
        end->column--;
    /* Where the bracket is on a later line, the list may end in a comment. */
    return !text_matches(text, "\\bdnl\\b.*\\]");
}

static bool add_targets(struct project *project, struct document *configure,
                        const struct wiring *wiring, struct error *error)
{
    struct arena *arena = &project->arena;
    struct words added = {wiring->targets.items + wiring->old_target_count,
                          wiring->targets.count - wiring->old_target_count, 0};
    const char *text = words_join(arena, &added, " ");
    struct position end;

    if (added.count == 0)
        return true;
    if (!find_targets_end(project, configure, wiring->call, &end)) {
        error_at(error, wiring->call->file, wiring->call->line, 1,
                 "cannot be sure where the targets of %s are listed", wiring->source);
        return project_leave_to_user(project, wiring->call->file,
                                     "add to the second argument of SDTKIT_PROVIDER", text);
    }
    document_splice(configure, end.index, end.column, arena_printf(arena, " %s", text));
    document_describe(configure, arena_printf(arena, "%s carries the probes", text));
    return true;
}

static void put_provider_call(struct arena *arena, struct buf *lines, const struct wiring *wiring)
{
    bool usual_header =
        !strcmp(wiring->header, arena_printf(arena, "%s.h", path_stem(arena, wiring->source)));

    buf_printf(lines, "SDTKIT_PROVIDER([%s], [%s]", wiring->source,
               words_join(arena, &wiring->targets, " "));
    if (!usual_header || *wiring->flags)
        buf_printf(lines, ", [%s]", wiring->header);
    if (*wiring->flags)
        buf_printf(lines, ", [], [%s]", wiring->flags);
    buf_puts(lines, ")\n");
}

static size_t above_comments(const struct document *configure, size_t index)
{
    while (index > 0 && text_matches(document_line(configure, index - 1), COMMENT))
        index--;
    return index;
}

/* The index just past the last line before `index` that is neither blank nor a comment. */
static size_t end_of_code_above(const struct document *configure, size_t index)
{
    while (index > 0 && text_matches(document_line(configure, index - 1), COMMENT "|^\\s*$"))
        index--;
    return index;
}

/*
 * Whatever runs AC_OUTPUT runs the lines just above it, and by then the compiler is known. The
 * AC_CONFIG_FILES that lead up to it stay with it.
 */
static size_t start_of_output(const struct project *project, const struct document *configure,
                              size_t index)
{
    for (size_t i = project->trace.calls.count; i-- > 0;) {
        const struct macro_call *call = &project->trace.calls.items[i];
        struct position end;

        if (strcmp(call->macro, "AC_CONFIG_FILES") != 0)
            continue;

        size_t start = find_call(project, configure, call);
        if (start < index && find_argument_end(configure, start, 0, &end) &&
            end.index + 1 == end_of_code_above(configure, index) &&
            text_is_blank(document_line(configure, end.index) + end.column + 1) &&
            !text_matches(document_line(configure, end_of_code_above(configure, start) - 1),
                          "[&|\\]\\s*$"))
            index = start;
    }
    return above_comments(configure, index);
}

/*
 * Declaring a macro directory also changes where libtoolize and autopoint write, so an include is
 * better, provided that it comes before the first call.
 */
static const char *line_to_read(struct arena *arena, const char *macros, bool comes_first)
{
    const char *directory = path_directory(arena, macros);

    if (comes_first)
        return arena_printf(arena, "m4_include([%s])\n", macros);
    return arena_printf(arena, "AC_CONFIG_MACRO_DIRS([%s])\n", *directory ? directory : ".");
}

static bool insert_calls(struct project *project, struct document *configure, const char *macros,
                         const char *calls, struct error *error)
{
    const struct macro_call *output = trace_next(&project->trace, "AC_OUTPUT", NULL);
    size_t index = output ? find_call(project, configure, output) : configure->lines.count;
    bool is_sure =
        index < configure->lines.count && !trace_next(&project->trace, "AC_OUTPUT", output);
    bool is_read = !macros || macros_are_read(project, macros);

    if (!is_read) {
        bool comes_first = is_sure && !trace_next(&project->trace, "SDTKIT_INIT", NULL);

        calls = arena_printf(&project->arena, "%s%s",
                             line_to_read(&project->arena, macros, comes_first), calls);
        if (configure->summary.count == 0)
            document_describe(configure, "reads the macros");
    }
    if (!*calls)
        return true;
    if (!is_sure) {
        error_set(error, configure->path,
                  "cannot be sure where the macros go: it does not have "
                  "exactly one AC_OUTPUT, at the start of a line");
        return project_leave_to_user(project, configure->path,
                                     "add after the checks for the compiler, outside any condition",
                                     calls);
    }
    index = start_of_output(project, configure, index);

    size_t above = end_of_code_above(configure, index);
    if (is_read && text_matches(document_line(configure, above - 1), "^SDTKIT_[^#]*[^\\]$"))
        document_insert(configure, above, calls);
    else
        document_insert_paragraph(configure, index, calls);
    return true;
}

bool wire_check_for_own_option(struct project *project, struct error *error)
{
    const struct macro_call *option = trace_find(&project->trace, "AC_ARG_ENABLE", "systemtap");
    const struct macro_call *clash =
        option ? option : trace_find(&project->trace, "AM_CONDITIONAL", "ENABLE_SYSTEMTAP");

    if (!clash || trace_next(&project->trace, "SDTKIT_INIT", NULL))
        return true;
    error_at(error, clash->file, clash->line, 1, "the project has its own %s, but no provider file",
             option ? "--enable-systemtap" : "ENABLE_SYSTEMTAP");
    return error_hint(error, "remove it to start afresh; or keep it, and name the option with "
                             "--option, so that only the spec is edited");
}

bool wire_add_lines(struct project *project, const char *lines, struct error *error)
{
    struct document *configure = changes_open(&project->changes, project->trace.configure, error);

    return configure && insert_calls(project, configure, NULL, lines, error);
}

bool wire_configure(struct project *project, const char *macros, struct error *error)
{
    struct document *configure = changes_open(&project->changes, project->trace.configure, error);
    AUTO_BUF calls = {0};

    if (!configure)
        return false;
    if (!macros && !document_has(configure, MARK_OF_INSTALLED_MACROS)) {
        buf_puts(&calls, NEEDS_INSTALLED_MACROS);
        document_describe(configure, "uses the installed macros");
    }
    if (!trace_next(&project->trace, "SDTKIT_INIT", NULL)) {
        buf_puts(&calls, "SDTKIT_INIT\n");
        document_describe(configure, "--enable-systemtap");
    }
    VEC_EACH (wiring, &project->wirings) {
        if (!wiring->call) {
            put_provider_call(&project->arena, &calls, wiring);
            document_describe(configure,
                              arena_printf(&project->arena, "probes for %s",
                                           words_join(&project->arena, &wiring->targets, ", ")));
        } else if (!add_targets(project, configure, wiring, error)) {
            return false;
        }
    }
    return insert_calls(project, configure, macros, buf_text(&calls), error);
}

bool wire_is_generated(const struct document *document)
{
    for (size_t index = 0; index < 5; index++)
        if (text_matches(
                document_line(document, index),
                "^#.*(DO NOT EDIT|[Dd]o not edit|GENERATED AUTO|[Aa]uto[a-z -]*generated)"))
            return true;
    return false;
}

static bool wire_makefile(struct project *project, struct makefile *makefile, struct error *error)
{
    struct document *document = changes_open(&project->changes, makefile->path, error);

    if (!document)
        return false;
    if (makefile->replaces_defs) {
        error_set(error, makefile->path, "it sets DEFS without @DEFS@, which turns the probes on");
        return project_leave_to_user(project, makefile->path, "add to the value of DEFS", "@DEFS@");
    }
    if (makefile->has_rules)
        return true;
    if (makefile->globs_d_files) {
        error_set(error, makefile->path,
                  "it has '*.d', so make could remove or include the provider file");
        return project_leave_to_user(project, makefile->path,
                                     "see to it that '*.d' cannot match probes.d, and add", RULES);
    }
    if (wire_is_generated(document)) {
        error_set(error, makefile->path, "it says that it is generated, so an edit would be lost");
        return project_leave_to_user(project, makefile->path,
                                     "have its generator add, on a line of its own", RULES);
    }
    document_insert_paragraph(document, document->lines.count, RULES "\n");
    document_describe(document, RULES);
    makefile->has_rules = true;
    return true;
}

/* The tapset names the path at which Automake installs a target, and cannot follow a hook. */
static void note_renaming_hook(struct project *project, const struct target *target)
{
    AUTO_ERROR unreadable = {0};
    const struct document *document =
        changes_open(&project->changes, target->makefile->path, &unreadable);

    if (!document)
        return;
    for (size_t index = document_find(document, "^install-(exec|data)-hook\\s*:");
         index < document->lines.count; index++) {
        const char *line = document_line(document, index);

        if (text_matches(line, "^\t.*\\bmv\\s") && strstr(line, path_base(target->name)))
            project_note(project,
                         "%s:%u seems to rename %s; have the hook leave a link under the old name, "
                         "which the tapset uses",
                         document->path, document->lines.items[index].number, target->name);
    }
}

bool wire_makefiles(struct project *project, struct error *error)
{
    VEC_EACH (wiring, &project->wirings) {
        VEC_EACH (path, &wiring->targets) {
            const struct target *target = build_find_target(&project->build, *path);

            if (!target)
                continue;
            if (!wire_makefile(project, target->makefile, error) ||
                !wire_makefile(project, target_with_sources(project, target)->makefile, error))
                return false;
            note_renaming_hook(project, target);
        }
    }
    return true;
}
