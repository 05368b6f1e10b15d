/* The trace of a wide Fibonacci AIR over M31, column after column. Each row starts with 1 and its seed, and
 * goes on with the sum of the squares of the two cells before. */
#include "kernels/field/m31.h"
#include "trace_args.h"

QK_KERNEL(fibonacci, trace_args, 256) {
    QK_BUFFERS((u32, trace)(const u32, seeds));
    QK_FOR_LANES (row, left, args.rows) {
        u32x a = u32x_splat(1), b = m31_reduce(u32x_load(seeds + row, left));
        for (u64 column = 0; column < args.columns; column++) {
            u32x_store(trace + column * args.rows + row, left, a);
            const u32x c = m31_add(m31_mul(a, a), m31_mul(b, b));
            a = b;
            b = c;
        }
    }
}
