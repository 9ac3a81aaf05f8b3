#include "verify/baseline.h"

#include <json.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "scan/library.h"
#include "scan/listing.h"

#define JSON_FUNCTIONS(F)                                                                          \
    F(json_tokener_new)                                                                            \
    F(json_tokener_parse_ex)                                                                       \
    F(json_tokener_free)                                                                           \
    F(json_object_object_get_ex)                                                                   \
    F(json_object_is_type)                                                                         \
    F(json_object_get_string)                                                                      \
    F(json_object_get_boolean)                                                                     \
    F(json_object_get_int)                                                                         \
    F(json_object_array_length) F(json_object_array_get_idx) F(json_object_put)
LAZY_LIBRARY(lib, LIBJSON_SONAME, JSON_FUNCTIONS)

#define BLANKS " \t\r\n"
/* Sites may also come as an array, as from `jq -s`. */
#define SEPARATORS BLANKS "[,]"

enum {
    MAX_BASELINE_SIZE = 1 << 30,
    MAX_OBJECT_SIZE = 1 << 20,
};

const struct arch unstated_arch = {.name = "any", .stap_name = ""};

struct baseline_reader {
    struct set *set;
    struct scanned_file file; /* collects the sites of consecutive lines */
    struct binary *binary;
    struct map files; /* by package and path */
};

bool is_baseline(const char *path)
{
    struct stat status;
    char start[256];

    if (stat(path, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode))
        return S_ISFIFO(status.st_mode);

    FILE *file = fopen(path, "re");
    size_t size = file ? fread(start, 1, sizeof start - 1, file) : 0;
    if (file)
        fclose(file);
    start[size] = '\0';

    const char *text = start + text_bom_length(start, size);
    text += strspn(text, BLANKS);
    return *text == '{' || *text == '[';
}

/* Returns NULL if the member is absent or has another type. */
static json_object *member(json_object *object, const char *key, json_type type)
{
    json_object *value;

    if (!lib.json_object_object_get_ex(object, key, &value))
        return NULL;
    return lib.json_object_is_type(value, type) ? value : NULL;
}

static const char *text_member(json_object *object, const char *key)
{
    return lib.json_object_get_string(member(object, key, json_type_string));
}

static const char *copy(struct binary *binary, const char *text)
{
    return text ? arena_strdup(&binary->arena, text) : NULL;
}

/* A file may come up again, since parallel runs of `sdtkit list` interleave their lines. */
static void add_file(struct baseline_reader *reader)
{
    const struct location *location = &reader->file.location;
    const char *key = arena_printf(&reader->set->arena, "%s\n%s",
                                   location->package ? location->package : "", location->file);
    void **slot = name_slot(&reader->files, key);
    struct set_file *known = *slot;

    if (set_excludes(reader->set, location))
        return;
    if (!known) {
        *slot = set_add_file(reader->set, &reader->file);
        set_join_twins(reader->set, *slot);
        return;
    }
    VEC_EACH (binary, &reader->file.binaries)
        VEC_PUSH(&known->binaries, *binary);
    reader->file.binaries.count = 0;
}

static void end_file(struct baseline_reader *reader)
{
    if (reader->binary)
        add_file(reader);
    scanned_file_clear(&reader->file);
    reader->binary = NULL;
}

static struct binary *binary_for(struct baseline_reader *reader, json_object *object,
                                 const struct location *location, const struct arch *arch)
{
    struct binary *last = reader->binary;
    bool in_same_file = last && text_equal(last->location.package, location->package) &&
                        text_equal(last->location.file, location->file);

    if (in_same_file && last->arch == arch && text_equal(last->location.member, location->member))
        return last;
    if (!in_same_file)
        end_file(reader);

    struct binary *binary = reader->binary = binary_new(location, arch);
    json_object *linked = member(object, "linked", json_type_boolean);
    binary->is_object = linked && !lib.json_object_get_boolean(linked);
    binary->soname = copy(binary, text_member(object, "soname"));
    reader->file.kind = FILE_CODE;
    reader->file.location = binary->location;
    reader->file.path = reader->file.inner_path = binary->location.file;
    reader->file.arch = arch;
    VEC_PUSH(&reader->file.binaries, binary);
    return binary;
}

static bool read_argument(struct binary *binary, json_object *object, struct operand *operand,
                          struct argument *argument)
{
    const char *text = text_member(object, "operand"), *class = text_member(object, "class");
    json_object *size = member(object, "size", json_type_int);

    if (!size)
        return false;
    operand->size = lib.json_object_get_int(size);
    operand->is_signed = lib.json_object_get_boolean(member(object, "signed", json_type_boolean));
    operand->is_float = text && text_starts_with(text + strspn(text, "-0123456789"), "f@");
    if (text_equal(text_member(object, "kind"), operand_kind_name(OPERAND_CONSTANT)))
        operand->kind = OPERAND_CONSTANT;
    argument->name = copy(binary, text_member(object, "name"));
    argument->type = copy(binary, text_member(object, "type"));
    argument->kind = argument_kind_of_class(class);
    return true;
}

static bool read_site(struct baseline_reader *reader, json_object *object)
{
    struct location location = {text_member(object, "package"), text_member(object, "file"),
                                .member = text_member(object, "member")};
    const char *provider = text_member(object, "provider"), *name = text_member(object, "name");
    const struct arch *arch = arch_named(text_member(object, "arch"));
    json_object *arguments = member(object, "args", json_type_array);

    if (!provider || !name || !arguments)
        return false;
    if (!arch)
        arch = &unstated_arch;
    if (!location.file)
        location.file = "";

    struct binary *binary = binary_for(reader, object, &location, arch);
    size_t count = lib.json_object_array_length(arguments);
    struct probe *declaration = arena_alloc(&binary->arena, sizeof *declaration);
    bool is_dead = text_equal(text_member(object, "place"), site_place_name(SITE_DEAD));
    struct site site = {
        .provider = copy(binary, provider),
        .name = copy(binary, name),
        .full_name = arena_printf(&binary->arena, "%s:%s", provider, name),
        .operands = arena_alloc(&binary->arena, count * sizeof *site.operands),
        .operand_count = count,
        .declaration = declaration,
        .place = is_dead ? SITE_DEAD : SITE_ON_NOP,
    };

    declaration->argument_count = count;
    declaration->arguments = arena_alloc(&binary->arena, count * sizeof *declaration->arguments);
    for (size_t i = 0; i < count; i++) {
        struct argument *argument = &declaration->arguments[i];

        if (!read_argument(binary, lib.json_object_array_get_idx(arguments, i), &site.operands[i],
                           argument))
            return false;
        if (!argument->name || !argument->type)
            site.declaration = NULL;
    }
    VEC_PUSH(&binary->sites, site);
    return true;
}

static bool malformed(const char *path, const struct buf *text, size_t offset, const char *what,
                      struct error *error)
{
    unsigned line = 1;

    for (size_t i = 0; i < offset; i++)
        line += text->data[i] == '\n';
    error_at(error, path, line, 1, "%s", what);
    return error_hint(error, "write a baseline with 'sdtkit list --format=json'");
}

static bool read_sites(struct baseline_reader *reader, const char *path, const struct buf *text,
                       struct error *error)
{
    json_tokener *tokener = lib.json_tokener_new();
    size_t offset = text_bom_length(buf_text(text), text->length), count = 0;
    const char *fault = NULL;

    while (!fault && (offset += strspn(buf_text(text) + offset, SEPARATORS)) < text->length) {
        size_t size = text->length - offset;
        json_object *object = lib.json_tokener_parse_ex(
            tokener, text->data + offset, size < MAX_OBJECT_SIZE ? (int)size : MAX_OBJECT_SIZE);

        if (!object)
            fault = "truncated or malformed JSON";
        else if (!read_site(reader, object))
            fault = "this is not a site: it needs a provider, a name, and args with sizes";
        else
            offset += tokener->char_offset; /* json-c 0.13 has no function that returns this */
        lib.json_object_put(object);
        count++;
    }
    lib.json_tokener_free(tokener);
    end_file(reader);
    if (!count)
        fault = "the baseline is empty";
    return !fault || malformed(path, text, offset, fault, error);
}

void baseline_load(struct set *set, const char *path)
{
    struct baseline_reader reader = {.set = set};
    AUTO_BUF text = {0};
    AUTO_ERROR error = {0};

    if (!load_lib(&error) || !file_read(path, MAX_BASELINE_SIZE, &text, &error) ||
        !read_sites(&reader, path, &text, &error))
        findings_add_failure(set->findings, &(struct location){.file = path}, &error);
    map_free(&reader.files);
}
