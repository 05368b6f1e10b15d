/* The inputs are powers of one element, so each answer is a geometric sum or a power. */
#include "algebra/known_answers.h"

#include "algebra/msm/msm.h"
#include "algebra/ntt/ntt.h"
#include "algebra/poly/poly.h"

#include <string.h>

enum { LOG_SIZE = 6, SIZE = 1 << LOG_SIZE, POINTS = 20 };

static u256 ratio_in(const struct qn_field *field) {
    return qn_field_pow(field, qn_field_of(field, 0x0123456789ABCDEF), u256_small(5));
}

static quern_status expect(const struct qn_field *field, const char *what, const void *got,
                           const void *wanted, size_t bytes) {
    return memcmp(got, wanted, bytes) == 0
               ? QUERN_OK
               : qn_fail(QUERN_MISMATCH, "%s over %s came out wrong", what, field->name);
}

/* factor * (1 + x + ... + x^(SIZE - 1)) */
static u256 geometric_sum(const struct qn_field *field, u256 factor, u256 x) {
    u256 sum = u256_zero();
    for (int i = 0; i < SIZE; i++)
        sum = qn_field_add(field, field->mul(sum, x), factor);
    return sum;
}

/* Both slices hold the powers of the ratio. */
static quern_status try_vectors(const struct qn_field *field, quern_slice a, quern_slice b) {
    const u256 ratio = ratio_in(field), seven = qn_field_of(field, 7);
    u256 got[2] = {0};
    QN_TRY(qn_poly_scan(field, SCAN_INVERSE, &b, NULL, b, NULL));
    QN_TRY(qn_poly_multiply(field, b, b, &a, NULL));
    QN_TRY(qn_poly_multiply(field, b, b, NULL, &ratio));
    QN_TRY(qn_poly_scan(field, SCAN_PRODUCT, &b, &got[0], b, NULL));
    QN_TRY(qn_poly_interleave(field, QN_UPDATE, b, 1, &a, 1, &seven));
    QN_TRY(qn_poly_scan(field, SCAN_DIVISION, &b, &got[1], b, &seven));
    const u256 wanted[2] = {qn_field_pow(field, ratio, u256_small(SIZE)),
                            geometric_sum(field, qn_field_of(field, 8), field->mul(ratio, seven))};
    return expect(field, "a scan", got, wanted, sizeof got);
}

static quern_status try_field(const struct qn_field *field, u256 root, quern_ntt_domain *domain,
                              quern_buffer *buffer) {
    const quern_slice a = {buffer, 0, SIZE * field->bytes}, b = {buffer, a.bytes, a.bytes};
    const u256 one = qn_field_of(field, 1), ratio = ratio_in(field), shift = qn_field_of(field, 7);
    u256 got[2] = {0};
    QN_TRY(qn_poly_powers(field, a, &one, &ratio, 0));
    QN_TRY(qn_ntt(field, domain, QN_FORWARD, &b, &a, 1, &shift, QUERN_NTT_NATURAL));
    QN_TRY(quern_buffer_read(buffer, b.offset + field->bytes, &got[0], field->bytes, NULL));
    QN_TRY(qn_ntt(field, domain, QN_INVERSE, &b, &b, 1, &shift, QUERN_NTT_NATURAL));
    QN_TRY(quern_buffer_read(buffer, b.offset + b.bytes - field->bytes, &got[1], field->bytes, NULL));
    const u256 wanted[2] = {geometric_sum(field, one, field->mul(field->mul(ratio, shift), root)),
                            qn_field_pow(field, ratio, u256_small(SIZE - 1))};
    QN_TRY(expect(field, "a transform", got, wanted, sizeof got));
    return field->scan_up ? try_vectors(field, a, b) : QUERN_OK;
}

quern_status qn_field_known_answers(const struct qn_field *field, quern_context *context) {
    const u256 root = qn_field_root(field, field->generator, LOG_SIZE);
    quern_ntt_domain *domain;
    quern_buffer *buffer = NULL;
    QN_TRY(qn_ntt_domain_create(field, context, LOG_SIZE, &root, &domain));
    quern_status status = quern_buffer_create(context, field->bytes * 2 * SIZE, &buffer);
    if (status == QUERN_OK)
        status = try_field(field, root, domain, buffer);
    quern_buffer_destroy(buffer);
    quern_ntt_domain_destroy(domain);
    return status;
}

static quern_status expect_multiple(const struct qn_curve *curve, const char *what, const void *got,
                                    u256 exponent) {
    qn_point wanted;
    curve->generator(&wanted);
    qn_curve_sum(curve, &wanted, &wanted, &exponent, 1);
    return expect(curve->scalars, what, got, &wanted, curve->affine_bytes);
}

/* The points are G and 2G by turns. Two scalars are long. The others are equal, which puts more points
 * into one bucket than an item takes. */
static quern_status try_msm(const struct qn_curve *curve, quern_buffer *buffer) {
    const struct qn_field *field = curve->scalars;
    const u256 two = qn_field_of(field, 2);
    u256 scalars[POINTS], exponent = u256_zero();
    const quern_slice points = {buffer, sizeof scalars, POINTS * curve->affine_bytes};
    qn_point bases[2], got;
    curve->generator(&bases[0]);
    qn_curve_sum(curve, &bases[1], &bases[0], &two, 1);
    for (uint64_t i = 0; i < POINTS; i++) {
        scalars[i] =
            i < 2 ? qn_field_pow(field, ratio_in(field), u256_small(2 + i)) : qn_field_of(field, 0x9C5);
        exponent = qn_field_add(field, exponent, i % 2 ? field->mul(scalars[i], two) : scalars[i]);
        QN_TRY(quern_buffer_write(buffer, points.offset + i * curve->affine_bytes, &bases[i % 2],
                                  curve->affine_bytes, NULL));
    }
    QN_TRY(quern_buffer_write(buffer, 0, scalars, sizeof scalars, NULL));
    QN_TRY(qn_msm(&got,
                  &(struct qn_msm_input){curve, points, 1, {buffer, 0, sizeof scalars}, QUERN_SCALARS_FR}));
    return expect_multiple(curve, "an MSM", &got, exponent);
}

static quern_status try_points(const struct qn_curve *curve, quern_buffer *buffer) {
    enum { COPIES = QUERN_MSM_MAX_COPIES, FIRST_WINDOW_BITS = 4 };
    const struct qn_field *field = curve->scalars;
    const u256 ratio = ratio_in(field);
    const quern_slice scalar = {buffer, 0, sizeof ratio}, point = {buffer, scalar.bytes, curve->affine_bytes},
                      table = {buffer, scalar.bytes + point.bytes, COPIES * point.bytes};
    qn_point got;
    curve->generator(&got);
    QN_TRY(quern_buffer_write(buffer, 0, &ratio, sizeof ratio, NULL));
    QN_TRY(qn_msm_multiples(curve, point, &got, scalar));
    QN_TRY(qn_msm_precompute(curve, table, COPIES, point));
    QN_TRY(quern_buffer_read(buffer, table.offset + point.bytes, &got, point.bytes, NULL));
    return expect_multiple(curve, "a multiple of a point", &got,
                           field->mul(ratio, qn_field_of(field, 1 << FIRST_WINDOW_BITS)));
}

quern_status qn_curve_known_answers(const struct qn_curve *curve, enum qn_curve_module module,
                                    quern_context *context) {
    quern_buffer *buffer;
    QN_TRY(quern_buffer_create(context, (QUERN_MSM_MAX_COPIES + 2) * curve->affine_bytes, &buffer));
    const quern_status status = module == QN_MSM_MODULE ? try_msm(curve, buffer) : try_points(curve, buffer);
    quern_buffer_destroy(buffer);
    return status;
}
