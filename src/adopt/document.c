#include "adopt/document.h"

#include <string.h>

#include "base/file.h"

enum {
    MAX_FILE_SIZE = 16 << 20,
};

static void split_lines(struct document *document, const char *text)
{
    size_t crlf_count = 0;

    for (unsigned number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        const char *end = text[length] ? "\n" : "";

        if (*end && length > 0 && text[length - 1] == '\r') {
            end = "\r\n";
            length--;
            crlf_count++;
        }
        VEC_PUSH(&document->lines,
                 (struct line){arena_strndup(document->arena, text, length), end, number});
        text += length + strlen(end);
    }
    if (2 * crlf_count > document->lines.count)
        document->line_end = "\r\n";
}

bool document_read(struct document *document, struct arena *arena, const char *path,
                   struct error *error)
{
    AUTO_BUF content = {0};

    *document =
        (struct document){.arena = arena, .path = path, .byte_order_mark = "", .line_end = "\n"};
    if (!path_exists(path))
        return true;
    if (!file_read(path, MAX_FILE_SIZE, &content, error))
        return false;
    if (strlen(buf_text(&content)) != content.length)
        return error_set(error, path, "not a text file: it has a NUL byte, as UTF-16 would");
    if (strchr(buf_text(&content), '\r') && !strchr(buf_text(&content), '\n'))
        return error_set(error, path, "its lines end in CR alone; save it with LF line ends");
    document->original = arena_strdup(arena, buf_text(&content));
    document->byte_order_mark = arena_strndup(arena, document->original,
                                              text_bom_length(document->original, content.length));
    split_lines(document, document->original + strlen(document->byte_order_mark));
    return true;
}

size_t document_insert(struct document *document, size_t index, const char *text)
{
    size_t count = 0;

    if (index > 0 && !*document->lines.items[index - 1].end)
        document->lines.items[index - 1].end = document->line_end;
    for (; *text; count++, index++) {
        size_t length = strcspn(text, "\n");
        struct line line = {arena_strndup(document->arena, text, length), document->line_end, 0};

        VEC_INSERT(&document->lines, index, line);
        text += length + (text[length] != '\0');
    }
    return count;
}

size_t document_insert_paragraph(struct document *document, size_t index, const char *text)
{
    const struct line *lines = document->lines.items;
    bool text_above = index > 0 && !text_is_blank(lines[index - 1].text);
    bool text_below = index < document->lines.count && !text_is_blank(lines[index].text);

    return document_insert(document, index,
                           arena_printf(document->arena, "%s%s%s", text_above ? "\n" : "", text,
                                        text_below ? "\n" : ""));
}

void document_remove(struct document *document, size_t index)
{
    document->lines.count--;
    memmove(&document->lines.items[index], &document->lines.items[index + 1],
            (document->lines.count - index) * sizeof(struct line));
}

void document_splice(struct document *document, size_t index, size_t column, const char *text)
{
    struct line *line = &document->lines.items[index];

    line->text = arena_printf(document->arena, "%.*s%s%s", (int)column, line->text, text,
                              line->text + column);
}

void document_set(struct document *document, const char *text)
{
    if (strcmp(text_replace(document->arena, document_text(document), "\r\n", "\n"), text) != 0) {
        document->lines.count = 0;
        document->byte_order_mark = "";
        document_insert(document, 0, text);
    }
}

void document_describe(struct document *document, const char *summary)
{
    words_add(document->arena, &document->summary, summary);
}

size_t document_find(const struct document *document, const char *pattern)
{
    return document_find_from(document, 0, pattern);
}

size_t document_find_from(const struct document *document, size_t index, const char *pattern)
{
    while (index < document->lines.count &&
           !text_matches(document->lines.items[index].text, pattern))
        index++;
    return index;
}

bool document_has(const struct document *document, const char *pattern)
{
    return document_find(document, pattern) < document->lines.count;
}

const char *document_line(const struct document *document, size_t index)
{
    return index < document->lines.count ? document->lines.items[index].text : "";
}

char *document_text(const struct document *document)
{
    AUTO_BUF text = {0};

    buf_puts(&text, document->byte_order_mark);
    VEC_EACH (line, &document->lines) {
        buf_puts(&text, line->text);
        buf_puts(&text, line->end);
    }
    return arena_strdup(document->arena, buf_text(&text));
}

bool document_is_changed(const struct document *document)
{
    return strcmp(document->original ? document->original : "", document_text(document)) != 0;
}

void document_free(struct document *document)
{
    VEC_FREE(&document->lines);
}
