#include "adopt/spec-edit.h"

#include <ctype.h>
#include <string.h>

#include "adopt/spec-command.h"
#include "adopt/spec-sections.h"

#define DEFINITION "^\\s*(%\\{!\\?\\w+:\\s*)?%(bcond\\w*|global|define)\\s+"
#define DEFINES_SDT "^\\s*(%\\{!\\?sdt:\\s*)?%(global|define)\\s+sdt\\s"
/* rpm finds sections after it has expanded macros, so %%check starts one too. */
#define CHECK "^\\s*%%?check(\\s*$|\\s+[^- \t])"
#define INSTALL "^\\s*%install(\\s|$)"

static bool doubt(const struct spec_editor *editor, const char *reason, const char *where,
                  const char *lines)
{
    error_set(editor->error, editor->spec->path, "%s", reason);
    return project_leave_to_user(editor->project, editor->spec->path, where, lines);
}

static bool has(const struct spec_editor *editor, const char *text)
{
    return strstr(document_text(editor->spec), text) != NULL;
}

bool name_is_about_probes(struct arena *arena, const char *name)
{
    char *lower = arena_strdup(arena, name);

    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return text_matches(lower, "(^|[-_])(dtrace|systemtap|u?sdt)([-_](probes|support))?$");
}

/* The name of the switch for probes that the line defines, or NULL. */
static const char *switch_on_line(struct arena *arena, const char *line)
{
    const char *head = text_capture(arena, line, "(" DEFINITION ")");
    const char *name = head ? text_capture(arena, line + strlen(head), "^(\\w+)") : NULL;

    if (!name || !name_is_about_probes(arena, name))
        return NULL;
    if (strstr(head, "%bcond"))
        return name;
    /* Other macros of such a name hold paths, or lists of processors. */
    return text_matches(line + strlen(head), "^\\w+\\s+[01]\\}?\\s*$") ? name : NULL;
}

/* The last line that defines %{sdt} or, if none does, another switch for probes. */
static size_t find_switch(const struct document *spec)
{
    size_t found = spec->lines.count;
    bool has_sdt = document_has(spec, DEFINES_SDT);

    for (size_t index = 0; index < spec->lines.count; index++) {
        const char *line = document_line(spec, index);

        if (has_sdt ? text_matches(line, DEFINES_SDT) : switch_on_line(spec->arena, line) != NULL)
            found = index;
    }
    return found;
}

bool spec_has_switch(const struct document *spec)
{
    return find_switch(spec) < spec->lines.count;
}

static bool follow_own_switch(const struct spec_editor *editor, size_t index)
{
    struct document *spec = editor->spec;
    const char *line = document_line(spec, index);
    const char *name = switch_on_line(spec->arena, line);
    const char *definition = strstr(line, "%bcond")
                                 ? arena_printf(spec->arena, "%%global sdt %%{with %s}\n", name)
                                 : arena_printf(spec->arena, "%%global sdt %%[0%%{?%s}]\n", name);
    size_t end = spec_condition_end(spec, index);

    if (end > spec_next_section(spec, 0))
        return doubt(editor, "its own switch for probes is not in the preamble",
                     "define that switch in the preamble, and add below it", definition);
    document_insert(spec, end, definition);
    return true;
}

bool spec_add_switch(const struct spec_editor *editor, const char *lines)
{
    struct document *spec = editor->spec;
    size_t index = document_find(spec, "^([^#]|$)");

    if (document_has(spec, DEFINES_SDT))
        return true;
    if (spec_has_switch(spec))
        return follow_own_switch(editor, find_switch(spec));
    /* Opening comments stay first, unless they are about a macro or a condition below them. */
    if (*document_line(spec, index) == '%')
        index = 0;
    document_insert_paragraph(spec, index, lines);
    return true;
}

/* Just below the last tag, since macros after that may start packages or span lines. */
static size_t place_for_requirements(const struct document *spec)
{
    size_t end = spec_next_section(spec, 0);
    size_t index = end;

    while (index > 0 && !text_matches(document_line(spec, index - 1), SPEC_TAG))
        index--;
    if (index == 0)
        return end;
    index = spec_condition_end(spec, index - 1);

    size_t below_switch = spec_condition_end(spec, find_switch(spec));
    return index > below_switch ? index : below_switch;
}

bool spec_add_requirements(const struct spec_editor *editor, const char *lines)
{
    size_t index = place_for_requirements(editor->spec);

    if (has(editor, lines))
        return true;
    if (index > spec_next_section(editor->spec, 0) || spec_depth(editor->spec, index) != 0)
        return doubt(editor, "its preamble ends inside a condition", "add to the preamble", lines);
    document_insert(editor->spec, index, lines);
    return true;
}

bool spec_add_flags(const struct spec_editor *editor, const struct build_system *system,
                    const char *flags)
{
    struct arena *arena = editor->spec->arena;
    const char *declared = spec_declared_system(editor->spec);
    const char *reason =
        arena_printf(arena, "cannot find the command that runs %s", system->command);

    if (has(editor, flags) || spec_command_add_flags(editor->spec, system, flags))
        return true;
    if (declared)
        reason = arena_printf(arena, "%s; its BuildSystem is %s", reason, declared);
    return doubt(editor, reason, arena_printf(arena, "add to the arguments of %s", system->command),
                 flags);
}

bool spec_add_to_install(const struct spec_editor *editor, const char *lines)
{
    struct document *spec = editor->spec;
    size_t index = document_find(spec, INSTALL);

    if (has(editor, lines))
        return true;
    if (index == spec->lines.count || spec_depth(spec, spec_section_end(spec, index)) != 0)
        return doubt(editor, "cannot find the end of %install", "add at the end of %install",
                     lines);
    document_insert(spec, spec_section_end(spec, index), lines);
    return true;
}

/* After %install, or after the first section beyond it that ends outside any condition. */
static size_t place_for_check(const struct document *spec)
{
    size_t index = document_find(spec, INSTALL);

    /* With a BuildSystem, the spec needs no %install. */
    if (index == spec->lines.count && spec_declared_system(spec))
        index = document_find(spec, "^%description");
    while (index < spec->lines.count && spec_depth(spec, spec_section_end(spec, index)) != 0)
        index = spec_next_section(spec, index + 1);
    return index < spec->lines.count ? spec_section_end(spec, index) : 0;
}

/* The line of the %if that leads straight to the line at `index`, or else the count of lines. */
static size_t condition_above(const struct document *spec, size_t index)
{
    while (index > 0 && text_matches(document_line(spec, index - 1), "^\\s*(#|$)"))
        index--;
    if (index > 0 && spec_depth(spec, index - 1) == 0 && spec_depth(spec, index) == 1)
        return index - 1;
    return spec->lines.count;
}

bool spec_has_check(const struct document *spec)
{
    return document_has(spec, SPEC_SCRIPT_CHECK "|" SPEC_MACRO_CHECK);
}

/* It comes first in %check, where nothing has changed directory or ended the script. */
bool spec_add_check(const struct spec_editor *editor, const char *lines)
{
    struct document *spec = editor->spec;
    size_t index = document_find(spec, CHECK);
    /* With -p, the lines go before the build system's own check, and do not replace it. */
    bool is_addition = index == spec->lines.count &&
                       (spec_declared_system(spec) || document_has(spec, "^%check\\s+-"));
    const char *section =
        arena_printf(spec->arena, "%%check%s\n%s", is_addition ? " -p" : "", lines);

    if (has(editor, lines))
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
    size_t condition = condition_above(spec, index);
    if (index < spec->lines.count && condition < index && !spec_declared_system(spec) &&
        spec_condition_holds_one_section(spec, condition) &&
        document_find_from(spec, index + 1, CHECK) == spec->lines.count) {
        document_remove(spec, index);
        document_insert_paragraph(spec, condition, section);
        return true;
    }
    return doubt(editor, "cannot find a place for %check that no condition leaves out",
                 "add at the start of %check", lines);
}

/* The end of a plain list. After a condition or another macro, that may be another package's. */
static size_t place_in_files(const struct document *spec, size_t header)
{
    size_t end = spec_section_end(spec, header);

    for (size_t index = header + 1; index < end; index++)
        if (!text_matches(document_line(spec, index),
                          "^\\s*($|#|\\S*/|%(doc|license|dir|(def)?attr|config|ghost|exclude)\\b)"))
            return header + 1;
    return end;
}

bool spec_add_files(const struct spec_editor *editor, const struct target *target,
                    const char *lines)
{
    struct document *spec = editor->spec;

    if (document_has(spec, "^%\\{(_datadir\\}/systemtap/?|\\?sdt_files\\})$"))
        return true;

    size_t header = spec_files_for(spec, target);
    if (header == spec->lines.count)
        return doubt(editor, "cannot tell which package should have the tapset",
                     "add to the %files of the package that has the probes", lines);

    document_insert(spec, place_in_files(spec, header), lines);
    return true;
}
