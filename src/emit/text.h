/* Pieces of text that several kinds of output have. */
#pragma once

#include "emit/emit.h"

/* Appends the text, changed so that it cannot end a C-style comment or its line. */
void put_comment_text(struct buf *out, const char *text, size_t length);
/* Appends `start`, the text as above, and a line end. */
void put_comment_line(struct buf *out, const char *start, const char *text, size_t length);
/* Appends a string literal for SystemTap or bpftrace. */
void put_quoted(struct buf *out, const char *text);

/* Appends a template whose fields are SOURCE and CHECKSUM. */
void put_banner(struct buf *out, const char *template, const struct model *model,
                const struct emit_options *options);

/* The paths that the options give, or else those in which the probe was found. There may be none.
 */
const string_list *binaries_of(const struct probe *probe, const struct emit_options *options);

/* name(int position, int value) */
void put_signature(struct buf *out, const struct probe *probe);

struct probe_names {
    struct buf macro;      /* PROVIDER_PROBE */
    struct buf symbol;     /* provider_probe */
    struct buf parameters; /* arg1, arg2 */
};

#define AUTO_PROBE_NAMES __attribute__((cleanup(probe_names_free))) struct probe_names

struct probe_names probe_names_of(const struct probe *probe);
void probe_names_free(struct probe_names *names);

/*
 * Appends the argument's name. If that is one of `reserved`, it gets underscores until it is also
 * no other argument's name.
 */
void put_variable(struct buf *out, const struct probe *probe, size_t index, const char *reserved);

/* The decimal text of a number of arguments. */
const char *count_text(size_t count);

/* The name of each probe's semaphore, between `before` and `after`. */
void put_semaphores(struct buf *out, const struct model *model, const char *before,
                    const char *after);
/* The semaphores as the last argument of SDT2_SEMAPHORES. */
void put_semaphore_list(struct buf *out, const struct model *model);

/*
 * Returns a name for the COMDAT group that holds `content`, which the caller frees. It includes a
 * checksum, since different files with the same name or provider can be linked together.
 */
char *group_id(const struct model *model, const struct buf *content);

/* Appends C that makes the note of declarations of version 2, or nothing if no probe needs one. */
void put_tags_note(struct buf *out, const struct model *model);
