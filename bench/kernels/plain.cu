/* The kernels of cli/kernels/sample.c as one would write them for CUDA alone, with nothing of quern's. */
#include "plain.h"

#include <cstdint>

static unsigned blocks(uint64_t things, unsigned each) {
    return (unsigned)((things + each - 1) / each);
}

static __global__ void triad(float *__restrict__ a, const float *__restrict__ b, const float *__restrict__ c,
                             float scale, uint64_t count) {
    const uint64_t at = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count)
        a[at] = b[at] + scale * c[at];
}

static __global__ void sum(float *__restrict__ sums, const float *__restrict__ terms, uint64_t count) {
    __shared__ float parts[SAMPLE_ITEMS / 32];
    const uint64_t first = (uint64_t)blockIdx.x * SUM_TERMS_PER_GROUP + threadIdx.x;
    float total = 0;
#pragma unroll
    for (unsigned row = 0; row < SUM_TERMS_PER_GROUP; row += SAMPLE_ITEMS)
        total += first + row < count ? terms[first + row] : 0;
    for (int step = 16; step > 0; step /= 2)
        total += __shfl_down_sync(~0U, total, step);
    if (threadIdx.x % 32 == 0)
        parts[threadIdx.x / 32] = total;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int k = 1; k < SAMPLE_ITEMS / 32; k++)
            total += parts[k];
        sums[blockIdx.x] = total;
    }
}

static __global__ void stencil(float *__restrict__ next, const float *__restrict__ now, float scale, unsigned width) {
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll
    for (unsigned k = 0; k < STENCIL_ROWS_PER_GROUP; k++) {
        const unsigned y = blockIdx.y * STENCIL_ROWS_PER_GROUP + k;
        if (x >= width || y >= width)
            return;
        const uint64_t at = (uint64_t)y * width + x;
        const float around = now[y > 0 ? at - width : at] + now[y + 1 < width ? at + width : at] + now[at - (x > 0)] +
                             now[at + (x + 1 < width)];
        next[at] = now[at] + scale * (around - 4 * now[at]);
    }
}

struct alignas(16) element {
    uint32_t at[8];
};

/* sum += factor * (words 0, 2, 4 and 6), as one chain of carries, each product in two neighbouring words. ptxas makes
 * one wide multiplication of each pair of instructions. The carry out is left in the flag. */
static __device__ __forceinline__ void add_products(uint32_t *sum, const uint32_t *words, uint32_t factor) {
    asm volatile("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                 : "+r"(sum[0]), "+r"(sum[1])
                 : "r"(words[0]), "r"(factor));
#pragma unroll
    for (int k = 2; k < 8; k += 2)
        asm volatile("madc.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                     : "+r"(sum[k]), "+r"(sum[k + 1])
                     : "r"(words[k]), "r"(factor));
}

/* Montgomery's product in BN254's scalar field, by operand scanning. The sum is even + 2^32 odd, so that each chain
 * of carries has aligned pairs; dividing it by 2^32 makes the two change places. */
static __device__ __forceinline__ element multiply(const element &a, const element &b) {
    const uint32_t p[8] = {0xF0000001, 0x43E1F593, 0x79B97091, 0x2833E848, 0x8181585D, 0xB85045B6, 0xE131A029, 0x30644E72};
    uint32_t even[8] = {}, odd[8] = {}, spare = 0;
#pragma unroll
    for (int i = 0; i < 8; i++) {
        asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(even[0]) : "r"(spare));
#pragma unroll
        for (int k = 0; k < 8; k += 2)
            asm volatile("madc.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                         : "+r"(odd[k]), "+r"(odd[k + 1])
                         : "r"(a.at[k + 1]), "r"(b.at[i]));
        add_products(even, a.at, b.at[i]);
        asm volatile("addc.u32 %0, %0, 0;" : "+r"(odd[7]));
        const uint32_t quotient = even[0] * 0xEFFFFFFF;
        add_products(odd, p + 1, quotient);
        add_products(even, p, quotient);
        asm volatile("addc.u32 %0, %0, 0;" : "+r"(odd[7]));
        spare = even[1];
#pragma unroll
        for (int k = 0; k < 8; k++) {
            const uint32_t moved = k < 6 ? even[k + 2] : 0;
            even[k] = odd[k];
            odd[k] = moved;
        }
    }
    element sum, less;
    asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(sum.at[0]) : "r"(even[0]), "r"(spare));
#pragma unroll
    for (int k = 1; k < 8; k++)
        asm volatile("addc.cc.u32 %0, %1, %2;" : "=r"(sum.at[k]) : "r"(even[k]), "r"(odd[k - 1]));
    asm volatile("sub.cc.u32 %0, %1, %2;" : "=r"(less.at[0]) : "r"(sum.at[0]), "r"(p[0]));
#pragma unroll
    for (int k = 1; k < 8; k++)
        asm volatile("subc.cc.u32 %0, %1, %2;" : "=r"(less.at[k]) : "r"(sum.at[k]), "r"(p[k]));
    return (int32_t)less.at[7] < 0 ? sum : less;
}

static __global__ void product(element *__restrict__ products, const element *__restrict__ factors, unsigned rounds,
                               uint64_t count) {
    const uint64_t at = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= count)
        return;
    const element factor = factors[at];
    element result = factor;
#pragma unroll 1
    for (; rounds > 0; rounds--)
        result = multiply(result, factor);
    products[at] = result;
}

int plain_triad(void *stream, void *const *buffers, const sample_args *args) {
    triad<<<blocks(args->count, SAMPLE_ITEMS), SAMPLE_ITEMS, 0, (cudaStream_t)stream>>>(
        (float *)buffers[0], (const float *)buffers[1], (const float *)buffers[2], args->scale, args->count);
    return cudaGetLastError();
}

int plain_sum(void *stream, void *const *buffers, const sample_args *args) {
    sum<<<blocks(args->count, SUM_TERMS_PER_GROUP), SAMPLE_ITEMS, 0, (cudaStream_t)stream>>>(
        (float *)buffers[0], (const float *)buffers[1], args->count);
    return cudaGetLastError();
}

int plain_stencil(void *stream, void *const *buffers, const sample_args *args) {
    const dim3 grid(blocks(args->width, SAMPLE_ITEMS), blocks(args->width, STENCIL_ROWS_PER_GROUP));
    stencil<<<grid, SAMPLE_ITEMS, 0, (cudaStream_t)stream>>>((float *)buffers[0], (const float *)buffers[1], args->scale, args->width);
    return cudaGetLastError();
}

int plain_product(void *stream, void *const *buffers, const sample_args *args) {
    product<<<blocks(args->count, SAMPLE_ITEMS), SAMPLE_ITEMS, 0, (cudaStream_t)stream>>>(
        (element *)buffers[0], (const element *)buffers[1], args->rounds, args->count);
    return cudaGetLastError();
}
