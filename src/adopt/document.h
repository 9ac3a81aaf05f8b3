/* A text file as lines that can be edited without disturbing the others. */
#pragma once

#include "adopt/text.h"
#include "base/error.h"

struct line {
    const char *text;
    const char *end; /* "\n" or "\r\n"; "" on a last line that has none */
    unsigned number; /* in the file as it was read; 0 on a new line */
};

struct document {
    struct arena *arena;
    const char *path;
    const char *original; /* NULL for a new file */
    const char *byte_order_mark;
    const char *line_end; /* for new lines: the one that most lines have */
    VEC(struct line) lines;
    bool is_outside;        /* a link puts it outside the project */
    bool must_be_committed; /* the build needs it, so git must not ignore it */
    struct words summary;   /* what changed, in a few words each */
};

/* A file that does not exist gives an empty document. */
bool document_read(struct document *document, struct arena *arena, const char *path,
                   struct error *error);
void document_free(struct document *document);

/* Inserts lines, each ended by \n in `text`, before the line at `index`. Returns their count. */
size_t document_insert(struct document *document, size_t index, const char *text);
/* As document_insert(), with a blank line on each side where there is none yet. */
size_t document_insert_paragraph(struct document *document, size_t index, const char *text);
void document_remove(struct document *document, size_t index);
/* Inserts text, which has no line end, into a line. */
void document_splice(struct document *document, size_t index, size_t column, const char *text);
/* Replaces all lines, unless only their ends would change. */
void document_set(struct document *document, const char *text);
void document_describe(struct document *document, const char *summary);

/* The index of the first line that matches the regular expression, or the count of lines. */
size_t document_find(const struct document *document, const char *pattern);
size_t document_find_from(const struct document *document, size_t index, const char *pattern);
bool document_has(const struct document *document, const char *pattern);
/* The text of a line; "" past either end of the file. */
const char *document_line(const struct document *document, size_t index);
/* The bytes that the file will hold. */
NEVER_NULL char *document_text(const struct document *document);
bool document_is_changed(const struct document *document);
