/* The C with which a generated header takes a probe's arguments. */
#pragma once

#include "provider/model.h"

/*
 * Declares a variable sdtkit_N for each argument, and assigns them all in one expression. The
 * probe fires at the end of that expression, so a C++ temporary in an argument is still alive.
 */
void put_argument_values(struct buf *out, const struct probe *probe, const char *select);

/* What the site's asm statement tells the compiler that it touches. */
const char *site_clobber(const struct probe *probe);

/* A word with a letter for each argument's sign, which names a macro from put_each_macro(). */
void put_argument_signs(struct buf *out, const struct probe *probe);
/* Defines SDT2_EACH_SIGNS(first, next), which applies a macro to each variable and its sign. */
void put_each_macro(struct buf *out, const char *signs);

/* The definitions that only some kinds of argument need. A header has only those that it uses. */
struct argument_support {
    struct buf always;
    struct buf probes_off;
    struct buf probes_on;
};

#define AUTO_ARGUMENT_SUPPORT                                                                      \
    __attribute__((cleanup(argument_support_free))) struct argument_support

struct argument_support argument_support_for(const struct model *model);
void argument_support_free(struct argument_support *support);
