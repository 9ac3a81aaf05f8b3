#include "verify/set.h"

#include "base/glob.h"
#include "base/text.h"

static const char *copy(struct set *set, const char *text)
{
    return text ? arena_strdup(&set->arena, text) : NULL;
}

struct set_file *set_add_file(struct set *set, struct scanned_file *scanned)
{
    bool is_real = scanned->on_host && scanned->kind != FILE_OTHER;
    struct set_file *file =
        is_real ? map_get(&set->host_paths, scanned->path, strlen(scanned->path)) : NULL;

    if (file) {
        file->is_argument |= scanned->is_argument;
        if (!file->staged_path)
            file->staged_path = copy(set, scanned->staged_path);
        return file;
    }
    file = arena_alloc(&set->arena, sizeof *file);
    *file = (struct set_file){
        .kind = scanned->kind,
        .location = location_copy(&scanned->location, &set->arena),
        .path = arena_strdup(&set->arena, scanned->path),
        .staged_path = copy(set, scanned->staged_path),
        .link_target = copy(set, scanned->link_target),
        .arch = scanned->arch,
        .on_host = scanned->on_host,
        .is_argument = scanned->is_argument,
        .script = scanned->script,
        .script_is_too_large = scanned->script_is_too_large,
    };
    scanned->script = (struct buf){0};
    VEC_EACH (binary, &scanned->binaries)
        VEC_PUSH(&file->binaries, *binary);
    scanned->binaries.count = 0;
    if (is_real)
        *map_slot(&set->host_paths, file->path, strlen(file->path)) = file;
    set->code_count += file->kind == FILE_CODE;
    set->debug_count += file->kind == FILE_DEBUG;
    VEC_PUSH(&set->files, file);
    return file;
}

static bool is_excluded(const struct set *set, const struct location *location)
{
    return set->excluded && ((location->file && matches_any(set->excluded, location->file)) ||
                             (location->package && matches_any(set->excluded, location->package)));
}

const char *shipped_path(const struct set_file *file)
{
    return file->staged_path ? file->staged_path : file->path;
}

void set_join_twins(struct set *set, struct set_file *file)
{
    const char *path = shipped_path(file);
    void **slot = map_slot(&set->code_by_path, path, strlen(path));
    struct set_file *first = *slot ? *slot : file;

    *slot = first;
    if (first != file && !file->twin) {
        file->twin = first->twin ? first->twin : first;
        first->twin = file;
    }
}

static void visit(void *context, struct scanned_file *scanned)
{
    struct set *set = context;

    if ((!set->thorough && scanned->kind != FILE_CODE) || is_excluded(set, &scanned->location))
        return;

    struct set_file *file = set_add_file(set, scanned);
    if (file->kind == FILE_CODE)
        set_join_twins(set, file);
}

static void fail(void *context, const struct location *location, const struct error *error)
{
    const struct set *set = context;

    if (!is_excluded(set, location))
        findings_add_failure(set->findings, location, error);
}

static void add(struct set *set, void (*scan)(struct scanner *, const char *), const char *path)
{
    struct scanner scanner = {set->thorough, visit, fail, set, set->progress};

    scan(&scanner, path);
    progress_hide(&scanner.progress);
    set->progress = scanner.progress;
}

void set_add_path(struct set *set, const char *path)
{
    add(set, scan_path, path);
}

void set_add_root(struct set *set, const char *directory)
{
    add(set, scan_root, directory);
}

static bool has_own_probes(const struct binary *binary)
{
    VEC_EACH (site, &binary->sites)
        if (!provider_is_toolchain(site->provider))
            return true;
    return binary->declared.probes.count > 0;
}

static void mark_superseded(struct set *set)
{
    struct map shared_libraries = {0};
    bool has_linked = false;

    VEC_EACH (each, &set->files) {
        struct set_file *file = *each;
        const char *name = basename(file->path), *suffix = strstr(name, ".so");
        bool is_linked = file->binaries.count && !file->binaries.items[0]->is_object;
        bool is_carrier = is_linked && has_own_probes(file->binaries.items[0]);

        has_linked |= is_carrier;
        if (is_carrier && suffix)
            *map_slot(&shared_libraries, name, suffix - name) = file;
    }
    VEC_EACH (each, &set->files) {
        struct set_file *file = *each;
        const char *name = basename(file->path);

        if (!file->binaries.count || !file->binaries.items[0]->is_object)
            continue;
        if (!file->binaries.items[0]->location.member)
            file->is_superseded = has_linked;
        else if (text_ends_with(name, ".a"))
            file->is_superseded = map_get(&shared_libraries, name, strlen(name) - 2) != NULL;
    }
    map_free(&shared_libraries);
}

void set_index(struct set *set, const struct model *named)
{
    if (named)
        VEC_EACH (probe, &named->probes)
            *map_slot(&set->named_providers, (*probe)->provider, strlen((*probe)->provider)) =
                *probe;
    mark_superseded(set);
    VEC_EACH (file, &set->files)
        VEC_EACH (binary, &(*file)->binaries)
            VEC_EACH (site, &(*binary)->sites)
                if (set_counts_site(set, *binary, site))
                    use_index_add(&set->probes, site->full_name,
                                  (struct use){*file, *binary, site});
}

bool set_names_provider(const struct set *set, const char *provider)
{
    return map_get(&set->named_providers, provider, strlen(provider)) != NULL;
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
    use_index_free(&set->probes);
    map_free(&set->host_paths);
    map_free(&set->code_by_path);
    map_free(&set->named_providers);
    arena_free(&set->arena);
}

void use_index_add(struct use_index *index, const char *name, struct use use)
{
    void **slot = map_slot(&index->by_name, name, strlen(name));
    struct use_list *list = *slot;

    if (!list) {
        *slot = list = xcalloc(1, sizeof *list);
        list->name = name;
        VEC_PUSH(&index->lists, list);
    }
    VEC_PUSH(&list->uses, use);
}

const struct use_list *use_index_find(const struct use_index *index, const char *name)
{
    return map_get(&index->by_name, name, strlen(name));
}

void use_index_free(struct use_index *index)
{
    VEC_EACH (list, &index->lists) {
        VEC_FREE(&(*list)->uses);
        free(*list);
    }
    VEC_FREE(&index->lists);
    map_free(&index->by_name);
}

bool use_is_live(const struct use *use)
{
    return use->site->place != SITE_DEAD && !use->file->is_superseded;
}

/* In a ring, the pointer to the next file tells each one apart. */
static void **file_slot(struct map *files, const struct set_file *file)
{
    return map_slot(files, (const char *)&file->twin, sizeof file->twin);
}

static bool should_have(const struct set_file *twin, const struct use *use, const struct arch *arch,
                        bool must_declare)
{
    const struct binary *binary = twin->binaries.count ? twin->binaries.items[0] : NULL;
    const char *name = use->site->full_name;

    /* A package may well have probes for only some processors. */
    if (!binary)
        return !must_declare && (!arch || !twin->arch || twin->arch == arch);
    if (binary->arch != use->binary->arch)
        return false;

    const struct probe *declared = map_get(&binary->declared.by_full_name, name, strlen(name));
    return !must_declare || (declared && !declared->optional);
}

const struct set_file *twin_without(const struct use_list *probe, const struct arch *arch,
                                    bool must_declare)
{
    struct map carriers = {0}, walked = {0};
    const struct set_file *found = NULL;

    VEC_EACH (use, &probe->uses)
        if (use->file->twin && use->site->place != SITE_DEAD)
            *file_slot(&carriers, use->file) = &carriers;
    VEC_EACH (use, &probe->uses) {
        if (!use_is_live(use) || (arch && use->binary->arch != arch) ||
            *file_slot(&walked, use->file))
            continue;
        found = NULL;
        for (const struct set_file *twin = use->file->twin; twin && twin != use->file;
             twin = twin->twin) {
            *file_slot(&walked, twin) = &walked;
            if (!*file_slot(&carriers, twin) && should_have(twin, use, arch, must_declare))
                found = twin;
        }
        if (!found)
            break;
        *file_slot(&walked, use->file) = &walked;
    }
    map_free(&carriers);
    map_free(&walked);
    return found;
}
