/*
 * Spans with the same stack share a frame, which sums their self time. When there are many frames,
 * all are written out and those that no open span needs are freed. So memory is bounded and no
 * label is lost, but a stack may have several lines. Flame graph tools add those up.
 */
#include "analyse/export/folded.h"

#include "analyse/timeline/span-probes.h"
#include "analyse/timeline/timeline.h"
#include "base/printable.h"
#include "trace/text/drain.h"
#include "trace/text/numbers.h"

enum {
    SPARE_FRAMES = 1 << 15,
    /* A deeper span counts for the frame at this depth, since each line repeats all its frames. */
    MAX_DEPTH = 256,
};

struct frame {
    struct hash_link link;
    struct frame *parent;    /* NULL for a process */
    const struct pair *pair; /* likewise */
    unsigned depth;
    size_t users;  /* open spans and child frames */
    uint64_t self; /* not yet written */
    char name[];   /* not escaped */
};

struct folder {
    struct timeline timeline;
    FILE *stream;
    struct buf out;
    struct buf name;
    struct hash_index index;
    VEC(struct frame *) frames; /* each after its parent */
    size_t kept_count;          /* of the frames that outlived the last flush */
};

static struct frame *find_frame(struct folder *folder, struct frame *parent,
                                const struct pair *pair, const char *name)
{
    size_t size = strlen(name) + 1;
    uint64_t hash = hash_mix(hash_text(name, size), (uintptr_t)parent);
    struct frame *frame = (struct frame *)hash_index_find(&folder->index, hash);

    if (frame)
        return frame;
    frame = xcalloc(1, sizeof *frame + size);
    frame->parent = parent;
    frame->pair = pair;
    memcpy(frame->name, name, size);
    if (parent) {
        frame->depth = parent->depth + 1;
        parent->users++;
    }
    hash_index_add(&folder->index, &frame->link, hash);
    VEC_PUSH(&folder->frames, frame);
    return frame;
}

/* The format has no way to quote a semicolon, so one in a name becomes a comma. */
static void put_stack(struct buf *out, const struct frame *frame)
{
    if (frame->parent) {
        put_stack(out, frame->parent);
        buf_putc(out, ';');
    }

    size_t start = out->length;
    buf_put_printable(out, frame->name);
    for (size_t i = start; i < out->length; i++)
        if (out->data[i] == ';')
            out->data[i] = ',';
}

static void write_frames(struct folder *folder)
{
    VEC_EACH (each, &folder->frames) {
        struct frame *frame = *each;

        if (frame->self == 0)
            continue;
        put_stack(&folder->out, frame);
        buf_putc(&folder->out, ' ');
        buf_put_unsigned(&folder->out, frame->self);
        buf_putc(&folder->out, '\n');
        buf_drain_if_full(&folder->out, folder->stream);
        frame->self = 0;
    }
    buf_drain(&folder->out, folder->stream);
}

static void free_unused_frames(struct folder *folder)
{
    struct frame **frames = folder->frames.items;
    size_t kept = 0;

    for (size_t i = folder->frames.count; i-- > 0;)
        if (frames[i]->users == 0 && frames[i]->parent)
            frames[i]->parent->users--;
    for (size_t i = 0; i < folder->frames.count; i++) {
        if (frames[i]->users > 0) {
            frames[kept++] = frames[i];
        } else {
            hash_index_remove(&folder->index, &frames[i]->link);
            free(frames[i]);
        }
    }
    folder->frames.count = folder->kept_count = kept;
}

/* Spans with a key are requests that overlap, so each goes beside the one before and not on top. */
static struct frame *choose_parent(struct frame *outer, const struct pair *pair)
{
    if (pair->key.begin)
        for (struct frame *frame = outer; frame; frame = frame->parent)
            if (frame->pair == pair)
                return frame->parent;
    return outer;
}

static void *start_span(void *context, const struct timeline_span *span, void *outer)
{
    struct folder *folder = context;
    const char *process = span->thread->process->name;

    if (folder->frames.count >= 2 * folder->kept_count + SPARE_FRAMES) {
        write_frames(folder);
        free_unused_frames(folder);
    }
    if (ferror(folder->stream))
        timeline_end_at(&folder->timeline, span->start);

    struct frame *frame = choose_parent(outer, span->pair);
    if (!frame)
        frame = find_frame(folder, NULL, NULL, *process ? process : "-");
    if (frame->depth < MAX_DEPTH)
        frame = find_frame(folder, frame, span->pair, span_name(&folder->name, span));
    frame->users++;
    return frame;
}

static void end_span(void *context, const struct timeline_span *span)
{
    struct folder *folder = context;
    struct frame *frame = span->tag;

    frame->users--;
    if (!span->has_end)
        return;

    /* A label from the end probe was not known when the spans inside this one chose their frames.
     */
    if (span->pair->label.end && frame->depth < MAX_DEPTH)
        frame = find_frame(folder, frame->parent, span->pair, span_name(&folder->name, span));
    frame->self += span->self;
}

bool export_folded(struct selection *selection, const struct span_options *options, FILE *stream,
                   struct error *error)
{
    struct folder folder = {.stream = stream};
    const struct timeline_observer observer = {
        .context = &folder, .span_start = start_span, .span = end_span, .skips_unended = true};
    bool ok = timeline_run(&folder.timeline, selection, options, &observer, error);

    write_frames(&folder);
    free_unused_frames(&folder);
    VEC_FREE(&folder.frames);
    hash_index_free(&folder.index);
    buf_free(&folder.name);
    buf_free(&folder.out);
    timeline_free(&folder.timeline);
    return ok;
}
