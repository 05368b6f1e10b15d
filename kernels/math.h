/* The arithmetic that every device has instructions for, under one spelling. A name that ends in f takes
 * floats, and the others doubles; those exist only where the device has doubles.
 *
 *   qk_fabs(x), qk_floor(x), qk_fmin(x, y), qk_fmax(x, y), qk_fma(x, y, z)   as in C, and exact
 *   qk_sqrt(x)              rounded correctly, but for floats on OpenCL and HIP within 3 units in the last
 * place qk_mul_high(u64, u64)   the high word of the product qk_leading_zeros(u64)   64 for 0
 *
 * There is no sine, exponential or logarithm: AMD's lie in a library of ROCm, which our build does without.
 */
#ifndef QK_MATH_H
#define QK_MATH_H

#include "kernels/language.h"

#if defined(QK_OPENCL)
#define QK_MATH(name, suffix) name
#elif defined(__NVCC__) || defined(QK_CUDA)
#define QK_MATH(name, suffix) name##suffix
#else
#define QK_MATH(name, suffix) __builtin_##name##suffix
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define QK_DEFINE_MATH(T, suffix)                                                                            \
    QK_FUNCTION T qk_fabs##suffix(T x) {                                                                     \
        return QK_MATH(fabs, suffix)(x);                                                                     \
    }                                                                                                        \
    QK_FUNCTION T qk_floor##suffix(T x) {                                                                    \
        return QK_MATH(floor, suffix)(x);                                                                    \
    }                                                                                                        \
    QK_FUNCTION T qk_sqrt##suffix(T x) {                                                                     \
        return QK_MATH(sqrt, suffix)(x);                                                                     \
    }                                                                                                        \
    QK_FUNCTION T qk_fmin##suffix(T x, T y) {                                                                \
        return QK_MATH(fmin, suffix)(x, y);                                                                  \
    }                                                                                                        \
    QK_FUNCTION T qk_fmax##suffix(T x, T y) {                                                                \
        return QK_MATH(fmax, suffix)(x, y);                                                                  \
    }                                                                                                        \
    QK_FUNCTION T qk_fma##suffix(T x, T y, T z) {                                                            \
        return QK_MATH(fma, suffix)(x, y, z);                                                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

QK_DEFINE_MATH(float, f)
#if !defined(QK_OPENCL) || defined(cl_khr_fp64)
QK_DEFINE_MATH(double, )
#endif

QK_FUNCTION u64 qk_mul_high(u64 a, u64 b) {
#if defined(QK_OPENCL)
    return mul_hi(a, b);
#elif defined(__NVCC__) || defined(QK_CUDA)
    return __umul64hi(a, b);
#else
    return (u64)(__extension__(unsigned __int128) a * b >> 64);
#endif
}

QK_FUNCTION u32 qk_leading_zeros(u64 x) {
#if defined(QK_OPENCL)
    return (u32)clz(x);
#elif defined(__NVCC__) || defined(QK_CUDA)
    return (u32)__clzll((long long)x);
#else
    return x ? (u32)__builtin_clzl(x) : 64;
#endif
}

#endif
