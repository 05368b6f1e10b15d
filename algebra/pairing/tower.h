/* The field of a pairing's values: Fq6 = Fq2[v] / (v^3 - xi) and Fq12 = Fq6[w] / (w^2 - v), with xi = QN_XI +
 * i. Products are Karatsuba's at both levels. Numbers are reduced, and a result may be an operand.
 *
 * A part of instance.h, which lists the parameters. */

typedef struct {
    QK_FIELD at[3];
} fq6;

typedef struct {
    fq6 at[2];
} fq12;

static QK_FIELD doubled(QK_FIELD a) {
    return FIELD(add)(a, a);
}

static QK_FIELD tripled(QK_FIELD a) {
    return FIELD(add)(doubled(a), a);
}

static QK_FIELD squared(QK_FIELD a) {
    return FIELD(tighten)(FIELD(loose_square)(a));
}

static QK_FIELD times_xi(QK_FIELD a) {
    QK_FIELD multiple = a;
    for (int bit = (int)qn_log2(QN_XI); bit-- > 0;)
        multiple = QN_XI >> bit & 1 ? FIELD(add)(doubled(multiple), a) : doubled(multiple);
    return FIELD(of_parts)(SUBFIELD(sub)(multiple.re, a.im), SUBFIELD(add)(multiple.im, a.re));
}

/* a[j] b[k] + a[k] b[j], given `straight`, the products a[n] b[n]. */
QK_CALLED_FUNCTION QK_FIELD cross_terms(const QK_FIELD *a, const QK_FIELD *b, const QK_FIELD *straight, int j,
                                        int k) {
    const QK_FIELD all = FIELD(mul)(FIELD(add)(a[j], a[k]), FIELD(add)(b[j], b[k]));
    return FIELD(sub)(FIELD(sub)(all, straight[j]), straight[k]);
}

QK_CALLED_FUNCTION void fq6_add(fq6 *sum, const fq6 *a, const fq6 *b) {
    for (int k = 0; k < 3; k++)
        sum->at[k] = FIELD(add)(a->at[k], b->at[k]);
}

QK_CALLED_FUNCTION void fq6_sub(fq6 *difference, const fq6 *a, const fq6 *b) {
    for (int k = 0; k < 3; k++)
        difference->at[k] = FIELD(sub)(a->at[k], b->at[k]);
}

QK_CALLED_FUNCTION void fq6_times_v(fq6 *a) {
    *a = (fq6){{times_xi(a->at[2]), a->at[0], a->at[1]}};
}

QK_CALLED_FUNCTION void fq6_scale(fq6 *product, const fq6 *a, QK_FIELD factor) {
    for (int k = 0; k < 3; k++)
        product->at[k] = FIELD(mul)(a->at[k], factor);
}

/* It saves a product where b has no term in v^2, as with a line. */
QK_CALLED_FUNCTION void fq6_mul(fq6 *product, const fq6 *a, const fq6 *b) {
    QK_FIELD straight[3];
    for (int k = 0; k < 3; k++)
        straight[k] = FIELD(is_zero)(b->at[k]) ? b->at[k] : FIELD(mul)(a->at[k], b->at[k]);
    *product = (fq6){{FIELD(add)(straight[0], times_xi(cross_terms(a->at, b->at, straight, 1, 2))),
                      FIELD(add)(cross_terms(a->at, b->at, straight, 0, 1), times_xi(straight[2])),
                      FIELD(add)(cross_terms(a->at, b->at, straight, 0, 2), straight[1])}};
}

/* The product of a's two conjugates, over its norm. */
static void fq6_invert(fq6 *a) {
    const QK_FIELD *x = a->at;
    const fq6 others = {{FIELD(sub)(squared(x[0]), times_xi(FIELD(mul)(x[1], x[2]))),
                         FIELD(sub)(times_xi(squared(x[2])), FIELD(mul)(x[0], x[1])),
                         FIELD(sub)(squared(x[1]), FIELD(mul)(x[0], x[2]))}};
    fq6_mul(a, a, &others);
    fq6_scale(a, &others, FIELD(inverse)(a->at[0]));
}

static fq12 fq12_one(void) {
    return (fq12){.at[0].at[0] = FIELD(one)()};
}

/* Ends a product of a and b, given a[0] b[0] and a[1] b[1], which it uses up, and b[0] + b[1]. */
QK_CALLED_FUNCTION void fq12_join(fq12 *product, const fq12 *a, fq6 straight[2], const fq6 *b_sum) {
    fq6 *odd = &product->at[1];
    fq6_add(odd, &a->at[0], &a->at[1]);
    fq6_mul(odd, odd, b_sum);
    fq6_sub(odd, odd, &straight[0]);
    fq6_sub(odd, odd, &straight[1]);
    fq6_times_v(&straight[1]);
    fq6_add(&product->at[0], &straight[0], &straight[1]);
}

QK_CALLED_FUNCTION void fq12_mul(fq12 *product, const fq12 *a, const fq12 *b) {
    fq6 straight[2], b_sum;
    for (int k = 0; k < 2; k++)
        fq6_mul(&straight[k], &a->at[k], &b->at[k]);
    fq6_add(&b_sum, &b->at[0], &b->at[1]);
    fq12_join(product, a, straight, &b_sum);
}

/* With m = a[0] a[1], that is (a[0] + a[1])(a[0] + v a[1]) - m - v m + 2 m w. */
static void fq12_square(fq12 *a) {
    fq6 *even = &a->at[0], *odd = &a->at[1], mixed, sum;
    fq6_mul(&mixed, even, odd);
    fq6_add(&sum, even, odd);
    fq6_times_v(odd);
    fq6_add(even, even, odd);
    fq6_mul(even, even, &sum);
    fq6_add(odd, &mixed, &mixed);
    fq6_sub(even, even, &mixed);
    fq6_times_v(&mixed);
    fq6_sub(even, even, &mixed);
}

/* a^(q^6) */
static void fq12_conjugate(fq12 *conjugate, const fq12 *a) {
    static const fq6 zero;
    conjugate->at[0] = a->at[0];
    fq6_sub(&conjugate->at[1], &zero, &a->at[1]);
}

/* w^(q - 1) */
static QK_FIELD frobenius_factor(void) {
    QK_FIELD factor;
    memcpy(&factor, frobenius_limbs, sizeof factor);
    return factor;
}

/* a^q */
QK_CALLED_FUNCTION void fq12_frobenius(fq12 *a) {
    QK_FIELD power = FIELD(one)();
    QK_NO_UNROLL
    for (int k = 0; k < 6; k++, power = FIELD(mul)(power, frobenius_factor()))
        a->at[k % 2].at[k / 2] = FIELD(mul)(FIELD(conjugate)(a->at[k % 2].at[k / 2]), power);
}

/* Raises a to (q^6 - 1)(q^2 + 1). The result is in the cyclotomic subgroup, where the conjugate is the
 * inverse, and which the functions below take. */
static void easy_power(fq12 *a) {
    fq12 conjugate, other;
    fq12_conjugate(&conjugate, a);
    fq12_mul(&other, a, &conjugate);
    fq6_invert(&other.at[0]);
    fq12_square(&conjugate);
    fq12_mul(a, &conjugate, &other);
    other = *a;
    fq12_frobenius(&other);
    fq12_frobenius(&other);
    fq12_mul(a, a, &other);
}

static void cyclotomic_divide(fq12 *quotient, const fq12 *a, const fq12 *b) {
    fq12 inverse;
    fq12_conjugate(&inverse, b);
    fq12_mul(quotient, a, &inverse);
}

/* From Granger and Scott, "Faster squaring in the cyclotomic subgroup of sixth degree extensions". Over
 * Fq4 = Fq2[s] with s = w^3, the square of A + B w + C w^2 is 3(A^2 + s C^2 w + B^2 w^2) less twice
 * A' - B' w + C' w^2, where ' negates s. */
QK_CALLED_FUNCTION void cyclotomic_square(fq12 *square, const fq12 *a) {
    QK_FIELD terms[6]; /* of the first bracket, by powers of w */
    QK_NO_UNROLL
    for (int k = 0; k < 3; k++) {
        const QK_FIELD x = a->at[k % 2].at[k / 2], y = a->at[(k + 3) % 2].at[(k + 3) / 2], xx = squared(x),
                       yy = squared(y), mixed = FIELD(sub)(FIELD(sub)(squared(FIELD(add)(x, y)), xx), yy);
        terms[2 * k] = FIELD(add)(xx, times_xi(yy));
        terms[(2 * k + 3) % 6] = k == 2 ? times_xi(mixed) : mixed;
    }
    QK_NO_UNROLL
    for (int k = 0; k < 6; k++) {
        const QK_FIELD old = a->at[k % 2].at[k / 2];
        square->at[k % 2].at[k / 2] =
            FIELD(add)(doubled(k % 2 ? FIELD(add)(terms[k], old) : FIELD(sub)(terms[k], old)), terms[k]);
    }
}

/* Digit k of n in its non-adjacent form: -1, 0 or 1. */
static int signed_digit(limb_wide n, int k) {
    return (int)(3 * n >> (k + 1) & 1) - (int)(n >> (k + 1) & 1);
}

/* The place of the highest such digit, which is 1, for n > 0. */
static int top_digit(limb_wide n) {
    int k = 0;
    while (3 * n >> (k + 2))
        k++;
    return k;
}

/* exponent > 0 */
QK_CALLED_FUNCTION void cyclotomic_power(fq12 *power, const fq12 *a, uint64_t exponent) {
    const fq12 base = *power = *a;
    for (int k = top_digit(exponent); k-- > 0;) {
        cyclotomic_square(power, power);
        if (signed_digit(exponent, k) != 0)
            (signed_digit(exponent, k) > 0 ? fq12_mul : cyclotomic_divide)(power, power, &base);
    }
}
