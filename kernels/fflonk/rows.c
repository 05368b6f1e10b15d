/* fflonk's arithmetic on rows: the values of polynomials at the points of one domain. Each kernel takes one
 * polynomial of the key, so a proof needs only one of those on the device at a time. */
#include "kernels/fflonk/args.h"
#include "kernels/field/bn254.h"

/* Computes one step of the variables that additions define. An item takes `each` of them in turn, as a later
 * one may use an earlier. */
QK_KERNEL(add, addition_args, FFLONK_ITEMS) {
    QK_BUFFERS((u256, variables)(const addition, additions)(const u32, order));
    QK_FOR_EACH (item, args.items) {
        QK_NO_UNROLL
        for (u32 k = 0; k < args.each; k++) {
            const u32 index = order[args.first + item * args.each + k];
            QK_GLOBAL const addition *terms = additions + index;
            u256 sum = u256_zero();
            QK_NO_UNROLL
            for (int side = 0; side < 2; side++) {
                u256 factor;
                QK_UNROLL
                for (int i = 0; i < u256_LIMBS; i++)
                    factor.at[i] = terms->factors[side][i];
                sum = fr_add(sum, fr_mul(variables[terms->variables[side]], factor));
            }
            variables[args.first_variable + index] = sum;
        }
    }
}

/* Gives the first `option` rows of a wire their variables' values, and the others 0. */
QK_KERNEL(gather, row_args, FFLONK_ITEMS) {
    QK_BUFFERS((u256, wire)(const u256, variables)(const u32, indices));
    QK_FOR_EACH (row, args.count)
        wire[row] = row < args.option ? variables[indices[row]] : u256_zero();
}

/* Adds one term of the gate equation: a selector times `option` wires. */
QK_KERNEL(gate, row_args, FFLONK_ITEMS) {
    QK_BUFFERS((u256, sums)(const u256, selector)(const u256, first_wire)(const u256, second_wire));
    QK_FOR_EACH (row, args.count) {
        u256 term = selector[row];
        QK_NO_UNROLL
        for (u64 k = 0; k < args.option; k++)
            term = fr_mul(term, k ? second_wire[row] : first_wire[row]);
        sums[row] = fr_add(sums[row], term);
    }
}

/* One factor of the permutation argument: wire + numbers[0] * label + numbers[1]; with `option`, times the
 * product so far. */
QK_KERNEL(factor, row_args, FFLONK_ITEMS) {
    QK_BUFFERS((u256, products)(const u256, wire)(const u256, labels));
    QK_FOR_EACH (row, args.count) {
        const u256 factor = fr_add(fr_add(wire[row], args.numbers[1]), fr_mul(args.numbers[0], labels[row]));
        products[row] = args.option ? fr_mul(factor, products[row]) : factor;
    }
}

/* Adds 1 to an index whose bits are reversed. */
QK_FUNCTION u64 next_reversed(u64 index, u64 count) {
    u64 bit = count / 2;
    for (; index & bit; bit /= 2)
        index ^= bit;
    return index | bit;
}

/* The running product's constraint, on values in reversed order. The numerators become
 * z(X) numerator - z(omega X) denominator. */
QK_KERNEL(step, row_args, FFLONK_ITEMS) {
    QK_BUFFERS((u256, numerators)(const u256, denominators)(const u256, z));
    QK_FOR_EACH (row, args.count) {
        const u256 next = z[next_reversed(row, args.count)];
        numerators[row] = fr_tighten(fr_loose_cross(z[row], numerators[row], next, denominators[row]));
    }
}

/* The buffer has `option` blocks of `count`, two or three. Multiplies each column by the matrix of the
 * numbers, whose rows have three places. */
QK_KERNEL(blend, row_args, FFLONK_ITEMS) {
    QK_BUFFERS((u256, blocks));
    QK_FOR_EACH (at, args.count) {
        QK_GLOBAL u256 *column = blocks + at;
        const u256 first = column[0], second = column[args.count],
                   third = args.option > 2 ? column[2 * args.count] : u256_zero();
        QK_NO_UNROLL
        for (u64 j = 0; j < args.option; j++)
            column[j * args.count] =
                fr_add(fr_add(fr_mul(args.numbers[3 * j], first), fr_mul(args.numbers[3 * j + 1], second)),
                       fr_mul(args.numbers[3 * j + 2], third));
    }
}

/* A sigma polynomial's values: the label of the cell that each cell names. The numbers are the wires' cosets,
 * and `option` is the number of cells that name another, times 4, plus the sigma's wire. */
QK_KERNEL(label, row_args, FFLONK_ITEMS) {
    QK_BUFFERS((u256, sigma)(const u32, cells)(const u256, points));
    QK_FOR_EACH (row, args.count) {
        const u32 own = (u32)(3 * row + args.option % 4), cell = own < args.option / 4 ? cells[own] : own;
        sigma[row] = fr_mul(args.numbers[cell % 3], points[cell / 3]);
    }
}
