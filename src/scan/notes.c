#include "scan/notes.h"

#include <stdarg.h>
#include <string.h>

#include "scan/declarations.h"
#include "scan/marker-formats.h"
#include "scan/site-place.h"

enum {
    SITE_NOTE_TYPE = 3,
    MAX_NOTE_PADDING = 3,
};

struct note_reader {
    struct binary *binary;
    const struct image *image;
    const struct section *base; /* or NULL */
    struct note_section notes;  /* the section that is being read */
    struct map formats;
};

PRINTF_LIKE(2) static void record_damage(struct note_reader *reader, const char *format, ...)
{
    va_list arguments;

    if (reader->binary->note_damage)
        return;
    va_start(arguments, format);
    reader->binary->note_damage = arena_vprintf(&reader->binary->arena, format, arguments);
    va_end(arguments);
}

struct site_strings {
    const char *provider, *name, *arguments;
    bool is_padded;
};

/* `text` is what follows the three addresses of a site's note. Returns false if it is malformed. */
static bool split_strings(const char *text, size_t size, struct site_strings *strings)
{
    const char **const fields[] = {&strings->provider, &strings->name, &strings->arguments};
    size_t at = 0;

    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (!memchr(text + at, '\0', size - at))
            return false;
        *fields[i] = text + at;
        at += strlen(text + at) + 1;
    }
    strings->is_padded = at < size;
    /* More than padding after the strings means that a wrong size has swallowed the next note. */
    while (at < size && !text[at])
        at++;
    return *strings->name && size - at <= MAX_NOTE_PADDING;
}

/* Returns false if the note is malformed, or takes the binary over MAX_PROBE_ENTRIES. */
static bool read_site(struct note_reader *reader, const struct note *note)
{
    struct binary *binary = reader->binary;
    const struct note_section *notes = &reader->notes;
    size_t word = binary->arch->pointer_size, start = note->descriptor;
    struct site_strings strings;

    if (note->size < 3 * word)
        return false;
    if (!split_strings((const char *)note_section_bytes(notes, start + 3 * word),
                       note->size - 3 * word, &strings))
        return false;
    /* An operand and the space after it take at least two bytes. */
    if (binary->entry_count + strlen(strings.arguments) / 2 >= MAX_PROBE_ENTRIES) {
        binary->entry_count = MAX_PROBE_ENTRIES + 1;
        return false;
    }

    struct note_address address = note_section_address(notes, start);
    struct note_address semaphore = note_section_address(notes, start + 2 * word);
    struct site site = {
        .provider = arena_strdup(&binary->arena, strings.provider),
        .name = arena_strdup(&binary->arena, strings.name),
        .full_name = arena_printf(&binary->arena, "%s:%s", strings.provider, strings.name),
        .address = address.value,
        .base = note_section_address(notes, start + word).value,
        .semaphore = semaphore.value,
        .arguments = arena_strdup(&binary->arena, strings.arguments),
        .is_padded = strings.is_padded,
    };

    site.operand_count =
        operands_parse(site.arguments, binary->arch->family, &binary->arena, &site.operands);
    if (binary->is_object)
        site_place_in_object(&site, binary, reader->image, &address, &semaphore);
    else
        site_place_in_linked_file(&site, binary, reader->image, reader->base);
    if (site.is_sled)
        VEC_PUSH(&binary->sleds, site);
    else
        VEC_PUSH(&binary->sites, site);
    binary->entry_count += 1 + site.operand_count;
    return true;
}

static void read_build_id(struct binary *binary, const unsigned char *bytes, size_t size)
{
    AUTO_BUF text = {0};

    for (size_t i = 0; i < size; i++)
        buf_printf(&text, "%02x", bytes[i]);
    binary->build_id = arena_strdup(&binary->arena, buf_text(&text));
}

/* A stale object brings its own note, and of two declarations of a probe only the first is kept. */
static void compare_with_earlier_notes(struct note_reader *reader, const struct note *note)
{
    struct binary *binary = reader->binary;
    AUTO_MODEL later = {0};
    AUTO_ERROR error = {0};

    model_decode_note(&later, binary->label, note->type,
                      note_section_bytes(&reader->notes, note->descriptor), note->size, &error);
    VEC_EACH (each, &later.probes) {
        const struct probe *probe = *each;
        const struct probe *earlier = model_find(&binary->declared, probe->provider, probe->name);

        for (size_t i = 0; earlier && i < earlier->argument_count; i++)
            if (argument_position(earlier, i, probe) != i)
                binary->swapped_probe = earlier->full_name;
    }
}

static void read_declarations(struct note_reader *reader, const struct note *note)
{
    struct binary *binary = reader->binary;
    AUTO_ERROR error = {0};

    if (binary->declared.probes.count)
        compare_with_earlier_notes(reader, note);
    if (model_decode_note(&binary->declared, binary->label, note->type,
                          note_section_bytes(&reader->notes, note->descriptor), note->size,
                          &error) == NOTE_MALFORMED)
        record_damage(reader, "%s", error.message);
}

/* For SITE_NOTE_SECTION. Returns false if the notes from here on cannot be trusted. */
static bool read_site_note(struct note_reader *reader, const struct note *note, size_t offset)
{
    /* A linker may pad the section with zeros, which read as empty notes. */
    if (note->owner_size == 0)
        return note->size == 0 && note->type == 0;
    if (note_is_owned_by(note, "stapsdt") && note->type == SITE_NOTE_TYPE)
        return read_site(reader, note);
    record_damage(reader, "the note at offset %#zx of %s is not a version 3 probe", offset,
                  SITE_NOTE_SECTION);
    return true;
}

static void read_other_note(struct note_reader *reader, const struct note *note)
{
    const unsigned char *descriptor = note_section_bytes(&reader->notes, note->descriptor);
    struct binary *binary = reader->binary;

    if (note_is_owned_by(note, MODEL_NOTE_OWNER))
        read_declarations(reader, note);
    else if (note_is_owned_by(note, FORMAT_NOTE_OWNER) && note->type == FORMAT_NOTE_TYPE)
        formats_add_note(&reader->formats, &binary->arena, (const char *)descriptor, note->size);
    else if (note_is_owned_by(note, ELF_NOTE_GNU) && note->type == NT_GNU_BUILD_ID)
        read_build_id(binary, descriptor, note->size);
}

static void read_section(struct note_reader *reader, const struct section *section)
{
    bool holds_sites = !strcmp(section->name, SITE_NOTE_SECTION);
    bool is_for_probes = holds_sites || !strcmp(section->name, MODEL_NOTE_SECTION);
    bool is_readable =
        section->header.sh_type == SHT_NOTE && !(section->header.sh_flags & SHF_COMPRESSED);
    size_t offset = 0;
    struct note note;

    reader->notes = note_section_open(reader->image, section, is_for_probes);
    for (; is_readable && note_section_read(&reader->notes, offset, &note); offset = note.next) {
        if (!holds_sites)
            read_other_note(reader, &note);
        else if (!read_site_note(reader, &note, offset))
            break;
    }
    note_section_close(&reader->notes);
    if (is_for_probes && offset < section->header.sh_size)
        record_damage(reader, "the note at offset %#zx of %s is cut short or malformed", offset,
                      section->name);
}

void notes_read(struct binary *binary, const struct image *image)
{
    struct note_reader reader = {binary, image, .base = image_section(image, BASE_SECTION)};
    uint64_t total = 0; /* sections that overlap could make us read the same bytes many times */

    VEC_EACH (section, &image->sections) {
        if (section->header.sh_type != SHT_NOTE && strcmp(section->name, SITE_NOTE_SECTION) != 0)
            continue;
        total += section->header.sh_size;
        total += section->relocations ? section->relocations->header.sh_size : 0;
        if (total > image->size) {
            record_damage(&reader, "its note sections overlap");
            break;
        }
        read_section(&reader, section);
    }
    VEC_EACH (site, &binary->sites) {
        site->declaration = model_find(&binary->declared, site->provider, site->name);
        site->format = formats_find(&reader.formats, site->full_name);
    }
    map_free(&reader.formats);
}
