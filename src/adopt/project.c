#include "adopt/project.h"

#include <fts.h>
#include <string.h>

static const char *configure_in(struct arena *arena, const char *directory)
{
    const char *current = path_join(arena, directory, "configure.ac");
    const char *old = path_join(arena, directory, "configure.in");

    if (path_exists(current))
        return current;
    return path_exists(old) ? old : NULL;
}

static int compare_names(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

void project_list_files(struct project *project)
{
    struct arena *arena = &project->arena;
    char top[] = ".", *roots[] = {top, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, compare_names);

    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_level == 0)
            continue;

        const char *path = entry->fts_path + strlen("./");
        /* A directory's fts_number says whether it lies in a bundled package. */
        bool is_foreign = entry->fts_parent->fts_number;
        if (entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_D)
            entry->fts_number = is_foreign || configure_in(arena, path);
        else if (entry->fts_info != FTS_DP && text_matches(path, "\\.(h|d|spec)(\\.in)?$"))
            words_push(arena, is_foreign ? &project->foreign_files : &project->files,
                       arena_strdup(arena, path));
    }
    if (walk)
        fts_close(walk);
}

static bool read_package(struct project *project, struct error *error)
{
    const struct macro_call *automake = trace_next(&project->trace, "AM_INIT_AUTOMAKE", NULL);
    const struct macro_call *package = trace_next(&project->trace, "SDTKIT_PACKAGE", NULL);

    if (!automake) {
        error_set(error, project->trace.configure, "the project does not use Automake");
        return error_hint(error, "'sdtkit gen' works with any build system: see sdtkit-gen(1)");
    }
    /* The old form, AM_INIT_AUTOMAKE(PACKAGE, VERSION), overrides AC_INIT. */
    if (*call_argument(automake, 2))
        package = automake;
    project->package = call_argument(package, 1);
    project->version = call_argument(package, 2);
    project->has_cxx = trace_next(&project->trace, "AC_PROG_CXX", NULL);
    return true;
}

static bool read_makefiles(struct project *project, struct error *error)
{
    struct arena *arena = &project->arena;

    EACH_CALL (call, &project->trace, "AC_CONFIG_FILES") {
        struct words entries = words_split(arena, call_argument(call, 1));

        VEC_EACH (entry, &entries) {
            /* An entry is OUTPUT[:INPUT]... */
            const char *output = text_capture(arena, *entry, "^([^:]*)");
            const char *path = path_join(arena, "", arena_printf(arena, "%s.am", output));

            if (path && text_matches(path, "(^|/)(GNUm|M)akefile\\.am$") &&
                !build_read_makefile(&project->build, &project->changes, path, project->package,
                                     error))
                return false;
        }
    }
    return true;
}

static void read_wirings(struct project *project)
{
    struct arena *arena = &project->arena;

    EACH_CALL (call, &project->trace, "SDTKIT_PROVIDER") {
        struct words flags = words_split(arena, call_argument(call, 5));
        struct wiring wiring = {.source = call_argument(call, 1),
                                .targets = words_split(arena, call_argument(call, 2)),
                                .header = call_argument(call, 3),
                                .flags = words_join(arena, &flags, " "),
                                .call = call};

        if (!*wiring.header)
            wiring.header = arena_printf(arena, "%s.h", path_stem(arena, wiring.source));
        wiring.old_target_count = wiring.targets.count;
        VEC_PUSH(&project->wirings, wiring);
    }
}

bool project_read_autoconf(struct project *project, struct error *error)
{
    project->trace.configure = configure_in(&project->arena, "");

    const struct document *configure =
        changes_open(&project->changes, project->trace.configure, error);
    if (!configure || !trace_read(&project->trace, &project->changes, error))
        return false;
    if (document_has(configure, MARK_OF_INSTALLED_MACROS))
        project->uses_installed_macros = true;
    return true;
}

bool project_read_automake(struct project *project, struct error *error)
{
    if (!read_package(project, error) || !read_makefiles(project, error))
        return false;
    read_wirings(project);
    return true;
}

void project_free(struct project *project)
{
    buf_free(&project->by_hand);
    VEC_FREE(&project->wirings);
    build_free(&project->build);
    trace_free(&project->trace);
    changes_free(&project->changes);
    arena_free(&project->arena);
}

void project_note(struct project *project, const char *format, ...)
{
    AUTO_BUF note = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&note, format, arguments);
    va_end(arguments);
    words_add(&project->arena, &project->notes, arena_strdup(&project->arena, buf_text(&note)));
}

bool project_leave_to_user(struct project *project, const char *path, const char *where,
                           const char *lines)
{
    buf_printf(&project->by_hand, "\nNothing was changed. In %s, %s:\n\n", path, where);
    while (*lines) {
        size_t length = strcspn(lines, "\n");

        buf_printf(&project->by_hand, "    %.*s\n", (int)length, lines);
        lines += length + (lines[length] != '\0');
    }
    buf_puts(&project->by_hand, "\nThen run sdtkit init again, and it does the rest.\n");
    return false;
}
