/* libFuzzer's entry to init's readers: the input is a Makefile.am, a configure.ac and a spec. */
#include <assert.h>
#include <stdint.h>
#include <string.h>

#include "adopt/spec-option.h"
#include "adopt/spec-sections.h"
#include "adopt/spec.h"
#include "adopt/targets.h"
#include "adopt/wire.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t edited_specs;

static struct document *put_file(struct project *project, const char *path, const char *text)
{
    AUTO_ERROR error = {0};
    struct document *document = changes_open(&project->changes, path, &error);

    document_set(document, text);
    VEC_EACH (line, &document->lines)
        line->number = line - document->lines.items + 1;
    return document;
}

/* The lines that were read, but for what an edit may add to one or move. */
static const char *old_lines(const struct document *document, const char *addition)
{
    struct words lines = {0};

    VEC_EACH (line, &document->lines)
        if (line->number > 0 && !text_matches(line->text, "^\\s*%%?check"))
            words_push(document->arena, &lines,
                       text_replace(document->arena, line->text, addition, ""));
    return words_join(document->arena, &lines, "\n");
}

static void read_makefile(struct project *project, const char *text)
{
    AUTO_ERROR error = {0};

    put_file(project, "absent/Makefile.am", text);
    if (!build_read_makefile(&project->build, &project->changes, "absent/Makefile.am", "p", &error))
        return;
    VEC_EACH (target, &project->build.targets) {
        struct words paths = {0};

        assert(build_find_target(&project->build, (*target)->path) == *target);
        assert(!text_starts_with(target_directory(project, *target), "../"));
        words_push(&project->arena, &paths, (*target)->path);
        targets_add_carriers(project, &paths);
        targets_note_others(project, &paths);
    }
}

static void edit_configure(struct project *project, const char *text)
{
    static const char *const macros[] = {"AC_CONFIG_FILES", "AC_OUTPUT", "SDTKIT_PROVIDER"};
    const struct document *configure = put_file(project, "absent/configure.ac", text);
    const char *before = old_lines(configure, " \1");
    struct wiring wiring = {.source = "probes.d", .header = "probes.h", .flags = ""};
    AUTO_ERROR error = {0};

    project->trace.configure = configure->path;
    VEC_EACH (line, &configure->lines)
        for (size_t i = 0; i < COUNT_OF(macros); i++)
            if (strstr(line->text, macros[i]))
                VEC_PUSH(&project->trace.calls,
                         (struct macro_call){macros[i], configure->path, line->number, {0}});
    wiring.call = trace_next(&project->trace, "SDTKIT_PROVIDER", NULL);
    words_push(&project->arena, &wiring.targets, "\1");
    VEC_PUSH(&project->wirings, wiring);
    if (wire_configure(project, "m4/sdtkit.m4", &error)) {
        assert(strchr(document_text(configure), '\1'));
        assert(strchr(text, '\1') || !strcmp(old_lines(configure, " \1"), before));
    }
}

static void edit_spec(struct project *project, const char *text)
{
    struct document *spec = put_file(project, "absent/p.spec", text);
    const char *before = old_lines(spec, " --enable-systemtap=%{sdt}");
    int depth = spec_depth(spec, spec->lines.count);
    AUTO_ERROR error = {0};

    if (project->build.targets.count > 0)
        project->wirings.items[0].targets.items[0] = project->build.targets.items[0]->path;
    if (!spec_is_rpm(spec) || !spec_edit(project, spec, &error) || strstr(text, "sdt"))
        return;
    assert(!strcmp(old_lines(spec, " --enable-systemtap=%{sdt}"), before));
    assert(spec_depth(spec, spec->lines.count) == depth);
    assert(spec_depth(spec, document_find(spec, "^sh sdtkit.sh check")) == 0);

    const char *after = document_text(spec);
    assert(spec_edit(project, spec, &error) && !strcmp(document_text(spec), after));
    edited_specs++;
}

static void tie_option(struct project *project, const char *text)
{
    AUTO_ERROR error = {0};
    const struct spec_editor editor = {project, put_file(project, "absent/own.spec", text), &error};
    struct spec_option option = {0};

    if (spec_option_tie(&editor, NULL, &option) && option.on)
        assert(strstr(document_text(editor.spec), "%{sdt_option}"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct project project = {.changes.arena = &project.arena};
    AUTO_FREE char *text = xstrndup((const char *)data, size);

    read_makefile(&project, text);
    edit_configure(&project, text);
    edit_spec(&project, text);
    tie_option(&project, text);
    project_free(&project);
    return 0;
}
