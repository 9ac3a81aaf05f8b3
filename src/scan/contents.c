#include "scan/contents.h"

#include <string.h>

#include "base/text.h"
#include "scan/ar.h"

struct code_reader {
    struct scanned_file *file;
    char *bytes;
    struct binary_options options;
};

/* Some builds ship an unstripped copy as the debug file. Only its path tells it from a binary. */
static bool is_debug_file_name(const char *path)
{
    return strstr(path, "/lib/debug/") || strstr(path, "/.debug/") ||
           text_ends_with(path, ".debug") || text_ends_with(path, ".dbg");
}

struct binary_options contents_options(struct scanned_file *file, bool thorough)
{
    return (struct binary_options){
        thorough, .named_as_debug_file = !file->is_argument && is_debug_file_name(file->inner_path),
        .arch = &file->arch};
}

bool contents_check_entries(size_t count, struct error *error)
{
    return count <= MAX_PROBE_ENTRIES ||
           error_set(error, NULL, "has more sites and arguments than the limit of %d",
                     MAX_PROBE_ENTRIES);
}

static bool read_elf(void *context, const char *member, size_t offset, size_t size,
                     struct error *error)
{
    struct code_reader *reader = context;
    struct location location = reader->file->location;
    struct binary *binary;

    if (format_sniff(reader->bytes + offset, size) != FORMAT_ELF)
        return true;
    location.member = member;

    enum binary_result result =
        binary_read(reader->bytes + offset, size, &location, reader->options, &binary, error);
    if (result == BINARY_MALFORMED && member)
        return error_set(error, NULL, "member %s: %s", member, error->message);
    if (result == BINARY_MALFORMED)
        return false;
    if (result == BINARY_DEBUG_FILE && !member)
        reader->file->kind = FILE_DEBUG;
    if (binary) {
        VEC_PUSH(&reader->file->binaries, binary);
        reader->file->entry_count += binary->entry_count;
    }
    return contents_check_entries(reader->file->entry_count, error);
}

bool contents_read_code(struct scanned_file *file, char *bytes, size_t size,
                        struct binary_options options, struct error *error)
{
    struct code_reader reader = {file, bytes, options};

    file->kind = FILE_CODE;
    if (format_sniff(bytes, size) == FORMAT_ELF)
        return read_elf(&reader, NULL, 0, size, error);
    reader.options.fd = NULL;
    return ar_each_member(bytes, size, read_elf, &reader, error);
}
