/* The key and the prover on circuits made here: their errors, their memory and their secrets. The tests
 * beside this one compare keys and proofs with snarkjs's and ZKsync's. */
#include "quern/fflonk.h"
#include "runtime/memory.h"
#include "tests/support/bn254.h"
#include "tests/support/meddler.h"
#include "tests/support/secrets.h"
#include "tests/support/testing.h"
#include "workloads/fflonk/key.h"

enum { MOST_ROWS = 1 << 10 };

struct example {
    quern_fflonk_circuit circuit;
    quern_fflonk_witness witness;
    uint32_t wires[3][MOST_ROWS];
    quern_fr selectors[5][MOST_ROWS], values[MOST_ROWS];
    quern_fflonk_addition additions[MOST_ROWS];
    quern_g1 powers[9 * MOST_ROWS];
};
static struct example example;

static void make_powers(quern_context *context, uint64_t count) {
    const quern_fr tau = quern_fr_inverse(quern_fr_of(1234567));
    const quern_slice scalars = slice_with(context, NULL, count * sizeof tau),
                      points = slice_with(context, NULL, count * sizeof(quern_g1));
    assert_ok(quern_fr_powers(scalars, quern_fr_of(1), tau));
    assert_ok(quern_g1_multiples(points, quern_g1_generator(), scalars));
    assert_ok(quern_buffer_read(points.buffer, 0, example.powers, points.bytes, NULL));
    example.circuit.tau_g2 = quern_g2_mul(quern_g2_generator(), tau);
    quern_buffer_destroy(scalars.buffer);
    quern_buffer_destroy(points.buffer);
}

/* Row 0 is public. Row i defines variable i + 1 from two earlier ones: the first half as products, the rest
 * as additions. Of those, some read only products and so make one wide level; the others make a
 * deep chain. */
static void make_example(quern_context *context, quern_fflonk_dialect dialect, unsigned log_size) {
    const uint32_t rows = (1U << log_size) - 2, products = rows / 2;
    const quern_fr one = quern_fr_of(1), minus_one = qn_fr_neg(one);
    struct example *e = memset(&example, 0, sizeof example);
    struct qn_random random = qn_random_from(log_size);
    e->wires[0][0] = 1;
    e->values[1] = quern_fr_inverse(quern_fr_of(3));
    e->selectors[QUERN_FFLONK_QL][0] = dialect == QUERN_FFLONK_SNARKJS ? one : minus_one;
    for (uint32_t row = 1; row < rows; row++) {
        const uint32_t b = 1 + (uint32_t)(qn_random_next(&random) % qn_min(row, products)),
                       a = row >= products && row < rows * 3 / 4 ? products : row;
        const quern_fr f = quern_fr_of(qn_random_next(&random)), g = quern_fr_of(row),
                       fa = quern_fr_mul(f, e->values[a]);
        e->wires[0][row] = a;
        e->wires[1][row] = b;
        e->wires[2][row] = row + 1;
        e->selectors[QUERN_FFLONK_QO][row] = minus_one;
        e->selectors[row < products ? QUERN_FFLONK_QM : QUERN_FFLONK_QL][row] = f;
        e->selectors[row < products ? QUERN_FFLONK_QC : QUERN_FFLONK_QR][row] = g;
        e->values[row + 1] =
            row < products ? plain_mul_add(fa, e->values[b], g) : plain_mul_add(g, e->values[b], fa);
        if (row >= products)
            e->additions[row - products] = (quern_fflonk_addition){{a, b}, {f, g}};
    }
    e->circuit = (quern_fflonk_circuit){
        .dialect = dialect,
        .log_size = log_size,
        .rows = rows,
        .publics = 1,
        .privates = products - 1,
        .additions = rows - products,
        .addition_list = e->additions,
        .wires = {e->wires[0], e->wires[1], e->wires[2]},
        .selectors = {e->selectors[0], e->selectors[1], e->selectors[2], e->selectors[3], e->selectors[4]},
        .powers = e->powers,
        .power_count = 9U << log_size};
    e->witness = (quern_fflonk_witness){e->values + 1, e->values + 2, 1, products - 1, false};
    make_powers(context, e->circuit.power_count);
}

static quern_status prove_once(quern_context *context, quern_fflonk_proof *proof) {
    quern_fflonk_key *key;
    QN_TRY(quern_fflonk_key_create(context, &example.circuit, &key));
    const quern_status status = quern_fflonk_prove(key, &example.witness, NULL, proof);
    quern_fflonk_key_destroy(key);
    return status;
}

static void a_key_serves_many_proofs_and_only_snarkjs_blinds(void **state) {
    for (quern_fflonk_dialect dialect = QUERN_FFLONK_SNARKJS; dialect <= QUERN_FFLONK_ZKSYNC; dialect++) {
        quern_fflonk_key *key;
        quern_fflonk_proof proofs[2];
        make_example(*state, dialect, 6);
        assert_ok(quern_fflonk_key_create(*state, &example.circuit, &key));
        for (int k = 0; k < 2; k++) {
            assert_ok(quern_fflonk_prove(key, &example.witness, NULL, &proofs[k]));
            assert_ok(
                quern_fflonk_verify(quern_fflonk_key_vkey(key), example.values + 1, 1, &proofs[k], NULL));
        }
        assert_int_equal(memcmp(&proofs[0].c1, &proofs[1].c1, sizeof(quern_g1)) == 0,
                         dialect == QUERN_FFLONK_ZKSYNC);
        quern_fflonk_key_destroy(key);
    }
}

static void a_gpu_folds_z_into_the_bases_of_t1_from_the_second_proof_on(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.guard_buffers = true});
    context->facts.info.is_gpu = true;
    for (quern_fflonk_dialect dialect = QUERN_FFLONK_SNARKJS; dialect <= QUERN_FFLONK_ZKSYNC; dialect++) {
        quern_fflonk_key *key;
        quern_fflonk_proof proofs[3];
        make_example(context, dialect, 5);
        assert_ok(quern_fflonk_key_create(context, &example.circuit, &key));
        for (int k = 0; k < 3; k++) {
            assert_ok(quern_fflonk_prove(key, &example.witness, NULL, &proofs[k]));
            assert_int_equal(key->c2_bases != NULL, k > 0);
            assert_ok(
                quern_fflonk_verify(quern_fflonk_key_vkey(key), example.values + 1, 1, &proofs[k], NULL));
            if (dialect == QUERN_FFLONK_ZKSYNC)
                assert_memory_equal(&proofs[k], &proofs[0], sizeof *proofs);
        }
        quern_fflonk_key_destroy(key);
    }
    assert_ok(quern_context_check_guards(context));
    quern_context_destroy(context);
}

static void bad_witnesses_and_circuits_are_named(void **state) {
    quern_fflonk_proof proof;
    make_example(*state, QUERN_FFLONK_SNARKJS, 4);
    const struct example good = example;
    example.values[5] = quern_fr_of(9);
    assert_refused(prove_once(*state, &proof), QUERN_INVALID, "does not satisfy row 4 ");
    example.values[5].limbs[3] = ~0UL;
    assert_refused(prove_once(*state, &proof), QUERN_INVALID, "variable 5 is not below");
    example = good;
    example.witness.private_count++;
    assert_refused(prove_once(*state, &proof), QUERN_INVALID,
                   "7 private values, but the key's circuit has 1 and 6");
    example = good;
    example.wires[1][3] = 15;
    assert_refused(prove_once(*state, &proof), QUERN_INVALID, "row 3 names variable 15");
    example = good;
    example.additions[2].variables[1] = 10;
    assert_refused(prove_once(*state, &proof), QUERN_INVALID, "not an earlier one");
    example = good;
    example.circuit.power_count--;
    assert_refused(prove_once(*state, &proof), QUERN_INVALID, "needs 144 powers");
    example = good;
    example.circuit.rows++;
    assert_refused(prove_once(*state, &proof), QUERN_INVALID, "room for 14 rows");
    example = good;
    example.powers[20] = example.powers[21];
    assert_refused(prove_once(*state, &proof), QUERN_MISMATCH, "does not verify");
}

/* Budgets under which the powers, then the whole key, wait on the host; and one that leaves only the CPU. */
static void budgets_give_the_same_proof(void **state) {
    enum { LOG_SIZE = 10, BLOCK = sizeof(quern_fr) << LOG_SIZE };
    const struct {
        uint64_t limit;
        bool circuit_away, uses_cpu;
    } budgets[] = {{48UL * BLOCK, false, false}, {33UL * BLOCK, true, false}, {BLOCK, true, true}};
    quern_fflonk_proof wanted, got;
    make_example(*state, QUERN_FFLONK_ZKSYNC, LOG_SIZE);
    assert_ok(prove_once(*state, &wanted));
    for (size_t k = 0; k < QN_COUNT(budgets); k++) {
        struct meddler meddler = {0};
        quern_context *context = meddled_context(&meddler, (quern_options){.memory_limit = budgets[k].limit});
        quern_fflonk_key *key;
        assert_ok(quern_fflonk_key_create(context, &example.circuit, &key));
        assert_ok(quern_fflonk_prove(key, &example.witness, NULL, &got));
        assert_memory_equal(&got, &wanted, sizeof got);
        assert_true(key->powers->away && key->polynomials[0]->away == budgets[k].circuit_away);
        assert_true((context->host != NULL) == budgets[k].uses_cpu && quern_context_fallback(context));
        quern_fflonk_key_destroy(key);
        quern_context_destroy(context);
    }
}

static void the_stated_need_is_enough(void **state) {
    quern_fflonk_proof proof;
    make_example(*state, QUERN_FFLONK_SNARKJS, 7);
    quern_context *context =
        context_with((quern_options){.memory_limit = quern_fflonk_need(7), .on_pressure = QUERN_FAIL});
    assert_ok(prove_once(context, &proof));
    quern_context_destroy(context);
    context = context_with((quern_options){.memory_limit = 64 << 10, .on_pressure = QUERN_FAIL});
    assert_refused(prove_once(context, &proof), QUERN_NO_MEMORY, "memory limit");
    quern_context_destroy(context);
}

static void what_a_proof_gives_back_is_wiped(void **state) {
    quern_context *context = context_with((quern_options){0});
    quern_fflonk_key *key;
    quern_fflonk_proof proof;
    make_example(*state, QUERN_FFLONK_SNARKJS, 4);
    assert_ok(quern_fflonk_key_create(context, &example.circuit, &key));
    quern_context_trim(context);
    assert_ok(quern_fflonk_prove(key, &example.witness, NULL, &proof));
    assert_wiped(context);
    quern_fflonk_key_destroy(key);
    quern_context_destroy(context);
}

static bool stop_at_the_opening(void *user, const char *stage, double done) {
    *(double *)user = done;
    return !strstr(stage, "opening");
}

static void a_proof_can_be_cancelled(void **state) {
    double done = 0;
    quern_context *context = context_with((quern_options){.progress = stop_at_the_opening, .user = &done});
    quern_fflonk_proof proof;
    make_example(*state, QUERN_FFLONK_SNARKJS, 3);
    assert_refused(prove_once(context, &proof), QUERN_CANCELLED, "");
    assert_true(done > 0 && done < 1 && !context->memory.buffers);
    quern_context_destroy(context);
}

/* A proof has hundreds of launches, so only some are failed. The key must survive each. */
static void a_key_survives_a_failed_proof(void **state) {
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){.on_pressure = QUERN_FAIL});
    quern_fflonk_proof wanted, got;
    quern_fflonk_key *key;
    make_example(*state, QUERN_FFLONK_ZKSYNC, 3);
    assert_ok(prove_once(context, &wanted));
    assert_ok(quern_fflonk_key_create(context, &example.circuit, &key));
    quern_status status = QUERN_DEVICE;
    for (long fuse = 1; status != QUERN_OK; fuse += 11) {
        meddler.launch_fuse = fuse;
        status = quern_fflonk_prove(key, &example.witness, NULL, &got);
        assert_true(status == QUERN_OK ? fuse > 100 : status == QUERN_DEVICE);
    }
    assert_memory_equal(&got, &wanted, sizeof got);
    quern_fflonk_key_destroy(key);
    quern_context_trim(context);
    assert_int_equal(meddler.live_allocations, 0);
    quern_context_destroy(context);
}

static void a_cross_check_agrees(void **state) {
    quern_context *context = context_with((quern_options){.cross_check = "cpu:baseline"});
    quern_fflonk_proof proof;
    make_example(*state, QUERN_FFLONK_SNARKJS, 3);
    assert_ok(prove_once(context, &proof));
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_serves_many_proofs_and_only_snarkjs_blinds),
        cmocka_unit_test(a_gpu_folds_z_into_the_bases_of_t1_from_the_second_proof_on),
        cmocka_unit_test(bad_witnesses_and_circuits_are_named),
        cmocka_unit_test(budgets_give_the_same_proof),
        cmocka_unit_test(the_stated_need_is_enough),
        cmocka_unit_test(what_a_proof_gives_back_is_wiped),
        cmocka_unit_test(a_proof_can_be_cancelled),
        cmocka_unit_test(a_key_survives_a_failed_proof),
        cmocka_unit_test(a_cross_check_agrees),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
