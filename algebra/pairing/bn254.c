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

/* The slope of a line, as a fraction. */
struct slope {
    fq2 rise, run;
};

static struct slope tangent(twist_point t) {
    const fq2 xx = fq2_mul(t.x, t.x), yz = fq2_mul(t.y, t.z);
    return (struct slope){fq2_add(fq2_add(xx, xx), xx), fq2_add(yz, yz)};
}

/* Here and below, b has z = 1. */
static struct slope chord(twist_point t, twist_point b) {
    return (struct slope){fq2_sub(t.y, fq2_mul(b.y, t.z)), fq2_sub(t.x, fq2_mul(b.x, t.z))};
}

/* The sum of t and the point of the line whose x is other_x / t.z. */
static twist_point follow(twist_point t, struct slope slope, fq2 other_x) {
    const fq2 square = fq2_mul(slope.run, slope.run), cube = fq2_mul(square, slope.run),
              x = fq2_sub(fq2_mul(fq2_mul(slope.rise, slope.rise), t.z),
                          fq2_mul(square, fq2_add(t.x, other_x))),
              y = fq2_sub(fq2_mul(slope.rise, fq2_sub(fq2_mul(square, t.x), x)), fq2_mul(cube, t.y));
    return (twist_point){fq2_mul(x, slope.run), y, fq2_mul(cube, t.z)};
}

static twist_point twist_double(twist_point t) {
    return follow(t, tangent(t), t.x);
}

/* In Miller's loop t is never b or -b. */
static twist_point twist_add(twist_point t, twist_point b) {
    return follow(t, chord(t, b), fq2_mul(b.x, t.z));
}

static twist_point twist_frobenius(twist_point b, fq2 factor) {
    const fq12 both = fq12_frobenius((fq12){.at = {[2] = b.x, [3] = b.y}}, factor);
    return (twist_point){both.at[2], both.at[3], b.z};
}

/* f times the value at `a` of the line through t. */
static fq12 times_line(fq12 f, twist_point t, struct slope slope, g1_affine a) {
    const fq12 line = {.at = {[0] = fq2_scale(fq2_mul(slope.run, t.z), a.y),
                              [1] = fq2_neg(fq2_scale(fq2_mul(slope.rise, t.z), a.x)),
                              [3] = fq2_sub(fq2_mul(slope.rise, t.x), fq2_mul(slope.run, t.y))}};
    return fq12_mul(f, line);
}

static fq12 miller_loop(const quern_g1 *first, const quern_g2 *second, fq2 factor) {
    static const uint64_t length[2] = {6 * (uint64_t)PARAMETER + 2, 1}; /* 6u + 2 has 65 bits */
    fq12 f = {.at = {fq2_one()}};
    g1_affine a;
    twist_point b = {.z = fq2_one()};
    memcpy(&a, first, sizeof *first);
    memcpy(&b, second, sizeof *second);
    if (fq_is_zero(a.y) || fq2_is_zero(b.y))
        return f;
    twist_point t = b;
    for (int bit = 63; bit >= 0; bit--) {
        f = times_line(fq12_square(f), t, tangent(t), a);
        t = twist_double(t);
        if (bit_of(length, bit)) {
            f = times_line(f, t, chord(t, b), a);
            t = twist_add(t, b);
        }
    }
    const twist_point once = twist_frobenius(b, factor);
    twist_point minus_twice = twist_frobenius(once, factor);
    minus_twice.y = fq2_neg(minus_twice.y);
    f = times_line(f, t, chord(t, once), a);
    t = twist_add(t, once);
    return times_line(f, t, chord(t, minus_twice), a);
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
