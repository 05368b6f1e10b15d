/* Nothing here shares code or constants with the library. */
#include "tests/support/bn254.h"

#include "tests/support/testing.h"

static mpz_srcptr prime(mpz_t p, const char *digits) {
    if (p->_mp_d == NULL)
        mpz_init_set_str(p, digits, 10);
    return p;
}

mpz_srcptr plain_r(void) {
    static mpz_t r;
    return prime(r, "21888242871839275222246405745257275088548364400416034343698204186575808495617");
}

mpz_srcptr plain_q(void) {
    static mpz_t q;
    return prime(q, "21888242871839275222246405745257275088696311157297823662689037894645226208583");
}

static void from_limbs(mpz_t integer, const uint64_t limbs[4], mpz_srcptr p) {
    static mpz_t inverse_radix[2];
    mpz_ptr inverse = inverse_radix[p == plain_r()];
    if (inverse->_mp_d == NULL) {
        mpz_init(inverse);
        mpz_setbit(inverse, 256);
        mpz_invert(inverse, inverse, p);
    }
    mpz_import(integer, 4, -1, sizeof *limbs, 0, 0, limbs);
    assert_true(mpz_cmp(integer, p) < 0);
    mpz_mul(integer, integer, inverse);
    mpz_mod(integer, integer, p);
}

static void to_limbs(uint64_t limbs[4], const mpz_t integer, mpz_srcptr p) {
    mpz_t x;
    mpz_init(x);
    mpz_mul_2exp(x, integer, 256);
    mpz_mod(x, x, p);
    memset(limbs, 0, 4 * sizeof *limbs);
    mpz_export(limbs, NULL, -1, sizeof *limbs, 0, 0, x);
    mpz_clear(x);
}

void plain_of_fr(mpz_t integer, quern_fr x) {
    from_limbs(integer, x.limbs, plain_r());
}

quern_fr fr_of_plain(const mpz_t integer) {
    quern_fr x;
    to_limbs(x.limbs, integer, plain_r());
    return x;
}

quern_fr plain_mul_add(quern_fr a, quern_fr b, quern_fr c) {
    mpz_t x, y, z;
    mpz_inits(x, y, z, NULL);
    plain_of_fr(x, a);
    plain_of_fr(y, b);
    plain_of_fr(z, c);
    mpz_addmul(z, x, y);
    const quern_fr result = fr_of_plain(z);
    mpz_clears(x, y, z, NULL);
    return result;
}

quern_fr plain_fr_inverse(quern_fr x) {
    mpz_t z;
    mpz_init(z);
    plain_of_fr(z, x);
    const quern_fr result = mpz_invert(z, z, plain_r()) ? fr_of_plain(z) : x;
    mpz_clear(z);
    return result;
}

quern_fr plain_horner(const quern_fr *coefficients, size_t count, quern_fr x) {
    quern_fr value = {{0}};
    while (count-- > 0)
        value = plain_mul_add(value, x, coefficients[count]);
    return value;
}

quern_fr draw_edgy_fr(struct qn_random *random) {
    uint64_t words[5];
    for (int i = 0; i < 5; i++)
        words[i] = qn_random_next(random);
    mpz_t x;
    mpz_init_set_si(x, (long)(words[0] % 3) - 1);
    if (words[1] % 4 != 0)
        mpz_import(x, 5, -1, sizeof *words, 0, 0, words);
    const quern_fr result = fr_of_plain(x);
    mpz_clear(x);
    return result;
}

quern_g1 plain_g1(const char *x, const char *y) {
    quern_g1 point;
    mpz_t z;
    mpz_init_set_str(z, x, 10);
    to_limbs(point.x.limbs, z, plain_q());
    mpz_set_str(z, y, 10);
    to_limbs(point.y.limbs, z, plain_q());
    mpz_clear(z);
    return point;
}

static bool is_infinity(quern_g1 point) {
    return memcmp(&point, &(quern_g1){0}, sizeof point) == 0;
}

quern_g1 plain_g1_add(quern_g1 a, quern_g1 b) {
    if (is_infinity(a) || is_infinity(b))
        return is_infinity(a) ? b : a;
    mpz_t x1, y1, x2, y2, slope, run;
    mpz_inits(x1, y1, x2, y2, slope, run, NULL);
    from_limbs(x1, a.x.limbs, plain_q());
    from_limbs(y1, a.y.limbs, plain_q());
    from_limbs(x2, b.x.limbs, plain_q());
    from_limbs(y2, b.y.limbs, plain_q());
    mpz_sub(slope, y2, y1);
    mpz_sub(run, x2, x1);
    if (memcmp(&a, &b, sizeof a) == 0) {
        mpz_mul(slope, x1, x1);
        mpz_mul_ui(slope, slope, 3);
        mpz_add(run, y1, y1);
    }
    quern_g1 sum = {0};
    if (mpz_invert(run, run, plain_q())) {
        mpz_mul(slope, slope, run);
        mpz_add(x2, x1, x2);
        mpz_neg(x2, x2);
        mpz_addmul(x2, slope, slope);
        mpz_sub(run, x1, x2);
        mpz_neg(y2, y1);
        mpz_addmul(y2, slope, run);
        to_limbs(sum.x.limbs, x2, plain_q());
        to_limbs(sum.y.limbs, y2, plain_q());
    }
    mpz_clears(x1, y1, x2, y2, slope, run, NULL);
    return sum;
}

quern_g1 plain_multiple(quern_g1 point, quern_fr scalar) {
    mpz_t bits;
    mpz_init(bits);
    plain_of_fr(bits, scalar);
    quern_g1 sum = {0};
    for (size_t bit = mpz_sizeinbase(bits, 2); bit-- > 0;) {
        sum = plain_g1_add(sum, sum);
        if (mpz_tstbit(bits, bit))
            sum = plain_g1_add(sum, point);
    }
    mpz_clear(bits);
    return sum;
}

/* An element of Fq2. */
typedef struct {
    quern_fq re, im;
} pair;

/* a * b + sign * c */
static pair pair_mul_add(pair a, pair b, int sign, pair c) {
    const quern_fq given[6] = {a.re, a.im, b.re, b.im, c.re, c.im};
    mpz_t x[6];
    for (int i = 0; i < 6; i++) {
        mpz_init(x[i]);
        from_limbs(x[i], given[i].limbs, plain_q());
        mpz_mul_si(x[i], x[i], i < 4 ? 1 : sign);
    }
    mpz_addmul(x[4], x[0], x[2]);
    mpz_submul(x[4], x[1], x[3]);
    mpz_addmul(x[5], x[0], x[3]);
    mpz_addmul(x[5], x[1], x[2]);
    to_limbs(c.re.limbs, x[4], plain_q());
    to_limbs(c.im.limbs, x[5], plain_q());
    mpz_clears(x[0], x[1], x[2], x[3], x[4], x[5], NULL);
    return c;
}

static pair pair_of(const char *re, const char *im) {
    const quern_g1 both = plain_g1(re, im);
    return (pair){both.x, both.y};
}

static pair pair_sub(pair a, pair b) {
    return pair_mul_add(a, pair_of("1", "0"), -1, b);
}

static pair pair_mul(pair a, pair b) {
    return pair_mul_add(a, b, 0, a);
}

/* Replaces a by its inverse, unless it is 0. */
static bool pair_invert(pair *a) {
    const pair conjugate = {a->re, pair_sub(pair_of("0", "0"), *a).im};
    pair norm = pair_mul(*a, conjugate);
    mpz_t x;
    mpz_init(x);
    from_limbs(x, norm.re.limbs, plain_q());
    const bool exists = mpz_invert(x, x, plain_q());
    to_limbs(norm.re.limbs, x, plain_q());
    mpz_clear(x);
    *a = pair_mul(conjugate, norm);
    return exists;
}

quern_g2 plain_g2_add(quern_g2 a, quern_g2 b) {
    static const quern_g2 infinity;
    if (memcmp(&a, &infinity, sizeof a) == 0)
        return b;
    if (memcmp(&b, &infinity, sizeof b) == 0)
        return a;
    const pair x1 = {a.x[0], a.x[1]}, y1 = {a.y[0], a.y[1]}, x2 = {b.x[0], b.x[1]}, y2 = {b.y[0], b.y[1]};
    const bool equal = memcmp(&a, &b, sizeof a) == 0;
    pair run = equal ? pair_mul(y1, pair_of("2", "0")) : pair_sub(x2, x1);
    if (!pair_invert(&run))
        return infinity;
    const pair slope =
                   pair_mul(equal ? pair_mul(pair_mul(x1, x1), pair_of("3", "0")) : pair_sub(y2, y1), run),
               x = pair_sub(pair_mul_add(slope, slope, -1, x1), x2),
               y = pair_mul_add(slope, pair_sub(x1, x), -1, y1);
    return (quern_g2){{x.re, x.im}, {y.re, y.im}};
}

quern_g2 plain_g2_neg(quern_g2 point) {
    const pair y = pair_sub(pair_of("0", "0"), (pair){point.y[0], point.y[1]});
    return (quern_g2){{point.x[0], point.x[1]}, {y.re, y.im}};
}

quern_g2 plain_g2_multiple(quern_fr scalar) {
    const pair x = pair_of("10857046999023057135944570762232829481370756359578518086990519993285655852781",
                           "11559732032986387107991004021392285783925812861821192530917403151452391805634"),
               y = pair_of("8495653923123431417604973247489272438418190587263600148770280649306958101930",
                           "4082367875863433681332203403145435568316851327593401208105741076214120093531");
    mpz_t bits;
    mpz_init(bits);
    plain_of_fr(bits, scalar);
    quern_g2 sum = {0};
    for (size_t bit = mpz_sizeinbase(bits, 2); bit-- > 0;) {
        sum = plain_g2_add(sum, sum);
        if (mpz_tstbit(bits, bit))
            sum = plain_g2_add(sum, (quern_g2){{x.re, x.im}, {y.re, y.im}});
    }
    mpz_clear(bits);
    return sum;
}

quern_slice slice_with(quern_context *context, const void *data, uint64_t bytes) {
    quern_slice slice = {.bytes = bytes};
    assert_ok(quern_buffer_create(context, bytes, &slice.buffer));
    if (data)
        assert_ok(quern_buffer_write(slice.buffer, 0, data, bytes, NULL));
    return slice;
}

void *bytes_of(quern_slice slice) {
    void *data = malloc(slice.bytes + 1);
    assert_non_null(data);
    assert_ok(quern_buffer_read(slice.buffer, slice.offset, data, slice.bytes, NULL));
    return data;
}
