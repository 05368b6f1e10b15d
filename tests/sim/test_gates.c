/* Gates, through the scheduler and the kernels, against the reference simulator. */
#include "tests/support/reference.h"
#include "tests/support/testing.h"
#include "workloads/sim/plan/linear.h"

#include <math.h>
#include <stdlib.h>

static const double complex hadamard[] = {M_SQRT1_2, M_SQRT1_2, M_SQRT1_2, -M_SQRT1_2}, x[] = {0, 1, 1, 0};

static quern_controls on(unsigned qubit) {
    return (quern_controls){.ones = (uint64_t)1 << qubit};
}

static void run_random_circuits(quern_context *context, unsigned step) {
    for (unsigned qubits = 1; qubits <= 16; qubits += step) {
        for (quern_precision precision = QUERN_COMPLEX128; precision <= QUERN_COMPLEX64; precision++) {
            struct pair pair = pair_create(context, qubits, precision, 2 * qubits + precision);
            pair_random_state(&pair);
            for (unsigned gates = 1; gates <= (qubits < 14 ? 256 : 64); gates *= 4) {
                pair_random_gates(&pair, gates, gates == 16 ? 6 : 3);
                pair_assert_equal(&pair);
            }
            pair_destroy(&pair);
        }
    }
}

static void random_circuits_match_the_reference(void **state) {
    run_random_circuits(*state, 1);
}

static void so_they_do_on_every_build_of_the_cpu(void **state) {
    static const char *const builds[] = {"cpu:baseline", "cpu:avx2", "cpu:avx512"};
    if (strcmp(quern_context_device(*state)->id, "cpu") != 0)
        skip();
    for (unsigned b = 0; b < 3; b++) {
        quern_context *context = NULL;
        if (quern_context_create(&(quern_options){.device = builds[b], .threads = b + 1}, &context) ==
            QUERN_OK)
            run_random_circuits(context, 4);
        else
            print_message("skipped: %s\n", quern_error());
        assert_true(context || b > 0);
        quern_context_destroy(context);
    }
}

/* Longer than the queue and the scheduler's window, and so many tables long. */
static void a_long_circuit_runs_as_it_is_added(void **state) {
    struct pair pair = pair_create(*state, 6, QUERN_COMPLEX128, 1);
    pair_random_gates(&pair, 12000, 3);
    assert_true(quern_sim_statistics(pair.sim).passes > 0);
    pair_assert_equal(&pair);
    assert_int_equal(quern_sim_statistics(pair.sim).gates, 12000);
    pair_destroy(&pair);
}

static void thousands_of_phases_may_wait_for_one_gate(void **state) {
    struct pair pair = pair_create(*state, 12, QUERN_COMPLEX128, 2);
    pair_random_state(&pair);
    for (unsigned round = 0; round < 2; round++) {
        for (uint64_t ones = 1; ones < 2600; ones++) {
            const double angle = sin((double)ones + round);
            assert_ok(quern_sim_phase(pair.sim, angle, (quern_controls){.ones = ones}));
            reference_apply(&pair, NULL, 0, (double complex[]){cexp(I * angle)},
                            (quern_controls){.ones = ones});
        }
        pair_apply(&pair, &round, 1, hadamard, QUERN_NO_CONTROLS);
    }
    pair_assert_equal(&pair);
    pair_destroy(&pair);
}

static void matrices_need_not_be_unitary(void **state) {
    static const double complex values[] = {0, 0, 0, 1, 1, -2, 0.5 * I, 1e-3, 3 - I};
    for (unsigned seed = 0; seed < 120; seed++) {
        struct pair pair = pair_create(*state, 5, QUERN_COMPLEX128, seed);
        const unsigned count = 1 + seed % 3;
        unsigned qubits[4];
        double complex matrix[64];
        pair_random_state(&pair);
        for (int gate = 0; gate < 2; gate++) {
            pair_choose(&pair, 4, qubits);
            for (int i = 0; i < 64; i++)
                matrix[i] = values[pair_below(&pair, seed % 2 ? 9 : 4)];
            pair_apply(&pair, qubits, count, matrix, seed % 5 ? QUERN_NO_CONTROLS : on(qubits[3]));
        }
        pair_assert_equal(&pair);
        pair_destroy(&pair);
    }
}

static void tiny_and_huge_matrices_keep_their_accuracy(void **state) {
    for (unsigned count = 1; count <= 3; count++) {
        struct pair pair = pair_create(*state, 4, QUERN_COMPLEX128, count);
        pair_random_state(&pair);
        for (int gate = 0; gate < 4; gate++) {
            unsigned qubits[3];
            double complex matrix[64];
            pair_choose(&pair, count, qubits);
            pair_unitary(&pair, count, matrix);
            for (int i = 0; i < 1 << 2 * count; i++)
                matrix[i] *= gate % 2 ? 1e100 : 1e-100;
            pair_apply(&pair, qubits, count, matrix, QUERN_NO_CONTROLS);
            pair_assert_equal(&pair);
        }
        pair_destroy(&pair);
    }
}

/* Each is applied without its cosine, which would overflow a float many times over if nothing scaled back. */
static void rotations_near_a_half_turn_stay_in_range(void **state) {
    struct pair pair = pair_create(*state, 4, QUERN_COMPLEX64, 3);
    pair_random_state(&pair);
    for (unsigned gate = 0; gate < 400; gate++) {
        const double c = gate % 7 ? 0.005 : pow(10, -(double)(gate % 17)), s = sqrt(1 - c * c);
        const unsigned target = gate % 4;
        pair_apply(&pair, &target, 1, (double complex[]){c, -s, s, c}, QUERN_NO_CONTROLS);
        pair_apply(&pair, &target, 1, x, (quern_controls){.ones = 15U ^ 1U << target});
    }
    pair_assert_equal(&pair);
    pair_destroy(&pair);
}

static void matrices_take_up_to_ten_targets(void **state) {
    double complex *matrix = malloc(sizeof *matrix << 2 * QUERN_SIM_MAX_TARGETS);
    assert_non_null(matrix);
    for (unsigned count = 4; count <= QUERN_SIM_MAX_TARGETS; count += 3) {
        struct pair pair =
            pair_create(*state, count + 2, count == 7 ? QUERN_COMPLEX64 : QUERN_COMPLEX128, count);
        unsigned qubits[QUERN_SIM_MAX_TARGETS + 1];
        pair_random_state(&pair);
        pair_random_gates(&pair, 20, 2);
        pair_choose(&pair, count + 1, qubits);
        for (size_t i = 0; i >> 2 * count == 0; i++)
            matrix[i] = qn_random_unit(&pair.random) * cexp(I * (double)pair_below(&pair, 1000));
        pair_apply(&pair, qubits, count, matrix, on(qubits[count]));
        pair_assert_equal(&pair);
        pair_destroy(&pair);
    }
    free(matrix);
}

static void cx_cz_and_scale_do_what_their_names_say(void **state) {
    struct pair pair = pair_create(*state, 3, QUERN_COMPLEX128, 4);
    pair_random_state(&pair);
    assert_ok(quern_sim_cx(pair.sim, 2, 0));
    reference_apply(&pair, (unsigned[]){0}, 1, x, on(2));
    assert_ok(quern_sim_cz(pair.sim, 0, 1));
    reference_apply(&pair, (unsigned[]){0}, 1, (double complex[]){1, 0, 0, -1}, on(1));
    assert_ok(quern_sim_scale(pair.sim, (quern_complex){0, 3}));
    reference_apply(&pair, NULL, 0, (double complex[]){3 * I}, QUERN_NO_CONTROLS);
    pair_assert_equal(&pair);
    pair_destroy(&pair);
}

static void rotations_about_xx_and_yy_match_the_reference(void **state) {
    struct pair pair = pair_create(*state, 5, QUERN_COMPLEX128, 6);
    pair_random_state(&pair);
    for (unsigned gate = 0; gate < 60; gate++) {
        const double complex c = cos(gate), s = -I * sin(gate), corner = pair_below(&pair, 2) ? s : -s;
        unsigned qubits[2];
        pair_choose(&pair, 2, qubits);
        pair_apply(&pair, qubits, 2,
                   (double complex[]){c, 0, 0, corner, 0, c, s, 0, 0, s, c, 0, corner, 0, 0, c},
                   QUERN_NO_CONTROLS);
        pair_random_gates(&pair, gate % 4 == 0, 1);
    }
    pair_assert_equal(&pair);
    pair_destroy(&pair);
}

/* Flips come from a small stock, so that many meet their partners. */
static void runs_of_flips_and_phases_match_the_reference(void **state) {
    for (unsigned seed = 0; seed < 6; seed++) {
        struct pair pair = pair_create(*state, 14, QUERN_COMPLEX128, seed);
        pair_random_state(&pair);
        for (unsigned gate = 0; gate < 300; gate++) {
            const unsigned target = pair_below(&pair, 2 + seed / 2), kind = pair_below(&pair, 20);
            const uint64_t others = (uint64_t)pair_below(&pair, 4) << (target + 1 + pair_below(&pair, 2)),
                           zeros = seed % 2 ? others & 4 : 0;
            const double complex phase[] = {1, 0, 0, (kind == 1 ? 1.1 : 1) * cexp(I * (double)gate)};
            pair_apply(&pair, &target, 1,
                       kind == 0  ? hadamard
                       : kind < 8 ? phase
                                  : x,
                       (quern_controls){others ^ zeros, zeros});
        }
        pair_assert_equal(&pair);
        pair_destroy(&pair);
    }
}

/* Phases on the parity of three qubits, by ladders of CX, all over 18 qubits: no tile holds those. */
static void ladders_around_a_phase_become_a_diagonal(void **state) {
    struct pair pair = pair_create(*state, 18, QUERN_COMPLEX64, 7);
    pair_random_state(&pair);
    for (unsigned q = 0; q < pair.qubits; q++) {
        const unsigned middle = (q + 5) % pair.qubits, last = (q + 11) % pair.qubits;
        pair_apply(&pair, &middle, 1, x, on(q));
        pair_apply(&pair, &last, 1, x, on(middle));
        pair_apply(&pair, &last, 1, (double complex[]){1, 0, 0, cexp(I * (q + 1.0))}, QUERN_NO_CONTROLS);
        pair_apply(&pair, &last, 1, x, on(middle));
        pair_apply(&pair, &middle, 1, x, on(q));
    }
    pair_assert_equal(&pair);
    assert_int_equal(quern_sim_statistics(pair.sim).passes, 1);
    pair_destroy(&pair);
}

/* The last layer has its CX gates at random, on a few qubits, among other gates. */
static void long_runs_of_cx_match_the_reference(void **state) {
    struct pair pair = pair_create(*state, 14, QUERN_COMPLEX128, 8);
    pair_random_state(&pair);
    for (unsigned layer = 0; layer < 3; layer++) {
        for (unsigned q = 0; q < pair.qubits; q++)
            pair_apply(&pair, &q, 1, hadamard, QUERN_NO_CONTROLS);
        for (unsigned control = 0; control < pair.qubits; control++)
            for (unsigned target = control + 1; target < pair.qubits; target++)
                pair_apply(&pair, &target, 1, x, on(control));
    }
    for (unsigned gate = 0; gate < 600; gate++) {
        unsigned qubits[2];
        pair_choose(&pair, 2, qubits);
        const unsigned target = qubits[0] % 5, control = (target + 1 + qubits[1] % 4) % 5;
        pair_apply(&pair, &target, 1, x, on(control));
        pair_random_gates(&pair, gate % 25 == 0, 2);
    }
    pair_assert_equal(&pair);
    pair_destroy(&pair);
}

static void cx_between_all_pairs_becomes_a_chain(void **state) {
    enum { QUBITS = 20 };
    (void)state;
    struct qn_queue queue = {0};
    assert_ok(qn_queue_reserve(&queue, (size_t)QUBITS * QUBITS));
    for (uint64_t control = 1; control >> QUBITS == 0; control *= 2)
        for (uint64_t target = 2 * control; target >> QUBITS == 0; target *= 2)
            qn_queue_push(&queue, QN_GATE_FLIP, target, (struct qn_condition){control, control}, NULL);
    assert_ok(qn_shorten_linear_runs(&queue));
    assert_int_equal(qn_queue_length(&queue), QUBITS - 1);
    qn_queue_free(&queue);
}

/* Its 136 gates and 8 swaps have 16 targets, and a tile has at least 9 qubits. */
static void a_fourier_transform_takes_a_few_passes(void **state) {
    enum { QUBITS = 16, INPUT = 12345 };
    quern_sim *sim = NULL;
    assert_ok(quern_sim_create(*state, QUBITS, QUERN_COMPLEX128, &sim));
    assert_ok(quern_sim_write(sim, 0, 1, &(quern_complex){0, 0}));
    assert_ok(quern_sim_write(sim, INPUT, 1, &(quern_complex){1, 0}));
    for (unsigned j = QUBITS; j-- > 0;) {
        assert_ok(quern_sim_matrix(sim, &j, 1, (const quern_complex *)hadamard, QUERN_NO_CONTROLS));
        for (unsigned k = j; k-- > 0;)
            assert_ok(quern_sim_phase(sim, M_PI / (1 << (j - k)),
                                      (quern_controls){.ones = on(j).ones | on(k).ones}));
    }
    for (unsigned q = 0; q < QUBITS / 2; q++)
        assert_ok(quern_sim_swap(sim, q, QUBITS - 1 - q, QUERN_NO_CONTROLS));
    for (uint64_t index = 1; index >> QUBITS == 0; index = 3 * index + 1) {
        double complex got = 0;
        assert_ok(quern_sim_amplitudes(sim, &index, 1, (quern_complex *)&got));
        assert_true(cabs(got - cexp(2 * M_PI * I * (double)(index * INPUT % 65536) / 65536) / 256) < 1e-15);
    }
    assert_in_range(quern_sim_statistics(sim).passes, 1, 3);
    quern_sim_destroy(sim);
}

static void bad_gates_are_refused_and_change_nothing(void **state) {
    struct pair pair = pair_create(*state, 3, QUERN_COMPLEX128, 5);
    quern_sim *sim = pair.sim, *other = NULL;
    const quern_complex nan[4] = {{1, 0}, {0, NAN}};
    pair_random_gates(&pair, 10, 2);
    assert_refused(quern_sim_x(sim, 3, QUERN_NO_CONTROLS), QUERN_INVALID, "no qubit 3");
    assert_refused(quern_sim_x(sim, 0, on(63)), QUERN_INVALID, "no qubit 63");
    assert_refused(quern_sim_cx(sim, 64, 0), QUERN_INVALID, "no qubit 64");
    assert_refused(quern_sim_cx(sim, 1, 1), QUERN_INVALID, "qubit 1 is named twice");
    assert_refused(quern_sim_swap(sim, 2, 2, QUERN_NO_CONTROLS), QUERN_INVALID, "twice");
    assert_refused(quern_sim_phase(sim, 1, ((quern_controls){2, 2})), QUERN_INVALID, "twice");
    assert_refused(quern_sim_phase(sim, INFINITY, on(0)), QUERN_INVALID, "not finite");
    assert_refused(quern_sim_parity_phase(sim, 9, 1, QUERN_NO_CONTROLS), QUERN_INVALID, "no qubit 3");
    assert_refused(quern_sim_matrix(sim, (unsigned[]){0}, 1, nan, on(1)), QUERN_INVALID, "entry 1");
    assert_refused(quern_sim_matrix(sim, (unsigned[]){0}, 11, nan, on(1)), QUERN_INVALID, "limit of 10");
    assert_refused(quern_sim_matrix(sim, (unsigned[]){0}, 1, NULL, on(1)), QUERN_INVALID, "NULL");
    assert_refused(quern_sim_cz(NULL, 0, 1), QUERN_INVALID, "NULL");
    assert_refused(quern_sim_create(*state, 49, QUERN_COMPLEX64, &other), QUERN_INVALID, "limit of 48");
    assert_refused(quern_sim_create(*state, 48, QUERN_COMPLEX64, &other), QUERN_NO_MEMORY, "2 PiB");
    pair_assert_equal(&pair);
    pair_destroy(&pair);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_circuits_match_the_reference),
        cmocka_unit_test(so_they_do_on_every_build_of_the_cpu),
        cmocka_unit_test(a_long_circuit_runs_as_it_is_added),
        cmocka_unit_test(thousands_of_phases_may_wait_for_one_gate),
        cmocka_unit_test(matrices_need_not_be_unitary),
        cmocka_unit_test(tiny_and_huge_matrices_keep_their_accuracy),
        cmocka_unit_test(rotations_near_a_half_turn_stay_in_range),
        cmocka_unit_test(matrices_take_up_to_ten_targets),
        cmocka_unit_test(cx_cz_and_scale_do_what_their_names_say),
        cmocka_unit_test(rotations_about_xx_and_yy_match_the_reference),
        cmocka_unit_test(runs_of_flips_and_phases_match_the_reference),
        cmocka_unit_test(ladders_around_a_phase_become_a_diagonal),
        cmocka_unit_test(long_runs_of_cx_match_the_reference),
        cmocka_unit_test(cx_between_all_pairs_becomes_a_chain),
        cmocka_unit_test(a_fourier_transform_takes_a_few_passes),
        cmocka_unit_test(bad_gates_are_refused_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
