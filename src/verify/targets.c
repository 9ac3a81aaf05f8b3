#include "verify/targets.h"

#include <fnmatch.h>

#include "base/order.h"
#include "base/text.h"

enum {
    MAX_STEPS = 50 * 1000 * 1000,
    STEPS_PER_PATH_BYTE = 10,
    MIN_BUILD_ID_DIGITS = 16,
};

bool work_is_over_limit(const struct work_limit *limit)
{
    return limit->steps > MAX_STEPS;
}

bool work_spend(struct work_limit *limit, size_t steps)
{
    limit->steps += steps;
    return !work_is_over_limit(limit);
}

/* ${a}, $(a), $a, %{a} or @a@ */
static bool starts_with_variable(const char *text)
{
    static const char word[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    size_t name_length = strspn(text + 1, word);

    if (*text == '$')
        return name_length > 0 || text[1] == '{' || text[1] == '(';
    if (*text == '@')
        return name_length > 0 && text[1 + name_length] == '@';
    return text_starts_with(text, "%{");
}

static bool has_variable(const char *path)
{
    for (const char *sign = path; (sign = strpbrk(sign, "$@%")); sign++)
        if (starts_with_variable(sign))
            return true;
    return false;
}

bool is_glob(const char *text)
{
    return strpbrk(text, "*?[") != NULL;
}

static bool has_build_id(const struct set_file *file, const char *digits)
{
    return file->binaries.count && strlen(digits) >= MIN_BUILD_ID_DIGITS &&
           text_equal(file->binaries.items[0]->build_id, digits);
}

/* stap looks in PATH for a program that has no directory. It also takes a build-id. */
static void find_program(struct targets *targets, const char *name, struct path_result *found)
{
    static const char *const directories[] = {"/usr/local/sbin", "/usr/local/bin", "/usr/sbin",
                                              "/usr/bin"};

    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        AUTO_FREE char *path = xasprintf("%s/%s", directories[i], name);

        if (is_glob(name))
            paths_resolve_glob(targets->paths, path, found);
        else
            paths_resolve(targets->paths, path, found);
    }
    VEC_EACH (each, &targets->set->files) {
        const struct set_file *file = *each;
        bool is_named = file->is_argument && fnmatch(name, basename(file->location.file), 0) == 0;

        if (is_named || has_build_id(file, name))
            VEC_PUSH(&found->files, file);
    }
}

static void find_files(struct targets *targets, const char *path, bool is_library,
                       struct path_result *found)
{
    size_t steps_to_search_all = targets->paths->entries.count;

    if (!work_spend(targets->limit, STEPS_PER_PATH_BYTE * strlen(path)))
        return;
    if (strchr(path, '/')) {
        paths_resolve(targets->paths, path, found);
        if (!found->files.count && is_glob(path) && work_spend(targets->limit, steps_to_search_all))
            paths_resolve_glob(targets->paths, path, found);
        return;
    }
    if (!work_spend(targets->limit, steps_to_search_all))
        return;
    if (is_library) {
        /* The loader may find it in any directory, and with a version after its name. */
        AUTO_FREE char *pattern = xasprintf("%s*", path);

        paths_resolve_name(targets->paths, pattern, found);
    } else {
        find_program(targets, path, found);
    }
}

static int compare_files(const void *left, const void *right)
{
    const struct set_file *const *a = left, *const *b = right;

    return compare_numbers((*a)->number, (*b)->number);
}

static enum point_state explain_absence(const char *path, const struct path_result *found)
{
    if (found->files.count)
        return POINT_NOT_A_BINARY;
    if (found->met_loop)
        return POINT_LINK_LOOP;
    if (has_variable(path))
        return POINT_VARIABLE;
    return found->met_alternatives ? POINT_ALTERNATIVE : POINT_NO_PATH;
}

static struct target make_target(struct targets *targets, const char *path, bool is_library)
{
    struct path_result found = {0};
    struct target target = {0};

    find_files(targets, path, is_library, &found);
    work_spend(targets->limit, found.files.count);
    target.files = arena_alloc(&targets->arena, found.files.count * sizeof *target.files);
    VEC_EACH (file, &found.files)
        if ((*file)->kind == FILE_CODE && !text_ends_with((*file)->path, ".a"))
            target.files[target.count++] = *file;
    qsort(target.files, target.count, sizeof *target.files, compare_files);
    target.state = target.count ? POINT_LIVE : explain_absence(path, &found);
    VEC_FREE(&found.files);
    return target;
}

const struct target *targets_find(struct targets *targets, const char *path, bool is_library)
{
    AUTO_FREE char *key = xasprintf("%d%s", is_library, path);
    struct target *target = name_get(&targets->known, key);

    if (!target) {
        target = arena_alloc(&targets->arena, sizeof *target);
        *target = make_target(targets, path, is_library);
        *name_slot(&targets->known, arena_strdup(&targets->arena, key)) = target;
    }
    return target;
}

bool target_has_file(const struct target *target, const struct set_file *file)
{
    return bsearch(&file, target->files, target->count, sizeof *target->files, compare_files);
}

void targets_free(struct targets *targets)
{
    map_free(&targets->known);
    arena_free(&targets->arena);
}
