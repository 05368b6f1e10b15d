/* The kernel language (kernels/language.h) for the host compiler. The build defines QK_MODULE and QK_BUILD,
 * which make each entry point's name unique, and the instruction set. */
#ifndef QK_CPU_LANGUAGE_H
#define QK_CPU_LANGUAGE_H

/* For a module with more live vectors than registers: GCC then orders the work before it allocates them. */
#if defined(QK_SCHEDULE_EARLY) && !defined(__clang__)
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include "backends/cpu/group.h"

#include <stdbool.h>

#define QK_CPU 1

#if defined(__AVX512F__)
#define QK_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define QK_VECTOR_BYTES 32
#else
#define QK_VECTOR_BYTES 16
#endif

#define QK_GLOBAL
#define QK_LOCAL
#define QK_CONSTANT const
#define QK_FUNCTION static inline __attribute__((always_inline, unused))
#define QK_CALLED_FUNCTION static __attribute__((noinline, unused))
#define QK_IN_MEMORY(pointer) __asm__("" : "+r"(pointer))

/* GCC cannot annotate a loop whose condition a sanitizer has instrumented. */
#ifdef __SANITIZE_ADDRESS__
#define QK_UNROLL
#define QK_NO_UNROLL
#else
#define QK_UNROLL _Pragma("GCC unroll 32")
#define QK_NO_UNROLL _Pragma("GCC unroll 1")
#endif

#define QK_ENTRY(name, Args, max_items)                                                                      \
    QK_FUNCTION void qk_body_##name(const struct qn_cpu_group *qk_group, const Args args);                   \
    qn_cpu_kernel QN_CPU_ENTRY(QK_BUILD, QK_MODULE, qk_##name);                                              \
    void QN_CPU_ENTRY(QK_BUILD, QK_MODULE, qk_##name)(const struct qn_cpu_group *group) {                    \
        qk_body_##name(group, *(const Args *)group->args);                                                   \
    }                                                                                                        \
    QK_FUNCTION void qk_body_##name(__attribute__((unused)) const struct qn_cpu_group *qk_group,             \
                                    __attribute__((unused)) const Args args)

#define QK_BUFFER_AT(k, T) ((T *)qk_group->buffers[k])
#define QK_TABLE(T) ((const T *)qk_group->table)
#define QK_SHARED(T) ((T *)qk_group->shared)
#define QK_GROUP (qk_group->number)
#define QK_GROUPS (qk_group->groups)
#define QK_ITEMS (qk_group->items)
#define QK_FOR_ITEMS(i) for (u32 i = 0, qk_items = QK_ITEMS; i < qk_items; i++)
#define QK_BARRIER() ((void)0)
#ifdef QK_USERS_MODULE
#define QK_PRIVATE(T, x) T x[QK_MAX_USERS_ITEMS]
#else
#define QK_PRIVATE(T, x) T x[256]
#endif
#define QK_OWN(x, i) (x)[i]

QK_FUNCTION u32 qk_popcount(u64 x) {
    return (u32)__builtin_popcountl(x);
}

QK_FUNCTION bool qk_any(bool x) {
    return x;
}

QK_FUNCTION u32 qk_atomic_add(u32 *address, u32 x) { // NOLINT(readability-non-const-parameter)
    return __atomic_fetch_add(address, x, __ATOMIC_RELAXED);
}

/* One thread runs the whole group. */
QK_FUNCTION u32 qk_atomic_add_shared(u32 *address, u32 x) {
    const u32 old = *address;
    *address = old + x;
    return old;
}

#endif
