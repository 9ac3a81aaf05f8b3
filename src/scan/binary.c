#include "scan/binary.h"

#include <fnmatch.h>
#include <string.h>

#include "scan/notes.h"
#include "scan/semaphore.h"

static const struct toolchain_library {
    const char *provider;
    const char *files; /* a pattern, with fnmatch's extensions */
} toolchain[] = {
    {"libstdcxx", "lib@(std|sup)c++.@(a|so*)"},
    {"libgcc", "libgcc@(_s.so*|_eh.a)"},
    {"libc", "libc@(.a|.so*|-2*.so)"},
    {"libm", "libm@(.a|.so*|-2*)"},
    {"libpthread", "libpthread@(.a|.so*|-2*.so)"},
    {"rtld", "ld@(|64|-*).so*"},
};

static const struct toolchain_library *find_toolchain_library(const char *provider)
{
    for (size_t i = 0; i < COUNT_OF(toolchain); i++)
        if (!strcmp(provider, toolchain[i].provider))
            return &toolchain[i];
    return NULL;
}

bool provider_is_toolchain(const char *provider)
{
    return find_toolchain_library(provider) != NULL;
}

bool binary_defines_provider(const struct binary *binary, const char *provider)
{
    const struct toolchain_library *library = find_toolchain_library(provider);
    const char *name = binary->soname ? binary->soname : basename(binary->location.file);

    return library && fnmatch(library->files, name, FNM_EXTMATCH) == 0;
}

/* Splitting off the debugging information keeps the section table, and empties the code. */
static bool is_debug_file(const struct image *image, bool named_as_one)
{
    bool lacks_code = false;

    if (named_as_one && image_section(image, ".debug_info"))
        return true;
    VEC_EACH (section, &image->sections) {
        if (section_has_code(section) && section->header.sh_size > 0)
            return false;
        lacks_code |=
            section->header.sh_flags & SHF_EXECINSTR && section->header.sh_type == SHT_NOBITS;
    }
    return lacks_code;
}

bool binary_concerns_probes(const struct image *image)
{
    return image->type != ET_CORE &&
           (image_section(image, SITE_NOTE_SECTION) || image_section(image, MODEL_NOTE_SECTION) ||
            image_section(image, BASE_SECTION) || image_section(image, SEMAPHORE_SECTION));
}

static const char *read_soname(const struct image *image, struct arena *arena)
{
    const struct section *section = image_section(image, ".dynamic");
    Elf_Data *data = section ? elf_getdata(section->handle, NULL) : NULL;
    GElf_Dyn entry;

    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag == DT_SONAME) {
            const char *name = elf_strptr(image->elf, section->header.sh_link, entry.d_un.d_val);

            return name ? arena_strdup(arena, name) : NULL;
        }
    }
    return NULL;
}

/* GNU ld leaves no mark. lld and mold leave theirs in .comment, which stripping may remove. */
static bool is_linked_by_gnu_ld(const struct image *image)
{
    const struct section *comment = image_section(image, ".comment");

    if (!comment || comment->header.sh_type == SHT_NOBITS || !comment->header.sh_size ||
        image_section(image, ".note.gnu.gold-version"))
        return false;

    const unsigned char *text = image->bytes + comment->header.sh_offset;
    size_t size = comment->header.sh_size;
    return !memmem(text, size, "LLD", strlen("LLD")) && !memmem(text, size, "mold", strlen("mold"));
}

struct binary *binary_new(const struct location *location, const struct arch *arch)
{
    struct binary *binary = xcalloc(1, sizeof *binary);

    binary->location = location_copy(location, &binary->arena);
    binary->label = location_label(location, &binary->arena);
    binary->arch = arch;
    return binary;
}

static struct binary *read_facts(const struct image *image, const struct location *location,
                                 bool thorough)
{
    struct binary *binary = binary_new(location, image->arch);

    binary->is_object = image->type == ET_REL;
    binary->has_base = image_section(image, BASE_SECTION) != NULL;
    binary->has_semaphore_section = image_section(image, SEMAPHORE_SECTION) != NULL;
    binary->soname = read_soname(image, &binary->arena);
    notes_read(binary, image);
    if (thorough) {
        binary->is_linked_by_gnu_ld = is_linked_by_gnu_ld(image);
        semaphores_survey(binary, image);
    }
    return binary;
}

enum binary_result binary_read(char *bytes, size_t size, const struct location *location,
                               struct binary_options options, struct binary **binary,
                               struct error *error)
{
    AUTO_IMAGE image = {0};

    *binary = NULL;
    if (!image_open(&image, bytes, size, error))
        return BINARY_MALFORMED;
    image.fd = options.fd;
    if (options.arch)
        *options.arch = image.arch;
    if (is_debug_file(&image, options.named_as_debug_file))
        return BINARY_DEBUG_FILE;
    if (!binary_concerns_probes(&image))
        return BINARY_READ;
    if (!image_index(&image, error))
        return BINARY_MALFORMED;
    *binary = read_facts(&image, location, options.thorough);
    return BINARY_READ;
}

bool binary_is_plain(int fd, size_t size, struct binary_options options)
{
    AUTO_IMAGE image = {0};
    AUTO_ERROR error = {0};

    if (!image_peek(&image, fd, size, &error))
        return false;
    if (options.arch)
        *options.arch = image.arch;
    return !binary_concerns_probes(&image) && !is_debug_file(&image, options.named_as_debug_file);
}

void binary_free(struct binary *binary)
{
    if (!binary)
        return;
    VEC_FREE(&binary->sites);
    VEC_FREE(&binary->gates);
    VEC_FREE(&binary->semaphore_symbols);
    VEC_FREE(&binary->unnamed_semaphores);
    model_free(&binary->declared);
    arena_free(&binary->arena);
    free(binary);
}
