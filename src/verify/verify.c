#include "verify/verify.h"

#include "base/file.h"
#include "scan/format.h"
#include "verify/checks.h"
#include "verify/diff.h"

/* A file that --tapset or --script names is of that kind, whatever its name and content. */
static void add_script(struct check *check, const char *path, enum file_kind kind)
{
    AUTO_FREE char *real_path = realpath(path, NULL);
    AUTO_ERROR error = {0};
    struct scanned_file file = {
        .kind = kind,
        .location.file = path,
        .path = real_path ? real_path : path,
        .on_host = true,
        .is_argument = true,
    };

    if (file_read(path, MAX_SCRIPT_SIZE, &file.script, &error))
        set_add_file(&check->set, &file);
    else
        findings_add_failure(check->findings, NULL, &error);
    scanned_file_clear(&file);
}

static void read_inputs(struct check *check)
{
    const struct verify_options *options = check->options;

    VEC_EACH (path, &options->against) {
        AUTO_ERROR error = {0};

        if (!model_load(&check->against, *path, &options->load, &error))
            findings_add_failure(check->findings, &(struct location){.file = *path}, &error);
    }
    VEC_EACH (path, &options->tapsets)
        add_script(check, *path, FILE_SCRIPT);
    VEC_EACH (path, &options->scripts)
        add_script(check, *path, FILE_BPFTRACE_SCRIPT);
    VEC_EACH (root, &options->roots)
        set_add_root(&check->set, *root);
    VEC_EACH (path, &options->paths)
        set_add_path(&check->set, *path);
    check->is_complete = findings_status(check->findings) == 0;
}

static void index_inputs(struct check *check)
{
    VEC_EACH (file, &check->set.files)
        VEC_EACH (binary, &(*file)->binaries)
            VEC_EACH (probe, &(*binary)->declared.probes)
                *name_slot(&check->in_notes.by_full_name, (*probe)->full_name) = *probe;
    set_index(&check->set, &check->against, &check->in_notes);
    paths_index(&check->paths, &check->set);
}

static void check_probes(struct check *check)
{
    if (check->is_complete) {
        check_bare_files(check);
        check_presence(check);
    }
    check_binaries(check);
    check_semaphores(check);
    check_processor(check);
    VEC_EACH (each, &check->set.probes.lists) {
        const struct use_list *probe = *each;

        findings_subject(check->findings, probe->name);
        check_places(check, probe);
        for (size_t i = 0; i < probe->uses.count; i += uses_in_file(probe, i).count)
            check_arguments(check, uses_in_file(probe, i));
    }
}

void verify(const struct verify_options *options, struct findings *findings)
{
    struct check check = {options, findings,
                          .set = {findings, .thorough = true, .excluded = &options->excluded}};
    size_t site_count = 0;

    findings->main_input = options->paths.count ? options->paths.items[0] : options->roots.items[0];
    read_inputs(&check);
    index_inputs(&check);
    if (options->none)
        check_absence(&check);
    else
        check_probes(&check);

    size_t tapset_count = check_tapsets(&check);
    size_t script_count = check.is_complete && !options->none ? check_bpftrace_scripts(&check) : 0;
    VEC_EACH (probe, &check.set.probes.lists)
        site_count += (*probe)->uses.count;
    findings_tally(findings, check.set.probes.lists.count, "probe", "probes");
    findings_tally(findings, site_count, "site", "sites");
    findings_tally(findings, check.set.code_count, "binary", "binaries");
    findings_tally(findings, tapset_count, "tapset", "tapsets");
    if (script_count)
        findings_tally(findings, script_count, "script", "scripts");
    if (options->baseline)
        diff_with_set(options->baseline, &options->load, &check.set, check_whole_set(&check),
                      &options->allow_missing);

    paths_free(&check.paths);
    set_free(&check.set);
    model_free(&check.in_notes);
    model_free(&check.against);
    arena_free(&check.arena);
}

void verify_options_free(struct verify_options *options)
{
    VEC_FREE(&options->paths);
    VEC_FREE(&options->roots);
    VEC_FREE(&options->tapsets);
    VEC_FREE(&options->scripts);
    VEC_FREE(&options->against);
    load_options_free(&options->load);
    VEC_FREE(&options->allow_missing);
    VEC_FREE(&options->excluded);
}
