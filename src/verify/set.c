#include "verify/set.h"

#include "scan/scan.h"

static const char *copy(struct set *set, const char *text)
{
    return text ? arena_strdup(&set->arena, text) : NULL;
}

struct set_file *set_add_file(struct set *set, struct scanned_file *scanned)
{
    bool is_real = scanned->on_host && scanned->kind != FILE_OTHER;
    struct set_file *file = is_real ? name_get(&set->host_paths, scanned->path) : NULL;

    if (file) {
        file->is_argument |= scanned->is_argument;
        if (!file->staged_path)
            file->staged_path = copy(set, scanned->staged_path);
        return file;
    }
    file = arena_alloc(&set->arena, sizeof *file);
    *file = (struct set_file){
        .number = set->files.count,
        .kind = scanned->kind,
        .location = location_copy(&scanned->location, &set->arena),
        .path = arena_strdup(&set->arena, scanned->path),
        .staged_path = copy(set, scanned->staged_path),
        .link_target = copy(set, scanned->link_target),
        .arch = scanned->arch,
        .on_host = scanned->on_host,
        .is_argument = scanned->is_argument,
        .is_test = scanned->inner_path && path_is_among_tests(scanned->inner_path),
        .script = scanned->script,
        .script_is_too_large = scanned->script_is_too_large,
    };
    scanned->script = (struct buf){0};
    VEC_EACH (binary, &scanned->binaries)
        VEC_PUSH(&file->binaries, *binary);
    scanned->binaries.count = 0;
    if (is_real)
        *name_slot(&set->host_paths, file->path) = file;
    set->code_count += file->kind == FILE_CODE;
    set->debug_count += file->kind == FILE_DEBUG;
    VEC_PUSH(&set->files, file);
    return file;
}

void set_join_twins(struct set *set, struct set_file *file)
{
    void **slot = name_slot(&set->code_by_path, shipped_path(file));
    struct set_file *first = *slot;

    if (!first) {
        *slot = file;
    } else if (first != file && !file->twin) {
        file->twin = first->twin ? first->twin : first;
        first->twin = file;
    }
}

bool set_excludes(const struct set *set, const struct location *location)
{
    return set->excluded && location_matches_any(location, set->excluded);
}

static void add_tapset_sign(struct set *set, const struct scanned_file *scanned)
{
    struct tapset_sign sign = {scanned->kind, location_copy(&scanned->location, &set->arena),
                               copy(set, scanned->path)};

    VEC_PUSH(&set->tapset_signs, sign);
}

static void take_file(void *context, struct scanned_file *scanned)
{
    struct set *set = context;

    if (set_excludes(set, &scanned->location))
        set->has_excluded_script |= scanned->kind == FILE_SCRIPT;
    else if (scanned->kind == FILE_CODE)
        set_join_twins(set, set_add_file(set, scanned));
    else if (file_kind_is_tapset_sign(scanned->kind))
        add_tapset_sign(set, scanned);
    else if (set->thorough)
        set_add_file(set, scanned);
}

static void take_failure(void *context, const struct location *location, const struct error *error)
{
    const struct set *set = context;

    if (!set_excludes(set, location))
        findings_add_failure(set->findings, location, error);
}

static void add_input(struct set *set, void (*scan)(struct scanner *, const char *),
                      const char *path)
{
    struct scanner scanner = {set->thorough, take_file,     take_failure,
                              set,           set->progress, set->reads_debug_info};

    scan(&scanner, path);
    progress_hide(&scanner.progress);
    set->progress = scanner.progress;
}

void set_add_path(struct set *set, const char *path)
{
    add_input(set, scan_path, path);
}

void set_add_root(struct set *set, const char *directory)
{
    add_input(set, scan_root, directory);
}

static void index_binary(struct set *set, struct set_file *file, const struct binary *binary,
                         const struct model *against, const struct model *in_notes)
{
    VEC_EACH (site, &binary->sites) {
        const struct probe *declared = model_find(against, site->provider, site->name);

        if (!declared)
            declared = model_find(in_notes, site->provider, site->name);
        file->has_own_sites |= !provider_is_toolchain(site->provider);
        if (set_counts_site(set, binary, site))
            use_index_add(&set->probes, declared ? declared->full_name : site->full_name,
                          (struct use){file, binary, site});
    }
}

void set_index(struct set *set, const struct model *against, const struct model *in_notes)
{
    VEC_EACH (probe, &against->probes)
        name_add(&set->named_providers, (*probe)->provider);
    VEC_EACH (file, &set->files)
        VEC_EACH (binary, &(*file)->binaries)
            index_binary(set, *file, *binary, against, in_notes);
    copies_index(&set->copies, set->files.items, set->files.count);
}

bool set_names_provider(const struct set *set, const char *provider)
{
    return name_get(&set->named_providers, provider) != NULL;
}

bool set_counts_site(const struct set *set, const struct binary *binary, const struct site *site)
{
    return !provider_is_toolchain(site->provider) || set_names_provider(set, site->provider) ||
           binary_defines_provider(binary, site->provider);
}

void set_free(struct set *set)
{
    VEC_EACH (file, &set->files) {
        VEC_EACH (binary, &(*file)->binaries)
            binary_free(*binary);
        VEC_FREE(&(*file)->binaries);
        buf_free(&(*file)->script);
    }
    VEC_FREE(&set->files);
    VEC_FREE(&set->tapset_signs);
    use_index_free(&set->probes);
    copies_free(&set->copies);
    map_free(&set->host_paths);
    map_free(&set->code_by_path);
    map_free(&set->named_providers);
    arena_free(&set->arena);
}
