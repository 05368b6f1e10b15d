/* States in which some qubits are still known: passes cover only what can be other than zero. */
#include "tests/support/meddler.h"
#include "tests/support/reference.h"
#include "tests/support/testing.h"
#include "workloads/sim/forms/local.h"

static const double complex x[] = {0, 1, 1, 0};

/* Gates of all kinds that mix only the first `count` of the qubits in `order`, under controls on any. */
static void add_gates_on(struct pair *pair, const unsigned *order, unsigned count, unsigned gates) {
    while (gates--) {
        const unsigned first = pair_below(pair, count), control = order[pair_below(pair, pair->qubits)];
        unsigned targets[5], width = (unsigned)qn_min(1 + pair_below(pair, gates % 16 ? 2 : 5), count);
        quern_controls controls = {0};
        *(pair_below(pair, 2) ? &controls.ones : &controls.zeros) = pair_below(pair, 2) ? qn_bit(control) : 0;
        for (unsigned k = 0; k < width; k++) {
            targets[k] = order[(first + k) % count];
            controls = targets[k] == control ? QUERN_NO_CONTROLS : controls;
        }
        double complex matrix[1 << 10];
        pair_unitary(pair, width, matrix);
        const bool flips = pair_below(pair, 2);
        pair_apply(pair, targets, flips ? 1 : width, flips ? x : matrix, controls);
    }
}

/* The second round starts on the junk that the first left in the buffer. */
static void grow(struct pair *pair, bool reads) {
    for (int round = 0; round < 2; round++) {
        unsigned order[QUERN_SIM_MAX_QUBITS];
        pair_choose(pair, pair->qubits, order);
        for (unsigned count = 1; count <= pair->qubits; count += 1 + pair_below(pair, 5)) {
            add_gates_on(pair, order, count, 2 * count);
            if (reads && count % 2)
                pair_assert_equal(pair);
        }
        pair_assert_equal(pair);
        assert_ok(quern_sim_restart(pair->sim));
        memset(pair->amplitudes, 0, sizeof *pair->amplitudes << pair->qubits);
        pair->amplitudes[0] = 1;
    }
}

static void a_state_that_grows_matches_the_reference(void **state) {
    for (unsigned seed = 0; seed < 8; seed++) {
        struct pair pair = pair_create(*state, 11 + seed, seed / 2 % 2, seed);
        grow(&pair, seed % 2);
        pair_destroy(&pair);
    }
}

/* Passes of their own mix the high qubits where they are, and leave the lowest zeros. */
static void so_does_one_that_starts_with_wide_gates(void **state) {
    struct pair pair = pair_create(*state, 18, QUERN_COMPLEX128, 3);
    double complex matrix[1 << 12];
    for (unsigned first = 4; first < 14; first += 4) {
        pair_unitary(&pair, 6, matrix);
        pair_apply(&pair, (unsigned[]){first, first + 1, first + 2, first + 3, first + 4, first + 5}, 6,
                   matrix, QUERN_NO_CONTROLS);
    }
    for (unsigned q = 4; q < pair.qubits; q++) {
        pair_unitary(&pair, 1, matrix);
        pair_apply(&pair, &q, 1, matrix, QUERN_NO_CONTROLS);
    }
    pair_assert_equal(&pair);
    pair_destroy(&pair);
}

static void so_does_one_that_streams(void **state) {
    (void)state;
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){.memory_limit = 8 << 15});
    struct pair pair = pair_create(context, 15, QUERN_COMPLEX128, 1);
    make_streaming_pay(context);
    grow(&pair, false);
    assert_true(quern_sim_statistics(pair.sim).sweeps > 1);
    pair_destroy(&pair);
    quern_context_destroy(context);
}

static void idle_qubits_take_no_work_and_a_copy_leaves_them_out(void **state) {
    enum { QUBITS = 20 };
    struct pair pair = pair_create(*state, QUBITS, QUERN_COMPLEX128, 2);
    unsigned order[QUBITS];
    for (unsigned k = 0; k < QUBITS; k++)
        order[k] = QUBITS - 1 - k;
    quern_sim *copy = NULL;
    assert_ok(quern_sim_create(*state, QUBITS, QUERN_COMPLEX128, &copy));
    assert_ok(quern_sim_write(copy, qn_low_bits(QUBITS), 1, &(quern_complex){1, 0}));
    add_gates_on(&pair, order, 2, 8);
    assert_ok(quern_sim_copy(copy, pair.sim));
    assert_in_range(qn_main_state(pair.sim)->filled, 1, qn_bit(QUBITS - 2));
    assert_in_range(qn_main_state(copy)->filled, 1, qn_bit(QN_LEAST_QUBITS));
    quern_sim_destroy(pair.sim);
    pair.sim = copy;
    pair_assert_equal(&pair);
    pair_destroy(&pair);
}

/* A counter of 18 bits is incremented 100 times. */
static void classical_gates_on_known_qubits_take_one_pass(void **state) {
    enum { QUBITS = 18, STEPS = 100 };
    quern_sim *sim = NULL;
    assert_ok(quern_sim_create(*state, QUBITS, QUERN_COMPLEX128, &sim));
    for (int step = 0; step < STEPS; step++)
        for (unsigned q = QUBITS; q--;)
            assert_ok(quern_sim_x(sim, q, (quern_controls){.ones = qn_low_bits(q)}));
    quern_complex amplitude;
    assert_ok(quern_sim_read(sim, STEPS, 1, &amplitude));
    assert_true(amplitude.re == 1);
    assert_int_equal(quern_sim_statistics(sim).passes, 1);
    quern_sim_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_state_that_grows_matches_the_reference),
        cmocka_unit_test(so_does_one_that_starts_with_wide_gates),
        cmocka_unit_test(so_does_one_that_streams),
        cmocka_unit_test(idle_qubits_take_no_work_and_a_copy_leaves_them_out),
        cmocka_unit_test(classical_gates_on_known_qubits_take_one_pass),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
