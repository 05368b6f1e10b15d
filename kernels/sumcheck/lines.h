/* The steps that every sumcheck kernel is made of. In any one variable a multilinear polynomial is a line,
 * which its values at 0 and 1 determine. Include a field (kernels/field/extension.h) first. */
#ifndef QK_SUMCHECK_LINES_H
#define QK_SUMCHECK_LINES_H

QK_FUNCTION ext line_at(ext x, ext at_0, ext at_1) {
    return EXT(add)(at_0, EXT(mul)(x, EXT(sub)(at_1, at_0)));
}

QK_FUNCTION ext line_at_2(ext at_0, ext at_1) {
    return EXT(add)(at_1, EXT(sub)(at_1, at_0));
}

/* Two neighbours of an array, on each lane. */
typedef struct {
    ext even, odd;
} ext_pair;

/* Reads a pair for each lane, from element `first` < `end` on. On a CPU elements from `end` on read as 0; on
 * a GPU both must exist. */
QK_FUNCTION ext_pair load_pairs(const QK_GLOBAL u32 *array, u64 first, u64 end) {
    ext_pair pair = {EXT(load)(array, first, end), EXT(zero)()};
    if (QK_U32_LANES == 1 || first + QK_U32_LANES < end)
        pair.odd = EXT(load)(array, first + QK_U32_LANES, end);
    QK_UNROLL
    for (u32 c = 0; c < 4; c++)
        u32x_deal(&pair.even.c[c], &pair.odd.c[c]);
    return pair;
}

#endif
