/* Pieces of text that several kinds of output have. */
#pragma once

#include "emit/emit.h"

/* Appends the text so that it stays inside a C-style comment and inside its line. */
void put_comment_text(struct buf *out, const char *text, size_t length);
/* Appends a string literal for SystemTap or bpftrace. */
void put_quoted(struct buf *out, const char *text);

/* Appends a template whose fields are SOURCE and CHECKSUM. */
void put_banner(struct buf *out, const char *template, const struct model *model,
                const struct emit_options *options);

/* name(int position, int value) */
void put_signature(struct buf *out, const struct probe *probe);
/* arg1, arg2 */
void put_parameters(struct buf *out, const struct probe *probe);

/* The argument's name, with as many '_' added as set it apart from `reserved` and the others. */
void put_variable(struct buf *out, const struct probe *probe, size_t index, const char *reserved);

/* The decimal text of a number of arguments. */
const char *count_text(size_t count);

/* The name of each probe's semaphore, between `before` and `after`. */
void put_semaphores(struct buf *out, const struct model *model, const char *before,
                    const char *after);
