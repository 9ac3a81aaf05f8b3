#include "scan/contents.h"

#include <ar.h>
#include <libelf.h>
#include <string.h>

#include "base/text.h"

enum format format_sniff(const char *bytes, size_t size)
{
    static const struct {
        const char *magic;
        enum format format;
    } formats[] = {
        {ELFMAG, FORMAT_ELF},          {ARMAG "debian-binary", FORMAT_DEB}, {ARMAG, FORMAT_AR},
        {"!<thin>\n", FORMAT_THIN_AR}, {"\xed\xab\xee\xdb", FORMAT_RPM},
    };

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        size_t length = strlen(formats[i].magic);

        if (size >= length && !memcmp(bytes, formats[i].magic, length))
            return formats[i].format;
    }
    return FORMAT_OTHER;
}

bool is_script_name(const char *path)
{
    return text_ends_with(path, ".stp") || text_ends_with(path, ".stpm");
}

/* CAD models are named *.stp too. */
bool is_script(const char *path, const char *start, size_t size)
{
    static const char model[] = "ISO-10303";

    return is_script_name(path) && !(size >= strlen(model) && !memcmp(start, model, strlen(model)));
}

/* libelf shortens a member that is cut off, so its size is taken from the header itself. */
static size_t stated_size(const char *member)
{
    const struct ar_hdr *header = (const struct ar_hdr *)member - 1;
    char digits[sizeof header->ar_size + 1] = {0};

    return strtoull(memcpy(digits, header->ar_size, sizeof header->ar_size), NULL, 10);
}

bool ar_each_member(char *bytes, size_t size,
                    bool (*visit)(void *context, const char *name, size_t offset, size_t size,
                                  struct error *error),
                    void *context, struct error *error)
{
    size_t end = SARMAG;
    bool ok = true;

    elf_version(EV_CURRENT);

    Elf *archive = elf_memory(bytes, size), *member;
    for (Elf_Cmd command = ELF_C_READ_MMAP;
         ok && archive && end + 1 < size && (member = elf_begin(-1, command, archive));) {
        const Elf_Arhdr *header = elf_getarhdr(member);
        size_t offset = elf_getbase(member);

        if (header && offset > end && offset <= size &&
            stated_size(bytes + offset) <= size - offset) {
            end = offset + stated_size(bytes + offset);
            ok = visit(context, header->ar_name, offset, end - offset, error);
            command = elf_next(member);
        } else {
            command = ELF_C_NULL;
        }
        elf_end(member);
    }
    elf_end(archive);
    /* libelf ends the same way at damage as at the end. Members are padded to an even size. */
    return ok && (end + 1 >= size ||
                  error_set(error, NULL, "truncated or corrupt archive after byte %zu", end));
}

struct code_reader {
    struct scanned_file *file;
    char *bytes;
    struct binary_options options;
};

/* `objcopy --only-keep-debug` is not the only way: a plain copy serves as a debug file too. */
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
    if (result == BINARY_MALFORMED)
        return member && error_set(error, NULL, "member %s: %s", member, error->message);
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

void scanner_deliver(struct scanner *scanner, struct scanned_file *file)
{
    if (file->binaries.count)
        progress_hide(&scanner->progress);
    VEC_EACH (binary, &file->binaries) {
        AUTO_ERROR error = {0};

        if ((*binary)->note_damage && !scanner->thorough) {
            error_set(&error, NULL, "%s", (*binary)->note_damage);
            scanner_fail(scanner, &(*binary)->location, &error);
        }
    }
    scanner->visit(scanner->context, file);
    scanned_file_clear(file);
    scanner->progress.files++;
}

void scanner_fail(struct scanner *scanner, const struct location *location,
                  const struct error *error)
{
    progress_hide(&scanner->progress);
    scanner->fail(scanner->context, location, error);
}

void scanned_file_clear(struct scanned_file *file)
{
    VEC_EACH (binary, &file->binaries)
        binary_free(*binary);
    VEC_FREE(&file->binaries);
    buf_free(&file->script);
}
