#include "adopt/provider-files.h"

#include <ctype.h>
#include <string.h>

#include "adopt/gitignore.h"
#include "base/command.h"
#include "emit/emit.h"
#include "provider/inputs.h"
#include "provider/names.h"
#include "templates.h"

const char *wiring_template(struct arena *arena, const struct wiring *wiring)
{
    return arena_printf(arena, "%s.stp.in", path_stem(arena, wiring->source));
}

bool provider_files_may_write(struct project *project, const char *path)
{
    AUTO_ERROR unreadable = {0};
    const struct document *document = changes_open(&project->changes, path, &unreadable);

    return document && (!document->original || document_has(document, "sdtkit-source: [0-9]"));
}

struct words provider_files_find(struct project *project, const struct words *files)
{
    struct words found = {0};

    VEC_EACH (path, files) {
        AUTO_ERROR unreadable = {0};

        if (!text_ends_with(*path, ".d") || !path_is_plain(*path) ||
            text_matches(*path, "(^|/)(t|tests?|testsuite|examples?|samples?)/"))
            continue;

        /* Lists of dependencies, DTrace scripts and sources in D have this extension too. */
        const struct document *file = changes_open(&project->changes, *path, &unreadable);
        if (file && document_has(file, "(^|[;/])\\s*provider\\s+\\w+\\s*(\\{|/[*/]|$)"))
            words_push(&project->arena, &found, *path);
    }
    return found;
}

static bool load(const struct wiring *wiring, struct model *model, struct error *error)
{
    struct load_options options = {0};
    AUTO_COMMAND flags = {0};

    if (!command_add_words(&flags, wiring->flags))
        return error_set(error, wiring->source, "its GEN-FLAGS have a quote that is not closed");
    for (size_t i = 0; i < flags.words.count; i++) {
        const char *flag = flags.words.items[i];
        bool is_apart = text_matches(flag, "^-[ID]$") && i + 1 < flags.words.count;

        if (text_matches(flag, "^-[CID]"))
            load_options_add(&options, flag[1], is_apart ? flags.words.items[++i] : flag + 2);
    }

    bool ok = model_load(model, wiring->source, &options, error);
    load_options_free(&options);
    return ok;
}

static void describe(struct arena *arena, const struct model *model, struct wiring *wiring)
{
    AUTO_BUF call = {0};

    wiring->providers = (struct words){0};
    VEC_EACH (probe, &model->probes)
        if (!words_contain(&wiring->providers, (*probe)->provider))
            words_push(arena, &wiring->providers, arena_strdup(arena, (*probe)->provider));
    if (model->probes.count == 0) {
        wiring->example = "PROVIDER_PROBE()";
        return;
    }

    const struct probe *first = model->probes.items[0];
    put_macro_name(&call, first);
    buf_putc(&call, '(');
    for (size_t i = 0; i < first->argument_count; i++)
        buf_printf(&call, "%s%s", i > 0 ? ", " : "", first->arguments[i].name);
    wiring->example = arena_printf(arena, "%s)", buf_text(&call));
}

bool provider_files_read(struct project *project, struct wiring *wiring, struct error *error)
{
    AUTO_MODEL model = {0};

    if (!load(wiring, &model, error))
        return false;
    describe(&project->arena, &model, wiring);
    return true;
}

static bool write_starter(struct arena *arena, struct document *source, const char *provider,
                          struct model *model, struct error *error)
{
    char *macro = arena_strdup(arena, provider);

    for (char *c = macro; *c; c++)
        *c = (char)toupper((unsigned char)*c);

    const char *text = text_replace(
        arena, text_replace(arena, template_starter_d, "@PROVIDER@", provider), "@MACRO@", macro);
    document_set(source, text);
    document_describe(source, arena_printf(arena, "declares the probe %s:start", provider));
    return model_parse(model, source->path, text, strlen(text), NULL, error);
}

/* sdtkit.sh takes the checksum of the flags after the shell has removed their quotes. */
static void put_inputs(struct buf *out, const struct wiring *wiring, const struct model *model)
{
    AUTO_COMMAND flags = {0};
    AUTO_BUF words = {0};

    command_add_words(&flags, wiring->flags);
    VEC_EACH (word, &flags.words)
        buf_printf(&words, "%s%s", words.length ? " " : "", *word);
    inputs_put(out, model, buf_text(&words));
}

static bool generate(struct project *project, const struct wiring *wiring,
                     const struct model *model, bool is_header, struct error *error)
{
    const char *path = is_header ? wiring->header : wiring_template(&project->arena, wiring);
    struct document *document = changes_open(&project->changes, path, error);
    const struct emit_options options = {.source = path_base(wiring->source), .travel = true};
    AUTO_BUF text = {0};

    if (!document)
        return false;
    if (!provider_files_may_write(project, path)) {
        error_set(error, path, "this file would be generated from %s, but it exists",
                  wiring->source);
        return error_hint(error,
                          project->system == &build_system_autotools
                              ? "rename it; SDTKIT_PROVIDER can install a hand-written tapset too"
                              : "rename it");
    }
    if (project->uses_installed_macros)
        return gitignore_ignore(project, path, error);
    document->must_be_committed = true;
    if (project->has_later_macros && document->original)
        return true;
    if (is_header) {
        emit_header(&text, model, &options);
        put_inputs(&text, wiring, model);
        document_describe(document, "generated: the probe macros");
    } else {
        emit_tapset(&text, model, &options);
        document_describe(document, "generated: the tapset");
    }
    document_set(document, buf_text(&text));
    return true;
}

bool provider_files_create(struct project *project, struct wiring *wiring, const char *provider,
                           struct error *error)
{
    struct document *source = changes_open(&project->changes, wiring->source, error);
    AUTO_MODEL model = {0};

    if (!source)
        return false;
    source->must_be_committed = true;
    if (!source->original && wiring->old_target_count > 0 && path_exists(wiring->header)) {
        error_set(error, wiring->source, "it is missing, though %s was generated from it",
                  wiring->header);
        return error_hint(error, "restore it, or remove that header to start afresh");
    }
    if (source->original ? !load(wiring, &model, error)
                         : !write_starter(&project->arena, source, provider, &model, error))
        return false;
    describe(&project->arena, &model, wiring);
    return generate(project, wiring, &model, true, error) &&
           generate(project, wiring, &model, false, error);
}

bool provider_files_create_tapset(struct project *project, struct wiring *wiring,
                                  struct error *error)
{
    AUTO_MODEL model = {0};

    return load(wiring, &model, error) && generate(project, wiring, &model, false, error);
}
