/* Takes events from any source, and writes the trace. After a failure it writes no more. */
#pragma once

#include "record/agent/rings.h"
#include "record/output/clock.h"
#include "record/process/hit.h"
#include "trace/writer.h"

enum {
    OUTPUT_BATCHES = 64,
    OUTPUT_BATCH_SIZE = 64 * 1024,
};

/* Events that came one at a time, kept until they are worth a packet. */
struct batch {
    struct trace_origin origin;
    uint64_t time;   /* of the last event in the batch, or 0 */
    uint64_t latest; /* for a CPU's batch: like `time`, but not reset by a flush */
    struct buf events;
};

struct output {
    struct trace_writer *writer; /* NULL once the trace has ended */
    const struct clock *clock;
    uint64_t next_calibration;
    uint64_t attach_ticks; /* when running processes had been attached to, or 0 */
    uint64_t end_ticks;    /* or 0, for the moment at which the trace is finished */
    struct batch batches[OUTPUT_BATCHES];
    struct trace_totals totals; /* once the trace has ended */
    bool has_damage;            /* a hit was malformed */
    bool wants_snapshot;        /* the trace has a gap, after which threads need naming again */
    struct error failure;
};

/* With a NULL `path` there is no trace; see trace_writer_create(). */
bool output_open(struct output *output, const char *path, bool replace, const struct clock *clock,
                 struct error *error);
/*
 * Gives the id of the trace's event class for a site's hits. `unreadable` is as for
 * target_fields().
 */
bool output_class(struct output *output, const struct target *target, uint32_t unreadable,
                  uint32_t *id, struct error *error);

void output_hit(struct output *output, const struct hit *hit);
struct ring_consumer output_consumer(struct output *output);
void output_loss(struct output *output, const struct trace_origin *origin, uint64_t count);
void output_loss_at(struct output *output, const struct trace_origin *origin, uint64_t time,
                    uint64_t count);

void output_flush_batch(struct output *output, struct batch *batch);
void output_flush(struct output *output);
void output_finish(struct output *output);
/* Removes a trace that has not been finished. */
void output_free(struct output *output);
