/* Both pairing-friendly curves through their descriptions: against noble's and snarkjs's answers, and on
 * longer inputs against GMP. */
#include "algebra/host_arrays.h"
#include "algebra/pairing/pairing.h"
#include "algebra/poly/poly.h"
#include "tests/support/bn254.h"
#include "tests/support/meddler.h"
#include "tests/support/testing.h"

#include <jansson.h>

enum { GIVEN = 9, LONG = 700 };

static const struct qn_pairing_curve *curve;
static json_t *vectors;
static mpz_t r;

static void export_integer(void *to, size_t bytes, const mpz_t integer) {
    memset(to, 0, bytes);
    mpz_export(to, NULL, -1, 1, 0, 0, integer);
}

static void read_integer(void *to, size_t bytes, const json_t *text) {
    mpz_t integer;
    assert_int_equal(mpz_init_set_str(integer, json_string_value(text), 16), 0);
    export_integer(to, bytes, integer);
    mpz_clear(integer);
}

static void read_scalars(u256 *to, const char *name) {
    const json_t *list = json_object_get(vectors, name);
    for (size_t i = 0; i < json_array_size(list); i++) {
        read_integer(&to[i], sizeof *to, json_array_get(list, i));
        to[i] = curve->fr->from_integer(to[i]);
    }
}

static void read_coordinates(unsigned char *to, const json_t *list) {
    assert_true(json_array_size(list) > 0);
    for (size_t i = 0; i < json_array_size(list); i++, to += curve->fq_bytes) {
        read_integer(to, curve->fq_bytes, json_array_get(list, i));
        assert_true(curve->fq_from_integer(to, to));
    }
}

static const json_t *of_group(const struct qn_curve *group, const char *name) {
    return json_object_get(json_object_get(vectors, group == curve->g1 ? "g1" : "g2"), name);
}

static qn_point given_point(const struct qn_curve *group, size_t i) {
    qn_point point = {{0}};
    read_coordinates(point.bytes, json_array_get(of_group(group, "points"), i));
    return point;
}

#define FOR_GROUPS(group)                                                                                    \
    for (const struct qn_curve *group = curve->g1; group; group = group == curve->g1 ? curve->g2 : NULL)

static void multiples_and_sums_are_nobles(void **state) {
    u256 logarithms[GIVEN], scalars[GIVEN];
    read_scalars(logarithms, "logarithms");
    read_scalars(scalars, "scalars");
    FOR_GROUPS(group) {
        qn_point packed[GIVEN], got, wanted;
        for (size_t i = 0; i < GIVEN; i++) {
            wanted = given_point(group, i);
            group->generator(&got);
            qn_curve_sum(group, &got, &got, &logarithms[i], 1);
            assert_memory_equal(&got, &wanted, group->affine_bytes);
            assert_true(group->is_in_group(&got));
            memcpy((char *)packed + i * group->affine_bytes, &got, group->affine_bytes);
        }
        read_coordinates(wanted.bytes, of_group(group, "sum"));
        qn_curve_sum(group, &got, packed, scalars, GIVEN);
        assert_memory_equal(&got, &wanted, group->affine_bytes);
        got = (qn_point){{0}};
        assert_ok(qn_msm_host(group, *state, &got, packed, scalars, GIVEN, QUERN_SCALARS_FR));
        assert_memory_equal(&got, &wanted, group->affine_bytes);
    }
}

static void other_points_of_the_curves_are_not_in_the_groups(void **state) {
    (void)state;
    assert_true(json_array_size(of_group(curve->g2, "outsiders")) > 0);
    FOR_GROUPS(group) {
        for (size_t i = 0; i < json_array_size(of_group(group, "outsiders")); i++) {
            qn_point point;
            read_coordinates(point.bytes, json_array_get(of_group(group, "outsiders"), i));
            assert_true(group->is_on_curve(&point));
            assert_false(group->is_in_group(&point));
        }
    }
}

static void the_pairings_value_is_snarkjss(void **state) {
    (void)state;
    const qn_point a = given_point(curve->g1, 3), b = given_point(curve->g2, 5);
    qn_gt got, wanted = {{0}};
    read_coordinates(wanted.bytes, json_object_get(vectors, "pairing_of_points_3_and_5"));
    curve->pair(&got, &a, &b, 1);
    assert_memory_equal(&got, &wanted, sizeof got);
}

/* e(P_i, Q_j) cancels e(-P_j, Q_i). There are more pairs than one Miller loop takes, and some are at
 * infinity. */
static void products_of_pairings_are_one_only_where_they_cancel(void **state) {
    (void)state;
    enum { PAIRS = 24 };
    static char a[PAIRS * sizeof(qn_point)], b[sizeof a];
    for (size_t k = 0; k < PAIRS; k++) {
        const size_t places[2] = {k / 2 % GIVEN, 3 + k / 2 % 5};
        qn_point first = given_point(curve->g1, places[k % 2]),
                 second = given_point(curve->g2, places[1 - k % 2]);
        if (k % 2)
            curve->g1->negate(&first);
        memcpy(a + k * curve->g1->affine_bytes, &first, curve->g1->affine_bytes);
        memcpy(b + k * curve->g2->affine_bytes, &second, curve->g2->affine_bytes);
    }
    const size_t counts[] = {0, 1, 2, 4, 17, 18, 23, 24};
    for (size_t k = 0; k < QN_COUNT(counts); k++)
        assert_int_equal(curve->check(a, b, counts[k]), counts[k] % 2 == 0);
}

static void the_ntt_is_snarkjss(void **state) {
    u256 elements[GIVEN], wanted[8];
    read_scalars(elements, "scalars");
    read_scalars(wanted, "ntt_of_8_scalars");
    const u256 root = qn_field_root(curve->fr, curve->fr->generator, 3);
    assert_ok(qn_ntt_host(curve->fr, *state, QN_FORWARD, elements, 3, &root, NULL, QUERN_NTT_NATURAL));
    assert_memory_equal(elements, wanted, sizeof wanted);
}

/* One in four is 0, 1 or r - 1, as limbs. */
static void draw_elements(u256 *to, size_t count, uint64_t seed) {
    struct qn_random random = qn_random_from(seed);
    mpz_t x;
    mpz_init(x);
    for (size_t i = 0; i < count; i++) {
        uint64_t words[5];
        for (size_t k = 0; k < QN_COUNT(words); k++)
            words[k] = qn_random_next(&random);
        mpz_set_si(x, (long)(words[0] % 3) - 1);
        if (words[1] % 4 != 0)
            mpz_import(x, QN_COUNT(words), -1, sizeof *words, 0, 0, words);
        mpz_mod(x, x, r);
        export_integer(&to[i], sizeof *to, x);
    }
    mpz_clear(x);
}

/* The limbs of `sum`, plus the integers a times b, modulo r. */
static u256 plain_add_product(u256 sum, u256 a, u256 b) {
    const u256 given[3] = {sum, a, b};
    mpz_t x[3];
    for (int k = 0; k < 3; k++) {
        mpz_init(x[k]);
        mpz_import(x[k], sizeof sum, -1, 1, 0, 0, &given[k]);
    }
    mpz_addmul(x[0], x[1], x[2]);
    mpz_mod(x[0], x[0], r);
    export_integer(&sum, sizeof sum, x[0]);
    mpz_clears(x[0], x[1], x[2], NULL);
    return sum;
}

/* The array is not aligned for the CPU to borrow. */
static void long_transforms_give_values_on_a_coset_and_go_back(void **state) {
    enum { LOG_SIZE = 13, SIZE = 1 << LOG_SIZE };
    static u256 coefficients[SIZE], room[SIZE + 1];
    char *array = (char *)room + 8;
    const struct qn_field *field = curve->fr;
    draw_elements(coefficients, SIZE, 1);
    memcpy(array, coefficients, sizeof coefficients);
    const u256 root = qn_field_root(field, 7, LOG_SIZE), shift = qn_field_of(field, 7);
    assert_ok(qn_ntt_host(field, *state, QN_FORWARD, array, LOG_SIZE, &root, &shift, QUERN_NTT_NATURAL));
    for (unsigned i = 0; i < SIZE; i += 1021) {
        const u256 x = field->to_integer(field->mul(shift, qn_field_pow(field, root, u256_small(i))));
        u256 value = u256_zero();
        for (size_t k = SIZE; k-- > 0;)
            value = plain_add_product(coefficients[k], value, x);
        assert_memory_equal(array + i * sizeof value, &value, sizeof value);
    }
    assert_ok(qn_ntt_host(field, *state, QN_INVERSE, array, LOG_SIZE, &root, &shift, QUERN_NTT_NATURAL));
    assert_memory_equal(array, coefficients, sizeof coefficients);
}

static void vectors_multiply_and_add(void **state) {
    enum { COUNT = 45 };
    const struct qn_field *field = curve->fr;
    u256 a[COUNT], b[COUNT], factor;
    draw_elements(a, COUNT, 2);
    draw_elements(b, COUNT, 3);
    draw_elements(&factor, 1, 4);
    const quern_slice first = slice_with(*state, a, sizeof a), second = slice_with(*state, b, sizeof b);
    assert_ok(qn_poly_multiply(field, first, first, &second, NULL));
    assert_ok(qn_poly_interleave(field, QN_UPDATE, first, 1, &second, 1, &factor));
    u256 *got = bytes_of(first);
    for (size_t i = 0; i < COUNT; i++) {
        const u256 integer = field->to_integer(b[i]),
                   wanted = plain_add_product(plain_add_product(u256_zero(), a[i], integer), factor, integer);
        assert_memory_equal(&got[i], &wanted, sizeof wanted);
    }
    free(got);
    quern_buffer_destroy(first.buffer);
    quern_buffer_destroy(second.buffer);
}

/* Bases of which some are equal, opposite or at infinity, to be freed; integers, with runs of equal ones; and
 * their sum, by the bases' logarithms. */
static char *draw_msm(quern_context *context, const struct qn_curve *group, u256 *integers, qn_point *sum) {
    static u256 logarithms[LONG];
    u256 exponent = u256_zero();
    draw_elements(logarithms, LONG, 5);
    draw_elements(integers, LONG, 6);
    for (size_t i = 0; i < LONG; i++) {
        if (i % 100 > 60)
            integers[i] = integers[i - 1];
        integers[i].at[3] |= (uint64_t)(i % 50 == 0) << 63;
        exponent = plain_add_product(exponent, logarithms[i], integers[i]);
    }
    const quern_slice from = slice_with(context, logarithms, sizeof logarithms),
                      to = slice_with(context, NULL, LONG * group->affine_bytes);
    group->generator(sum);
    assert_ok(qn_msm_multiples(group, to, sum, from));
    qn_curve_sum(group, sum, sum, &exponent, 1);
    char *bases = bytes_of(to);
    quern_buffer_destroy(from.buffer);
    quern_buffer_destroy(to.buffer);
    return bases;
}

static void long_sums_of_host_arrays_are_right_with_any_memory(void **state) {
    static u256 integers[LONG];
    FOR_GROUPS(group) {
        qn_point got = {{0}}, wanted;
        char *bases = draw_msm(*state, group, integers, &wanted);
        assert_ok(qn_msm_host(group, *state, &got, bases, integers, LONG, QUERN_SCALARS_INTEGERS));
        assert_memory_equal(&got, &wanted, group->affine_bytes);

        struct meddler meddler = {0};
        const uint64_t limit = (group->affine_bytes + sizeof *integers) * LONG * 5 / 2;
        quern_context *small = meddled_context(&meddler, (quern_options){.memory_limit = limit});
        got = (qn_point){{0}};
        assert_ok(qn_msm_host(group, small, &got, bases, integers, LONG, QUERN_SCALARS_INTEGERS));
        assert_memory_equal(&got, &wanted, group->affine_bytes);
        bases[(LONG - 1) * group->affine_bytes] ^= 1;
        integers[LONG - 1] = u256_small(1);
        assert_refused(qn_msm_host(group, small, &got, bases, integers, LONG, QUERN_SCALARS_INTEGERS),
                       QUERN_INVALID, "counting from base");
        quern_context_destroy(small);
        free(bases);
    }
}

static int test_curve(const struct qn_pairing_curve *described, const char *path, const char *order) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(multiples_and_sums_are_nobles),
        cmocka_unit_test(other_points_of_the_curves_are_not_in_the_groups),
        cmocka_unit_test(the_pairings_value_is_snarkjss),
        cmocka_unit_test(products_of_pairings_are_one_only_where_they_cancel),
        cmocka_unit_test(the_ntt_is_snarkjss),
        cmocka_unit_test(long_transforms_give_values_on_a_coset_and_go_back),
        cmocka_unit_test(vectors_multiply_and_add),
        cmocka_unit_test(long_sums_of_host_arrays_are_right_with_any_memory),
    };
    curve = described;
    vectors = json_load_file(path, 0, NULL);
    mpz_init_set_str(r, order, 10);
    const int failures =
        cmocka_run_group_tests_name(curve->name, tests, open_guarded_context, close_guarded_context);
    mpz_clear(r);
    json_decref(vectors);
    return failures;
}

int main(void) {
    return test_curve(&qn_bn254, FIXTURES "/curves/bn128.json",
                      "21888242871839275222246405745257275088548364400416034343698204186575808495617") +
           test_curve(&qn_bls12_381, FIXTURES "/curves/bls12381.json",
                      "52435875175126190479447740508185965837690552500527637822603658699938581184513");
}
