/* The part of bigint_product.h that makes whole products, of twice an integer's length, where there is a
 * carry flag. */

typedef struct {
    limb at[2 * INT(LIMBS)];
} INT(wide);

/* a - b mod R^2. */
QK_FUNCTION INT(wide) INT(wide_sub)(INT(wide) a, INT(wide) b) {
    limb_carry carry = 0;
    QK_UNROLL
    for (int i = 0; i < 2 * INT(LIMBS); i++)
        a.at[i] = limb_sub(a.at[i], b.at[i], &carry);
    return a;
}

/* A sum that is kept as even + base * odd. */
typedef struct {
    INT(wide) even, odd;
} INT(columns);

/* The pair of limbs for a product of the weight base^place. */
QK_FUNCTION limb *INT(column)(INT(columns) * sum, int place) {
    return (place % 2 ? sum->odd.at : sum->even.at) + (place & ~1);
}

QK_FUNCTION INT(wide) INT(join_columns)(INT(columns) sum) {
    limb_carry carry = 0;
    QK_UNROLL
    for (int i = 1; i < 2 * INT(LIMBS); i++)
        sum.even.at[i] = limb_add(sum.even.at[i], sum.odd.at[i - 1], &carry);
    return sum.even;
}

/* The first `products` of ab and cd, added up. With two, a and c are below R / 2. */
QK_FUNCTION INT(wide) INT(wide_sum)(int products, QK_INT a, QK_INT b, QK_INT c, QK_INT d) {
    INT(columns) sum = {{{0}}, {{0}}};
    QK_UNROLL
    for (int i = 0; i < INT(LIMBS); i++) {
        QK_UNROLL
        for (int chain = 0; chain < 2 * products; chain++) {
            const int first = chain % 2;
            limb *to = INT(column)(&sum, i + first);
            limb_carry carry = 0;
            INT(mad_alternate)(to, (chain < 2 ? a.at : c.at) + first, INT(LIMBS) / 2,
                               chain < 2 ? b.at[i] : d.at[i], &carry);
            if (first == 0 && i + chain > 0) /* the others end in a pair that has room */
                to[INT(LIMBS)] = limb_add(to[INT(LIMBS)], 0, &carry);
        }
    }
    return INT(join_columns)(sum);
}

/* ab, for a and b below R / 2. Each chain ends in a product of a top limb, and no pair has more than two of
 * those by then, so none carries out. */
QK_FUNCTION INT(wide) INT(wide_product)(QK_INT a, QK_INT b) {
    const int top = INT(LIMBS) - 1;
    INT(columns) sum = {{{0}}, {{0}}};
    limb_carry carry = 0;
    limb_mad(INT(column)(&sum, top), a.at[top], b.at[0], &carry);
    QK_UNROLL
    for (int i = 0; i < top; i++) {
        carry = 0;
        INT(mad_alternate)(INT(column)(&sum, i + 1), a.at + 1, INT(LIMBS) / 2 - 1, b.at[i], &carry);
        limb_mad(INT(column)(&sum, i + top), a.at[i], b.at[top], &carry);
        carry = 0;
        INT(mad_alternate)(INT(column)(&sum, i), a.at, INT(LIMBS) / 2, b.at[i], &carry);
        limb_mad(INT(column)(&sum, i + 1 + top), a.at[top], b.at[i + 1], &carry);
    }
    return INT(join_columns)(sum);
}

/* Each product of two different limbs is made once, and doubled. */
QK_FUNCTION INT(wide) INT(wide_square)(QK_INT a) {
    INT(columns) sum = {{{0}}, {{0}}};
    QK_UNROLL
    for (int i = 0; i + 1 < INT(LIMBS); i++) {
        QK_UNROLL
        for (int gap = 1; gap <= 2; gap++) {
            const int products = (INT(LIMBS) + 1 - i - gap) / 2;
            limb *to = INT(column)(&sum, 2 * i + gap);
            limb_carry carry = 0;
            INT(mad_alternate)(to, a.at + i + gap, products, a.at[i], &carry);
            /* A chain that reaches the top limb of a ends in a pair that nothing has filled yet. */
            if (i > 0 && products > 0 && i + gap + 2 * products == INT(LIMBS))
                to[2 * products] = limb_add(0, 0, &carry);
        }
    }
    INT(wide) t = INT(join_columns)(sum);
    QK_UNROLL
    for (int i = 2 * INT(LIMBS) - 1; i > 0; i--)
        t.at[i] = t.at[i] << 1 | t.at[i - 1] >> (QK_LIMB_BITS - 1);
    limb_carry carry = 0;
    QK_UNROLL
    for (int i = 0; i < INT(LIMBS); i++)
        limb_mad(t.at + 2 * i, a.at[i], a.at[i], &carry);
    return t;
}
