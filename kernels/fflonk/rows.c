/* fflonk's arithmetic on rows: the values of polynomials at the points of one domain. Each kernel takes one
 * polynomial of the key, so a proof needs only one of those on the device at a time. */
#include "kernels/fflonk/args.h"
#include "kernels/field/bn254.h"

/* Buffers: a counter, numbers. Counts those that are at least numbers[0]. */
QK_KERNEL(count_large, row_args, FFLONK_ITEMS) {
    QK_FOR_EACH (at, args.count) {
        limb below;
        u256_sub(QK_BUFFER(1, u256)[at], args.numbers[0], &below);
        if (!below)
            qk_atomic_add(QK_BUFFER(0, u32), 1);
    }
}

/* Buffers: the variables, the additions, their order. */
QK_KERNEL(add, addition_args, FFLONK_ITEMS) {
    QK_FOR_EACH (item, args.items) {
        QK_NO_UNROLL
        for (u32 k = 0; k < args.each; k++) {
            const u32 index = QK_BUFFER(2, u32)[args.first + item * args.each + k];
            QK_GLOBAL const addition *terms = QK_BUFFER(1, addition) + index;
            u256 sum = u256_zero();
            QK_NO_UNROLL
            for (int side = 0; side < 2; side++) {
                u256 factor;
                QK_UNROLL
                for (int i = 0; i < u256_LIMBS; i++)
                    factor.at[i] = terms->factors[side][i];
                sum = fr_add(sum, fr_mul(QK_BUFFER(0, u256)[terms->variables[side]], factor));
            }
            QK_BUFFER(0, u256)[args.first_variable + index] = sum;
        }
    }
}

/* Buffers: a wire, the variables, the wire's variable in each of the first `option` rows. */
QK_KERNEL(gather, row_args, FFLONK_ITEMS) {
    QK_GLOBAL u256 *wire = QK_BUFFER(0, u256);
    QK_FOR_EACH (row, args.count)
        wire[row] = row < args.option ? QK_BUFFER(1, u256)[QK_BUFFER(2, u32)[row]] : u256_zero();
}

/* Buffers: sums, a selector, `option` wires. Adds the product of the selector and the wires. */
QK_KERNEL(gate, row_args, FFLONK_ITEMS) {
    QK_FOR_EACH (row, args.count) {
        u256 term = QK_BUFFER(1, u256)[row];
        QK_NO_UNROLL
        for (u64 k = 0; k < args.option; k++)
            term = fr_mul(term, k ? QK_BUFFER(3, u256)[row] : QK_BUFFER(2, u256)[row]);
        QK_BUFFER(0, u256)[row] = fr_add(QK_BUFFER(0, u256)[row], term);
    }
}

/* Buffers: products, a wire, labels. Makes wire + numbers[0] * label + numbers[1]; with `option`, times the
 * product so far. */
QK_KERNEL(factor, row_args, FFLONK_ITEMS) {
    QK_FOR_EACH (row, args.count) {
        const u256 factor = fr_add(fr_add(QK_BUFFER(1, u256)[row], args.numbers[1]),
                                   fr_mul(args.numbers[0], QK_BUFFER(2, u256)[row]));
        QK_BUFFER(0, u256)[row] = args.option ? fr_mul(factor, QK_BUFFER(0, u256)[row]) : factor;
    }
}

/* Adds 1 to an index whose bits are reversed. */
QK_FUNCTION u64 next_reversed(u64 index, u64 count) {
    u64 bit = count / 2;
    for (; index & bit; bit /= 2)
        index ^= bit;
    return index | bit;
}

/* Buffers: numerators, denominators, z, all in reversed order. The first become z(X) * numerator - z(omega X)
 * * denominator. */
QK_KERNEL(step, row_args, FFLONK_ITEMS) {
    QK_GLOBAL u256 *numerators = QK_BUFFER(0, u256);
    QK_GLOBAL const u256 *z = QK_BUFFER(2, u256);
    QK_FOR_EACH (row, args.count) {
        const u256 next = z[next_reversed(row, args.count)];
        numerators[row] = fr_tighten(fr_loose_cross(z[row], numerators[row], next, QK_BUFFER(1, u256)[row]));
    }
}

/* The buffer has `option` blocks of `count`, two or three. Multiplies each column by the matrix of the
 * numbers, whose rows have three places. */
QK_KERNEL(blend, row_args, FFLONK_ITEMS) {
    QK_FOR_EACH (at, args.count) {
        QK_GLOBAL u256 *column = QK_BUFFER(0, u256) + at;
        const u256 first = column[0], second = column[args.count],
                   third = args.option > 2 ? column[2 * args.count] : u256_zero();
        QK_NO_UNROLL
        for (u64 j = 0; j < args.option; j++)
            column[j * args.count] =
                fr_add(fr_add(fr_mul(args.numbers[3 * j], first), fr_mul(args.numbers[3 * j + 1], second)),
                       fr_mul(args.numbers[3 * j + 2], third));
    }
}

/* Buffers: a sigma, the cell that each cell names, the domain's points. The numbers are the wires' cosets,
 * and `option` is the number of cells that name another, times 4, plus the sigma's wire. */
QK_KERNEL(label, row_args, FFLONK_ITEMS) {
    QK_FOR_EACH (row, args.count) {
        const u32 own = (u32)(3 * row + args.option % 4),
                  cell = own < args.option / 4 ? QK_BUFFER(1, u32)[own] : own;
        QK_BUFFER(0, u256)[row] = fr_mul(args.numbers[cell % 3], QK_BUFFER(2, u256)[cell / 3]);
    }
}
