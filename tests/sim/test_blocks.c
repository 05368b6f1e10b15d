/* Gates as blocks, which any device with doubles can be made to run, against the reference simulator. */
#include "tests/support/reference.h"
#include "tests/support/testing.h"
#include "workloads/sim/forms/local.h"
#include "workloads/sim/plan/foresee.h"

#include <math.h>

static const double complex hadamard[] = {M_SQRT1_2, M_SQRT1_2, M_SQRT1_2, -M_SQRT1_2}, x[] = {0, 1, 1, 0};

static struct pair pair_of_blocks(void **state, unsigned qubits, quern_precision precision, uint64_t seed) {
    if (!quern_context_device(*state)->has_doubles)
        skip();
    struct pair pair = pair_create(*state, qubits, precision, seed);
    assert_ok(quern_sim_set_method(pair.sim, QUERN_SIM_BLOCKS));
    return pair;
}

static const struct qn_block_program *latest_blocks(const struct pair *pair) {
    assert_non_null(qn_main_state(pair->sim)->blocks);
    return qn_main_state(pair->sim)->blocks;
}

/* On `count` random qubits but `target`, each 0 or 1. */
static quern_controls random_controls(struct pair *pair, unsigned count, unsigned target) {
    unsigned qubits[QUERN_SIM_MAX_QUBITS];
    quern_controls controls = {0};
    pair_choose(pair, count, qubits);
    for (unsigned k = 0; k < count; k++)
        *(pair_below(pair, 4) ? &controls.ones : &controls.zeros) |=
            qubits[k] == target ? 0 : qn_bit(qubits[k]);
    return controls;
}

static void add_phase(struct pair *pair, quern_controls controls) {
    const double angle = pair_below(pair, 1000) / 100.0;
    assert_ok(quern_sim_phase(pair->sim, angle, controls));
    reference_apply(pair, NULL, 0, (double complex[]){cexp(I * angle)}, controls);
}

/* Half of the states start as |0...0>, and so grow. */
static void random_circuits_match_the_reference(void **state) {
    for (unsigned qubits = 1; qubits <= 17; qubits += qubits < 7 ? 3 : 1) {
        for (unsigned k = 0; k < 2; k++) {
            struct pair pair = pair_of_blocks(state, qubits, (k + qubits) % 2, 2 * qubits + k);
            if (k)
                pair_random_state(&pair);
            for (unsigned gates = 1; gates <= (qubits < 14 ? 256 : 64); gates *= 4) {
                pair_random_gates(&pair, gates, gates == 16 ? 6 : 3);
                pair_assert_equal(&pair);
            }
            pair_destroy(&pair);
        }
    }
}

static void phases_on_any_qubits_join_the_blocks(void **state) {
    for (unsigned degree = 2; degree <= 5; degree++) {
        struct pair pair = pair_of_blocks(state, 18 - degree, QUERN_COMPLEX128, degree);
        pair_random_state(&pair);
        for (unsigned round = 0; round < 3; round++) {
            for (unsigned k = 0; k < 50; k++)
                add_phase(&pair, random_controls(&pair, 1 + pair_below(&pair, degree), UINT32_MAX));
            for (unsigned q = 0; q < pair.qubits && round < 2; q++)
                pair_apply(&pair, &q, 1, hadamard, QUERN_NO_CONTROLS);
        }
        pair_assert_equal(&pair);
        for (unsigned q = 1; q < pair.qubits; q++)
            add_phase(&pair, (quern_controls){.ones = 1 | qn_bit(q)});
        pair_assert_equal(&pair);
        assert_int_equal(latest_blocks(&pair)->phased_count, 1);
        pair_destroy(&pair);
    }
}

/* Those that fit no block are left to the interpreter. */
static void flips_take_any_number_of_controls(void **state) {
    struct pair pair = pair_of_blocks(state, 16, QUERN_COMPLEX128, 1);
    pair_random_state(&pair);
    for (unsigned gate = 0; gate < 120; gate++) {
        const unsigned target = pair_below(&pair, pair.qubits);
        pair_apply(&pair, &target, 1, x,
                   random_controls(&pair, pair_below(&pair, gate < 80 ? 5 : 16), target));
    }
    pair_assert_equal(&pair);
    pair_destroy(&pair);
}

/* They lie within the ten lowest qubits, as any tile does at first; the controls and phases need not. */
static void gates_on_four_and_five_qubits_share_a_pass(void **state) {
    for (quern_precision precision = QUERN_COMPLEX128; precision <= QUERN_COMPLEX64; precision++) {
        struct pair pair = pair_of_blocks(state, 19, precision, 4);
        pair_random_state(&pair);
        for (unsigned gate = 0; gate < 4; gate++) {
            const unsigned count = 4 + gate % 2;
            unsigned targets[5];
            double complex matrix[1 << 10];
            for (unsigned k = 0; k < count; k++)
                targets[k] = (2 * gate + 7 * k) % 10;
            pair_unitary(&pair, count, matrix);
            for (unsigned k = 0; k < 6 && gate == 2; k++)
                add_phase(&pair, (quern_controls){.ones = qn_bit(targets[k % 4]) | qn_bit(12 + k)});
            pair_apply(&pair, targets, count, matrix, (quern_controls){.zeros = gate == 1 ? qn_bit(18) : 0});
            pair_apply(&pair, targets, 1, hadamard, QUERN_NO_CONTROLS);
        }
        pair_assert_equal(&pair);
        assert_int_equal(quern_sim_statistics(pair.sim).passes, 1);
        pair_destroy(&pair);
    }
}

/* Two tiles cover these qubits only if they have no more than two in common. */
static void tiles_have_fewer_low_qubits_if_that_saves_a_pass(void **state) {
    const unsigned tile = qn_block_shape_for(*state, sizeof(double), 21).tile_bits;
    struct pair pair = pair_of_blocks(state, 2 * tile - 2, QUERN_COMPLEX64, 5);
    pair_random_state(&pair);
    for (unsigned q = 0; q < pair.qubits; q++)
        pair_apply(&pair, &q, 1, hadamard, QUERN_NO_CONTROLS);
    pair_assert_equal(&pair);
    assert_int_equal(quern_sim_statistics(pair.sim).passes, 2);
    pair_destroy(&pair);
}

/* Its 78 gates have 12 targets, which fill a tile. */
static void a_fourier_transform_takes_a_block_for_three_qubits(void **state) {
    struct pair pair = pair_of_blocks(state, 17, QUERN_COMPLEX128, 2);
    pair_random_state(&pair);
    if (qn_block_shape_for(*state, sizeof(double), 17).tile_bits < 12) {
        pair_destroy(&pair);
        skip();
    }
    for (unsigned j = 12; j-- > 0;) {
        pair_apply(&pair, &j, 1, hadamard, QUERN_NO_CONTROLS);
        for (unsigned k = 0; k < j; k++)
            add_phase(&pair, (quern_controls){.ones = qn_bit(j) | qn_bit(k)});
    }
    pair_assert_equal(&pair);
    assert_int_equal(quern_sim_statistics(pair.sim).passes, 1);
    assert_int_equal(latest_blocks(&pair)->block_count, 4);
    pair_destroy(&pair);
}

/* It is used only on states too large for a test. */
static void a_thorough_search_takes_the_same_gates_in_fewer_blocks(void **state) {
    enum { GATES = 24, CIRCUITS = 40 };
    struct pair pair = pair_create(*state, 12, QUERN_COMPLEX64, 6);
    struct qn_block_program *program = test_calloc(1, sizeof *program);
    struct qn_gate gates[GATES];
    unsigned blocks[2] = {0};
    for (unsigned circuit = 0; circuit < CIRCUITS; circuit++) {
        for (unsigned g = 0, qubits[2]; g < GATES; g++) {
            pair_choose(&pair, 2, qubits);
            gates[g] =
                (struct qn_gate){.targets = qn_bit(qubits[0]) | qn_bit(qubits[1]), .kind = QN_GATE_MATRIX2};
        }
        program->gates = gates;
        program->gate_count = GATES;
        program->tile = qn_low_bits(pair.qubits);
        program->room = QN_BLOCK_DATA_BYTES;
        for (int thorough = 0; thorough < 2; thorough++) {
            qn_choose_blocks(program, thorough);
            assert_int_equal(program->member_count, GATES);
            blocks[thorough] += program->block_count;
        }
    }
    assert_true(blocks[1] < blocks[0]);
    test_free(program);
    pair_destroy(&pair);
}

/* So is this. */
static void foresight_takes_fewer_tiles_than_greed(void **state) {
    enum { QUBITS = 12, GATES = 40, CIRCUITS = 30 };
    struct pair pair = pair_create(*state, QUBITS, QUERN_COMPLEX64, 7);
    const uint8_t position[QUBITS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    unsigned tiles[2] = {0};
    for (unsigned circuit = 0; circuit < CIRCUITS; circuit++) {
        struct qn_gate gates[GATES], room[GATES];
        for (unsigned g = 0, qubits[2]; g < GATES; g++) {
            pair_choose(&pair, 2, qubits);
            gates[g] = (struct qn_gate){.targets = qn_bit(qubits[0]) | qn_bit(qubits[1])};
        }
        struct qn_choice_rule rule = {
            .from = qn_low_bits(QUBITS), .favoured = 1, .size = 6, .least = 1, .beam = 1};
        tiles[0] += qn_foresee_tiles(gates, GATES, &rule, position, GATES, room);
        for (uint64_t wires; (wires = qn_foresee_wires(gates, GATES, &rule, position, true, room));
             tiles[1]++) {
            struct qn_blockage blockage = {0};
            rule.favoured = qn_complete_choice(wires, &rule, position);
            for (unsigned g = 0; g < GATES; g++)
                gates[g].done = gates[g].done || qn_can_run(&blockage, &gates[g], rule.favoured);
        }
        for (unsigned g = 0; g < GATES; g++)
            assert_true(gates[g].done);
    }
    assert_true(tiles[1] < tiles[0]);
    pair_destroy(&pair);
}

static void only_the_three_methods_are_taken(void **state) {
    struct pair pair = pair_of_blocks(state, 2, QUERN_COMPLEX128, 3);
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): that is the test
    assert_refused(quern_sim_set_method(pair.sim, (quern_sim_method)3), QUERN_INVALID, "method");
    assert_ok(quern_sim_set_method(pair.sim, QUERN_SIM_GATES));
    pair_random_gates(&pair, 10, 2);
    pair_assert_equal(&pair);
    assert_null(qn_main_state(pair.sim)->blocks);
    pair_destroy(&pair);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_circuits_match_the_reference),
        cmocka_unit_test(phases_on_any_qubits_join_the_blocks),
        cmocka_unit_test(flips_take_any_number_of_controls),
        cmocka_unit_test(gates_on_four_and_five_qubits_share_a_pass),
        cmocka_unit_test(tiles_have_fewer_low_qubits_if_that_saves_a_pass),
        cmocka_unit_test(a_fourier_transform_takes_a_block_for_three_qubits),
        cmocka_unit_test(a_thorough_search_takes_the_same_gates_in_fewer_blocks),
        cmocka_unit_test(foresight_takes_fewer_tiles_than_greed),
        cmocka_unit_test(only_the_three_methods_are_taken),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
