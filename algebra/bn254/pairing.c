/* BN254's description and its pairing: what is particular to Barreto-Naehrig curves. */
#include "algebra/bn254/scalar.h"
#include "algebra/bn254/vector.h"

static const uint64_t frobenius_limbs[2][4] = {
    {0xAF9BA69633144907, 0xCA6B1D7387AFB78A, 0x11BDED5EF08A2087, 0x02F34D751A1F3A7C},
    {0xA222AE234C492D72, 0xD00F02A4565DE15B, 0xDC2FF3A253DFC926, 0x10A75716B3899551}};

/* This defines qn_bn254, quern_pairing_check and quern_g2_is_valid. */
#define QK_SUBFIELD fq
#define QK_FIELD fq2
#define QK_CURVE g2
#define QN_NAME bn254
#define QN_TITLE "BN254"
#define QN_SNARKJS_NAME "bn128"
#define QN_API quern
#define QN_XI 9
#define QN_TWIST_DIVIDES true
#include "algebra/pairing/instance.h"

/* The primes q and r are polynomials in this number, z. */
static const uint64_t parameter = 0x44E992B44A6909F1;

/* The optimal ate pairing (Vercauteren, "Optimal Pairings"): 6z + 2 + q - q^2 + q^3 is a multiple of r. */
static void miller_product(fq12 *f, struct pair *pairs, size_t count) {
    miller_loop(f, pairs, count, 6 * (limb_wide)parameter + 2);
    for (struct pair *pair = pairs; pair < pairs + count; pair++) {
        const g2_xyzz once = twist_frobenius(g2_from_affine(pair->b)), twice = twist_frobenius(once);
        follow_chord(f, pair, (g2_affine){once.x, once.y});
        follow_chord(f, pair, (g2_affine){twice.x, fq2_neg(twice.y)});
    }
}

/* From Fuentes-Castaneda, Knapp and Rodriguez-Henriquez, "Faster hashing to G2". The exponent is
 * 2z(6z^2 + 3z + 1) times the needed one. With a = 12z^3 + 6z^2 + 6z and b = a - 2z, its digits in base q are
 * a + 6z^2 + 1, b, a and b - 1. */
static void hard_power(fq12 *f) {
    fq12 z2, z6, zz6, a, b;
    cyclotomic_power(&z2, f, parameter);
    cyclotomic_square(&z2, &z2);
    cyclotomic_square(&z6, &z2);
    fq12_mul(&z6, &z6, &z2);
    cyclotomic_power(&zz6, &z6, parameter);
    cyclotomic_square(&a, &zz6);
    cyclotomic_power(&a, &a, parameter);
    fq12_mul(&a, &a, &zz6);
    fq12_mul(&a, &a, &z6);
    cyclotomic_divide(&b, &a, &z2);

    fq12 power;
    cyclotomic_divide(&power, &b, f);
    const fq12 *const lower_digits[] = {&a, &b, &a};
    for (size_t k = 0; k < QN_COUNT(lower_digits); k++) {
        fq12_frobenius(&power);
        fq12_mul(&power, &power, lower_digits[k]);
    }
    fq12_mul(&power, &power, &zz6);
    fq12_mul(f, f, &power);
}

/* Whether z + 1 + z psi + z psi^2 - 2z psi^3 takes the point to infinity, where psi is twist_frobenius. See
 * Dai, Lin, Zhao and Zhou, "Fast subgroup membership testings for G1, G2 and GT on pairing-friendly curves".
 */
static bool has_order_r(const void *point) {
    const g2_xyzz multiple = twist_multiple(point, parameter);
    g2_xyzz sum = multiple;
    qn_bn254_g2.twice(&sum);
    sum.y = fq2_neg(fq2_tighten(sum.y));
    for (int k = 0; k < 3; k++) {
        sum = twist_frobenius(sum);
        qn_bn254_g2.add(&sum, &multiple);
    }
    qn_bn254_g2.add_affine(&sum, point);
    return fq2_is_zero(sum.zz);
}
