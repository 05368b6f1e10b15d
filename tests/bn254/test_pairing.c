/* G2, the pairing and Keccak-256, against noble's answers. */
#include "algebra/bn254/host.h"
#include "quern/bn254.h"
#include "tests/support/testing.h"
#include "workloads/fflonk/keccak.h"

#include <gmp.h>
#include <jansson.h>
#include <stdio.h>

static json_t *vectors;

/* A loop over the items of a list that is not empty. */
#define EACH(item, name)                                                                                     \
    assert_true(json_array_size(json_object_get(vectors, name)) > 0);                                        \
    size_t index;                                                                                            \
    const json_t *item;                                                                                      \
    json_array_foreach(json_object_get(vectors, name), index, item)

static void read_integer(const json_t *text, uint64_t integer[4]) {
    mpz_t number;
    assert_int_equal(mpz_init_set_str(number, json_string_value(text), 16), 0);
    for (int i = 0; i < 4; i++)
        integer[i] = mpz_getlimbn(number, i);
    mpz_clear(number);
}

static quern_fq coordinate(const json_t *point, size_t which) {
    quern_fq x;
    read_integer(json_array_get(point, which), x.limbs);
    assert_ok(qn_fq_from_integer(&x, x.limbs));
    return x;
}

static quern_g2 g2_of(const json_t *point) {
    return (quern_g2){{coordinate(point, 0), coordinate(point, 1)},
                      {coordinate(point, 2), coordinate(point, 3)}};
}

static void keccak_agrees_on_each_side_of_a_block(void **state) {
    (void)state;
    struct qn_keccak keccak = {0};
    EACH(vector, "keccak") {
        uint8_t digest[QN_KECCAK_BYTES];
        char text[2 * QN_KECCAK_BYTES + 1];
        for (json_int_t i = 0; i < json_integer_value(json_object_get(vector, "bytes")); i++)
            qn_keccak_absorb(&keccak, &(uint8_t){(uint8_t)i}, 1);
        qn_keccak_finish(&keccak, digest);
        for (size_t i = 0; i < sizeof digest; i++)
            snprintf(text + 2 * i, 3, "%02x", digest[i]);
        assert_string_equal(text, json_string_value(json_object_get(vector, "digest")));
    }
}

static void multiples_of_the_generator_agree_and_are_valid(void **state) {
    (void)state;
    EACH(vector, "multiples") {
        uint64_t integer[4];
        read_integer(json_object_get(vector, "scalar"), integer);
        const quern_g2 got = quern_g2_mul(quern_g2_generator(), qn_fr_reduce(integer)),
                       expected = g2_of(json_object_get(vector, "point"));
        assert_memory_equal(&got, &expected, sizeof got);
        assert_true(quern_g2_is_valid(got));
    }
}

static void products_of_pairings_agree(void **state) {
    (void)state;
    EACH(vector, "pairings") {
        const json_t *first = json_object_get(vector, "g1"), *second = json_object_get(vector, "g2");
        const size_t count = json_array_size(first);
        quern_g1 a[3] = {0};
        quern_g2 b[3] = {0};
        for (size_t i = 0; i < count; i++) {
            a[i] =
                (quern_g1){coordinate(json_array_get(first, i), 0), coordinate(json_array_get(first, i), 1)};
            b[i] = g2_of(json_array_get(second, i));
        }
        assert_int_equal(quern_pairing_check(a, b, count), json_is_true(json_object_get(vector, "is_one")));
    }
}

static void points_outside_the_subgroup_are_not_valid(void **state) {
    (void)state;
    EACH(point, "outsiders") {
        assert_false(quern_g2_is_valid(g2_of(point)));
    }
}

static void points_off_the_twist_or_out_of_range_are_not_valid(void **state) {
    (void)state;
    /* G1's generator has order r too, but on another curve. */
    const quern_g1 other = quern_g1_generator();
    assert_false(quern_g2_is_valid((quern_g2){{other.x}, {other.y}}));
    quern_g2 point = quern_g2_generator();
    mpn_add_n(point.y[1].limbs, point.y[1].limbs, qn_fq_modulus, 4);
    assert_false(quern_g2_is_valid(point));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keccak_agrees_on_each_side_of_a_block),
        cmocka_unit_test(multiples_of_the_generator_agree_and_are_valid),
        cmocka_unit_test(products_of_pairings_agree),
        cmocka_unit_test(points_outside_the_subgroup_are_not_valid),
        cmocka_unit_test(points_off_the_twist_or_out_of_range_are_not_valid),
    };
    vectors = json_load_file(FIXTURES "/bn254/noble.json", 0, NULL);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    json_decref(vectors);
    return failures;
}
