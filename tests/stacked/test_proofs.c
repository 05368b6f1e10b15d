/* Whole proofs against OpenVM's, what the verifier refuses, and what the calls refuse. */
#include "tests/support/stacked_jobs.h"
#include "tests/support/testing.h"

#include "support/bits.h"

#include <jansson.h>

static const struct stacked_case example = {
    .l_skip = 2, .n_stack = 4, .shapes = {{5, 3, true, 0}, {1, 2, false, 0}, {3, 1, true, 1}}};

static struct stacked_case case_of(json_t *fixture, size_t seed) {
    struct stacked_case it = {.seed = seed};
    struct stacked_shape *shape = it.shapes;
    json_t *commitments, *traces, *trace;
    size_t k, i;
    assert_false(json_unpack(fixture, "{si si so}", "l_skip", &it.l_skip, "n_stack", &it.n_stack,
                             "commitments", &commitments));
    json_array_foreach(commitments, k, traces) {
        json_array_foreach(traces, i, trace) {
            int rotated = 0;
            assert_false(json_unpack(trace, "[iib]", &shape->log_height, &shape->width, &rotated));
            shape->rotated = rotated;
            shape++->commitment = (unsigned)k;
        }
    }
    return it;
}

static void proofs_and_claims_are_those_of_openvm(void **state) {
    json_t *fixtures = json_load_file(FIXTURES "/stacked/proofs.json", 0, NULL), *fixture;
    size_t seed;
    assert_true(json_array_size(fixtures) > 10);
    json_array_foreach(fixtures, seed, fixture) {
        struct stacked_case it = case_of(fixture, seed);
        quern_babybear4 digests[2];
        assert_ok(run_stacked_case(&it, *state, digests));
        for (size_t k = 0; k < 8; k++) {
            const json_t *words = json_object_get(fixture, k < 4 ? "after_proof" : "after_claims");
            assert_int_equal(digests[k / 4].c[k % 4], json_integer_value(json_array_get(words, k % 4)));
        }
    }
    json_decref(fixtures);
}

static bool verifies(const struct stacked_case *it, size_t proof_count) {
    quern_sponge sponge = {0};
    quern_babybear4 u[CASE_VARIABLES];
    const quern_status verdict =
        quern_stacked_verify(&it->job, it->claims, &sponge, it->proof, proof_count, u);
    if (verdict == QUERN_OK)
        return true;
    assert_refused(verdict, QUERN_REJECTED, "the proof");
    assert_memory_equal(&sponge, &(quern_sponge){0}, sizeof sponge);
    return false;
}

static bool verifies_with(const struct stacked_case *it, uint32_t *word, uint32_t value) {
    const uint32_t right = *word;
    *word = value;
    const bool valid = verifies(it, it->sizes.proof);
    *word = right;
    return valid;
}

static void the_verifier_refuses_any_change(void **state) {
    struct stacked_case it = example;
    assert_ok(open_stacked_case(&it, *state));
    assert_ok(prove_stacked_case(&it, *state, (quern_babybear4[2]){0}));
    for (size_t k = 0; k < 4 * it.sizes.proof; k++) {
        uint32_t *word = &it.proof[k / 4].c[k % 4];
        assert_false(verifies_with(&it, word, (*word + 1) % QUERN_BABYBEAR_P));
        assert_false(verifies_with(&it, word, *word + QUERN_BABYBEAR_P));
    }
    for (size_t k = 0; k < 2 * it.sizes.columns; k++) /* columns 3 and 4 have no rotation */
        assert_int_equal(verifies_with(&it, it.claims[k].c, 1), k == 7 || k == 9);
    for (size_t k = 0; k < it.job.point_count; k++)
        assert_false(verifies_with(&it, it.r[k].c, 1));
    assert_false(verifies(&it, it.sizes.proof - 1));
    assert_true(verifies(&it, it.sizes.proof));
    close_stacked_case(&it);
}

static void the_verifier_ends_where_the_prover_does(void **state) {
    struct stacked_case it = example;
    quern_sponge prover = {0};
    quern_babybear4 u[CASE_VARIABLES];
    size_t widths[2];
    assert_ok(open_stacked_case(&it, *state));
    assert_ok(quern_stacked_measure(&it.job, &it.sizes, widths));
    assert_true(widths[0] == 2 && widths[1] == 1 && it.sizes.proof == 7 + 2 * 4 + 3);
    assert_ok(quern_stacked_claims(*state, &it.job, it.claims));
    assert_ok(quern_sponge_observe(&prover, it.claims->c, 3));
    quern_sponge verifier = prover;
    assert_ok(quern_stacked_prove(*state, &it.job, &prover, it.proof, it.sizes.proof, it.u));
    assert_false(verifies(&it, it.sizes.proof));
    assert_ok(quern_stacked_verify(&it.job, it.claims, &verifier, it.proof, it.sizes.proof, u));
    assert_memory_equal(&verifier, &prover, sizeof prover);
    assert_memory_equal(u, it.u, (1 + it.n_stack) * sizeof *u);
    close_stacked_case(&it);
}

#define assert_job_refused(field, value, words)                                                              \
    do {                                                                                                     \
        const struct stacked_case right = it;                                                                \
        it.field = (value);                                                                                  \
        assert_refused(quern_stacked_create(*state, &it.job, it.u[0], &prover), QUERN_INVALID, words);       \
        assert_null(prover);                                                                                 \
        it = right;                                                                                          \
    } while (0)

static void an_inconsistent_job_is_refused(void **state) {
    struct stacked_case it = example;
    quern_stacked *prover = NULL;
    assert_ok(open_stacked_case(&it, *state));
    assert_job_refused(job.l_skip, 10, "l_skip is at most 9");
    assert_job_refused(job.n_stack, UINT32_MAX, "n_stack is at most 30");
    assert_job_refused(job.n_stack, 2, "trace 0 of commitment 0 has 2^5 rows");
    assert_job_refused(job.point_count, 3, "the point has 3 entries, and the tallest trace needs 4");
    assert_job_refused(job.point_count, 5, "the point has 5 entries");
    assert_job_refused(job.point, NULL, "the point is NULL");
    assert_job_refused(job.commitments, NULL, "commitments is NULL");
    assert_job_refused(commitments[1].traces, NULL, "commitment 1 are NULL");
    assert_job_refused(commitments[1].count, SIZE_MAX, "at most 65536 traces");
    assert_job_refused(r[3].c[3], QUERN_BABYBEAR_P, "a word of the point");
    assert_job_refused(u[0].c[1], QUERN_BABYBEAR_P, "a word of lambda");
    assert_job_refused(traces[1].log_height, 6, "trace 1 of commitment 0 is taller");
    assert_job_refused(traces[1].width, 3, "take 24 bytes, not 16");
    assert_job_refused(traces[1].width, UINT32_MAX, "at most 1048576 columns");
    assert_job_refused(traces[2].values.buffer, NULL, "has no buffer");
    assert_job_refused(traces[2].values.offset, 16, "do not lie within");
    assert_refused(quern_stacked_claims(NULL, &it.job, it.claims), QUERN_INVALID, "the context is NULL");
    assert_refused(quern_stacked_prove(*state, &it.job, &(quern_sponge){0}, it.proof, 3, it.u), QUERN_INVALID,
                   "the proof has 18 elements, not 3");
    close_stacked_case(&it);
}

static void a_call_out_of_turn_changes_nothing(void **state) {
    struct stacked_case it = example;
    quern_stacked *prover = NULL;
    quern_babybear4 lambda, answer[7];
    assert_ok(open_stacked_case(&it, *state));
    assert_ok(prove_stacked_case(&it, *state, answer));
    assert_ok(quern_sponge_sample(&(quern_sponge){0}, lambda.c, 4));
    assert_ok(quern_stacked_create(*state, &it.job, lambda, &prover));
    assert_refused(quern_stacked_round(prover, answer), QUERN_INVALID, "has not been folded");
    for (unsigned round = 0; round <= it.n_stack; round++) {
        assert_refused(quern_stacked_openings(prover, answer), QUERN_INVALID, "come after 5 folds");
        assert_refused(quern_stacked_fold(prover, (quern_babybear4){{UINT32_MAX}}), QUERN_INVALID,
                       "not below");
        assert_ok(quern_stacked_fold(prover, it.u[round]));
        assert_refused(quern_stacked_first_round(prover, answer), QUERN_INVALID, "is over");
    }
    assert_refused(quern_stacked_round(prover, answer), QUERN_INVALID, "are over");
    assert_refused(quern_stacked_fold(prover, lambda), QUERN_INVALID, "are over");
    assert_refused(quern_stacked_openings(prover, NULL), QUERN_INVALID, "is NULL");
    assert_ok(quern_stacked_openings(prover, answer));
    assert_memory_equal(answer, it.proof + it.sizes.proof - 3, 3 * sizeof *answer);
    quern_stacked_destroy(prover);
    close_stacked_case(&it);
}

static void null_is_refused_everywhere(void **state) {
    struct stacked_case it = example;
    quern_stacked *prover = NULL;
    quern_sponge sponge = {0};
    assert_ok(open_stacked_case(&it, *state));
    const size_t count = it.sizes.proof;
    const quern_status statuses[] = {
        quern_stacked_measure(NULL, &it.sizes, NULL),
        quern_stacked_measure(&it.job, NULL, NULL),
        quern_stacked_claims(*state, NULL, it.claims),
        quern_stacked_claims(*state, &it.job, NULL),
        quern_stacked_create(NULL, &it.job, it.u[0], &prover),
        quern_stacked_create(*state, NULL, it.u[0], &prover),
        quern_stacked_create(*state, &it.job, it.u[0], NULL),
        quern_stacked_first_round(NULL, it.proof),
        quern_stacked_fold(NULL, it.u[0]),
        quern_stacked_round(NULL, it.proof),
        quern_stacked_openings(NULL, it.proof),
        quern_sponge_observe(NULL, it.u->c, 1),
        quern_sponge_observe(&sponge, NULL, 1),
        quern_sponge_sample(NULL, it.u->c, 1),
        quern_sponge_sample(&sponge, NULL, 1),
        quern_stacked_prove(NULL, &it.job, &sponge, it.proof, count, it.u),
        quern_stacked_prove(*state, NULL, &sponge, it.proof, count, it.u),
        quern_stacked_prove(*state, &it.job, NULL, it.proof, count, it.u),
        quern_stacked_prove(*state, &it.job, &sponge, NULL, count, it.u),
        quern_stacked_prove(*state, &it.job, &sponge, it.proof, count, NULL),
        quern_stacked_verify(NULL, it.claims, &sponge, it.proof, count, it.u),
        quern_stacked_verify(&it.job, NULL, &sponge, it.proof, count, it.u),
        quern_stacked_verify(&it.job, it.claims, NULL, it.proof, count, it.u),
        quern_stacked_verify(&it.job, it.claims, &sponge, NULL, count, it.u),
        quern_stacked_verify(&it.job, it.claims, &sponge, it.proof, count, NULL),
    };
    for (size_t i = 0; i < QN_COUNT(statuses); i++)
        assert_int_equal(statuses[i], QUERN_INVALID);
    quern_stacked_destroy(NULL);
    close_stacked_case(&it);
}

static void a_sponge_refuses_what_is_no_element(void **state) {
    (void)state;
    quern_sponge sponge = {0};
    uint32_t words[] = {1, QUERN_BABYBEAR_P};
    assert_refused(quern_sponge_observe(&sponge, words, 2), QUERN_INVALID, "not below");
    assert_memory_equal(&sponge, &(quern_sponge){0}, sizeof sponge);
    assert_refused(quern_sponge_sample(&(quern_sponge){.sample_index = 9}, words, 1), QUERN_INVALID,
                   "no possible state");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(proofs_and_claims_are_those_of_openvm),
        cmocka_unit_test(the_verifier_refuses_any_change),
        cmocka_unit_test(the_verifier_ends_where_the_prover_does),
        cmocka_unit_test(an_inconsistent_job_is_refused),
        cmocka_unit_test(a_call_out_of_turn_changes_nothing),
        cmocka_unit_test(null_is_refused_everywhere),
        cmocka_unit_test(a_sponge_refuses_what_is_no_element),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
