/* The bases with which a commitment to C2 leaves z out: see workloads/fflonk/bases.c. */
#define QK_CALLED_PRODUCTS
#include "kernels/curve/bn254.h"
#include "kernels/fflonk/args.h"

QK_KERNEL(fold, fold_args, FFLONK_ITEMS) {
    QK_BUFFERS((g1_xyzz, for_t1)(g1_affine, bases)(const g1_affine, powers));
    QK_FOR_EACH (at, 3ULL << args.log_size) {
        QK_GLOBAL const g1_affine *three = powers + 3 * at;
        bases[args.t1_length + at] = three[3 - args.t1_place];
        if (at >= args.t1_length)
            continue;
        g1_xyzz sum = g1_add_affine(g1_from_affine(three[3]), g1_negate_if(1, three[0]));
        QK_NO_UNROLL
        for (u32 k = 0; k < args.log_size; k++)
            sum = g1_double(sum);
        for_t1[at] = g1_add_affine(sum, three[args.t1_place]);
    }
}
