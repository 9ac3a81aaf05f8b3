/* Macros that loop over a site's arguments, and convert each one by its type. */
#ifndef SDTKIT_VALUES_H
#define SDTKIT_VALUES_H

#include <sdtkit/abi.h>
#include <sdtkit/sdt.h>

/* clang-format off */
#define SDTKIT_TEXT_(...) SDTKIT_QUOTE_(__VA_ARGS__)
#define SDTKIT_QUOTE_(...) #__VA_ARGS__

/* A list starts with an item that is not an argument, since ISO C has no empty "...". */
#define SDTKIT_FIRST_(...) SDTKIT_FIRST_OF_(__VA_ARGS__, ~)
#define SDTKIT_FIRST_OF_(first, ...) first
#define SDTKIT_COUNT_(...) SDTKIT_PICK_(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define SDTKIT_PICK_(first, a, b, c, d, e, f, g, h, i, j, k, l, count, ...) count

/* f(1, a) f(2, b) ... */
#define SDTKIT_MAP_(f, ...) SDTKIT_MAP_COUNTED_(SDTKIT_COUNT_(__VA_ARGS__), f, __VA_ARGS__)
#define SDTKIT_MAP_COUNTED_(count, ...) SDTKIT_MAP_PASTED_(count, __VA_ARGS__)
#define SDTKIT_MAP_PASTED_(count, ...) SDTKIT_MAP_##count##_(__VA_ARGS__)
#define SDTKIT_MAP_0_(f, first)
#define SDTKIT_MAP_1_(f, first, a) \
    SDTKIT_MAP_0_(f, first) f(1, a)
#define SDTKIT_MAP_2_(f, first, a, b) \
    SDTKIT_MAP_1_(f, first, a) f(2, b)
#define SDTKIT_MAP_3_(f, first, a, b, c) \
    SDTKIT_MAP_2_(f, first, a, b) f(3, c)
#define SDTKIT_MAP_4_(f, first, a, b, c, d) \
    SDTKIT_MAP_3_(f, first, a, b, c) f(4, d)
#define SDTKIT_MAP_5_(f, first, a, b, c, d, e) \
    SDTKIT_MAP_4_(f, first, a, b, c, d) f(5, e)
#define SDTKIT_MAP_6_(f, first, a, b, c, d, e, m) \
    SDTKIT_MAP_5_(f, first, a, b, c, d, e) f(6, m)
#define SDTKIT_MAP_7_(f, first, a, b, c, d, e, m, g) \
    SDTKIT_MAP_6_(f, first, a, b, c, d, e, m) f(7, g)
#define SDTKIT_MAP_8_(f, first, a, b, c, d, e, m, g, h) \
    SDTKIT_MAP_7_(f, first, a, b, c, d, e, m, g) f(8, h)
#define SDTKIT_MAP_9_(f, first, a, b, c, d, e, m, g, h, i) \
    SDTKIT_MAP_8_(f, first, a, b, c, d, e, m, g, h) f(9, i)
#define SDTKIT_MAP_10_(f, first, a, b, c, d, e, m, g, h, i, j) \
    SDTKIT_MAP_9_(f, first, a, b, c, d, e, m, g, h, i) f(10, j)
#define SDTKIT_MAP_11_(f, first, a, b, c, d, e, m, g, h, i, j, k) \
    SDTKIT_MAP_10_(f, first, a, b, c, d, e, m, g, h, i, j) f(11, k)
#define SDTKIT_MAP_12_(f, first, a, b, c, d, e, m, g, h, i, j, k, l) \
    SDTKIT_MAP_11_(f, first, a, b, c, d, e, m, g, h, i, j, k) f(12, l)
#define SDTKIT_NEXT_VALUE_(n, x) , sdtkit_value##n

/*
 * For a variable: SDTKIT_TYPE_ is its sdtkit_type, SDTKIT_BITS_ its value in 64 bits,
 * SDTKIT_STRING_ its text or NULL, and SDTKIT_OPERAND_TYPE_ the type in which a tracer gets it.
 */
#define SDTKIT_INTEGER_TYPE_(size, is_signed) \
    (4 * (is_signed) + ((size) > 1) + ((size) > 2) + ((size) > 4))

#ifdef __cplusplus
extern "C++" {
template <class T> struct sdtkit_value_ {
    static_assert(sizeof(T) <= 8 && !__is_class(T) && !__is_union(T),
                  "an argument must be a number of up to 64 bits, or a pointer");
    typedef T operand;
    enum { type = SDTKIT_INTEGER_TYPE_(sizeof(T), sdt2_sign<T>::is != 0) };
    static uint64_t bits(T value) { return static_cast<uint64_t>(value); }
};
template <class T, int code> struct sdtkit_address_ {
    typedef size_t operand;
    enum { type = code };
    static uint64_t bits(T value) { return reinterpret_cast<size_t>(value); }
};
template <> struct sdtkit_value_<double> {
    typedef uint64_t operand;
    enum { type = SDTKIT_DOUBLE };
    static uint64_t bits(double value) { return sdtkit_real_bits_(value); }
};
template <> struct sdtkit_value_<float> : sdtkit_value_<double> {};
template <class T> struct sdtkit_value_<T *> : sdtkit_address_<T *, SDTKIT_POINTER> {};
template <> struct sdtkit_value_<decltype(nullptr)> : sdtkit_value_<void *> {};
template <> struct sdtkit_value_<char *> : sdtkit_address_<char *, SDTKIT_STRING> {};
template <> struct sdtkit_value_<const char *> : sdtkit_address_<const char *, SDTKIT_STRING> {};
template <class T> sdtkit_value_<T> sdtkit_value_of_(T);
template <class T> inline const char *sdtkit_string_(T) { return nullptr; }
inline const char *sdtkit_string_(const char *text) { return text; }
}
#define SDTKIT_CAST_(type, x) static_cast<type>(x)
#define SDTKIT_STRING_(v) sdtkit_string_(v)
#define SDTKIT_TYPE_(v) static_cast<int>(decltype(sdtkit_value_of_(v))::type)
#define SDTKIT_BITS_(v) decltype(sdtkit_value_of_(v))::bits(v)
#define SDTKIT_OPERAND_TYPE_(v) typename decltype(sdtkit_value_of_(v))::operand
#define SDTKIT_CHECK_(n, x)
#else
#define SDTKIT_CAST_(type, x) (type)(x)
#define SDTKIT_STRING_(v) __extension__ _Generic(v, char *: v, const char *: v, default: (char *)0)
#define SDTKIT_IS_POINTER_(v) (__builtin_classify_type(v) == 5)
#define SDTKIT_IS_REAL_(v) (__builtin_classify_type(v) == 8)
#define SDTKIT_TYPE_(v) \
    (SDTKIT_IS_REAL_(v) * SDTKIT_DOUBLE + SDTKIT_IS_POINTER_(v) * \
         __extension__ _Generic(v, char *: SDTKIT_STRING, const char *: SDTKIT_STRING, \
                                default: SDTKIT_POINTER) + \
     (__builtin_classify_type(v) < 5) * SDTKIT_INTEGER_TYPE_(sizeof v, SDT2_SIGNED(v)))
#define SDTKIT_BITS_(v) __builtin_choose_expr(SDTKIT_IS_REAL_(v), \
    sdtkit_real_bits_((double)__builtin_choose_expr(SDTKIT_IS_REAL_(v), v, 0)), \
    (uint64_t)__builtin_choose_expr(SDTKIT_IS_POINTER_(v), \
        (size_t)__builtin_choose_expr(SDTKIT_IS_POINTER_(v), v, 0), v))
#define SDTKIT_OPERAND_TYPE_(v) __typeof__(__builtin_choose_expr(SDTKIT_IS_REAL_(v), (uint64_t)0, \
    __builtin_choose_expr(SDTKIT_IS_POINTER_(v), (size_t)0, v)))
#define SDTKIT_CHECK_(n, x) __extension__ _Static_assert(sizeof sdtkit_value##n <= 8 && \
    __builtin_classify_type(sdtkit_value##n) <= 8, \
    "an argument must be a number of up to 64 bits, or a pointer");
#endif
/* clang-format on */

#endif
