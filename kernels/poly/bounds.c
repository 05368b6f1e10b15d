/* Compares integers of 256 bits with a bound. */
#include "kernels/poly/args.h"

/* Counts the numbers that are at least args.factor. */
QK_KERNEL(count_large, vector_args, VECTOR_ITEMS) {
    QK_BUFFERS((u32, count)(const u256, numbers));
    QK_FOR_EACH (at, args.count) {
        limb below;
        u256_sub(numbers[at], args.factor, &below);
        if (!below)
            qk_atomic_add(count, 1);
    }
}
