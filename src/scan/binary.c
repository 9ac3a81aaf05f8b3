#include "scan/binary.h"

#include <string.h>

#include "scan/notes.h"
#include "scan/semaphore.h"

/* Splitting off the debugging information keeps the section table, and empties the code. */
static bool is_debug_file(const struct image *image, bool named_as_one)
{
    bool has_emptied_code = false;

    if (named_as_one && image_section(image, ".debug_info"))
        return true;
    VEC_EACH (section, &image->sections) {
        if (section_has_code(section) && section->header.sh_size > 0)
            return false;
        if (section->header.sh_flags & SHF_EXECINSTR && section->header.sh_type == SHT_NOBITS)
            has_emptied_code = true;
    }
    return has_emptied_code;
}

bool binary_concerns_probes(const struct image *image)
{
    if (image->type == ET_CORE)
        return false;
    return image_section(image, SITE_NOTE_SECTION) || image_section(image, MODEL_NOTE_SECTION) ||
           image_section(image, BASE_SECTION) || image_section(image, SEMAPHORE_SECTION);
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
