/* The arithmetic of the fractional sumcheck, which the device and the host share. Include BabyBear's
 * extension first.
 *
 * A layer's sumcheck is over pairs of neighbouring fractions, and binds the lowest variable of a pair's
 * number first. So a round works on *quads* of four fractions. Its summand is eq times q1 (p0 + lambda q0) +
 * p1 q0, and a quad is *mixed* once p0 + lambda q0 has taken the place of p0. */
#ifndef QK_OPENVM_FRACTION_H
#define QK_OPENVM_FRACTION_H

#define FRACTION_ITEMS 256
#define FRACTION_MOST_VARIABLES 32

/* An array of fractions is eight planes of words: the coordinates of the numerators, and then those of the
 * denominators. The leaves have five, as their numerators are of the base field. An array has a multiple of
 * FRACTION_GRAIN quads, and all the fractions after those are the same padding. */
#define FRACTION_GRAIN 16

struct fraction_args {
    u64 from, to; /* the arrays, in words from the start of the buffer */
    u64 eqs;      /* the round's first table of eq, likewise; kernels/openvm/fractions.c has the layout */
    u64 counters;
    u32 from_quads, to_quads;
    u32 variables, log_width, steps, unused;
    ext_words padding[2];    /* at `from`: p0, and each denominator */
    ext_words challenges[2]; /* of the round before, and of the one before that */
    ext_words lambda;
};

struct fraction {
    bb4 p, q;
};

/* With `is_leaf`, here and below, the numerators are of the base field. */
QK_FUNCTION struct fraction fraction_add(struct fraction a, struct fraction b, bool is_leaf) {
    struct fraction sum;
    sum.q = bb4_mul(b.q, a.q);
    if (!is_leaf) {
        sum.p = bb4_sum_value(bb4_sum_add(bb4_sum_of(b.q, a.p), a.q, b.p));
        return sum;
    }
    QK_UNROLL
    for (u32 c = 0; c < 4; c++)
        sum.p.c[c] = bb_reduce_sum(u64x_mad(u64x_mad(u64x_zero(), a.p.c[0], b.q.c[c]), b.p.c[0], a.q.c[c]));
    return sum;
}

QK_FUNCTION struct fraction fraction_fold(struct fraction a, struct fraction b, bb4 r, bool is_leaf) {
    const bb4 step = is_leaf ? bb4_scale(r, bb_sub(b.p.c[0], a.p.c[0])) : bb4_mul(r, bb4_sub(b.p, a.p));
    const struct fraction folded = {bb4_add(a.p, step), bb4_add(a.q, bb4_mul(r, bb4_sub(b.q, a.q)))};
    return folded;
}

QK_FUNCTION struct fraction fraction_mix(struct fraction a, bb4 lambda) {
    a.p = bb4_add(a.p, bb4_mul(lambda, a.q));
    return a;
}

/* The summand of a mixed pair, without eq. */
QK_FUNCTION bb4 fraction_summand(struct fraction a, struct fraction b) {
    return fraction_add(a, b, false).p;
}

/* The leading coefficient of the summand on the line through a mixed quad's two pairs. */
QK_FUNCTION bb4 fraction_leading(const struct fraction *quad) {
    const struct fraction a = {bb4_sub(quad[2].p, quad[0].p), bb4_sub(quad[2].q, quad[0].q)},
                          b = {bb4_sub(quad[3].p, quad[1].p), bb4_sub(quad[3].q, quad[1].q)};
    return fraction_summand(a, b);
}

#endif
