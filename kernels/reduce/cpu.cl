// Enough of OpenCL C to compile a reduction as C++. Each of the host's threads is one group of one work-item.

#include <math.h>

#define kernel extern "C"
#define global
#define local
#define private
#define constant const
#define restrict __restrict
#define reqd_work_group_size(x, y, z)
#define get_group_id(axis) 0u
#define get_num_groups(axis) 1u

#if defined(__AVX512F__)
#define NATIVE_LANES 16
#elif defined(__AVX__)
#define NATIVE_LANES 8
#else
#define NATIVE_LANES 4
#endif

#define UNROLL _Pragma("GCC unroll 64")
#define SPREAD(number) ((float)(number) - Floats{})

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;

#define VECTOR(n)                                                                                                      \
    typedef float float##n __attribute__((vector_size(4 * n)));                                                        \
    typedef float Unaligned##n __attribute__((vector_size(4 * n), aligned(4), may_alias));                             \
    static inline float##n vload##n(ulong at, const float* from) { return ((const Unaligned##n*)from)[at]; }           \
    static inline void vstore##n(float##n value, ulong at, float* to) { ((Unaligned##n*)to)[at] = value; }
VECTOR(2)
VECTOR(4)
VECTOR(8)
VECTOR(16)
#undef VECTOR

template <typename T> static inline T min(T a, T b) { return b < a ? b : a; }
template <typename T> static inline T max(T a, T b) { return a < b ? b : a; }
template <typename T> static inline T clamp(T x, T low, T high) { return min(max(x, low), high); }
template <typename T> static inline T mad(T a, T b, T c) { return a * b + c; }
