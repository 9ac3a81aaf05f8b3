/* An argument whose type the provider file does not define keeps its own width and sign. */
#ifndef SDT2_SIGNED
#ifdef __cplusplus
extern "C++" {
template <class T, bool = __is_enum(T)> struct sdt2_sign { enum { is = 0 }; };
template <class T> struct sdt2_sign<T, true> : sdt2_sign<__underlying_type(T)> {};
#define SDT2_SIGN(T, value) template <> struct sdt2_sign<T> { enum { is = value }; };
SDT2_SIGN(char, '\xff' < 1) SDT2_SIGN(wchar_t, L'\0' - 1 < 1) SDT2_SIGN(signed char, 1)
SDT2_SIGN(short, 1) SDT2_SIGN(int, 1) SDT2_SIGN(long, 1) SDT2_SIGN(sdt2_int64, 1)
template <class T> inline T sdt2_copy(T value) { return value; }
struct sdt2_zero { template <class T> operator T() const { return T(); } };
}
#define SDT2_SIGNED(v) (sdt2_sign<__typeof__(v)>::is != 0)
#if __cplusplus >= 201103L
/* This declares v with the type of x. decltype would refuse an x that holds a lambda. */
#define SDT2_ON_LIKE(v, x) auto v = false ? sdt2_copy(x) : sdt2_zero();
#else
#define SDT2_ON_LIKE(v, x) __typeof__(+x) v;
#endif
#else
#define SDT2_SIGNED(v) \
    ((__typeof__(__builtin_choose_expr(__builtin_classify_type(v) == 1, v, 0u)))-1 < 1)
#define SDT2_ON_LIKE(v, x) __typeof__((void)0, x) v;
#endif
#endif
