/* The known-answer tests of BN254. Each runs its kernels on a small input whose answer has a closed form. */
#include "runtime/buffer.h"
#include "workloads/bn254/host.h"
#include "workloads/bn254/vector.h"

enum { LOG_SIZE = 6, SIZE = 1 << LOG_SIZE, POINTS = 20, BYTES = 4 * SIZE * sizeof(quern_fr) };

static const quern_fr ratio = {
    {0x0123456789ABCDEF, 0xFEDCBA9876543210, 0xF0E1D2C3B4A59687, 0x1F2E3D4C5B6A7988}};

static quern_status expect(const char *what, const void *got, const void *wanted, size_t bytes) {
    return memcmp(got, wanted, bytes) == 0 ? QUERN_OK
                                           : qn_fail(QUERN_MISMATCH, "%s over BN254 came out wrong", what);
}

/* 1 + x + ... + x^(count - 1) */
static quern_fr geometric_sum(quern_fr x, uint64_t count) {
    const quern_fr one = quern_fr_of(1);
    return quern_fr_mul(quern_fr_sub(quern_fr_pow(x, count), one), quern_fr_inverse(quern_fr_sub(x, one)));
}

static quern_status try_vectors(quern_ntt_domain *domain, quern_slice all) {
    const quern_slice a = qn_elements(all, 0, SIZE), b = qn_elements(all, SIZE, SIZE);
    const quern_fr one = quern_fr_of(1), shift = quern_fr_of(7), root = quern_fr_root_of_unity(5, LOG_SIZE);
    quern_fr got[3];
    QN_TRY(quern_fr_powers(a, one, ratio));
    QN_TRY(quern_ntt_forward(domain, &b, &a, 1, &shift, QUERN_NTT_NATURAL));
    QN_TRY(quern_buffer_read(b.buffer, b.offset + sizeof one, &got[0], sizeof one, NULL));
    QN_TRY(quern_ntt_inverse(domain, &b, &b, 1, &shift, QUERN_NTT_NATURAL));
    QN_TRY(quern_fr_invert(b, b));
    QN_TRY(quern_fr_multiply(b, b, a));
    QN_TRY(quern_fr_scale(b, b, ratio));
    QN_TRY(quern_fr_running_product(b, &got[1], b));
    QN_TRY(quern_fr_add_scaled(b, 1, a, shift));
    QN_TRY(quern_fr_divide(b, &got[2], b, shift));
    const quern_fr x = quern_fr_mul(ratio, shift);
    const quern_fr wanted[3] = {geometric_sum(quern_fr_mul(x, root), SIZE), quern_fr_pow(ratio, SIZE),
                                quern_fr_mul(quern_fr_of(8), geometric_sum(x, SIZE))};
    return expect("a transform or a scan", got, wanted, sizeof got);
}

static quern_status with_domain(quern_buffer *buffer) {
    quern_ntt_domain *domain;
    QN_TRY(quern_ntt_domain_create(qn_buffer_context(buffer), LOG_SIZE, quern_fr_root_of_unity(5, LOG_SIZE),
                                   &domain));
    const quern_status status = try_vectors(domain, qn_whole(buffer));
    quern_ntt_domain_destroy(domain);
    return status;
}

/* The points are G and 2G by turns. Equal scalars put more points into one bucket than an item takes. */
static quern_status try_msm(quern_buffer *buffer) {
    const quern_slice all = qn_whole(buffer);
    const quern_g1 g = quern_g1_generator(), twice = quern_g1_add(g, g);
    struct {
        quern_g1 bases[POINTS];
        quern_fr scalars[POINTS];
    } input;
    quern_fr exponent = quern_fr_of(0);
    for (int i = 0; i < POINTS; i++) {
        input.bases[i] = i % 2 ? twice : g;
        input.scalars[i] = quern_fr_pow(ratio, i < 2 ? 2 + (uint64_t)i : 1);
        exponent = quern_fr_add(exponent, quern_fr_mul(input.scalars[i], quern_fr_of(i % 2 ? 2 : 1)));
    }
    quern_g1 got;
    QN_TRY(quern_buffer_write(all.buffer, 0, &input, sizeof input, NULL));
    QN_TRY(quern_msm(&got, all, 1, qn_elements(all, 2 * (uint64_t)POINTS, POINTS), QUERN_SCALARS_FR));
    const quern_g1 wanted = quern_g1_mul(g, exponent);
    return expect("an MSM", &got, &wanted, sizeof got);
}

static quern_status try_points(quern_buffer *buffer) {
    const quern_slice all = qn_whole(buffer);
    enum { COPIES = QUERN_MSM_MAX_COPIES, FIRST_WINDOW_BITS = 4 };
    const quern_slice scalar = qn_elements(all, 0, 1), point = qn_elements(all, 2, 2),
                      table = qn_elements(all, 4, 2 * (uint64_t)COPIES);
    quern_g1 got;
    QN_TRY(quern_buffer_write(all.buffer, 0, &ratio, sizeof ratio, NULL));
    QN_TRY(quern_g1_multiples(point, quern_g1_generator(), scalar));
    QN_TRY(quern_msm_precompute(table, COPIES, point));
    QN_TRY(quern_buffer_read(all.buffer, table.offset + sizeof got, &got, sizeof got, NULL));
    const quern_g1 wanted =
        quern_g1_mul(quern_g1_generator(), quern_fr_mul(ratio, quern_fr_of(1 << FIRST_WINDOW_BITS)));
    return expect("a multiple of a point", &got, &wanted, sizeof got);
}

quern_status qn_vector_test(quern_context *context) {
    return qn_with_buffer(context, BYTES, with_domain);
}

quern_status qn_msm_test(quern_context *context) {
    return qn_with_buffer(context, BYTES, try_msm);
}

quern_status qn_points_test(quern_context *context) {
    return qn_with_buffer(context, BYTES, try_points);
}
