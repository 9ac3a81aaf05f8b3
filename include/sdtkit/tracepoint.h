/* Tracepoints: sites with a prototype. See sdtkit_tracepoint(3). */
#ifndef SDTKIT_TRACEPOINT_H
#define SDTKIT_TRACEPOINT_H

#include <sdtkit/site.h>

/* clang-format off */
/* SDTKIT_TRACEPOINT(provider, name, (type, argument)...); */
#define SDTKIT_TRACEPOINT(provider, ...) SDTKIT_DECLARE_COUNTED_(provider, \
    SDTKIT_FIRST_(__VA_ARGS__), SDTKIT_COUNT_(__VA_ARGS__), __VA_ARGS__)

/* sdtkit_tracepoint(provider, name, argument...) */
#define sdtkit_tracepoint(provider, ...) \
    SDTKIT_HIT_NAMED_(provider, SDTKIT_FIRST_(__VA_ARGS__), __VA_ARGS__)

/* Whether a hit would reach a function, the program's own trace or a tracer. */
#define sdtkit_tracepoint_enabled(provider, name) \
    __builtin_expect(sdtkit_enabled_##provider##_##name(), 0)

/* The function is void function(void *data, type argument...). */
#define sdtkit_connect(provider, name, function, data) \
    sdtkit_link_##provider##_##name(sdtkit_connect_, SDTKIT_EXACT_(provider, name, function), data)
#define sdtkit_disconnect(provider, name, function, data) sdtkit_link_##provider##_##name( \
    sdtkit_disconnect_, SDTKIT_EXACT_(provider, name, function), data)

/* Makes a function of the wrong type an error. A C compiler would only warn. */
#ifdef __cplusplus
#define SDTKIT_EXACT_(provider, name, function) (function)
#define SDTKIT_RETYPE_(type, function) reinterpret_cast<type>(function)
#else
#define SDTKIT_EXACT_(provider, name, function) \
    __extension__ _Generic((function), sdtkit_probe_##provider##_##name *: (function))
#define SDTKIT_RETYPE_(type, function) ((type)(function))
#endif

#define SDTKIT_HIT_NAMED_(provider, name, ...) SDTKIT_HIT_(provider, name, __VA_ARGS__)
#define SDTKIT_HIT_(provider, name, ...) do { \
    if (SDTKIT_IS_HIT_(tracepoint, provider, name, sdtkit_count_##provider##_##name)) \
        sdtkit_fire_##provider##_##name(sdtkit_count_##provider##_##__VA_ARGS__); \
    } while (0)

#define SDTKIT_PAIR_TYPE_(type, argument) __typeof__(type)
#define SDTKIT_PAIR_NAME_(type, argument) #argument ","
#define SDTKIT_PAIR_RECORD_(type, argument) ".ascii \"" #argument " " #type "\"\n"
#define SDTKIT_PARAMETER_(n, pair) , SDTKIT_PAIR_TYPE_ pair sdtkit_value##n
#define SDTKIT_UNSET_(n, pair) __attribute__((__unused__)) SDTKIT_PAIR_TYPE_ pair sdtkit_value##n = \
    SDTKIT_CAST_(SDTKIT_PAIR_TYPE_ pair, 0);
#define SDTKIT_NAME_(n, pair) SDTKIT_PAIR_NAME_ pair
#define SDTKIT_RECORD_(n, pair) SDTKIT_TYPE_CODE_(n) SDTKIT_PAIR_RECORD_ pair
#define SDTKIT_LETTER_(n, pair) SDTKIT_CAST_(char, 97 + SDTKIT_TYPE_(sdtkit_value##n)),
#define SDTKIT_VALUE_BITS_(n, pair) SDTKIT_BITS_(sdtkit_value##n),
#define SDTKIT_DEFINE_TRACEPOINT_(provider, name, ...) \
    SDTKIT_DEFINE_(tracepoint, provider, name, SDTKIT_MAP_(SDTKIT_TYPE_LETTER_, __VA_ARGS__), \
        SDTKIT_MAP_(SDTKIT_NAME_, __VA_ARGS__), SDTKIT_MAP_(SDTKIT_RECORD_, __VA_ARGS__), \
        __VA_ARGS__)

#define SDTKIT_DECLARE_COUNTED_(...) SDTKIT_DECLARE_(__VA_ARGS__)
#define SDTKIT_DECLARE_(provider, name, count, ...) \
    typedef void sdtkit_probe_##provider##_##name( \
        void *sdtkit_data SDTKIT_MAP_(SDTKIT_PARAMETER_, __VA_ARGS__)); \
    \
    SDTKIT_INLINE_ void sdtkit_fire_##provider##_##name( \
        __attribute__((__unused__)) int sdtkit_count SDTKIT_MAP_(SDTKIT_PARAMETER_, __VA_ARGS__)) \
    { \
        struct sdtkit_point_ *sdtkit_point = SDTKIT_POINT_(tracepoint, provider, name); \
        SDTKIT_MAP_(SDTKIT_CHECK_, __VA_ARGS__) \
        SDTKIT_DEFINE_TRACEPOINT_(provider, name, __VA_ARGS__); \
        SDTKIT_PROBE_(provider, name, count, __VA_ARGS__); \
        if (sdtkit_activity_(sdtkit_point) & SDTKIT_RECORDS_) { \
            const uint64_t sdtkit_values[] = {SDTKIT_MAP_(SDTKIT_VALUE_BITS_, __VA_ARGS__) 0}; \
            sdtkit_record_(sdtkit_point, sdtkit_values); \
        } \
        if (sdtkit_activity_(sdtkit_point) & SDTKIT_CALLS_) { \
            SDTKIT_HOLD_; \
            const struct sdtkit_probe_ *sdtkit_probe = sdtkit_probes_(sdtkit_point); \
            for (; sdtkit_probe && sdtkit_probe->function; sdtkit_probe++) \
                SDTKIT_RETYPE_(sdtkit_probe_##provider##_##name *, sdtkit_probe->function)( \
                    sdtkit_probe->data SDTKIT_MAP_(SDTKIT_NEXT_VALUE_, __VA_ARGS__)); \
        } \
    } \
    \
    SDTKIT_INLINE_ bool sdtkit_enabled_##provider##_##name(void) \
    { \
        SDTKIT_MAP_(SDTKIT_UNSET_, __VA_ARGS__) \
        SDTKIT_DEFINE_TRACEPOINT_(provider, name, __VA_ARGS__); \
        return SDTKIT_WITHOUT_SLED_(tracepoint, provider, name, 0) && \
               SDTKIT_IS_WANTED_(tracepoint, provider, name); \
    } \
    \
    SDTKIT_INLINE_ int sdtkit_link_##provider##_##name(__typeof__(sdtkit_connect_) *sdtkit_change, \
        sdtkit_probe_##provider##_##name *sdtkit_function, void *sdtkit_data) \
    { \
        SDTKIT_MAP_(SDTKIT_UNSET_, __VA_ARGS__) \
        const char sdtkit_types[] = {SDTKIT_MAP_(SDTKIT_LETTER_, __VA_ARGS__) 0}; \
        return sdtkit_change(#provider ":" #name, sdtkit_types, \
                             SDTKIT_RETYPE_(void (*)(void), sdtkit_function), sdtkit_data); \
    } \
    \
    enum { sdtkit_count_##provider##_##name = count }
/* clang-format on */

#endif
