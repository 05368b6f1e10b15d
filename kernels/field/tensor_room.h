/* Where tensor.h has code, and the shared memory that it takes, by the bytes of the prime. */
#ifndef QK_FIELD_TENSOR_ROOM_H
#define QK_FIELD_TENSOR_ROOM_H

/* Before and after Hopper, the tensor cores have at most half its rate in doubles. */
#define TENSOR_ARCHITECTURE "sm_90"
#if defined(QK_CUDA) && __CUDA_ARCH__ == 900
#define QK_TENSOR_PRODUCTS 1
#else
#define QK_TENSOR_PRODUCTS 0
#endif

/* The matrix has a step for each 16 bytes of a number, and a tile for each 32. These count in 16 bytes. */
#define TENSOR_STEPS(prime) ((prime) / 16)
#define TENSOR_TILES(prime) (((prime) + 31) / 32)
#define TENSOR_PAIR_QUADS 34 /* two columns of a warp's 32 numbers, and a gap that spreads the banks */
#define TENSOR_MATRIX_QUADS(prime) (32 * TENSOR_STEPS(prime) * TENSOR_TILES(prime))
#define TENSOR_WARP_QUADS(prime) (32 * TENSOR_STEPS(prime) + 4 * TENSOR_TILES(prime) * TENSOR_PAIR_QUADS)

#define TENSOR_SHARED_BYTES(prime, items)                                                                    \
    (16 * (TENSOR_MATRIX_QUADS(prime) + (items) / 32 * TENSOR_WARP_QUADS(prime)))

#endif
