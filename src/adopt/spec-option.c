#include "adopt/spec-option.h"

#include <string.h>

#include "adopt/spec-command.h"
#include "adopt/spec-sections.h"

#define MACRO "%{sdt_option}"
#define PREFIX "(--)?(enable|disable|with|without)-"
#define OPTION "(--(enable|disable|with|without)-[A-Za-z0-9_-]+|-D ?[A-Za-z0-9_:-]+)(=[^ \t\\]*)?"

/* The option's name alone: "dtrace" for "--enable-dtrace" and for "-Ddtrace:BOOL=ON". */
static const char *bare_name(struct arena *arena, const char *word)
{
    const char *prefix = text_capture(arena, word, "^(" PREFIX "|-D ?)");

    word += prefix ? strlen(prefix) : 0;
    return arena_strndup(arena, word, strcspn(word, ":="));
}

/* Takes a word as --option does: "dtrace", "with-dtrace", "ENABLE_DTRACE" or "dtrace=true". */
static struct spec_option option_named(struct arena *arena, const struct build_system *system,
                                       const char *word)
{
    const char *name = bare_name(arena, word);
    const char *on = "--enable-%s", *off = "--disable-%s";

    if (system == &build_system_cmake) {
        on = "-D%s=ON", off = "-D%s=OFF";
    } else if (system == &build_system_meson) {
        bool is_boolean = text_matches(word, "=(true|false)$");

        on = is_boolean ? "-D%s=true" : "-D%s=enabled";
        off = is_boolean ? "-D%s=false" : "-D%s=disabled";
    } else if (text_matches(word, "^(--)?with(out)?-")) {
        on = "--with-%s", off = "--without-%s";
    }
    return (struct spec_option){text_replace(arena, on, "%s", name),
                                text_replace(arena, off, "%s", name)};
}

/* Where a spec passes an option for probes. */
struct uses {
    size_t count;
    size_t index;
    const char *word;
};

static struct uses find_uses(const struct document *spec, const char *name)
{
    struct arena *arena = spec->arena;
    struct uses uses = {0};

    for (size_t index = 0, end = document_find(spec, "^%changelog"); index < end; index++) {
        const char *rest = document_line(spec, index);

        if (text_matches(rest, "^\\s*#"))
            continue;
        for (const char *word; (word = text_capture(arena, rest, "(" OPTION ")"));) {
            const char *found = bare_name(arena, word);

            if (name ? !strcmp(found, bare_name(arena, name)) : name_is_about_probes(arena, found))
                uses = (struct uses){uses.count + 1, index, word};
            rest = strstr(rest, word) + strlen(word);
        }
    }
    return uses;
}

static bool ask_for_switch(const struct spec_editor *editor, size_t index, const char *reason)
{
    error_at(editor->error, editor->spec->path, editor->spec->lines.items[index].number, 1, "%s",
             reason);
    return error_hint(editor->error,
                      "add '%%bcond_without sdt', put what belongs to the probes under "
                      "'%%if %%{with sdt}', and run init again for the check");
}

/* Replaces the option, if it is passed once and whatever happens. */
static bool replace_use(const struct spec_editor *editor, const struct uses *uses)
{
    struct document *spec = editor->spec;
    struct line *line = &spec->lines.items[uses->index];
    size_t tapset = document_find(spec, "^[^#]*(/systemtap(/|$)|tapset)");

    if (uses->count > 1)
        return ask_for_switch(editor, uses->index, "it passes several options for probes");
    if (spec_depth(spec, uses->index) != 0 || text_matches(line->text, "%\\{[!?]+\\w+:|%\\[") ||
        text_matches(uses->word, "=.*[%$/]"))
        return ask_for_switch(editor, uses->index, "its own conditions decide on the probes");
    if (tapset < document_find(spec, "^%changelog"))
        return ask_for_switch(editor, tapset, "it ships a tapset whether probes are on or not");
    line->text = text_replace(spec->arena, line->text, uses->word, MACRO);
    return true;
}

bool spec_option_tie(const struct spec_editor *editor, const char *name, struct spec_option *option)
{
    struct document *spec = editor->spec;
    const struct build_system *system = spec_command_system(spec, editor->project->system);
    struct uses uses = find_uses(spec, name);

    if (spec_has_switch(spec) && (uses.count > 0 || !name))
        return true;
    if (uses.count == 0 && !name) {
        error_set(editor->error, spec->path, "cannot tell which option turns upstream's probes on");
        return error_hint(editor->error,
                          "name it, as in --option dtrace for --enable-dtrace, or --option "
                          "systemtap if sdtkit init added the probes");
    }
    if (uses.count == 0) {
        system = system ? system : &build_system_autotools;
        *option = option_named(spec->arena, system, name);
        return spec_add_flags(editor, system, MACRO);
    }

    /* The spec may run several build systems, so the option's form says whose it is. */
    if (text_starts_with(uses.word, "--"))
        system = &build_system_autotools;
    else if (text_matches(uses.word, "=(true|false|enabled|disabled|auto)$"))
        system = &build_system_meson;
    else
        system = &build_system_cmake;
    *option = option_named(spec->arena, system, uses.word);
    return replace_use(editor, &uses);
}
