/* Miller's loop on a sextic twist, in the projective coordinates of Costello, Lange and Naehrig, "Faster
 * pairing computations on curves with high-degree twists". The final exponent removes factors from proper
 * subfields of Fq12, so lines are scaled freely.
 *
 * A part of instance.h, which lists the parameters. */

/* The arguments of one pairing, both finite, and the multiple (x / z, y / z) of b that the loop has reached.
 */
struct pair {
    struct {
        QK_SUBFIELD x, y;
    } a;
    CURVE(affine) b;
    QK_FIELD x, y, z;
};

/* Multiplies f by the value at the pair's a of the twist's line of_y Y + of_x X + constant. The twist's point
 * (X, Y) is the curve's (X w^2, Y w^3) where it divides, and otherwise (X / w^2, Y / w^3). */
QK_CALLED_FUNCTION void times_line(fq12 *f, const struct pair *pair, QK_FIELD of_y, QK_FIELD of_x,
                                   QK_FIELD constant) {
    const QK_FIELD x_term = FIELD(scale)(of_x, pair->a.x), y_term = FIELD(scale)(of_y, pair->a.y);
    /* The line is y_term + w (x_term + constant v), or else (constant + x_term v) + w v y_term. */
    const int half = QN_TWIST_DIVIDES; /* that has two terms */
    fq6 line = {{half ? x_term : constant, half ? constant : x_term}}, straight[2];
    fq6_mul(&straight[half], &f->at[half], &line);
    fq6_scale(&straight[!half], &f->at[!half], y_term);
    if (!half)
        fq6_times_v(&straight[1]);
    line.at[!half] = FIELD(add)(line.at[!half], y_term);
    fq12_join(f, f, straight, &line);
}

/* Doubles the pair's multiple. The twist is Y^2 = X^3 + b. */
static void follow_tangent(fq12 *f, struct pair *t, QK_FIELD thrice_b) {
    const QK_FIELD yy = squared(t->y), e = FIELD(mul)(thrice_b, squared(t->z)), thrice_e = tripled(e),
                   h = doubled(FIELD(mul)(t->y, t->z));
    times_line(f, t, h, FIELD(neg)(tripled(squared(t->x))), FIELD(sub)(yy, e));
    t->x = FIELD(mul)(doubled(FIELD(mul)(t->x, t->y)), FIELD(sub)(yy, thrice_e));
    t->y = FIELD(sub)(squared(FIELD(add)(yy, thrice_e)), tripled(squared(doubled(e))));
    t->z = doubled(doubled(FIELD(mul)(yy, h)));
}

/* Adds a point to the pair's multiple. In a pairing on the groups the two are never equal or opposite. */
QK_CALLED_FUNCTION void follow_chord(fq12 *f, struct pair *t, CURVE(affine) other) {
    const QK_FIELD rise = FIELD(sub)(t->y, FIELD(mul)(other.y, t->z)),
                   run = FIELD(sub)(t->x, FIELD(mul)(other.x, t->z)), square = squared(run),
                   cube = FIELD(mul)(run, square), g = FIELD(mul)(t->x, square),
                   h = FIELD(sub)(FIELD(add)(cube, FIELD(mul)(t->z, squared(rise))), doubled(g));
    times_line(f, t, run, FIELD(neg)(rise), FIELD(tighten)(FIELD(loose_cross)(rise, other.x, run, other.y)));
    t->x = FIELD(mul)(run, h);
    t->y = FIELD(tighten)(FIELD(loose_cross)(rise, FIELD(sub)(g, h), cube, t->y));
    t->z = FIELD(mul)(t->z, cube);
}

/* Sets f to the product of the Miller functions of this length, for at least one pair. */
static void miller_loop(fq12 *f, struct pair *pairs, size_t count, limb_wide length) {
    const CURVE(affine) any = pairs->b;
    const QK_FIELD thrice_b = tripled(FIELD(sub)(squared(any.y), FIELD(mul)(squared(any.x), any.x)));
    *f = fq12_one();
    for (int k = top_digit(length); k-- > 0;) {
        const int digit = signed_digit(length, k);
        fq12_square(f);
        for (struct pair *pair = pairs; pair < pairs + count; pair++) {
            follow_tangent(f, pair, thrice_b);
            if (digit != 0)
                follow_chord(f, pair, CURVE(negate_if)(digit < 0, pair->b));
        }
    }
}

/* The curve's Frobenius map, carried over to the twist. Where that divides, zz = 1 stays so. */
QK_CALLED_FUNCTION CURVE(xyzz) twist_frobenius(CURVE(xyzz) a) {
    QK_FIELD *const parts[] = {&a.x, &a.y, &a.zz, &a.zzz}, *const *scaled =
                                                               parts + (QN_TWIST_DIVIDES ? 0 : 2);
    for (size_t k = 0; k < QN_COUNT(parts); k++)
        *parts[k] = FIELD(conjugate)(FIELD(tighten)(*parts[k]));
    const QK_FIELD square = squared(frobenius_factor());
    *scaled[0] = FIELD(mul)(*scaled[0], square);
    *scaled[1] = FIELD(mul)(*scaled[1], FIELD(mul)(square, frobenius_factor()));
    return a;
}
