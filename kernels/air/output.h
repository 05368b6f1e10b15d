/* Adds rows' sums to a column of extension elements. Beside what columns.h asks, a module defines
 *
 *   u32x air_row_factor(row, domain, args)
 *       the factor of a row's sum, such as the inverse of the trace's vanishing polynomial; `domain` is a
 *       buffer of the kernel */
#ifndef QK_AIR_OUTPUT_H
#define QK_AIR_OUTPUT_H

#include "kernels/air/columns.h"

QK_FUNCTION void air_add_to_output(u32x sums[4][AIR_VECTORS], struct air_place place, QK_GLOBAL u8 *sum,
                                   const QK_GLOBAL u32 *domain, struct air_args args) {
    u32x factors[AIR_VECTORS];
    AIR_EACH(k) factors[k] = air_row_factor(air_rows_of(place, k), domain, args);
    QK_UNROLL
    for (int c = 0; c < 4; c++) {
        QK_GLOBAL u32 *words = (QK_GLOBAL u32 *)(sum + args.sum.of[c]) + place.first;
        u32x x[AIR_VECTORS];
        air_load_rows(x, words, air_rows_left(place));
        AIR_EACH(k) x[k] = BASE(add)(x[k], BASE_MUL_FACTOR(sums[c][k], factors[k]));
        air_store_rows(words, air_rows_left(place), x);
    }
}

#endif
