/* Pauli rotations, multiplexers and wide diagonals, against their definitions. */
#include "support/bits.h"
#include "tests/support/reference.h"
#include "tests/support/testing.h"

#include <math.h>

static bool holds(quern_controls controls, uint64_t index) {
    return (index & (controls.ones | controls.zeros)) == controls.ones;
}

/* cos - i sin P, with P applied one letter at a time. */
static void rotate(struct pair *pair, quern_pauli string, double angle, quern_controls controls) {
    static const double complex letters[4][4] = {{1, 0, 0, 1}, {0, 1, 1, 0}, {1, 0, 0, -1}, {0, -I, I, 0}};
    const size_t size = qn_bit(pair->qubits);
    double complex *before = test_malloc(size * sizeof *before);
    memcpy(before, pair->amplitudes, size * sizeof *before);
    for (unsigned q = 0; q < pair->qubits; q++)
        if ((string.x | string.z) >> q & 1)
            reference_apply(pair, &q, 1, letters[(string.x >> q & 1) + 2 * (string.z >> q & 1)],
                            QUERN_NO_CONTROLS);
    for (size_t i = 0; i < size; i++)
        pair->amplitudes[i] = holds(controls, i)
                                  ? cos(angle / 2) * before[i] - I * sin(angle / 2) * pair->amplitudes[i]
                                  : before[i];
    test_free(before);
    assert_ok(quern_sim_pauli_rotation(pair->sim, string, angle, controls));
}

static uint64_t any_mask(struct pair *pair) {
    return pair_below(pair, 1U << pair->qubits);
}

/* Long and short strings, strings of Zs, and a few with controls, between a few other gates. */
static void rotate_randomly(struct pair *pair, unsigned count) {
    for (unsigned k = 0; k < count; k++) {
        const uint64_t some = any_mask(pair), fewer = some & any_mask(pair);
        const uint64_t support = pair_below(pair, 3) ? UINT64_MAX : fewer,
                       controls = pair_below(pair, 4) ? 0 : qn_lowest_of(~support & some, 2);
        const uint64_t x = pair_below(pair, 5) ? any_mask(pair) & support : 0, z = any_mask(pair) & support,
                       ones = controls & any_mask(pair);
        rotate(pair, (quern_pauli){x, z}, sin(k + 1), (quern_controls){ones, controls ^ ones});
        pair_random_gates(pair, pair_below(pair, 16) == 0, 2);
    }
}

static void run_rotations(quern_context *context, unsigned step) {
    for (unsigned qubits = 1; qubits <= 15; qubits += step) {
        for (quern_precision precision = QUERN_COMPLEX128; precision <= QUERN_COMPLEX64; precision++) {
            struct pair pair = pair_create(context, qubits, precision, 2 * qubits + precision);
            rotate(&pair, (quern_pauli){qn_low_bits(qubits) & 0x5454, qn_low_bits(qubits)}, 1,
                   QUERN_NO_CONTROLS);
            pair_assert_equal(&pair); /* with most qubits still known to be 0 */
            pair_random_state(&pair);
            rotate_randomly(&pair, 40);
            pair_assert_equal(&pair);
            pair_destroy(&pair);
        }
    }
}

static void rotations_match_their_definition(void **state) {
    run_rotations(*state, 1);
    quern_context *checked = context_with((quern_options){.cross_check = "cpu:baseline"});
    run_rotations(checked, 6);
    quern_context_destroy(checked);
}

static void long_strings_share_passes_and_a_restart_drops_them(void **state) {
    struct pair pair = pair_create(*state, 14, QUERN_COMPLEX128, 1);
    assert_ok(quern_sim_pauli_rotation(pair.sim, (quern_pauli){0xFFF, 0}, 1, QUERN_NO_CONTROLS));
    assert_ok(quern_sim_restart(pair.sim));
    for (unsigned k = 0; k < 600; k++) /* more than one table holds, in four dimensions */
        rotate(&pair, (quern_pauli){(uint64_t)0x111 * (1 + k % 15), 0x3000 | k}, 0.1, QUERN_NO_CONTROLS);
    pair_assert_equal(&pair);
    assert_int_equal(quern_sim_statistics(pair.sim).gates, 601);
    assert_int_equal(quern_sim_statistics(pair.sim).passes, 2);
    pair_destroy(&pair);
}

/* With no targets it is a diagonal. */
static void multiplex(struct pair *pair, unsigned targets, unsigned selectors) {
    unsigned qubits[QUERN_SIM_MAX_QUBITS];
    pair_choose(pair, pair->qubits, qubits);
    const quern_controls controls = {
        .zeros = targets + selectors < pair->qubits && selectors % 2 ? qn_bit(qubits[pair->qubits - 1]) : 0};
    const size_t side = qn_bit(targets), size = qn_bit(pair->qubits);
    double complex *matrices = test_malloc(side * side * sizeof *matrices << selectors),
                   *after = test_calloc(size, sizeof *after);
    for (size_t k = 0; k < qn_bit(selectors); k++)
        pair_unitary(pair, targets, matrices + k * side * side);
    for (size_t index = 0; index < size; index++) {
        size_t number = 0; /* the row, and above it the matrix */
        for (unsigned k = 0; k < targets + selectors; k++)
            number |= (index >> qubits[k] & 1) << k;
        for (size_t column = 0; column < side; column++) {
            size_t from = index;
            for (unsigned k = 0; k < targets; k++)
                from ^= ((number ^ column) >> k & 1) << qubits[k];
            after[index] += (holds(controls, index) ? matrices[number * side + column] : from == index) *
                            pair->amplitudes[from];
        }
    }
    memcpy(pair->amplitudes, after, size * sizeof *after);
    assert_ok(quern_sim_multiplexer(pair->sim, qubits, targets, qubits + targets, selectors,
                                    (quern_complex *)matrices, controls));
    test_free(matrices);
    test_free(after);
}

static void multiplexers_and_diagonals_of_any_width_match_their_definition(void **state) {
    static const unsigned shapes[][3] = {{2, 1, 1},   {5, 1, 3},   {5, 1, 4},  {4, 2, 1},  {11, 0, 11},
                                         {13, 1, 12}, {14, 0, 11}, {12, 3, 5}, {14, 1, 7}, {17, 0, 17},
                                         {15, 2, 13}, {9, 2, 0},   {9, 0, 3}};
    for (size_t k = 0; k < 2 * QN_COUNT(shapes); k++) {
        const unsigned *shape = shapes[k / 2];
        struct pair pair = pair_create(*state, shape[0], (quern_precision)(k % 2), k);
        for (int round = 0; round < 2; round++) { /* at first some qubits are known to be 0 */
            pair_random_gates(&pair, 4, 2);
            multiplex(&pair, shape[1], shape[2]);
            pair_assert_equal(&pair);
            pair_random_state(&pair);
        }
        pair_destroy(&pair);
    }
}

static void bad_ones_are_refused_and_change_nothing(void **state) {
    struct pair pair = pair_create(*state, 5, QUERN_COMPLEX128, 1);
    const unsigned qubits[] = {0, 1, 1, 5};
    const quern_complex matrices[8] = {[7] = {NAN, 0}}, zeros[16] = {0};
    const quern_controls none = QUERN_NO_CONTROLS;
    assert_refused(quern_sim_multiplexer(pair.sim, qubits, 1, qubits + 1, 1, matrices, none), QUERN_INVALID,
                   "entry 7");
    assert_refused(quern_sim_multiplexer(pair.sim, qubits + 1, 1, qubits + 2, 1, zeros, none), QUERN_INVALID,
                   "qubit 1 is named twice");
    assert_refused(quern_sim_multiplexer(pair.sim, qubits, 1, qubits + 2, 2, zeros, none), QUERN_INVALID,
                   "no qubit 5");
    assert_refused(quern_sim_multiplexer(pair.sim, qubits, 1, qubits + 1, 1, zeros, (quern_controls){2, 0}),
                   QUERN_INVALID, "twice");
    assert_refused(quern_sim_pauli_rotation(pair.sim, (quern_pauli){47, 0}, 1, none), QUERN_INVALID,
                   "no qubit 5");
    assert_refused(quern_sim_pauli_rotation(pair.sim, (quern_pauli){15, 0}, INFINITY, none), QUERN_INVALID,
                   "not finite");
    assert_refused(quern_sim_pauli_rotation(pair.sim, (quern_pauli){1, 2}, 1, (quern_controls){0, 2}),
                   QUERN_INVALID, "twice");
    pair_assert_equal(&pair);
    pair_destroy(&pair);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rotations_match_their_definition),
        cmocka_unit_test(long_strings_share_passes_and_a_restart_drops_them),
        cmocka_unit_test(multiplexers_and_diagonals_of_any_width_match_their_definition),
        cmocka_unit_test(bad_ones_are_refused_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
