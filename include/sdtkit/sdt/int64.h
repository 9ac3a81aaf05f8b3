#ifndef SDT2_INT64
#define SDT2_INT64
#if defined __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
typedef long long sdt2_int64;
typedef unsigned long long sdt2_uint64;
#pragma GCC diagnostic pop
#elif defined _MSC_VER || defined __cplusplus || (defined __STDC_VERSION__ && __STDC_VERSION__ >= 199901L)
typedef long long sdt2_int64;
typedef unsigned long long sdt2_uint64;
#else
typedef long sdt2_int64;
typedef unsigned long sdt2_uint64;
#endif
#endif
