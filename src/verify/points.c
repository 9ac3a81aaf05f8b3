#include "verify/points.h"

#include <fnmatch.h>

#include "base/order.h"
#include "base/text.h"

enum {
    MAX_ALIAS_DEPTH = 16,
    MAX_STEPS = 50 * 1000 * 1000,
    STEPS_PER_POINT = 20,
};

struct alias {
    const struct tapset_probe *probe;
    const struct alias *next; /* another definition of the name */
};

/* The binaries that a path names. */
struct target {
    enum point_state state;
    const struct set_file **files; /* sorted by their addresses in memory */
    size_t count;
};

static bool spend(struct resolver *resolver, size_t steps)
{
    resolver->is_exhausted |= (resolver->steps += steps) > MAX_STEPS;
    return !resolver->is_exhausted;
}

void resolver_start(struct resolver *resolver)
{
    VEC_EACH (file, &resolver->set->files)
        VEC_EACH (binary, &(*file)->binaries)
            VEC_EACH (site, &(*binary)->sites)
                if (site->place != SITE_DEAD)
                    use_index_add(&resolver->marks, site->name, (struct use){*file, *binary, site});
}

void resolver_add_aliases(struct resolver *resolver, const struct tapset_probe *probe)
{
    VEC_EACH (name, &probe->names) {
        struct alias *alias = arena_alloc(&resolver->arena, sizeof *alias);
        void **slot = map_slot(&resolver->aliases, *name, strlen(*name));

        *alias = (struct alias){probe, *slot};
        *slot = alias;
    }
}

void resolver_free(struct resolver *resolver)
{
    use_index_free(&resolver->marks);
    map_free(&resolver->aliases);
    map_free(&resolver->targets);
    arena_free(&resolver->arena);
}

/* ${a}, $(a), $a, %{a} or @a@ */
static bool has_variable(const char *path)
{
    static const char word[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

    for (; *path; path++) {
        size_t length = strchr("$@", *path) ? strspn(path + 1, word) : 0;

        if ((*path == '$' && (length || path[1] == '{' || path[1] == '(')) ||
            (*path == '%' && path[1] == '{') || (*path == '@' && length && path[1 + length] == '@'))
            return true;
    }
    return false;
}

static bool is_glob(const char *text)
{
    return strpbrk(text, "*?[") != NULL;
}

static bool is_build_id(const char *text)
{
    return strlen(text) >= 16 && !text[strspn(text, "0123456789abcdef")];
}

/* A program without a directory is looked for in PATH, and a library where the loader looks. */
static bool find_by_name(struct resolver *resolver, const char *name, bool is_library,
                         file_list *found)
{
    static const char *const directories[] = {"/usr/local/sbin", "/usr/local/bin", "/usr/sbin",
                                              "/usr/bin"};
    bool ended = true;

    if (is_library) {
        AUTO_FREE char *pattern = xasprintf("%s*", name);

        return paths_resolve_name(resolver->paths, pattern, found);
    }
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        AUTO_FREE char *path = xasprintf("%s/%s", directories[i], name);

        ended &= (is_glob(name) ? paths_resolve_glob : paths_resolve)(resolver->paths, path, found);
    }
    VEC_EACH (each, &resolver->set->files) {
        const struct set_file *file = *each;

        if ((file->is_argument && fnmatch(name, basename(file->location.file), 0) == 0) ||
            (file->binaries.count && is_build_id(name) &&
             text_equal(file->binaries.items[0]->build_id, name)))
            VEC_PUSH(found, file);
    }
    return ended;
}

static bool find_files(struct resolver *resolver, const char *path, bool is_library,
                       file_list *found)
{
    if (!spend(resolver, 10 * strlen(path)))
        return true;
    if (!strchr(path, '/'))
        return !spend(resolver, resolver->paths->entries.count) ||
               find_by_name(resolver, path, is_library, found);

    bool ended = paths_resolve(resolver->paths, path, found);
    if (!found->count && is_glob(path) && spend(resolver, resolver->paths->entries.count))
        ended &= paths_resolve_glob(resolver->paths, path, found);
    return ended;
}

static int compare_files(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t) * (const struct set_file *const *)left;
    uintptr_t b = (uintptr_t) * (const struct set_file *const *)right;

    return compare_numbers(a, b);
}

static struct target make_target(struct resolver *resolver, const char *path, bool is_library)
{
    file_list found = {0};
    bool ended = find_files(resolver, path, is_library, &found);
    struct target target = {.files =
                                arena_alloc(&resolver->arena, found.count * sizeof *target.files)};

    spend(resolver, found.count);
    VEC_EACH (file, &found)
        if ((*file)->kind == FILE_CODE && !text_ends_with((*file)->path, ".a"))
            target.files[target.count++] = *file;
    qsort(target.files, target.count, sizeof *target.files, compare_files);
    target.state = target.count         ? POINT_LIVE
                   : found.count        ? POINT_NOT_A_BINARY
                   : !ended             ? POINT_LINK_LOOP
                   : has_variable(path) ? POINT_VARIABLE
                                        : POINT_NO_PATH;
    VEC_FREE(&found);
    return target;
}

static const struct target *find_target(struct resolver *resolver, const char *path,
                                        bool is_library)
{
    AUTO_FREE char *key = xasprintf("%d%s", is_library, path);
    struct target *target = map_get(&resolver->targets, key, strlen(key));

    if (!target) {
        target = arena_alloc(&resolver->arena, sizeof *target);
        *target = make_target(resolver, path, is_library);
        *map_slot(&resolver->targets, arena_strdup(&resolver->arena, key), strlen(key)) = target;
    }
    return target;
}

static bool has_provider(const struct site *site, const char *provider)
{
    return !provider || fnmatch(provider, site->provider, 0) == 0;
}

static const struct use *with_fewer_arguments(const struct use *a, const struct use *b)
{
    return !a || (b && b->site->operand_count < a->site->operand_count) ? b : a;
}

/* Without a target, the point is for whichever process is traced. */
static void match_uses(struct resolver *resolver, const struct use_list *list,
                       const struct target *target, struct resolution *result)
{
    if (!list || !spend(resolver, list->uses.count))
        return;
    VEC_EACH (use, &list->uses)
        if (has_provider(use->site, result->point.provider) &&
            (!target || bsearch(&use->file, target->files, target->count, sizeof *target->files,
                                compare_files)))
            result->fewest = with_fewer_arguments(result->fewest, use);
}

static bool lacks_provider(struct resolver *resolver, const struct target *target,
                           const char *provider)
{
    for (size_t i = 0; i < target->count; i++)
        VEC_EACH (binary, &target->files[i]->binaries)
            VEC_EACH (site, &(*binary)->sites)
                if (!spend(resolver, 1) || has_provider(site, provider))
                    return false;
    return true;
}

static void find_mark(struct resolver *resolver, const struct target *target,
                      struct resolution *result)
{
    const char *provider = result->point.provider;
    AUTO_BUF mark = {0};

    /* stap takes DTrace's spelling too. */
    for (const char *next = result->point.mark; *next; next++)
        buf_printf(&mark, *next == '-' && !strchr(result->point.mark, '[') ? "__" : "%c", *next);
    if (!is_glob(buf_text(&mark)))
        match_uses(resolver, use_index_find(&resolver->marks, buf_text(&mark)), target, result);
    else if (spend(resolver, resolver->marks.lists.count))
        VEC_EACH (list, &resolver->marks.lists)
            if (fnmatch(buf_text(&mark), (*list)->name, 0) == 0)
                match_uses(resolver, *list, target, result);
    if (!result->fewest)
        result->state = provider && target && lacks_provider(resolver, target, provider)
                            ? POINT_NO_PROVIDER
                            : POINT_NO_MARK;
}

static struct resolution resolve_process(struct resolver *resolver, const struct point *point)
{
    const char *paths[] = {point->process, point->library};
    struct resolution result = {POINT_LIVE, .point = *point};
    const struct target *target = NULL;

    for (size_t i = 0; i < COUNT_OF(paths) && result.state == POINT_LIVE; i++) {
        if (paths[i] && *paths[i]) {
            result.path = paths[i];
            target = find_target(resolver, paths[i], i == 1);
            result.state = target->state;
        }
    }
    if (result.state == POINT_LIVE && point->mark)
        find_mark(resolver, target, &result);
    else if (!target)
        result.state = POINT_FOREIGN;
    return result;
}

static struct resolution resolve(struct resolver *resolver, const struct point *point,
                                 unsigned depth)
{
    struct resolution best = {POINT_FOREIGN, .point = *point};
    bool is_first = true;

    if (point->unknown_macro)
        return (struct resolution){POINT_UNKNOWN_MACRO, .point = *point};
    if (depth > MAX_ALIAS_DEPTH || !spend(resolver, STEPS_PER_POINT))
        return best;
    if (point->is_process)
        return resolve_process(resolver, point);
    for (const struct alias *alias = map_get(&resolver->aliases, point->name, strlen(point->name));
         alias && !resolver->is_exhausted; alias = alias->next) {
        VEC_EACH (base, &alias->probe->points) {
            struct point joined = *base;

            joined.library = point->library ? point->library : base->library;
            joined.provider = point->provider ? point->provider : base->provider;
            joined.mark = point->mark ? point->mark : base->mark;

            struct resolution result = resolve(resolver, &joined, depth + 1);
            const struct use *fewest = with_fewer_arguments(best.fewest, result.fewest);
            if (is_first || result.state < best.state)
                best = result;
            best.fewest = fewest;
            is_first = false;
            if (base->is_sufficient && result.state == POINT_LIVE)
                break;
        }
    }
    return best;
}

struct resolution resolver_resolve(struct resolver *resolver, const struct point *point)
{
    return resolve(resolver, point, 0);
}
