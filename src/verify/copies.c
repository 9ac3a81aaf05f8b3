#include "verify/copies.h"

#include "base/text.h"

/* What is known of the files that have one name. Each pointer may be NULL. */
struct namesakes {
    bool has_one_outside_tests;
    const struct set_file *with_probes;
    const struct set_file *with_probes_for_other_arch; /* than that of `with_probes` */
    const struct set_file *with_probes_among_tests;
};

bool path_is_among_tests(const char *path)
{
    static const char *const directories[] = {"test/", "tests/", "testsuite/", "installed-tests/"};

    for (const char *part = path; part; part = strchr(part, '/')) {
        part = text_skip(part, "/");
        for (size_t i = 0; i < COUNT_OF(directories); i++)
            if (text_starts_with(part, directories[i]))
                return true;
    }
    return false;
}

bool file_is_bare(const struct set_file *file)
{
    if (file->kind != FILE_CODE || file->has_own_sites)
        return false;
    VEC_EACH (binary, &file->binaries)
        if ((*binary)->has_base && !(*binary)->sites.count)
            return false;
    return true;
}

static bool is_library_name(const char *name)
{
    return text_starts_with(name, "lib") && (text_ends_with(name, ".so") || strstr(name, ".so."));
}

/* The length of the name, less what follows a library's major version. */
static size_t shared_length(const char *name)
{
    const char *version = is_library_name(name) ? strstr(name, ".so.") : NULL;

    if (!version)
        return strlen(name);
    return strchrnul(version + strlen(".so."), '.') - name;
}

static struct namesakes *namesakes_of(const struct copies *copies, const struct set_file *file)
{
    const char *name = basename(file->path);

    return map_get(&copies->namesakes, name, shared_length(name));
}

static char *bare_key(const struct set_file *file, const struct arch *arch)
{
    const char *name = basename(file->path);

    return xasprintf("%s %.*s", arch->name, (int)shared_length(name), name);
}

static void add_file(struct copies *copies, struct set_file *file)
{
    const char *name = basename(file->path);
    void **slot = map_slot(&copies->namesakes, name, shared_length(name));

    if (!*slot)
        *slot = arena_alloc(&copies->arena, sizeof(struct namesakes));

    struct namesakes *namesakes = *slot;
    namesakes->has_one_outside_tests |= !file->is_test;
    if (file->arch && !file->is_test && file_is_bare(file)) {
        AUTO_FREE char *key = bare_key(file, file->arch);

        *name_slot(&copies->bare, arena_strdup(&copies->arena, key)) = file;
    }
    if (!file_is_linked(file) || !file->has_own_sites)
        return;
    if (file->is_test)
        namesakes->with_probes_among_tests = file;
    if (!namesakes->with_probes)
        namesakes->with_probes = file;
    else if (file->arch != namesakes->with_probes->arch)
        namesakes->with_probes_for_other_arch = file;
}

/* Whether the file was linked from code that has or declares probes of its own. */
static bool is_linked_with_probes(const struct set_file *file)
{
    return file_is_linked(file) &&
           (file->has_own_sites || file->binaries.items[0]->declared.probes.count);
}

static void mark_spare_objects(struct set_file *const *files, size_t count)
{
    struct map shared_libraries = {0}; /* by name, less the suffix */
    bool has_linked_file = false;

    for (size_t i = 0; i < count; i++) {
        const char *name = basename(files[i]->path), *suffix = strstr(name, ".so");

        if (!is_linked_with_probes(files[i]))
            continue;
        has_linked_file = true;
        if (suffix)
            map_add_key(&shared_libraries, name, suffix - name);
    }
    for (size_t i = 0; i < count; i++) {
        struct set_file *file = files[i];
        const char *name = basename(file->path);
        bool is_spare = has_linked_file;

        if (!file->binaries.count || file_is_linked(file))
            continue;
        if (file->binaries.items[0]->location.member)
            is_spare = text_ends_with(name, ".a") &&
                       map_get(&shared_libraries, name, strlen(name) - strlen(".a"));
        if (is_spare)
            file->spare = SPARE_OBJECT;
    }
    map_free(&shared_libraries);
}

void copies_index(struct copies *copies, struct set_file *const *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (files[i]->kind == FILE_CODE)
            add_file(copies, files[i]);
    mark_spare_objects(files, count);
    for (size_t i = 0; i < count; i++) {
        struct set_file *file = files[i];

        if (file->is_test && file_is_linked(file) &&
            namesakes_of(copies, file)->has_one_outside_tests)
            file->spare = SPARE_TEST_COPY;
    }
}

void copies_free(struct copies *copies)
{
    map_free(&copies->namesakes);
    map_free(&copies->bare);
    arena_free(&copies->arena);
}

const struct set_file *copies_find_with_probes(const struct copies *copies,
                                               const struct set_file *bare)
{
    const struct namesakes *namesakes = namesakes_of(copies, bare);
    const struct set_file *first = namesakes->with_probes;

    /* A test file is not taken for a copy that lost its probes: it may be a mock of that name. */
    if (!first || bare->is_test)
        return NULL;
    if (is_library_name(basename(bare->path)) || first->arch != bare->arch)
        return first;
    if (namesakes->with_probes_among_tests)
        return namesakes->with_probes_among_tests;
    return namesakes->with_probes_for_other_arch;
}

const struct set_file *copies_find_bare(const struct copies *copies, const struct set_file *file,
                                        const struct arch *arch)
{
    AUTO_FREE char *key = bare_key(file, arch);

    return name_get(&copies->bare, key);
}
