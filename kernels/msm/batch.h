/* The part of buckets.h that only a CPU has: affine additions in batches that share one inversion, by
 * Montgomery's trick. That is six products each, where XYZZ takes ten or fourteen. A CPU keeps a batch of
 * thousands in its cache. A GPU would wait on memory instead. */

/* *to += *from, or -= if `negative`. The additions of a batch write different points, and none reads a point
 * that another writes. */
typedef struct {
    QK_FIELD before; /* the product of the earlier denominators */
    affine *to;
    const affine *from;
    u64 negative;
} batched;

/* The slope of the line through two points that are finite and not opposite, as a fraction. */
QK_FUNCTION QK_FIELD slope_denominator(const batched *addition) {
    const QK_FIELD dx = FIELD(sub)(addition->from->x, addition->to->x);
    return FIELD(is_zero)(dx) ? FIELD(add)(addition->to->y, addition->to->y) : dx;
}

QK_CALLED_FUNCTION QK_FIELD tangent_numerator(QK_FIELD x) {
    const QK_FIELD square = FIELD(mul)(x, x);
    return FIELD(add)(FIELD(add)(square, square), square);
}

/* Does an addition that has no slope, and says whether it was one. */
QK_FUNCTION bool add_without_slope(const batched *addition) {
    const affine *from = addition->from;
    affine *to = addition->to;
    if (FIELD(is_zero)(from->y))
        return true;
    if (FIELD(is_zero)(to->y))
        *to = CURVE(negate_if)((u32)addition->negative, *from);
    else if (FIELD(equal)(to->x, from->x) && FIELD(equal)(to->y, from->y) == (addition->negative != 0))
        *to = (affine){FIELD(zero)(), FIELD(zero)()};
    else
        return false;
    return true;
}

QK_CALLED_FUNCTION void add_batch(batched *batch, u32 count) {
    enum { AHEAD = 12 };
    QK_FIELD product = FIELD(one)();
    u32 kept = 0;
    for (u32 k = 0; k < count; k++) {
        if (k + AHEAD < count) {
            __builtin_prefetch(batch[k + AHEAD].from);
            __builtin_prefetch(batch[k + AHEAD].to);
        }
        if (add_without_slope(batch + k))
            continue;
        const QK_FIELD denominator = slope_denominator(batch + k);
        batch[kept++] = (batched){product, batch[k].to, batch[k].from, batch[k].negative};
        product = FIELD(loose_mul)(product, denominator);
    }
    QK_FIELD inverse = kept ? FIELD(inverse)(product) : product;
    for (const batched *addition = batch + kept; addition-- > batch;) {
        const affine *from = addition->from;
        affine *to = addition->to;
        const QK_FIELD reciprocal = FIELD(loose_mul)(inverse, addition->before);
        inverse = FIELD(loose_mul)(inverse, slope_denominator(addition));
        const QK_FIELD y = FIELD(select)(addition->negative, FIELD(loose_neg)(from->y), from->y);
        const QK_FIELD slope = FIELD(loose_mul)(
            reciprocal, FIELD(equal)(to->x, from->x) ? tangent_numerator(to->x) : FIELD(loose_sub)(y, to->y));
        const QK_FIELD x = FIELD(sub)(FIELD(sub)(FIELD(tighten)(FIELD(loose_square)(slope)), to->x), from->x);
        to->y = FIELD(sub)(FIELD(mul)(slope, FIELD(sub)(to->x, x)), to->y);
        to->x = x;
    }
}
