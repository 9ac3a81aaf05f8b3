#include "analyse/export/csv.h"

#include "analyse/timeline/span-probes.h"
#include "analyse/timeline/timeline.h"
#include "base/printable.h"
#include "trace/text/drain.h"
#include "trace/text/numbers.h"

struct sheet {
    struct timeline timeline;
    FILE *stream;
    struct buf out;
    struct buf text;
    struct buf printable;
};

/*
 * A spreadsheet takes text for a formula, a number or a date by its first characters, even inside
 * quotes. An apostrophe before it prevents that. Text that starts with an apostrophe gets one too,
 * so that a script can always drop the first.
 */
static bool needs_apostrophe(const char *text)
{
    return *text && strchr("=+-@'.($ 0123456789", *text);
}

/* Appends a cell and its comma. Control characters are escaped, so a row is always one line. */
static void put_text(struct sheet *sheet, const char *text)
{
    struct buf *out = &sheet->out;

    buf_truncate(&sheet->printable, 0);
    buf_put_printable(&sheet->printable, text);
    buf_puts(out, needs_apostrophe(text) ? "\"'" : "\"");
    for (const char *at = buf_text(&sheet->printable); *at;) {
        size_t length = strcspn(at, "\"");

        buf_append(out, at, length);
        at += length;
        if (*at) {
            buf_puts(out, "\"\"");
            at++;
        }
    }
    buf_puts(out, "\",");
}

static void put_number(struct sheet *sheet, bool is_known, uint64_t number)
{
    if (is_known)
        buf_put_unsigned(&sheet->out, number);
    buf_putc(&sheet->out, ',');
}

static void put_label(struct sheet *sheet, const struct timeline_span *span)
{
    buf_truncate(&sheet->text, 0);
    span_put_label(&sheet->text, span);
    if (span_label_is_text(span)) {
        put_text(sheet, buf_text(&sheet->text));
    } else {
        buf_puts(&sheet->out, buf_text(&sheet->text));
        buf_putc(&sheet->out, ',');
    }
}

static void put_arguments(struct sheet *sheet, const struct span_probe *probe)
{
    buf_truncate(&sheet->text, 0);
    span_probe_put_text(&sheet->text, probe);
    put_text(sheet, buf_text(&sheet->text));
}

/* Replaces the last cell's comma. */
static void end_row(struct buf *out)
{
    out->data[out->length - 1] = '\n';
}

static void put_headings(struct buf *out, const struct scope *scope)
{
    buf_puts(out, "span,label,start,duration,self,age,process,pid,tid,end_tid,args,end_args,");
    for (size_t i = 0; scope->has_kernel && i < STATE_COUNT; i++)
        buf_printf(out, "%s,", state_names[i].key);
    end_row(out);
}

static void put_row(void *context, const struct timeline_span *span)
{
    struct sheet *sheet = context;
    const struct scope *scope = sheet->timeline.scope;
    uint64_t length = span->end - span->start;

    put_text(sheet, span->pair->name);
    put_label(sheet, span);
    put_number(sheet, true, span->start);
    put_number(sheet, span->has_end, length);
    put_number(sheet, span->has_end, span->self);
    put_number(sheet, !span->has_end, length);
    put_text(sheet, span->thread->process->name);
    put_number(sheet, true, span->thread->process->pid);
    put_number(sheet, true, span->thread->tid);
    put_number(sheet, span->has_end, span->end_thread->tid);
    put_arguments(sheet, &span->first);
    put_arguments(sheet, &span->last);
    for (size_t i = 0; scope->has_kernel && i < STATE_COUNT; i++)
        put_number(sheet, span->split && scope->has_state[i], span->split ? span->split->in[i] : 0);
    end_row(&sheet->out);
    if (!buf_drain_if_full(&sheet->out, sheet->stream))
        timeline_end_at(&sheet->timeline, span->end);
}

bool export_csv(struct selection *selection, const struct span_options *options, FILE *stream,
                struct error *error)
{
    struct sheet sheet = {.stream = stream};
    const struct timeline_observer observer = {.context = &sheet, .span = put_row};

    put_headings(&sheet.out, &selection->scope);

    bool ok = timeline_run(&sheet.timeline, selection, options, &observer, error);
    if (ok)
        buf_drain(&sheet.out, stream);
    buf_free(&sheet.out);
    buf_free(&sheet.text);
    buf_free(&sheet.printable);
    timeline_free(&sheet.timeline);
    return ok;
}
