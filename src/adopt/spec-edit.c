/* Finds the place in a spec file for each block that gives it static probes. */
#include "adopt/spec.h"

#include <string.h>

#include "adopt/spec-blocks.h"
#include "adopt/spec-sections.h"
#include "adopt/spec-upgrade.h"

#define SWITCH "^%\\{!\\?sdt: *%global sdt "
#define SCRIPT_CHECK "^[^#]*sdtkit\\.sh check "
#define CHECK "^%check(\\s|$)"

struct edit {
    struct project *project;
    struct document *spec;
    struct spec_blocks blocks;
    struct error *error;
};

static bool doubt(const struct edit *edit, const char *reason, const char *where, const char *lines)
{
    error_set(edit->error, edit->spec->path, "%s", reason);
    return project_leave_to_user(edit->project, edit->spec->path, where, lines);
}

static bool has(const struct edit *edit, const char *text)
{
    return strstr(document_text(edit->spec), text) != NULL;
}

static void add_switch(const struct edit *edit)
{
    size_t index = document_find(edit->spec, "^([^#]|$)");

    /* Opening comments stay first, unless they are about a macro or a condition below them. */
    if (*document_line(edit->spec, index) == '%')
        index = 0;
    document_insert_paragraph(edit->spec, index, edit->blocks.sdt_switch);
}

static bool add_requirements(const struct edit *edit)
{
    const char *lines = edit->blocks.requirements;
    size_t index = spec_section_end(edit->spec, 0);

    if (has(edit, "sdt-tapset("))
        return true;
    if (spec_depth(edit->spec, index) != 0)
        return doubt(edit, "its preamble ends inside a condition", "add to the preamble", lines);
    document_insert(edit->spec, index, lines);
    return true;
}

/* The flags come first, so that it does not matter where or how the command ends. */
static bool add_flags(const struct edit *edit)
{
    const char *flags = edit->blocks.configure_flags;
    bool is_building = false, found = false;

    if (has(edit, flags))
        return true;
    for (size_t index = 0, next = spec_next_section(edit->spec, 0); index < edit->spec->lines.count;
         index++) {
        const char *line = document_line(edit->spec, index);
        const char *command = text_capture(edit->spec->arena, line, edit->blocks.command_pattern);

        if (index == next) {
            is_building = text_matches(line, "^%(prep|conf|build)\\b");
            next = spec_next_section(edit->spec, index + 1);
        } else if (is_building && command &&
                   text_matches(command,
                                "(^|[;&|(]|\\b(then|else|do))\\s*((env|sh|bash|\\w+=(\"[^\"]*\"|"
                                "'[^']*'|\\S*))\\s+)*\\S+$") &&
                   !text_matches(command, "(=|%global\\s+\\w+\\s+|%define\\s+\\w+\\s+)[^ \t]*$")) {
            document_splice(edit->spec, index, strlen(command),
                            arena_printf(edit->spec->arena, " %s", flags));
            found = true;
        }
    }
    return found || doubt(edit,
                          arena_printf(edit->spec->arena, "cannot find the command that runs %s",
                                       edit->blocks.command),
                          arena_printf(edit->spec->arena, "add to the arguments of %s",
                                       edit->blocks.command),
                          flags);
}

/* After %install, or after the first section beyond it that ends outside any condition. */
static size_t place_for_check(const struct document *spec)
{
    size_t index = document_find(spec, "^%install(\\s|$)");

    while (index < spec->lines.count && spec_depth(spec, spec_section_end(spec, index)) != 0)
        index = spec_next_section(spec, index + 1);
    return index < spec->lines.count ? spec_section_end(spec, index) : 0;
}

/* It comes first in %check, where nothing has changed directory or ended the script. */
static bool add_check(const struct edit *edit)
{
    struct document *spec = edit->spec;
    const char *lines = edit->blocks.check;
    const char *section = arena_printf(spec->arena, "%%check\n%s", lines);
    size_t index = document_find(spec, CHECK);

    if (has(edit, lines))
        return true;
    if (index == spec->lines.count && place_for_check(spec) > 0) {
        document_insert_paragraph(spec, place_for_check(spec), section);
        return true;
    }
    if (index < spec->lines.count && spec_depth(spec, index) == 0) {
        document_insert(spec, index + 1, lines);
        return true;
    }
    /* A switch for the package's own tests must not turn off this check. */
    if (index < spec->lines.count && spec_depth(spec, index - 1) == 0 &&
        document_find_from(spec, index + 1, CHECK) == spec->lines.count) {
        document_remove(spec, index);
        document_insert_paragraph(spec, index - 1, section);
        return true;
    }
    return doubt(edit, "cannot find a place for %check that no condition leaves out",
                 "add at the start of %check", lines);
}

static bool add_files(const struct edit *edit)
{
    struct document *spec = edit->spec;
    const char *lines = edit->blocks.files;
    const struct target *target = NULL;

    if (document_has(spec, "^%\\{(_datadir\\}/systemtap/|\\?sdt_files\\})$"))
        return true;
    VEC_EACH (wiring, &edit->project->wirings)
        VEC_EACH (path, &wiring->targets)
            if (!target || target->role != TARGET_INSTALLED)
                target = build_find_target(&edit->project->build, *path);

    size_t header = spec_files_for(spec, target);
    if (header == spec->lines.count)
        return doubt(edit, "cannot tell which package should have the tapset",
                     "add to the %files of the package that has the probes", lines);

    size_t end = spec_section_end(spec, header);
    bool ends_in_condition = spec_depth(spec, end) != spec_depth(spec, header);
    document_insert(spec, ends_in_condition ? header + 1 : end, lines);
    return true;
}

static bool names_file(const struct document *spec, const char *pattern, const char *path)
{
    VEC_EACH (line, &spec->lines) {
        if (!text_matches(line->text, pattern))
            continue;

        struct words words = words_split(spec->arena, line->text);
        if (words_contain(&words, path))
            return true;
    }
    return false;
}

/* Has the spec's check, in whichever form it has, cover a provider file that is new to it. */
static bool extend_check(const struct edit *edit, const struct wiring *wiring)
{
    struct document *spec = edit->spec;
    size_t script_line = document_find(spec, SCRIPT_CHECK);
    size_t macro_line = document_find(spec, "^%sdt_check");

    if (names_file(spec, SCRIPT_CHECK "|^%sdt_check|--against", wiring->source))
        return true;
    document_describe(spec, arena_printf(spec->arena, "checks %s", wiring->source));
    if (script_line < spec->lines.count) {
        document_insert(spec, script_line + 1, spec_check_line(edit->project, wiring));
        return true;
    }
    if (macro_line < spec->lines.count) {
        document_splice(spec, macro_line, strlen(document_line(spec, macro_line)),
                        spec_check_options(edit->project, wiring));
        return true;
    }
    return add_check(edit);
}

static bool extend_checks(const struct edit *edit)
{
    VEC_EACH (wiring, &edit->project->wirings)
        if (!extend_check(edit, wiring))
            return false;
    return true;
}

bool spec_edit(struct project *project, struct document *spec, struct error *error)
{
    const struct edit edit = {project, spec, spec_blocks_for(project), error};
    const struct build_system *system = spec_build_system(spec, project->system);

    if (project->system && system && system != project->system) {
        if (!build_system_is_here(system))
            return error_set(error, spec->path, "it runs %s, but the project has no %s",
                             system->command, system->top_file);
        project_note(project, "%s was left alone: it runs %s, so it needs --build-system=%s",
                     spec->path, system->command, system->name);
        return true;
    }
    if (document_has(spec, "^[^#]*%\\{?sdt_configure")) {
        project_note(project, "%s was left alone: it uses sdtkit's RPM macros", spec->path);
        return true;
    }
    if (!spec_upgrade(project, spec, error))
        return false;
    if (document_has(spec, SWITCH))
        return extend_checks(&edit);

    size_t index = document_find(spec, "^[^#]*%(bcond\\w*|global|define)\\s+(sdt|tapsetdir)\\b");
    if (index < spec->lines.count) {
        error_at(error, spec->path, index + 1, 1, "it already defines what the sdt switch would");
        return error_hint(error, "remove its own handling of probes, or pass --no-spec");
    }
    if (!add_flags(&edit) || !add_requirements(&edit) || !add_check(&edit) || !add_files(&edit))
        return false;
    add_switch(&edit);
    document_describe(spec, "the sdt switch, BuildRequires, configure flags, check and files");
    return true;
}
