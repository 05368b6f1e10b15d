/* The optimal ate pairing on BN254 (Vercauteren, "Optimal Pairings"). Fq2 is Fq[i] with i^2 = -1, and Fq12 is
 * Fq2[w] with w^6 = 9 + i; the twist's point (x, y) is the curve's (x w^2, y w^3). A check takes a few
 * milliseconds, so the code is plain rather than fast.
 *
 * The final exponent is a multiple of q^6 - 1, so factors in Fq6, which has the even powers of w, do not
 * matter. We work up to such factors throughout, and never invert in Fq12: the conjugate serves as the
 * inverse. */
#include "quern/bn254/pairing.h"

#include "algebra/bn254/scalar.h"

/* The curve's parameter u: q and r are polynomials in it. */
#define PARAMETER 0x44E992B44A6909F1

typedef struct {
    fq2 at[6]; /* by powers of w */
} fq12;

/* The point (x / z, y / z) of the twist. */
typedef struct {
    fq2 x, y, z;
} twist_point;

static bool bit_of(const uint64_t *limbs, int bit) {
    return limbs[bit / 64] >> bit % 64 & 1;
}

/* (9 + i) a */
static fq2 times_w6(fq2 a) {
    const fq2 twice = fq2_add(a, a), fourfold = fq2_add(twice, twice),
              ninefold = fq2_add(fq2_add(fourfold, fourfold), a);
    return (fq2){fq_sub(ninefold.re, a.im), fq_add(ninefold.im, a.re)};
}

/* w^(q - 1), which is (9 + i)^((q - 1) / 6). */
static fq2 frobenius_factor(void) {
    static const uint64_t exponent[4] = {0x34B017592414D4E1, 0xEE9591C2E6BDA1C2, 0xF40D60F3C0403964,
                                         0x0810B7BDD032F006};
    fq2 power = fq2_one();
    for (int bit = 255; bit >= 0; bit--) {
        power = fq2_mul(power, power);
        if (bit_of(exponent, bit))
            power = times_w6(power);
    }
    return power;
}

static fq12 fq12_reduce(const fq2 sums[12]) {
    fq12 a;
    for (int i = 0; i < 6; i++)
        a.at[i] = fq2_add(sums[i], times_w6(sums[i + 6]));
    return a;
}

/* Faster where b has zeros. */
static fq12 fq12_mul(fq12 a, fq12 b) {
    fq2 sums[12] = {0};
    for (int j = 0; j < 6; j++)
        if (!fq2_is_zero(b.at[j]))
            for (int i = 0; i < 6; i++)
                sums[i + j] = fq2_add(sums[i + j], fq2_mul(a.at[i], b.at[j]));
    return fq12_reduce(sums);
}

static fq12 fq12_square(fq12 a) {
    fq2 sums[12] = {0};
    for (int j = 0; j < 6; j++) {
        const fq2 twice = fq2_add(a.at[j], a.at[j]);
        for (int i = 0; i <= j; i++)
            sums[i + j] = fq2_add(sums[i + j], fq2_mul(a.at[i], i < j ? twice : a.at[j]));
    }
    return fq12_reduce(sums);
}

/* exponent > 0 */
static fq12 fq12_pow(fq12 a, uint64_t exponent) {
    if (exponent == 1)
        return a;
    const fq12 square = fq12_square(fq12_pow(a, exponent / 2));
    return exponent % 2 ? fq12_mul(square, a) : square;
}

/* a^(q^6) */
static fq12 fq12_conjugate(fq12 a) {
    for (int i = 1; i < 6; i += 2)
        a.at[i] = fq2_neg(a.at[i]);
    return a;
}

/* a^q */
static fq12 fq12_frobenius(fq12 a, fq2 factor) {
    fq2 power = fq2_one();
    for (int i = 0; i < 6; i++, power = fq2_mul(power, factor))
        a.at[i] = fq2_mul(fq2_conjugate(a.at[i]), power);
    return a;
}

/* The state of Miller's loop: t is a multiple of the twist's point, and f the product of the lines so far, at
 * the curve's point a. */
struct miller {
    fq12 f;
    twist_point t;
    g1_affine a;
};

/* Takes the line through t of slope rise / run. Multiplies f by its value, and adds to t the line's point
 * whose x is other_x / t.z. */
static void follow_line(struct miller *m, fq2 rise, fq2 run, fq2 other_x) {
    const twist_point t = m->t;
    const fq12 line = {.at = {[0] = fq2_scale(fq2_mul(run, t.z), m->a.y),
                              [1] = fq2_neg(fq2_scale(fq2_mul(rise, t.z), m->a.x)),
                              [3] = fq2_sub(fq2_mul(rise, t.x), fq2_mul(run, t.y))}};
    m->f = fq12_mul(m->f, line);
    const fq2 square = fq2_mul(run, run), cube = fq2_mul(square, run),
              x = fq2_sub(fq2_mul(fq2_mul(rise, rise), t.z), fq2_mul(square, fq2_add(t.x, other_x))),
              y = fq2_sub(fq2_mul(rise, fq2_sub(fq2_mul(square, t.x), x)), fq2_mul(cube, t.y));
    m->t = (twist_point){fq2_mul(x, run), y, fq2_mul(cube, t.z)};
}

static void follow_tangent(struct miller *m) {
    const fq2 xx = fq2_mul(m->t.x, m->t.x), yz = fq2_mul(m->t.y, m->t.z);
    follow_line(m, fq2_add(fq2_add(xx, xx), xx), fq2_add(yz, yz), m->t.x);
}

/* Here and below, b has z = 1. In Miller's loop t is never b or -b. */
static void follow_chord(struct miller *m, twist_point b) {
    const fq2 x = fq2_mul(b.x, m->t.z);
    follow_line(m, fq2_sub(m->t.y, fq2_mul(b.y, m->t.z)), fq2_sub(m->t.x, x), x);
}

static twist_point twist_frobenius(twist_point b, fq2 factor) {
    const fq12 both = fq12_frobenius((fq12){.at = {[2] = b.x, [3] = b.y}}, factor);
    return (twist_point){both.at[2], both.at[3], b.z};
}

static fq12 miller_loop(const quern_g1 *first, const quern_g2 *second, fq2 factor) {
    static const uint64_t length[2] = {6 * (uint64_t)PARAMETER + 2, 1}; /* 6u + 2 has 65 bits */
    struct miller m = {.f.at = {fq2_one()}, .t.z = fq2_one()};
    memcpy(&m.a, first, sizeof *first);
    memcpy(&m.t, second, sizeof *second);
    const twist_point b = m.t;
    if (fq_is_zero(m.a.y) || fq2_is_zero(b.y))
        return m.f;
    for (int bit = 63; bit >= 0; bit--) {
        m.f = fq12_square(m.f);
        follow_tangent(&m);
        if (bit_of(length, bit))
            follow_chord(&m, b);
    }
    const twist_point once = twist_frobenius(b, factor), twice = twist_frobenius(once, factor);
    follow_chord(&m, once);
    follow_chord(&m, (twist_point){twice.x, fq2_neg(twice.y), twice.z});
    return m.f;
}

/* f^((q^6 + 1) / r). After q^2 + 1, the rest of that exponent in base q has the digits
 * 1,  6u^2 + 1,  1 - 6(6u^3 + 3u^2 + 2u)  and  -2 - 6(6u^3 + 5u^2 + 3u). */
static fq12 final_power(fq12 f, fq2 factor) {
    f = fq12_mul(f, fq12_frobenius(fq12_frobenius(f, factor), factor));
    const fq12 u1 = fq12_pow(fq12_pow(f, 6), PARAMETER), u2 = fq12_pow(u1, PARAMETER), /* of f^6 */
        u3 = fq12_pow(u2, PARAMETER);
    const fq12 third = fq12_mul(fq12_mul(fq12_pow(u3, 6), fq12_pow(u2, 3)), fq12_pow(u1, 2));
    const fq12 fourth = fq12_mul(fq12_mul(third, u1), fq12_pow(fq12_mul(u2, f), 2));
    const fq12 digits[3] = {fq12_mul(u2, f), fq12_mul(fq12_conjugate(third), f), fq12_conjugate(fourth)};
    for (int i = 0; i < 3; i++)
        f = fq12_mul(fq12_frobenius(f, factor), digits[i]);
    return f;
}

bool quern_pairing_check(const quern_g1 *a, const quern_g2 *b, size_t count) {
    if (count && (!a || !b))
        return false;
    const fq2 factor = frobenius_factor();
    fq12 product = {.at = {fq2_one()}};
    for (size_t i = 0; i < count; i++)
        product = fq12_mul(product, miller_loop(&a[i], &b[i], factor));
    product = final_power(product, factor);
    return fq2_is_zero(product.at[1]) && fq2_is_zero(product.at[3]) && fq2_is_zero(product.at[5]);
}
