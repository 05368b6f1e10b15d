/* Batches of MSMs on both of BN254's groups, against affine arithmetic on GMP. */
#include "algebra/bn254/vector.h"
#include "algebra/msm/msm.h"
#include "tests/support/bn254.h"
#include "tests/support/meddler.h"
#include "tests/support/testing.h"

enum { COUNT = 600, LISTS = 5, IN_G2 = 2, COPIES = 40 };

/* As in Groth16: four lists share their scalars, of which the second and third are mostly at infinity in the
 * same places. The last list has scalars of its own, and fewer. */
struct batch {
    struct qn_msm_input inputs[LISTS];
    quern_fr exponents[LISTS]; /* of the sums */
};

static quern_slice make_bases(quern_context *context, const struct qn_curve *curve,
                              const quern_fr *logarithms, unsigned copies) {
    const quern_slice from = slice_with(context, logarithms, COUNT * sizeof *logarithms),
                      points = slice_with(context, NULL, COUNT * curve->affine_bytes);
    qn_point generator;
    curve->generator(&generator);
    assert_ok(qn_msm_multiples(curve, points, &generator, from));
    quern_buffer_destroy(from.buffer);
    if (copies == 1)
        return points;
    const quern_slice table = slice_with(context, NULL, copies * points.bytes);
    assert_ok(qn_msm_precompute(curve, table, copies, points));
    quern_buffer_destroy(points.buffer);
    return table;
}

static void draw_logarithms(quern_fr *logarithms, struct qn_random *random, bool is_sparse) {
    const quern_fr zero = quern_fr_of(0), one = quern_fr_of(1);
    for (size_t i = 0; i < COUNT; i++) {
        logarithms[i] = i % 5 == 3   ? logarithms[i - 1]
                        : i % 7 == 4 ? quern_fr_sub(zero, logarithms[i - 1])
                                     : plain_mul_add(draw_edgy_fr(random), one, quern_fr_of(i + 2));
        if (is_sparse && i % 100 < 70)
            logarithms[i] = zero;
    }
}

/* Neighbours often have one scalar, and bases that are equal or opposite, so that those meet in a bucket. */
static struct batch draw_batch(quern_context *context, unsigned copies) {
    static quern_fr scalars[COUNT], logarithms[COUNT];
    struct qn_random random = qn_random_from(copies);
    struct batch batch = {0};
    quern_slice given = {0};
    for (unsigned list = 0; list < LISTS; list++) {
        const size_t count = list + 1 < LISTS ? COUNT : COUNT - 77;
        if (list == 0 || list + 1 == LISTS) {
            for (size_t i = 0; i < count; i++)
                scalars[i] = i % 50 > 30 ? scalars[i - 1] : draw_edgy_fr(&random);
            given = slice_with(context, scalars, count * sizeof *scalars);
        }
        draw_logarithms(logarithms, &random, list == 1 || list == IN_G2);
        for (size_t i = 0; i < count; i++)
            batch.exponents[list] = plain_mul_add(scalars[i], logarithms[i], batch.exponents[list]);
        const struct qn_curve *curve = list == IN_G2 ? &qn_bn254_g2 : &qn_bn254_g1;
        batch.inputs[list] = (struct qn_msm_input){curve, make_bases(context, curve, logarithms, copies),
                                                   copies, given, QUERN_SCALARS_FR};
    }
    return batch;
}

static void check_batch(quern_context *context, unsigned copies) {
    const struct batch batch = draw_batch(context, copies);
    qn_point sums[LISTS];
    assert_ok(qn_msm_batch(sums, batch.inputs, LISTS));
    for (unsigned list = 0; list < LISTS; list++) {
        if (list == IN_G2) {
            const quern_g2 right = plain_g2_multiple(batch.exponents[list]);
            assert_memory_equal(&sums[list], &right, sizeof right);
        } else {
            const quern_g1 right = plain_multiple(plain_g1("1", "2"), batch.exponents[list]);
            assert_memory_equal(&sums[list], &right, sizeof right);
        }
        quern_buffer_destroy(batch.inputs[list].bases.buffer);
    }
    quern_buffer_destroy(batch.inputs[0].scalars.buffer);
    quern_buffer_destroy(batch.inputs[LISTS - 1].scalars.buffer);
}

static void sums_that_share_their_sorts_are_right(void **state) {
    check_batch(*state, 1);
    check_batch(*state, COPIES);
}

static void a_batch_without_room_runs_one_by_one(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){.memory_limit = 600 << 10});
    const struct qn_msm_input widest = {
        .curve = &qn_bn254_g2, .copies = 1, .scalars.bytes = COUNT * sizeof(quern_fr)};
    assert_true(qn_msm_batch_need(context, &widest, 1) > 600 << 10);
    check_batch(context, 1);
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_that_share_their_sorts_are_right),
        cmocka_unit_test(a_batch_without_room_runs_one_by_one),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
