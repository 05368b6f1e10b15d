/* Arithmetic on single numbers and points, with the kernels' own code. */
#include "support/error.h"
#include "workloads/bn254/scalar.h"

const uint64_t qn_fr_modulus[4] = {0x43E1F593F0000001, 0x2833E84879B97091, 0xB85045B68181585D,
                                   0x30644E72E131A029};
const uint64_t qn_fq_modulus[4] = {0x3C208C16D87CFD47, 0x97816A916871CA8D, 0xB85045B68181585D,
                                   0x30644E72E131A029};

quern_fr qn_fr_reduce(const uint64_t integer[4]) {
    return fr_to_api(fr_from_integer(u256_of_limbs(integer)));
}

quern_fr quern_fr_of(uint64_t integer) {
    return qn_fr_reduce((const uint64_t[4]){integer});
}

quern_status quern_fr_from_integer(quern_fr *x, const uint64_t integer[4]) {
    QN_REQUIRE(x && integer, "quern_fr_from_integer got a NULL argument");
    QN_REQUIRE(qn_is_below(integer, qn_fr_modulus), "a scalar is not below the order of BN254's groups");
    *x = qn_fr_reduce(integer);
    return QUERN_OK;
}

void quern_fr_to_integer(uint64_t integer[4], quern_fr x) {
    if (integer)
        memcpy(integer, fr_to_api(fr_to_integer(fr_from_api(x))).limbs, sizeof x);
}

quern_fr quern_fr_add(quern_fr a, quern_fr b) {
    return fr_to_api(fr_add(fr_from_api(a), fr_from_api(b)));
}

quern_fr quern_fr_sub(quern_fr a, quern_fr b) {
    return fr_to_api(fr_sub(fr_from_api(a), fr_from_api(b)));
}

quern_fr quern_fr_mul(quern_fr a, quern_fr b) {
    return fr_to_api(fr_mul(fr_from_api(a), fr_from_api(b)));
}

quern_fr quern_fr_pow(quern_fr x, uint64_t exponent) {
    return fr_to_api(fr_pow(fr_from_api(x), u256_small(exponent)));
}

quern_fr quern_fr_inverse(quern_fr x) {
    return fr_to_api(fr_inverse(fr_from_api(x)));
}

quern_fr quern_fr_root_of_unity(uint64_t generator, unsigned log_size) {
    if (log_size > QUERN_FR_MAX_LOG_SIZE)
        return quern_fr_of(0);
    const u256 odd_part = u256_shift_down(fr_modulus(), QUERN_FR_MAX_LOG_SIZE);
    const quern_fr largest = fr_to_api(fr_pow(fr_from_api(quern_fr_of(generator)), odd_part));
    return quern_fr_pow(largest, (uint64_t)1 << (QUERN_FR_MAX_LOG_SIZE - log_size));
}

quern_fq qn_fq_of(uint64_t integer) {
    return fq_to_api(fq_from_integer(u256_small(integer)));
}

quern_status qn_fq_from_integer(quern_fq *x, const uint64_t integer[4]) {
    QN_REQUIRE(qn_is_below(integer, qn_fq_modulus), "a coordinate is not below BN254's base prime");
    *x = fq_to_api(fq_from_integer(u256_of_limbs(integer)));
    return QUERN_OK;
}

void qn_fq_to_integer(uint64_t integer[4], quern_fq x) {
    memcpy(integer, fq_to_api(fq_to_integer(u256_of_limbs(x.limbs))).limbs, sizeof x);
}

quern_fq qn_fq_add(quern_fq a, quern_fq b) {
    return fq_to_api(fq_add(u256_of_limbs(a.limbs), u256_of_limbs(b.limbs)));
}

quern_fq qn_fq_sub(quern_fq a, quern_fq b) {
    return fq_to_api(fq_sub(u256_of_limbs(a.limbs), u256_of_limbs(b.limbs)));
}

quern_fq qn_fq_mul(quern_fq a, quern_fq b) {
    return fq_to_api(fq_mul(u256_of_limbs(a.limbs), u256_of_limbs(b.limbs)));
}

quern_fq qn_fq_inverse(quern_fq x) {
    return fq_to_api(fq_inverse(u256_of_limbs(x.limbs)));
}

quern_g1 quern_g1_generator(void) {
    return (quern_g1){qn_fq_of(1), qn_fq_of(2)};
}

quern_g1 qn_g1_neg(quern_g1 point) {
    return (quern_g1){point.x, qn_fq_sub(qn_fq_of(0), point.y)};
}

quern_g1 qn_g1_sum(const quern_g1 *points, size_t count) {
    g1_xyzz sum = g1_infinity();
    for (size_t i = 0; i < count; i++)
        sum = g1_add_affine(sum, g1_from_api(points[i]));
    return g1_to_api(sum);
}

quern_g1 quern_g1_add(quern_g1 a, quern_g1 b) {
    return qn_g1_sum((const quern_g1[]){a, b}, 2);
}

static g1_xyzz multiple_of(g1_affine point, quern_fr scalar) {
    uint64_t bits[4];
    quern_fr_to_integer(bits, scalar);
    g1_xyzz sum = g1_infinity();
    for (int bit = 255; bit >= 0; bit--) {
        sum = g1_double(sum);
        if (bits[bit / 64] >> bit % 64 & 1)
            sum = g1_add_affine(sum, point);
    }
    return sum;
}

quern_g1 qn_g1_combine(const quern_g1 *points, const quern_fr *scalars, size_t count) {
    g1_xyzz sum = g1_infinity();
    for (size_t i = 0; i < count; i++)
        sum = g1_add(sum, multiple_of(g1_from_api(points[i]), scalars[i]));
    return g1_to_api(sum);
}

quern_g1 quern_g1_mul(quern_g1 point, quern_fr scalar) {
    return qn_g1_combine(&point, &scalar, 1);
}

bool quern_g1_is_valid(quern_g1 point) {
    if (!qn_is_below(point.x.limbs, qn_fq_modulus) || !qn_is_below(point.y.limbs, qn_fq_modulus))
        return false;
    const g1_affine a = g1_from_api(point);
    const u256 right = fq_add(fq_mul(fq_mul(a.x, a.x), a.x), u256_of_limbs(qn_fq_of(3).limbs));
    return (u256_is_zero(a.x) && u256_is_zero(a.y)) || u256_equal(fq_mul(a.y, a.y), right);
}
