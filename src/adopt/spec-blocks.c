#include "adopt/spec-blocks.h"

#include <string.h>

#include "adopt/macros.h"
#include "templates.h"

/* The template's text from `first` up to the next blank line. */
static const char *template_lines(struct arena *arena, const char *first)
{
    const char *start = strstr(template_template_spec, first);

    return arena_strndup(arena, start, strstr(start, "\n\n") + 1 - start);
}

struct spec_blocks spec_template_blocks(struct arena *arena)
{
    return (struct spec_blocks){
        .sdt_switch = template_lines(arena, "# Static probes"),
        .requirements = template_lines(arena, "%{?_with_sdtkit:BuildRequires"),
        .command = build_system_autotools.command,
        .command_pattern = build_system_autotools.command_pattern,
        .configure_flags = build_system_autotools.spec_flags,
        .check = template_lines(arena, "sh @SCRIPT@"),
        .files = template_lines(arena, "%if %{sdt}\n%{_datadir}"),
    };
}

const char *spec_check_line(struct project *project, const struct wiring *wiring)
{
    struct arena *arena = &project->arena;
    const char *line = spec_template_blocks(arena).check;

    line = text_replace(arena, line, "@SCRIPT@", macros_script_path(project));
    return text_replace(arena, line, "@PROVIDER_FILE@", wiring->source);
}

const char *spec_check_options(struct project *project, const struct wiring *wiring)
{
    if (!*wiring->flags)
        return arena_printf(&project->arena, " --against %s", wiring->source);
    return arena_printf(&project->arena, " --against-with %s %s", wiring->source, wiring->flags);
}

struct spec_blocks spec_blocks_for(struct project *project)
{
    struct arena *arena = &project->arena;
    struct spec_blocks blocks = spec_template_blocks(arena);
    const struct build_system *system = project->system ? project->system : &build_system_autotools;
    AUTO_BUF check = {0};

    blocks.command = system->command;
    blocks.command_pattern = system->command_pattern;
    blocks.configure_flags = system->spec_flags;
    if (!project->uses_installed_macros) {
        VEC_EACH (wiring, &project->wirings)
            buf_puts(&check, spec_check_line(project, wiring));
        blocks.check = arena_strdup(arena, buf_text(&check));
        return blocks;
    }
    VEC_EACH (wiring, &project->wirings)
        buf_puts(&check, spec_check_options(project, wiring));
    blocks.check = arena_printf(arena, "%%sdt_check%s\n", buf_text(&check));
    blocks.requirements =
        arena_printf(arena, "BuildRequires:  sdtkit%s", strchr(blocks.requirements, '\n'));
    if (system == &build_system_autotools)
        blocks.configure_flags = "%{sdt_flags}";
    blocks.files = "%{?sdt_files}\n";
    return blocks;
}
