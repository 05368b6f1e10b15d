/* The powers of an element, in natural or reversed order. Generic over the pack of kernels/ntt/passes.h, of
 * which it uses one element. */
#include "kernels/poly/args.h"

/* Element i is the factor times the table's number for each set bit of i. An item makes that product once,
 * and each of its elements is one step from there. */
QK_KERNEL(powers, vector_args, VECTOR_ITEMS) {
    QK_BUFFERS((element, powers));
    QK_CONSTANT powers_table *table = QK_TABLE(powers_table);
    QK_FOR_ITEMS (i) {
        const u64 first = ((u64)QK_GROUP << (POWERS_LOG_ITEMS + POWERS_LOG_STEPS)) + i;
        pack start = pack_of_argument(args.factor);
        QK_NO_UNROLL
        for (u32 bit = 0; first >> bit != 0; bit++)
            if (first >> bit & 1)
                start = PACK(loose_mul)(start, pack_of_argument(table->of_bit[bit]));
        QK_NO_UNROLL
        for (u32 step = 0; step < 1 << POWERS_LOG_STEPS; step++) {
            const u64 at = first + (step << POWERS_LOG_ITEMS);
            if (at < args.count)
                pack_store(powers + at, 1,
                           PACK(tighten)(PACK(loose_mul)(start, pack_of_argument(table->of_step[step]))));
        }
    }
}
