#include "analyse/report/text-table.h"

#include <string.h>

#include "base/printable.h"
#include "trace/text/numbers.h"

enum {
    /* A longer cell overflows its column, so that one long name does not widen every row. */
    MAX_COLUMN_WIDTH = 60,
    BAR_WIDTH = 30,
};

void table_start(struct table *table, const char *const *headings)
{
    *table = (struct table){0};
    for (; *headings; headings++, table->column_count++)
        VEC_PUSH(&table->cells, *headings);
}

void table_add(struct table *table, const char *format, ...)
{
    AUTO_BUF text = {0};
    AUTO_BUF printable = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    buf_put_printable(&printable, buf_text(&text));
    VEC_PUSH(&table->cells, arena_strdup(&table->arena, buf_text(&printable)));
}

void table_add_duration(struct table *table, double nanoseconds)
{
    AUTO_BUF text = {0};

    buf_put_duration(&text, nanoseconds);
    table_add(table, "%s", text.data);
}

void table_add_bar(struct table *table, double share)
{
    size_t length = (size_t)(share * BAR_WIDTH + 0.5);

    VEC_PUSH(&table->cells, memset(arena_alloc(&table->arena, length + 1), '#', length));
}

void table_end_row(struct table *table)
{
    while (table->cells.count % table->column_count)
        VEC_PUSH(&table->cells, "");
}

/* Counts UTF-8 characters, up to MAX_COLUMN_WIDTH. */
static int width_of(const char *text)
{
    int width = 0;

    for (; *text && width < MAX_COLUMN_WIDTH; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static void print_row(const struct table *table, const char *const *cells, const int *widths,
                      FILE *stream)
{
    size_t count = table->column_count;
    int gap = widths[0] - width_of(cells[0]);

    fputs(cells[0], stream);
    for (size_t i = 1; i < count; i++) {
        bool is_aligned_left = table->ends_with_text && i + 1 == count;

        gap += 2;
        if (!is_aligned_left)
            gap += widths[i] - width_of(cells[i]);
        if (*cells[i]) {
            fprintf(stream, "%*s%s", gap, "", cells[i]);
            gap = 0;
        }
    }
    fputc('\n', stream);
}

void table_finish(struct table *table, FILE *stream)
{
    size_t columns = table->column_count;
    AUTO_FREE int *widths = xcalloc(columns, sizeof *widths);

    for (size_t i = 0; i < table->cells.count; i++)
        if (width_of(table->cells.items[i]) > widths[i % columns])
            widths[i % columns] = width_of(table->cells.items[i]);
    if (table->cells.count > columns) {
        fputc('\n', stream);
        for (size_t i = 0; i < table->cells.count; i += columns)
            print_row(table, table->cells.items + i, widths, stream);
    }
    VEC_FREE(&table->cells);
    arena_free(&table->arena);
}

void table_finish_first(struct table *table, size_t rows, const char *option, FILE *stream)
{
    size_t count = table->cells.count / table->column_count - 1;

    if (rows < count)
        table->cells.count = (1 + rows) * table->column_count;
    table_finish(table, stream);
    print_left_out(rows, count, option, stream);
}

void print_left_out(size_t shown, size_t count, const char *option, FILE *stream)
{
    if (shown > 0 && shown < count)
        fprintf(stream, "(and %zu more; see %s)\n", count - shown, option);
}
