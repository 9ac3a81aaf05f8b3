/* Markers: sites that describe themselves with a printf format. See sdtkit_mark(3). */
#ifndef SDTKIT_MARKER_H
#define SDTKIT_MARKER_H

#include <sdtkit/site.h>

/* sdtkit_mark(provider, name, "format", argument...) */
#define sdtkit_mark(provider, name, ...)                                                           \
    SDTKIT_MARK_(provider, name, SDTKIT_FIRST_(__VA_ARGS__), SDTKIT_COUNT_(__VA_ARGS__),           \
                 __VA_ARGS__)

__attribute__((__format__(__printf__, 1, 2), __unused__)) static __inline__ void
sdtkit_check_format_(const char *format, ...)
{
    (void)format;
}

/* clang-format off */
#ifdef __cplusplus
/* Arguments are evaluated in the expression that fires, so that a temporary, as in f().c_str(), is
   still alive when the marker reads it. */
#define SDTKIT_MARK_VALUE_(n, x) SDT2_ON_LIKE(sdtkit_value##n, (x))
#define SDTKIT_MARK_HOLD_(n, x) (void)(sdtkit_value##n = (x)),
#else
#define SDTKIT_MARK_VALUE_(n, x) __typeof__((void)0, (x)) sdtkit_value##n = (x); SDTKIT_CHECK_(n, x)
#define SDTKIT_MARK_HOLD_(n, x)
#endif
#define SDTKIT_MARK_RECORD_(n, x) SDTKIT_TYPE_CODE_(n) ".ascii \"arg" #n " auto\"\n"

/* The note has the format as C spells it, because assemblers differ in their escapes. */
#define SDTKIT_FORMAT_NOTE_(provider, name, spelling) __asm__( \
    ".pushsection .note.sdtkit,\"?\",\"note\"\n" \
    ".balign 4\n.4byte 14, 992f-991f, 1\n.asciz \"sdtkit-format\"\n.balign 4\n" \
    "991: .asciz \"" #provider ":" #name "\"\n.asciz " SDTKIT_TEXT_(spelling) "\n" \
    "992: .balign 4\n.popsection")

#define SDTKIT_MARK_(provider, name, format, count, ...) do { \
    if (SDTKIT_IS_HIT_(marker, provider, name, count)) { \
        SDTKIT_MAP_(SDTKIT_MARK_VALUE_, __VA_ARGS__) \
        if (0) sdtkit_check_format_(" " __VA_ARGS__); \
        SDTKIT_DEFINE_(marker, provider, name, \
                       ".asciz \"*\"\n" SDTKIT_MAP_(SDTKIT_TYPE_LETTER_, __VA_ARGS__), "", \
                       SDTKIT_MAP_(SDTKIT_MARK_RECORD_, __VA_ARGS__), __VA_ARGS__); \
        SDTKIT_FORMAT_NOTE_(provider, name, SDTKIT_TEXT_(format)); \
        SDTKIT_MAP_(SDTKIT_MARK_HOLD_, __VA_ARGS__) __extension__({ \
            SDTKIT_PROBE_(provider, name, count, __VA_ARGS__); \
            sdtkit_mark_(SDTKIT_POINT_(marker, provider, name), \
                         format SDTKIT_MAP_(SDTKIT_NEXT_VALUE_, __VA_ARGS__)); }); \
    } } while (0)
/* clang-format on */

#endif
