/* BLS12-381's description and its pairing: what is particular to Barreto-Lynn-Scott curves of degree 12. */
#include "algebra/bls12_381/curve.h"

static const uint64_t frobenius_limbs[2][6] = {{0x07089552B319D465, 0xC6695F92B50A8313, 0x97E83CCCD117228F,
                                                0xA35BAECAB2DC29EE, 0x1CE393EA5DAACE4D, 0x08F2220FB0FB66EB},
                                               {0xB2F66AAD4CE5D646, 0x5842A06BFC497CEC, 0xCF4895D42599D394,
                                                0xC11B9CBA40A8E8D0, 0x2E3813CBE5A0DE89, 0x110EEFDA88847FAF}};

/* This defines qn_bls12_381, quern_bls12_381_pairing_check and quern_bls12_381_g2_is_valid. */
#define QK_SUBFIELD bls_fq
#define QK_FIELD bls_fq2
#define QK_CURVE bls_g2
#define QN_NAME bls12_381
#define QN_TITLE "BLS12-381"
#define QN_SNARKJS_NAME "bls12381"
#define QN_API quern_bls12_381
#define QN_XI 1
#define QN_TWIST_DIVIDES false
#include "algebra/pairing/instance.h"

/* The primes q and r are polynomials in z, which is minus this number. */
static const uint64_t parameter = 0xD201000000010000;

/* The ate pairing. The final exponent makes the conjugate an inverse, which accounts for the sign of z. */
static void miller_product(fq12 *f, struct pair *pairs, size_t count) {
    miller_loop(f, pairs, count, parameter);
    fq12_conjugate(f, f);
}

static void power_z(fq12 *power, const fq12 *f) {
    cyclotomic_power(power, f, parameter);
    fq12_conjugate(power, power);
}

/* From Hayashida, Hayasaka and Teruya, "Efficient final exponentiation via cyclotomic structure for pairings
 * over families of elliptic curves". The exponent, (z - 1)^2 (z + q)(z^2 + q^2 - 1) + 3, is three times the
 * needed one. */
static void hard_power(fq12 *f) {
    fq12 power = *f, other;
    for (int k = 0; k < 2; k++) {
        power_z(&other, &power);
        cyclotomic_divide(&power, &other, &power);
    }
    power_z(&other, &power);
    fq12_frobenius(&power);
    fq12_mul(&power, &power, &other);

    power_z(&other, &power);
    power_z(&other, &other);
    cyclotomic_divide(&other, &other, &power);
    fq12_frobenius(&power);
    fq12_frobenius(&power);
    fq12_mul(&power, &power, &other);

    cyclotomic_square(&other, f);
    fq12_mul(&power, &power, &other);
    fq12_mul(f, f, &power);
}

/* Whether twist_frobenius multiplies the point by z. See Scott, "A note on group membership tests for G1, G2
 * and GT on BLS pairing-friendly curves". */
static bool has_order_r(const void *point) {
    bls_g2_xyzz sum = twist_multiple(point, parameter), image = bls_g2_infinity();
    qn_bls12_381_g2.add_affine(&image, point);
    image = twist_frobenius(image);
    qn_bls12_381_g2.add(&sum, &image);
    return bls_fq2_is_zero(sum.zz);
}
