/* Single numbers, vectors and the NTT over Fr, against GMP. */
#include "algebra/bn254/vector.h"
#include "support/bits.h"
#include "tests/support/bn254.h"
#include "tests/support/testing.h"

enum { MOST = 1 << 13 };

static const quern_fr zero;
static quern_fr given[MOST], wanted[MOST];

static quern_slice draw_vector(quern_context *context, struct qn_random *random, size_t count) {
    for (size_t i = 0; i < count; i++)
        given[i] = draw_edgy_fr(random);
    return slice_with(context, given, count * sizeof *given);
}

static void assert_slice(quern_slice slice, const quern_fr *elements) {
    void *got = bytes_of(slice);
    assert_memory_equal(got, elements, slice.bytes);
    free(got);
}

static void assert_fr(quern_fr got, quern_fr right) {
    assert_memory_equal(&got, &right, sizeof got);
}

static quern_fr fr_of_digits(const char *digits) {
    mpz_t x;
    mpz_init_set_str(x, digits, 10);
    const quern_fr result = fr_of_plain(x);
    mpz_clear(x);
    return result;
}

static void roots_of_unity_are_those_of_other_libraries(void **state) {
    (void)state;
    /* arkworks' TWO_ADIC_ROOT_OF_UNITY, and halo2curves' ROOT_OF_UNITY. */
    assert_fr(quern_fr_root_of_unity(5, 28),
              fr_of_digits("19103219067921713944291392827692070036145651957329286315305642004821462161904"));
    assert_fr(quern_fr_root_of_unity(7, 28),
              fr_of_digits("1748695177688661943023146337482803886740723238769601073607632802312037301404"));
    assert_fr(quern_fr_root_of_unity(5, 1), fr_of_digits("-1"));
    assert_fr(quern_fr_root_of_unity(5, 29), zero);
}

static void integers_of_any_size_convert(void **state) {
    uint64_t integers[3][4] = {{7}, {~0UL, ~0UL, ~0UL, ~0UL}};
    mpz_export(integers[2], NULL, -1, sizeof(uint64_t), 0, 0, plain_r());
    const quern_fr elements[3] = {
        fr_of_digits("7"),
        fr_of_digits("115792089237316195423570985008687907853269984665640564039457584007913129639935"), zero};
    quern_fr x;
    assert_refused(quern_fr_from_integer(&x, integers[2]), QUERN_INVALID, "not below");
    const quern_slice slice = slice_with(*state, integers, sizeof integers);
    assert_ok(quern_fr_from_integers(slice, slice));
    assert_slice(slice, elements);
    assert_ok(quern_fr_to_integers(slice, slice));
    assert_slice((quern_slice){slice.buffer, 0, sizeof x}, &(quern_fr){{7}});
    quern_buffer_destroy(slice.buffer);
}

static void check_scans(quern_context *context, struct qn_random *random, size_t count) {
    const quern_slice values = draw_vector(context, random, count),
                      out = slice_with(context, NULL, values.bytes);
    const quern_fr x = draw_edgy_fr(random);
    quern_fr carried = zero, got;
    for (size_t i = 0; i < count; i++)
        wanted[i] = plain_fr_inverse(given[i]);
    assert_ok(quern_fr_invert(out, values));
    assert_slice(out, wanted);

    for (size_t i = count; i-- > 0; carried = plain_mul_add(carried, x, given[i]))
        wanted[i] = carried;
    assert_ok(quern_fr_evaluate(&got, values, x));
    assert_fr(got, carried);
    assert_ok(quern_fr_divide(values, &got, values, x));
    assert_fr(got, carried);
    assert_slice(values, wanted);

    /* With no zero among them, which would hide the rest. */
    const quern_fr ratio = fr_of_digits("12345678901234567890123456789");
    quern_fr power = ratio;
    carried = fr_of_digits("1");
    for (size_t i = 0; i < count; i++, power = plain_mul_add(power, ratio, zero)) {
        wanted[i] = carried;
        carried = plain_mul_add(carried, power, zero);
    }
    assert_ok(quern_fr_powers(values, ratio, ratio));
    assert_ok(quern_fr_running_product(values, &got, values));
    assert_fr(got, carried);
    assert_slice(values, wanted);
    quern_buffer_destroy(values.buffer);
    quern_buffer_destroy(out.buffer);
}

static void scans_follow_their_definitions(void **state) {
    const size_t counts[] = {0, 1, 2, 7, 8, 9, 64, 65, 511, 4097};
    struct qn_random random = qn_random_from(1);
    for (size_t k = 0; k < QN_COUNT(counts); k++)
        check_scans(*state, &random, counts[k]);
}

static void products_and_strided_sums_follow_theirs(void **state) {
    enum { COUNT = 301, STRIDE = 3 };
    struct qn_random random = qn_random_from(2);
    const quern_slice a = draw_vector(*state, &random, COUNT), b = slice_with(*state, NULL, a.bytes);
    const quern_fr x = fr_of_digits("-5");
    for (size_t i = 0; i < COUNT; i++)
        wanted[i] = plain_mul_add(plain_mul_add(given[i], x, zero), given[i], zero);
    for (size_t i = 0; i < COUNT; i += STRIDE)
        wanted[i] = plain_mul_add(given[i / STRIDE], x, wanted[i]);
    assert_ok(quern_fr_scale(b, a, x));
    assert_ok(quern_fr_multiply(b, a, b));
    assert_ok(quern_fr_add_scaled(b, STRIDE, (quern_slice){a.buffer, 0, (COUNT / STRIDE + 1) * sizeof x}, x));
    assert_slice(b, wanted);

    assert_refused(quern_fr_add_scaled(b, STRIDE, a, x), QUERN_INVALID, "301 terms at a stride of 3");
    assert_refused(quern_fr_scale(b, (quern_slice){a.buffer, 0, 32}, x), QUERN_INVALID, "differ in length");
    assert_refused(quern_fr_invert(b, (quern_slice){a.buffer, 0, 48}), QUERN_INVALID, "whole number");
    assert_refused(quern_fr_scale(b, a, (quern_fr){{0, 0, 0, ~0UL}}), QUERN_INVALID, "not below r");
    quern_buffer_destroy(a.buffer);
    quern_buffer_destroy(b.buffer);
}

static void parts_of_any_lengths_interleave(void **state) {
    enum { COUNT = 301, STRIDE = 4, PARTS = 3 };
    static const size_t firsts[PARTS] = {200, 8, 100}, lengths[PARTS] = {76, 5, 75};
    struct qn_random random = qn_random_from(7);
    const quern_slice a = draw_vector(*state, &random, COUNT), sums = slice_with(*state, NULL, a.bytes);
    const quern_fr x = fr_of_digits("-5");
    quern_slice parts[PARTS];
    memset(wanted, 0, COUNT * sizeof *wanted);
    for (enum qn_access access = QN_WRITE; access <= QN_UPDATE; access++) {
        for (size_t j = 0; j < PARTS; j++) {
            parts[j] = qn_elements(a, firsts[j], lengths[j]);
            for (size_t i = 0; i < lengths[j]; i++)
                wanted[i * STRIDE + j] = plain_mul_add(given[firsts[j] + i], x, wanted[i * STRIDE + j]);
        }
        assert_ok(qn_poly_interleave(&qn_bn254_fr, access, sums, STRIDE, parts, PARTS, &x));
        assert_slice(sums, wanted);
    }
    parts[1] = parts[0];
    assert_refused(qn_poly_interleave(&qn_bn254_fr, QN_UPDATE, sums, STRIDE, parts, PARTS, &x), QUERN_INVALID,
                   "76 terms at a stride of 4");
    quern_buffer_destroy(a.buffer);
    quern_buffer_destroy(sums.buffer);
}

static size_t reverse_bits(size_t index, unsigned bits) {
    size_t reversed = 0;
    for (; bits > 0; bits--, index >>= 1)
        reversed = reversed << 1 | (index & 1);
    return reversed;
}

/* Small transforms are compared at every point; large ones at a few, and by their round trip. */
static void check_transform(quern_context *context, quern_ntt_domain *domain, struct qn_random *random,
                            unsigned log_size, const quern_fr *shift, quern_ntt_order order) {
    const size_t size = qn_bit(log_size), length = order == QUERN_NTT_NATURAL ? size : size - size / 3;
    const quern_slice polynomial = draw_vector(context, random, length),
                      values = slice_with(context, NULL, size * sizeof zero);
    assert_ok(quern_ntt_forward(domain, &values, &polynomial, 1, shift, order));
    quern_fr *got = bytes_of(values);
    for (size_t k = 0; k < (size <= 32 ? size : 3); k++) {
        const size_t i = size <= 32 ? k : qn_random_next(random) % size;
        const quern_fr point = quern_fr_pow(quern_fr_root_of_unity(7, log_size), i);
        assert_fr(got[order == QUERN_NTT_NATURAL ? i : reverse_bits(i, log_size)],
                  plain_horner(given, length, shift ? plain_mul_add(point, *shift, zero) : point));
    }
    memset(given + length, 0, (size - length) * sizeof zero);
    assert_ok(quern_ntt_inverse(domain, &values, &values, 1, shift, order));
    assert_slice(values, given);
    free(got);
    quern_buffer_destroy(polynomial.buffer);
    quern_buffer_destroy(values.buffer);
}

static void transforms_evaluate_and_interpolate(void **state) {
    const unsigned sizes[] = {0, 1, 2, 5, 9, 10, 13};
    const quern_fr shift = fr_of_digits("-77");
    struct qn_random random = qn_random_from(3);
    quern_ntt_domain *domain;
    assert_ok(quern_ntt_domain_create(*state, 14, quern_fr_root_of_unity(7, 14), &domain));
    for (size_t k = 0; k < QN_COUNT(sizes); k++)
        for (int variant = 0; variant < 4; variant++)
            check_transform(*state, domain, &random, sizes[k], variant % 2 ? &shift : NULL,
                            variant / 2 ? QUERN_NTT_REVERSED : QUERN_NTT_NATURAL);
    quern_ntt_domain_destroy(domain);
}

/* More transforms than one launch takes, lying backwards in their buffer. */
static void a_batch_transforms_each_polynomial(void **state) {
    enum { COUNT = 1500, SIZE = 4 };
    static quern_slice slices[COUNT];
    struct qn_random random = qn_random_from(4);
    const quern_slice all = draw_vector(*state, &random, (size_t)COUNT * SIZE);
    const quern_fr root = quern_fr_root_of_unity(5, 2);
    for (size_t k = 0; k < COUNT; k++) {
        slices[COUNT - 1 - k] = (quern_slice){all.buffer, k * SIZE * sizeof root, SIZE * sizeof root};
        for (size_t i = 0; i < SIZE; i++)
            wanted[k * SIZE + i] = plain_horner(given + k * SIZE, SIZE, quern_fr_pow(root, i));
    }
    quern_ntt_domain *domain;
    assert_refused(quern_ntt_domain_create(*state, 3, root, &domain), QUERN_INVALID, "order 2^3");
    assert_refused(quern_ntt_domain_create(*state, 29, root, &domain), QUERN_INVALID, "up to 2^28");
    assert_ok(quern_ntt_domain_create(*state, 2, root, &domain));
    assert_ok(quern_ntt_forward(domain, slices, slices, COUNT, NULL, QUERN_NTT_NATURAL));
    assert_slice(all, wanted);

    const quern_slice eight = {all.buffer, 0, 8 * sizeof root};
    assert_refused(quern_ntt_forward(domain, &eight, &eight, 1, NULL, QUERN_NTT_NATURAL), QUERN_INVALID,
                   "does not fit a domain of 2^2");
    assert_refused(quern_ntt_inverse(domain, &all, &all, 1, NULL, QUERN_NTT_NATURAL), QUERN_INVALID,
                   "power of two");
    assert_refused(quern_ntt_inverse(domain, slices, slices, 1, &zero, QUERN_NTT_NATURAL), QUERN_INVALID,
                   "shift");
    quern_ntt_domain_destroy(domain);
    quern_buffer_destroy(all.buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_of_unity_are_those_of_other_libraries),
        cmocka_unit_test(integers_of_any_size_convert),
        cmocka_unit_test(scans_follow_their_definitions),
        cmocka_unit_test(products_and_strided_sums_follow_theirs),
        cmocka_unit_test(parts_of_any_lengths_interleave),
        cmocka_unit_test(transforms_evaluate_and_interpolate),
        cmocka_unit_test(a_batch_transforms_each_polynomial),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
