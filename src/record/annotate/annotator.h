/*
 * Adds what only the recorder can know to a probe's events, on their way to the output: the names
 * of the symbols that pointers lead to, the stack, and the lock that PostgreSQL waits for.
 *
 * Each is an extra string field after the arguments. An event that gets any moves to another class
 * of the same name, so every reader of the trace shows them, and other events do not grow.
 */
#pragma once

#include "record/annotate/layouts.h"
#include "record/output/output.h"
#include "trace/shapes.h"

/* Set the first member, and zero the rest. */
struct annotator {
    struct output *output;

    VEC(struct annotated_class) classes; /* by id */
    bool has_work;                       /* some class has additions, or is dropped */
    struct event_shapes unchanged;       /* those of the other classes */
    bool needs_layouts;
    struct layouts layouts;
    struct buf input, events, additions;
};

/* Call this before any site's hits have stacks. */
bool annotator_prepare_stacks(struct annotator *annotator, struct error *error);
/* Call this for each armed site, once it has its class. Its events may be dropped instead. */
void annotator_add_target(struct annotator *annotator, const struct target *target,
                          bool is_dropped);

/* These take the place of output_consumer() and output_hit(). */
struct ring_consumer annotator_consumer(struct annotator *annotator);
void annotator_hit(struct annotator *annotator, const struct hit *hit);

/* A process has loaded or unloaded files, and its earlier events have all been passed on. */
void annotator_reload(struct annotator *annotator, pid_t pid, pid_t tid, uint32_t address_space);
/* Call this regularly, each time after the rings have been emptied. */
void annotator_tidy(struct annotator *annotator);
void annotator_free(struct annotator *annotator);
