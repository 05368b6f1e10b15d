/* The part of montgomery.h that inverts, by the division steps of Bernstein and Yang, "Fast constant-time gcd
 * computation and modular inversion". It costs about 40 products, where a power costs 380.
 *
 * Each step halves g, after adding or subtracting the odd f, until g is 0 and f is the gcd, 1 or -1. Thirty
 * steps depend on the lowest 30 bits alone, so they run on single words, and give a matrix that is then
 * applied to the whole numbers. Throughout, d x = f R^2 and e x = g R^2 modulo p. */

#define STEPS 30
#define DIGIT_MASK ((1 << STEPS) - 1)
#define DIGITS (QK_BITS / STEPS + 1)
#define SIGNED FIELD(signed_number)

/* In base 2^30. The top digit has the sign. */
typedef struct {
    i32 at[DIGITS];
} SIGNED;

QK_STATIC_ASSERT(QK_BITS + 5 <= DIGITS * STEPS + 1, "d and e grow by up to p / 2 with each matrix");

QK_FUNCTION SIGNED FIELD(to_signed)(QK_INT x) {
    SIGNED number;
    QK_UNROLL
    for (int i = 0; i < DIGITS; i++) {
        number.at[i] = (i32)(x.at[0] & DIGIT_MASK);
        x = INT(shift_down)(x, STEPS);
    }
    return number;
}

/* sign * a + multiple * p, for factors of at most 1. */
QK_FUNCTION SIGNED FIELD(signed_sum)(i32 sign, SIGNED a, i32 multiple) {
    const SIGNED p = FIELD(to_signed)(FIELD(modulus)());
    i32 carry = 0;
    QK_UNROLL
    for (int i = 0; i < DIGITS; i++) {
        carry += sign * a.at[i] + multiple * p.at[i];
        a.at[i] = i + 1 < DIGITS ? carry & DIGIT_MASK : carry;
        carry >>= STEPS;
    }
    return a;
}

/* sign * number, modulo p. */
QK_FUNCTION QK_FIELD FIELD(of_signed)(i32 sign, SIGNED number) {
    number = FIELD(signed_sum)(sign, number, 0);
    QK_NO_UNROLL
    while (number.at[DIGITS - 1] >= 0)
        number = FIELD(signed_sum)(1, number, -1);
    QK_NO_UNROLL
    while (number.at[DIGITS - 1] < 0)
        number = FIELD(signed_sum)(1, number, 1);
    QK_INT x = INT(zero)();
    QK_UNROLL
    for (int i = 0; i < DIGITS; i++) {
        const int word = i * STEPS / QK_LIMB_BITS, bit = i * STEPS % QK_LIMB_BITS;
        x.at[word] += (limb)number.at[i] << bit;
        if (bit + STEPS > QK_LIMB_BITS && word + 1 < INT(LIMBS))
            x.at[word + 1] = (limb)number.at[i] >> (QK_LIMB_BITS - bit);
    }
    return x;
}

/* (u a + v b) / 2^30: exactly, or else modulo p, by adding the multiple of p that makes it exact. */
QK_FUNCTION SIGNED FIELD(apply_row)(i32 u, SIGNED a, i32 v, SIGNED b, bool modulo) {
    const SIGNED p = FIELD(to_signed)(FIELD(modulus)());
    const u32 lowest = (u32)u * (u32)a.at[0] + (u32)v * (u32)b.at[0];
    const i32 multiple = modulo ? (i32)(lowest * (u32)QK_MODULUS_INVERSE << 2) >> 2 : 0;
    i64 sum = 0;
    QK_UNROLL
    for (int i = 0; i < DIGITS; i++) {
        sum += (i64)u * a.at[i] + (i64)v * b.at[i] + (i64)multiple * p.at[i];
        if (i > 0)
            a.at[i - 1] = (i32)(sum & DIGIT_MASK);
        sum >>= STEPS;
    }
    a.at[DIGITS - 1] = (i32)sum;
    return a;
}

/* A loose number's inverse, reduced; 0 for 0. */
QK_CALLED_FUNCTION QK_FIELD FIELD(inverse)(QK_FIELD x) {
    const u64 radix_squared[QK_BITS / 64] = {QK_RADIX_SQUARED};
    SIGNED f = FIELD(to_signed)(FIELD(modulus)()), g = FIELD(to_signed)(FIELD(tighten)(x)),
           d = FIELD(to_signed)(INT(zero)()), e = FIELD(to_signed)(INT(of_words)(radix_squared));
    i32 lead = 0; /* the paper's delta, which starts at 1/2 here, rounded down */
    QK_NO_UNROLL
    for (i32 rest_of_g = 1; rest_of_g != 0;) {
        u32 low_f = (u32)f.at[0], low_g = (u32)g.at[0];
        i32 f_by_f = 1, f_by_g = 0, g_by_f = 0, g_by_g = 1;
        for (int step = 0; step < STEPS; step++) {
            const i32 odd = (i32)(low_g & 1), swaps = odd & (lead >= 0), sign = odd - 2 * swaps;
            const u32 next_f = swaps ? low_g : low_f;
            const i32 next_by_f = swaps ? g_by_f : f_by_f, next_by_g = swaps ? g_by_g : f_by_g;
            low_g = (low_g + (u32)sign * low_f) >> 1;
            g_by_f += sign * f_by_f;
            g_by_g += sign * f_by_g;
            low_f = next_f;
            f_by_f = 2 * next_by_f;
            f_by_g = 2 * next_by_g;
            lead = swaps ? -lead : lead + 1;
        }
        const SIGNED old_f = f, old_d = d;
        f = FIELD(apply_row)(f_by_f, old_f, f_by_g, g, false);
        g = FIELD(apply_row)(g_by_f, old_f, g_by_g, g, false);
        d = FIELD(apply_row)(f_by_f, old_d, f_by_g, e, true);
        e = FIELD(apply_row)(g_by_f, old_d, g_by_g, e, true);
        rest_of_g = 0;
        QK_UNROLL
        for (int i = 0; i < DIGITS; i++)
            rest_of_g |= g.at[i];
    }
    return FIELD(of_signed)(f.at[DIGITS - 1] < 0 ? -1 : 1, d);
}

#undef STEPS
#undef DIGIT_MASK
#undef DIGITS
#undef SIGNED
