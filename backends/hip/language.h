/* The kernel language (kernels/language.h) for AMD cards, in clang's own spellings: no ROCm header or device
 * library is used. Nothing here depends on the width of a wave. */
#ifndef QK_HIP_LANGUAGE_H
#define QK_HIP_LANGUAGE_H

#include "backends/hip/frame.h"

#define QK_HIP 1
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
#define QK_RDNA 1
#endif
#define QK_VECTOR_BYTES 0

#define QK_GLOBAL
#define QK_LOCAL
#define QK_CONSTANT const
#define QK_FUNCTION static inline __attribute__((device, always_inline, unused))
#define QK_CALLED_FUNCTION static __attribute__((device, noinline, unused))
#define QK_UNROLL _Pragma("unroll")
#define QK_NO_UNROLL _Pragma("unroll 1")

extern __attribute__((shared, aligned(16))) u8 qk_shared[];

#define QK_ENTRY(name, Args, max_items)                                                                      \
    extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, max_items))) void qk_##name(            \
        const qk_frame qk_launch, const Args args)

/* By way of the constant address space, 4: the compiler then knows that no store changes the table, and reads
 * what the whole wave reads into scalar registers. */
#define QK_TABLE(T) ((const T *)(const __attribute__((address_space(4))) T *)(u64)qk_launch.table)

#define QK_BUFFER_AT(k, T) ((T *)qk_launch.buffers[k])
#define QK_SHARED(T) ((T *)qk_shared)
#define QK_GROUP (qk_launch.first_group + __builtin_amdgcn_workgroup_id_x())
#define QK_GROUPS (qk_launch.groups)
#define QK_ITEMS (qk_launch.items)
#define QK_FOR_ITEMS(i)                                                                                      \
    for (u32 i = __builtin_amdgcn_workitem_id_x(), qk_once = 1; qk_once; qk_once = 0, (void)i)
#define QK_BARRIER() qk_barrier()
#define QK_PRIVATE(T, x) T x
#define QK_OWN(x, i) (x)
#define QK_IN_MEMORY(pointer) ((void)0)

/* The instruction alone orders no memory. */
QK_FUNCTION void qk_barrier(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

QK_FUNCTION u32 qk_popcount(u64 x) {
    return (u32)__builtin_popcountl(x);
}

/* The comparison gives a bit for each lane, in a wave of either width. */
QK_FUNCTION bool qk_any(bool x) {
    enum { NOT_EQUAL = 33 };
    return __builtin_amdgcn_uicmp(x, 0, NOT_EQUAL) != 0;
}

QK_FUNCTION u32 qk_atomic_add(u32 *address, u32 x) {
    return __hip_atomic_fetch_add(address, x, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

QK_FUNCTION u32 qk_atomic_add_shared(u32 *address, u32 x) {
    return __hip_atomic_fetch_add(address, x, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}

#endif
