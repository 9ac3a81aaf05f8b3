/*
 * Writes SDT probes for tracepoints and markers. A generated probes.h holds a copy of the same
 * parts, which is why they have no include guards and few comments.
 */
#ifndef SDTKIT_SDT_H
#define SDTKIT_SDT_H

/* clang-format off */
#include <stddef.h>
#include <sdtkit/sdt/int64.h>
#include <sdtkit/sdt/any-type.h>
#include <sdtkit/sdt/sections.h>
#include <sdtkit/sdt/site.h>

/* A site's arguments are the variables sdtkit_1 and so on, whose types give their signs. */
#define SDTKIT_ARGUMENT_(apply, v) apply(v, SDT2_SIGNED(v))
#define SDT2_EACH_any0(first, next)
#define SDT2_EACH_any1(first, next) SDTKIT_ARGUMENT_(first, sdtkit_1)
#define SDT2_EACH_any2(first, next) SDT2_EACH_any1(first, next) SDTKIT_ARGUMENT_(next, sdtkit_2)
#define SDT2_EACH_any3(first, next) SDT2_EACH_any2(first, next) SDTKIT_ARGUMENT_(next, sdtkit_3)
#define SDT2_EACH_any4(first, next) SDT2_EACH_any3(first, next) SDTKIT_ARGUMENT_(next, sdtkit_4)
#define SDT2_EACH_any5(first, next) SDT2_EACH_any4(first, next) SDTKIT_ARGUMENT_(next, sdtkit_5)
#define SDT2_EACH_any6(first, next) SDT2_EACH_any5(first, next) SDTKIT_ARGUMENT_(next, sdtkit_6)
#define SDT2_EACH_any7(first, next) SDT2_EACH_any6(first, next) SDTKIT_ARGUMENT_(next, sdtkit_7)
#define SDT2_EACH_any8(first, next) SDT2_EACH_any7(first, next) SDTKIT_ARGUMENT_(next, sdtkit_8)
#define SDT2_EACH_any9(first, next) SDT2_EACH_any8(first, next) SDTKIT_ARGUMENT_(next, sdtkit_9)
#define SDT2_EACH_any10(first, next) SDT2_EACH_any9(first, next) SDTKIT_ARGUMENT_(next, sdtkit_10)
#define SDT2_EACH_any11(first, next) SDT2_EACH_any10(first, next) SDTKIT_ARGUMENT_(next, sdtkit_11)
#define SDT2_EACH_any12(first, next) SDT2_EACH_any11(first, next) SDTKIT_ARGUMENT_(next, sdtkit_12)
/* clang-format on */

#endif
