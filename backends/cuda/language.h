/* The kernel language (kernels/language.h) for nvcc. */
#ifndef QK_CUDA_LANGUAGE_H
#define QK_CUDA_LANGUAGE_H

#include "kernels/launch.h"

#ifdef __CUDACC_RTC__ /* NVRTC knows only the plain keyword */
#define __asm__ asm   // NOLINT(bugprone-reserved-identifier)
#endif

#define QK_CUDA 1
#define QK_VECTOR_BYTES 0

#define QK_GLOBAL
#define QK_LOCAL
#define QK_CONSTANT const
#define QK_FUNCTION [[maybe_unused]] static __device__ __forceinline__
#define QK_CALLED_FUNCTION [[maybe_unused]] static __device__ __noinline__
#define QK_UNROLL _Pragma("unroll")
#define QK_IN_MEMORY(pointer) ((void)0)
#define QK_NO_UNROLL _Pragma("unroll 1")

struct qk_buffers {
    void *at[QK_MAX_BUFFERS];
};

/* The table is copied here before a launch. Reads of the constant bank leave the load unit to the data. */
extern "C" {
__constant__ __align__(16) u8 qk_table[QK_MAX_TABLE_BYTES];
}
extern __shared__ __align__(16) u8 qk_shared[];

/* Lets a kernel take the address of its arguments without a copy of them. */
#if __CUDA_ARCH__ >= 700
#define QK_GRID_CONSTANT __grid_constant__
#else
#define QK_GRID_CONSTANT
#endif

/* A module's build flags may ask for few enough registers that so many groups fit on a multiprocessor. That
 * of sm_75 holds only 1,024 items, and ptxas refuses a wish for more. */
#if defined(QK_RESIDENT_GROUPS) && __CUDA_ARCH__ == 750
#define QK_BOUNDS(max_items)                                                                                 \
    __launch_bounds__(max_items,                                                                             \
                      QK_RESIDENT_GROUPS *(max_items) > 1024 ? 1024 / (max_items) : QK_RESIDENT_GROUPS)
#elif defined(QK_RESIDENT_GROUPS)
#define QK_BOUNDS(max_items) __launch_bounds__(max_items, QK_RESIDENT_GROUPS)
#else
#define QK_BOUNDS(max_items) __launch_bounds__(max_items)
#endif

#define QK_ENTRY(name, Args, max_items)                                                                      \
    extern "C" __global__ void QK_BOUNDS(max_items)                                                          \
        qk_##name(const qk_buffers qk_buffer, const QK_GRID_CONSTANT Args args)

#define QK_BUFFER_AT(k, T) ((T *)qk_buffer.at[k])
#define QK_TABLE(T) ((const T *)qk_table)
#define QK_SHARED(T) ((T *)qk_shared)
#define QK_GROUP (blockIdx.x)
#define QK_GROUPS (gridDim.x)
#define QK_ITEMS (blockDim.x)
#define QK_FOR_ITEMS(i) for ([[maybe_unused]] u32 i = threadIdx.x, qk_once = 1; qk_once; qk_once = 0)
#define QK_BARRIER() __syncthreads()
#define QK_PRIVATE(T, x) T x
#define QK_OWN(x, i) (x)

QK_FUNCTION u32 qk_popcount(u64 x) {
    return (u32)__popcll(x);
}

QK_FUNCTION bool qk_any(bool x) {
    return __any_sync(~0U, x);
}

QK_FUNCTION u32 qk_atomic_add(u32 *address, u32 x) {
    return atomicAdd(address, x);
}

QK_FUNCTION u32 qk_atomic_add_shared(u32 *address, u32 x) {
    return atomicAdd(address, x);
}

#endif
