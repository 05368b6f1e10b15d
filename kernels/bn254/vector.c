/* Vectors over Fr: element by element, and the scans. */
#include "kernels/bn254/vector_args.h"
#include "kernels/field/bn254.h"

/* Buffers: products, values of any size. */
QK_KERNEL(scale, vector_args, VECTOR_ITEMS) {
    QK_FOR_EACH (at, args.count)
        QK_BUFFER(0, u256)[at] = fr_mul(args.factor, QK_BUFFER(1, u256)[at]);
}

/* Buffers: products, a, b. */
QK_KERNEL(multiply, vector_args, VECTOR_ITEMS) {
    QK_FOR_EACH (at, args.count)
        QK_BUFFER(0, u256)[at] = fr_mul(QK_BUFFER(1, u256)[at], QK_BUFFER(2, u256)[at]);
}

/* Buffers: sums, terms. */
QK_KERNEL(add_scaled, vector_args, VECTOR_ITEMS) {
    QK_FOR_EACH (at, args.count) {
        QK_GLOBAL u256 *sum = QK_BUFFER(0, u256) + at * args.stride;
        *sum = fr_add(*sum, fr_mul(args.factor, QK_BUFFER(1, u256)[at]));
    }
}

/* Element i is the factor times the table's number for each set bit of i: powers, in either order. An item
 * makes that product once, and each of its elements is one step from there. */
QK_KERNEL(products, vector_args, VECTOR_ITEMS) {
    QK_CONSTANT products_table *table = QK_TABLE(products_table);
    QK_FOR_ITEMS (i) {
        const u64 first = ((u64)QK_GROUP << (PRODUCTS_LOG_ITEMS + PRODUCTS_LOG_STEPS)) + i;
        u256 start = args.factor;
        QK_NO_UNROLL
        for (u32 bit = 0; first >> bit != 0; bit++)
            if (first >> bit & 1)
                start = fr_loose_mul(start, table->of_bit[bit]);
        QK_NO_UNROLL
        for (u32 step = 0; step < 1 << PRODUCTS_LOG_STEPS; step++) {
            const u64 at = first + (step << PRODUCTS_LOG_ITEMS);
            if (at < args.count)
                QK_BUFFER(0, u256)[at] = fr_mul(start, table->of_step[step]);
        }
    }
}

/* A scan is a tree. On the way up an item sums up a run of neighbours: as their product, or as their
 * polynomial's value. On the way down it gets what the rest of the vector means for that run, and passes it
 * on.
 */

QK_FUNCTION u32 run_length(u64 count, u64 run) {
    const u64 left = count - run * SCAN_WIDTH;
    return left < SCAN_WIDTH ? (u32)left : SCAN_WIDTH;
}

QK_FUNCTION u256 unless_zero(u256 x) {
    return u256_is_zero(x) ? fr_one() : x;
}

/* Buffers: the upper level, the lower. */
QK_KERNEL(scan_up, scan_args, VECTOR_ITEMS) {
    QK_FOR_EACH (run, (args.count + SCAN_WIDTH - 1) / SCAN_WIDTH) {
        QK_GLOBAL const u256 *values = QK_BUFFER(1, u256) + run * SCAN_WIDTH;
        u32 k = run_length(args.count, run) - 1;
        u256 sum = args.kind == SCAN_INVERSE ? unless_zero(values[k]) : values[k];
        QK_NO_UNROLL
        while (k-- > 0) {
            const u256 value = args.kind == SCAN_INVERSE ? unless_zero(values[k]) : values[k];
            sum = fr_mul(sum, args.kind == SCAN_DIVISION ? args.x : value);
            if (args.kind == SCAN_DIVISION)
                sum = fr_add(sum, value);
        }
        QK_BUFFER(0, u256)[run] = sum;
    }
}

/* Buffers here and below: the results of the lower level, its values, the results of the upper level. */
QK_KERNEL(scan_down, scan_args, VECTOR_ITEMS) {
    QK_FOR_EACH (run, (args.count + SCAN_WIDTH - 1) / SCAN_WIDTH) {
        const u32 length = run_length(args.count, run);
        u256 carried = QK_BUFFER(2, u256)[run];
        QK_NO_UNROLL
        for (u32 k = 0; k < length; k++) {
            const u64 at = run * SCAN_WIDTH + (args.kind == SCAN_DIVISION ? length - 1 - k : k);
            const u256 value = QK_BUFFER(1, u256)[at];
            QK_BUFFER(0, u256)[at] = carried;
            carried = fr_mul(carried, args.kind == SCAN_DIVISION ? args.x : value);
            if (args.kind == SCAN_DIVISION)
                carried = fr_add(carried, value);
        }
    }
}

QK_KERNEL(invert_down, scan_args, VECTOR_ITEMS) {
    QK_FOR_EACH (run, (args.count + SCAN_WIDTH - 1) / SCAN_WIDTH) {
        QK_GLOBAL const u256 *values = QK_BUFFER(1, u256) + run * SCAN_WIDTH;
        QK_GLOBAL u256 *inverses = QK_BUFFER(0, u256) + run * SCAN_WIDTH;
        const u32 length = run_length(args.count, run);
        u256 before[SCAN_WIDTH];
        before[0] = fr_one();
        QK_NO_UNROLL
        for (u32 k = 1; k < length; k++)
            before[k] = fr_loose_mul(before[k - 1], unless_zero(values[k - 1]));
        u256 inverse = QK_BUFFER(2, u256)[run];
        QK_NO_UNROLL
        for (u32 k = length; k-- > 0;) {
            const u256 value = values[k];
            inverses[k] = u256_is_zero(value) ? value : fr_mul(inverse, before[k]);
            inverse = fr_loose_mul(inverse, unless_zero(value));
        }
    }
}
