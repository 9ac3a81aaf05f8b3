#include "scan/listing.h"

#include <inttypes.h>
#include <limits.h>

#include "base/json.h"
#include "base/order.h"
#include "base/printable.h"
#include "base/text.h"
#include "scan/implied-arguments.h"

enum {
    MAX_NAME_COLUMN = 60,
};

const char *site_place_name(enum site_place place)
{
    static const char *const names[] = {
        [SITE_ON_NOP] = "nop",
        [SITE_NOT_ON_NOP] = "not-nop",
        [SITE_OUTSIDE_CODE] = "outside-code",
        [SITE_DEAD] = "dead",
    };

    return names[place];
}

static const char *const class_names[] = {
    [ARGUMENT_UNKNOWN] = "unknown", [ARGUMENT_INTEGER] = "integer", [ARGUMENT_STRING] = "string",
    [ARGUMENT_POINTER] = "pointer", [ARGUMENT_FLOAT] = "float",
};

const char *argument_class(const struct argument *argument)
{
    return class_names[argument->kind];
}

enum argument_kind argument_kind_of_class(const char *class)
{
    for (enum argument_kind kind = 0; kind < COUNT_OF(class_names); kind++)
        if (text_equal(class, class_names[kind]))
            return kind;
    return ARGUMENT_UNKNOWN;
}

/* Writes of whole lines and at most PIPE_BUF bytes do not mix with those of a parallel run. */
static void write_lines(struct listing *listing)
{
    const char *next = buf_text(&listing->pending), *end = next + listing->pending.length;

    while (next < end) {
        size_t left = end - next;
        const char *newline = memrchr(next, '\n', left < PIPE_BUF ? left : PIPE_BUF);

        /* A longer line is written by itself. */
        if (!newline)
            newline = rawmemchr(next, '\n');
        fwrite(next, 1, newline + 1 - next, listing->stream);
        fflush(listing->stream);
        next = newline + 1;
    }
    buf_truncate(&listing->pending, 0);
}

/* name=OPERAND, or (TYPE)name=OPERAND */
static void put_table_argument(struct buf *out, const struct listing *listing,
                               const struct site *site, size_t index)
{
    struct argument argument = site_implied_argument(site, index);

    buf_putc(out, ' ');
    if (listing->shows_types)
        buf_printf(out, "(%s)", argument.type);
    if (argument.name && (listing->shows_types || site_declared_argument(site, index))) {
        buf_put_printable(out, argument.name);
        buf_putc(out, '=');
    }
    buf_put_printable(out, site->operands[index].text);
}

static void put_table_row(struct buf *out, const struct listing *listing, const struct site *site,
                          int name_width)
{
    size_t start = out->length;
    char semaphore[sizeof "0x0123456789abcdef"] = "-";

    buf_puts(out, "  ");
    buf_put_printable(out, site->full_name);
    while (out->length < start + 2 + name_width)
        buf_putc(out, ' ');
    if (site->semaphore_place != SEMAPHORE_NONE)
        snprintf(semaphore, sizeof semaphore, "0x%08" PRIx64, site->semaphore);
    buf_printf(out, "  0x%08" PRIx64 "  %-10s ", site->address, semaphore);
    for (size_t i = 0; i < site->operand_count; i++)
        put_table_argument(out, listing, site, i);
    if (listing->shows_lines && site->source_file) {
        buf_puts(out, " at ");
        buf_put_printable(out, site->source_file);
        buf_printf(out, ":%u", site->source_line);
    }
    if (site->place != SITE_ON_NOP)
        buf_printf(out, " (%s)", site_place_name(site->place));
    buf_trim_end(out, start, " ");
    buf_putc(out, '\n');
}

static void put_table(struct buf *out, const struct listing *listing, const struct binary *binary)
{
    int name_width = (int)strlen("PROBE");

    VEC_EACH (site, &binary->sites) {
        int width = (int)strnlen(site->full_name, MAX_NAME_COLUMN);

        name_width = width > name_width ? width : name_width;
    }
    buf_put_printable(out, binary->label);
    buf_printf(out, " (%s): %zu site%s\n  %-*s  ADDRESS     SEMAPHORE   ARGUMENTS\n",
               binary->arch->name, binary->sites.count, text_plural(binary->sites.count),
               name_width, "PROBE");
    VEC_EACH (site, &binary->sites)
        put_table_row(out, listing, site, name_width);
}

static void put_json_argument(struct json *json, const struct listing *listing,
                              const struct site *site, size_t index)
{
    const struct operand *operand = &site->operands[index];
    const struct argument *argument = site_declared_argument(site, index);

    json_open(json, NULL, '{');
    json_string(json, "operand", operand->text);
    json_string(json, "kind", operand_kind_name(operand->kind));
    json_number(json, "size", operand->size);
    json_boolean(json, "signed", operand->is_signed);
    if (argument) {
        json_string(json, "name", argument->name);
        json_string(json, "type", argument->type);
        json_string(json, "class", argument_class(argument));
    } else if (listing->shows_types) {
        /* These have keys of their own, so that diff does not take them for a declaration. */
        struct argument implied = site_implied_argument(site, index);

        json_optional(json, "variable", implied.name);
        json_string(json, "implied_type", implied.type);
    }
    json_close(json, '}');
}

static void put_json(struct buf *out, const struct listing *listing, const struct binary *binary,
                     const struct site *site)
{
    struct json json = {.out = out};

    json_open(&json, NULL, '{');
    json_optional(&json, "package", binary->location.package);
    json_string(&json, "file", binary->location.file);
    json_optional(&json, "member", binary->location.member);
    json_optional(&json, "soname", binary->soname);
    json_string(&json, "arch", binary->arch->name);
    json_boolean(&json, "linked", !binary->is_object);
    json_string(&json, "provider", site->provider);
    json_string(&json, "name", site->name);
    json_number(&json, "address", site->address);
    json_number(&json, "base", site->base);
    json_number(&json, "semaphore", site->semaphore);
    json_string(&json, "place", site_place_name(site->place));
    if (listing->shows_lines && site->source_file) {
        json_string(&json, "source", site->source_file);
        json_number(&json, "line", site->source_line);
    }
    json_open(&json, "args", '[');
    for (size_t i = 0; i < site->operand_count; i++)
        put_json_argument(&json, listing, site, i);
    json_close(&json, ']');
    json_close(&json, '}');
}

struct mark {
    const char *name;
    size_t argument_count;
};

static int compare_marks(const void *left, const void *right)
{
    const struct mark *a = left, *b = right;
    int order = strcmp(a->name, b->name);

    return order ? order : compare_numbers(a->argument_count, b->argument_count);
}

static void put_stap_string(struct buf *out, const char *text)
{
    AUTO_BUF quoted = {0};

    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buf_putc(&quoted, '\\');
        buf_putc(&quoted, *text);
    }
    buf_put_printable(out, buf_text(&quoted));
}

/* stap merges the sites of a name across providers, and shows the arguments that all have. */
static void put_stap(struct buf *out, const struct scanned_file *file)
{
    VEC(struct mark) marks = {0};

    VEC_EACH (binary, &file->binaries)
        VEC_EACH (site, &(*binary)->sites)
            VEC_PUSH(&marks, (struct mark){site->name, site->operand_count});
    VEC_SORT(&marks, compare_marks);
    VEC_EACH (mark, &marks) {
        if (mark > marks.items && !strcmp(mark->name, mark[-1].name))
            continue;
        buf_puts(out, "process(\"");
        put_stap_string(out, file->path);
        buf_puts(out, "\").mark(\"");
        put_stap_string(out, mark->name);
        buf_puts(out, "\")");
        for (size_t i = 1; i <= mark->argument_count; i++)
            buf_printf(out, " $arg%zu:long", i);
        buf_putc(out, '\n');
    }
    VEC_FREE(&marks);
}

/* A listed name should be one that a tracer can attach to, so dead sites are left out. */
static void keep_name(struct listing *listing, const struct site *site)
{
    size_t length = strlen(site->full_name);

    if (site->place == SITE_DEAD || map_get(&listing->seen_names, site->full_name, length))
        return;

    char *name = arena_strdup(&listing->arena, site->full_name);
    *map_slot(&listing->seen_names, name, length) = name;
    VEC_PUSH(&listing->names, name);
}

static void add_binary(struct listing *listing, const struct binary *binary)
{
    listing->site_count += binary->sites.count;
    if (listing->format == LISTING_TABLE && binary->sites.count)
        put_table(&listing->pending, listing, binary);
    VEC_EACH (site, &binary->sites) {
        if (listing->format == LISTING_JSON)
            put_json(&listing->pending, listing, binary, site);
        else if (listing->format == LISTING_NAMES)
            keep_name(listing, site);
        if (listing->pending.length > 16 * PIPE_BUF)
            write_lines(listing);
    }
}

void listing_add(struct listing *listing, const struct scanned_file *file)
{
    VEC_EACH (binary, &file->binaries)
        add_binary(listing, *binary);
    if (listing->format == LISTING_STAP)
        put_stap(&listing->pending, file);
    write_lines(listing);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void listing_finish(struct listing *listing)
{
    VEC_SORT(&listing->names, compare_names);
    VEC_EACH (name, &listing->names) {
        buf_put_printable(&listing->pending, *name);
        buf_putc(&listing->pending, '\n');
    }
    write_lines(listing);
    buf_free(&listing->pending);
    map_free(&listing->seen_names);
    VEC_FREE(&listing->names);
    arena_free(&listing->arena);
}
