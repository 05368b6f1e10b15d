/* Results and measurement, against sums over the reference state. Random gates first leave the stored state
 * in some other order than the user's. */
#include "runtime/context.h"
#include "tests/support/reference.h"
#include "tests/support/testing.h"

#include <math.h>
#include <stdlib.h>

static struct pair scrambled(quern_context *context, unsigned qubits, quern_precision precision) {
    static const double complex swap[16] = {[0] = 1, [6] = 1, [9] = 1, [15] = 1};
    struct pair pair = pair_create(context, qubits, precision, qubits);
    pair_random_state(&pair);
    pair_random_gates(&pair, 40, 2);
    for (unsigned q = 1; q < qubits; q += 2)
        pair_apply(&pair, (unsigned[]){q, pair_below(&pair, q)}, 2, swap, QUERN_NO_CONTROLS);
    return pair;
}

static void for_several_states(quern_context *context, void (*check)(struct pair *pair, size_t size)) {
    static const unsigned sizes[] = {1, 2, 8, 9, 10, 13, 16};
    for (unsigned k = 0; k < 2 * sizeof sizes / sizeof *sizes; k++) {
        struct pair pair = scrambled(context, sizes[k / 2], k % 2 ? QUERN_COMPLEX64 : QUERN_COMPLEX128);
        check(&pair, (size_t)1 << pair.qubits);
        pair_destroy(&pair);
    }
}

static double weight(const struct pair *pair, uint64_t index) {
    return creal(pair->amplitudes[index] * conj(pair->amplitudes[index]));
}

static void assert_near(const struct pair *pair, double complex got, double complex wanted) {
    if (!(cabs(got - wanted) <= pair_tolerance(pair) / 16))
        fail_msg("%u qubits: %g%+gi is not %g%+gi", pair->qubits, creal(got), cimag(got), creal(wanted),
                 cimag(wanted));
}

static void *allocate(size_t count, size_t bytes) {
    void *memory = calloc(count, bytes);
    assert_non_null(memory);
    return memory;
}

static void check_ranges(struct pair *pair, size_t size) {
    const size_t first = pair_below(pair, (unsigned)size / 2 + 1), count = size - first - (size > 2);
    double complex *amplitudes = allocate(size, sizeof *amplitudes);
    double *probabilities = allocate(size, sizeof *probabilities);
    uint64_t *indices = allocate(size, sizeof *indices);
    assert_ok(quern_sim_read(pair->sim, first, count, (quern_complex *)amplitudes));
    assert_ok(quern_sim_probabilities(pair->sim, first, count, probabilities));
    for (size_t i = 0; i < count; i++) {
        assert_near(pair, amplitudes[i], pair->amplitudes[first + i]);
        assert_near(pair, probabilities[i], weight(pair, first + i));
        indices[i] = pair_below(pair, (unsigned)size);
    }
    assert_ok(quern_sim_amplitudes(pair->sim, indices, count, (quern_complex *)amplitudes));
    for (size_t i = 0; i < count; i++)
        assert_near(pair, amplitudes[i], pair->amplitudes[indices[i]]);
    assert_ok(quern_sim_write(pair->sim, first, count, (quern_complex *)amplitudes));
    memcpy(pair->amplitudes + first, amplitudes, count * sizeof *amplitudes);
    pair_assert_equal(pair);
    free(amplitudes);
    free(probabilities);
    free(indices);
}

static void amplitudes_are_read_and_written_in_the_users_order(void **state) {
    for_several_states(*state, check_ranges);
}

static void check_marginals(struct pair *pair, size_t size) {
    for (unsigned count = pair->qubits % 2; count <= pair->qubits; count += 2) {
        unsigned qubits[QUERN_SIM_MAX_QUBITS];
        pair_choose(pair, count, qubits);
        double *got = allocate(size, sizeof *got), *wanted = allocate(size, sizeof *wanted);
        for (uint64_t i = 0; i < size; i++) {
            uint64_t outcome = 0;
            for (unsigned k = 0; k < count; k++)
                outcome |= (i >> qubits[k] & 1) << k;
            wanted[outcome] += weight(pair, i);
        }
        assert_ok(quern_sim_marginal(pair->sim, qubits, count, got));
        for (size_t outcome = 0; outcome < size; outcome++)
            assert_near(pair, got[outcome], wanted[outcome]);
        free(got);
        free(wanted);
    }
}

static void marginals_sum_over_the_other_qubits(void **state) {
    for_several_states(*state, check_marginals);
}

/* By applying the Pauli matrices, one by one, to a copy. */
static double reference_expectation(const struct pair *pair, size_t size, quern_pauli string) {
    static const double complex paulis[4][4] = {{1, 0, 0, 1}, {0, 1, 1, 0}, {1, 0, 0, -1}, {0, -I, I, 0}};
    struct pair copy = {.qubits = pair->qubits, .amplitudes = allocate(size, sizeof *copy.amplitudes)};
    memcpy(copy.amplitudes, pair->amplitudes, size * sizeof *copy.amplitudes);
    for (unsigned q = 0; q < pair->qubits; q++)
        reference_apply(&copy, &q, 1, paulis[(string.x >> q & 1) + 2 * (string.z >> q & 1)],
                        QUERN_NO_CONTROLS);
    double complex sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += conj(pair->amplitudes[i]) * copy.amplitudes[i];
    free(copy.amplitudes);
    return creal(sum);
}

/* More than a launch takes of each kind: no X or Y, one x, an x on one qubit, sums of those, and any x. */
static void check_expectations(struct pair *pair, size_t size) {
    enum { KINDS = 5, STRINGS = 70 * KINDS };
    const uint64_t common = pair_below(pair, (unsigned)size);
    quern_pauli strings[STRINGS];
    double values[STRINGS];
    for (unsigned k = 0; k < STRINGS; k++) {
        const uint64_t one = (uint64_t)1 << k / KINDS % pair->qubits,
                       xs[KINDS] = {0, common, one, common ^ one, pair_below(pair, (unsigned)size)};
        strings[k] = (quern_pauli){xs[k % KINDS], pair_below(pair, (unsigned)size)};
    }
    assert_ok(quern_sim_expectation(pair->sim, strings, STRINGS, values));
    for (unsigned k = 0; k < STRINGS; k++)
        assert_near(pair, values[k], reference_expectation(pair, size, strings[k]));
}

static void expectation_values_follow_the_pauli_matrices(void **state) {
    for_several_states(*state, check_expectations);
}

/* Each call takes a key from the seed's stream. A shot is where the key's next number falls in the cumulative
 * distribution. */
static void check_shots(struct pair *pair, size_t size) {
    enum { SHOTS = 2500 };
    uint64_t outcomes[SHOTS];
    double *ends = allocate(size + 1, sizeof *ends);
    for (size_t i = 0; i < size; i++)
        ends[i + 1] = ends[i] + weight(pair, i);
    struct qn_random random = qn_random_from(7);
    quern_sim_seed(pair->sim, 7);
    assert_ok(quern_sim_sample(pair->sim, 3, outcomes));
    assert_ok(quern_sim_sample(pair->sim, SHOTS - 3, outcomes + 3));
    for (uint64_t shot = 0, key = 0; shot < SHOTS; shot++) {
        key = shot == 0 || shot == 3 ? qn_random_next(&random) : key;
        const double depth = (double)qn_splitmix64(&key) * 0x1p-64 * ends[size],
                     slack = pair_tolerance(pair) / 16;
        assert_true(outcomes[shot] < size);
        assert_true(ends[outcomes[shot]] <= depth + slack && depth - slack <= ends[outcomes[shot] + 1]);
    }
    free(ends);
    pair_assert_equal(pair);
}

static void shots_depend_only_on_the_seed_and_the_state(void **state) {
    for_several_states(*state, check_shots);
}

/* The CPU passes for a card, whose large reads go through a ring of pinned pieces into memory that is new. */
static void a_large_range_is_read_in_pieces_into_new_memory(void **state) {
    (void)state;
    enum { QUBITS = 22, FIRST = 4321, COUNT = (1 << QUBITS) - 3 * FIRST };
    quern_context *context = context_with((quern_options){.device = "cpu", .threads = 2});
    for (quern_precision precision = QUERN_COMPLEX128; precision <= QUERN_COMPLEX64; precision++) {
        quern_sim *sim = NULL;
        quern_complex *written = allocate(1 << QUBITS, sizeof *written),
                      *read = allocate(COUNT, sizeof *read);
        double *probabilities = allocate(COUNT, sizeof *probabilities);
        for (int i = 0; i < 1 << QUBITS; i++)
            written[i] = (quern_complex){i, 1};
        assert_ok(quern_sim_create(context, QUBITS, precision, &sim));
        context->facts.info.is_gpu = true;
        assert_ok(quern_sim_write(sim, 0, 1 << QUBITS, written));
        assert_non_null(context->memory.staging);
        assert_ok(quern_sim_swap(sim, 0, QUBITS - 1, QUERN_NO_CONTROLS));
        assert_ok(quern_sim_read(sim, FIRST, COUNT, read));
        assert_ok(quern_sim_probabilities(sim, FIRST, COUNT, probabilities));
        for (int i = 0; i < COUNT; i++) {
            const int at = FIRST + i, differ = (at ^ at >> (QUBITS - 1)) & 1;
            const double wanted = at ^ differ ^ differ << (QUBITS - 1);
            assert_true(read[i].re == wanted && read[i].im == 1 && probabilities[i] == wanted * wanted + 1);
        }
        context->facts.info.is_gpu = false;
        quern_sim_destroy(sim);
        free(written);
        free(read);
        free(probabilities);
    }
    quern_context_destroy(context);
}

/* With no memory to spare the tree is shallower, and the shots take several launches. */
static void shots_are_the_same_with_and_without_borrowed_memory(void **state) {
    enum { QUBITS = 17, SHOTS = 30000 };
    quern_context *tight = context_with(
        (quern_options){.memory_limit = quern_sim_need(QUBITS, QUERN_COMPLEX128), .on_pressure = QUERN_FAIL});
    uint64_t *outcomes = allocate(SHOTS, 2 * sizeof *outcomes);
    for (size_t k = 0; k < 2; k++) {
        struct pair pair = scrambled(k ? tight : *state, QUBITS, QUERN_COMPLEX128);
        quern_sim_seed(pair.sim, 5);
        assert_ok(quern_sim_sample(pair.sim, SHOTS, outcomes + k * SHOTS));
        pair_destroy(&pair);
    }
    assert_memory_equal(outcomes, outcomes + SHOTS, SHOTS * sizeof *outcomes);
    free(outcomes);
    quern_context_destroy(tight);
}

static void neighbouring_seeds_are_independent(void **state) {
    enum { SEEDS = 1000 };
    quern_sim *sim = NULL;
    assert_ok(quern_sim_create(*state, 2, QUERN_COMPLEX128, &sim));
    assert_ok(quern_sim_write(sim, 0, 4, (quern_complex[]){{1, 0}, {1, 0}, {1, 0}, {1, 0}}));
    uint64_t previous[2] = {0}, shots[2];
    unsigned same_place = 0, shifted = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        quern_sim_seed(sim, seed);
        assert_ok(quern_sim_sample(sim, 2, shots));
        same_place += shots[0] == previous[0];
        shifted += shots[0] == previous[1];
        memcpy(previous, shots, sizeof shots);
    }
    assert_in_range(same_place, 250 - 60, 250 + 60); /* the deviation is 14 */
    assert_in_range(shifted, 250 - 60, 250 + 60);
    quern_sim_destroy(sim);
}

/* Gives the outcome's probability. */
static double reference_collapse(struct pair *pair, size_t size, unsigned qubit, unsigned outcome) {
    double kept = 0, total = 0;
    for (uint64_t i = 0; i < size; i++) {
        total += weight(pair, i);
        kept += (i >> qubit & 1) == outcome ? weight(pair, i) : 0;
    }
    for (uint64_t i = 0; i < size; i++)
        pair->amplitudes[i] *= (i >> qubit & 1) == outcome ? 1 / sqrt(kept) : 0;
    return kept / total;
}

static void check_measurement(struct pair *pair, size_t size) {
    const unsigned qubit = pair_below(pair, pair->qubits);
    unsigned outcome = 2;
    double probability = 0;
    assert_ok(quern_sim_collapse(pair->sim, qubit, 1, &probability));
    assert_near(pair, probability, reference_collapse(pair, size, qubit, 1));
    assert_refused(quern_sim_collapse(pair->sim, qubit, 0, NULL), QUERN_INVALID, "cannot be 0");
    assert_ok(quern_sim_reset(pair->sim, qubit));
    reference_apply(pair, &qubit, 1, (double complex[]){0, 1, 1, 0}, QUERN_NO_CONTROLS);
    pair_random_gates(pair, 20, 2);
    assert_ok(quern_sim_measure(pair->sim, 0, &outcome));
    assert_true(reference_collapse(pair, size, 0, outcome) > 0);
    pair_assert_equal(pair);
}

static void measurement_leaves_the_normalised_branch(void **state) {
    for_several_states(*state, check_measurement);
}

static void measurement_follows_the_probabilities(void **state) {
    quern_sim *sim = NULL;
    unsigned ones = 0, outcome = 0;
    assert_ok(quern_sim_create(*state, 1, QUERN_COMPLEX128, &sim));
    quern_sim_seed(sim, 1);
    for (int run = 0; run < 500; run++, ones += outcome) {
        assert_ok(quern_sim_write(sim, 0, 2, (quern_complex[]){{2, 0}, {0, 1}}));
        assert_ok(quern_sim_measure(sim, 0, &outcome));
    }
    assert_in_range(ones, 100 - 40, 100 + 40); /* the deviation is 9 */
    quern_sim_destroy(sim);
}

static void a_copy_goes_its_own_way_and_a_restart_forgets(void **state) {
    struct pair pair = scrambled(*state, 11, QUERN_COMPLEX128),
                fresh = pair_create(*state, 11, QUERN_COMPLEX128, 0);
    assert_ok(quern_sim_x(fresh.sim, 3, QUERN_NO_CONTROLS));
    assert_ok(quern_sim_copy(fresh.sim, pair.sim));
    quern_sim *original = pair.sim;
    pair.sim = fresh.sim;
    fresh.sim = original;
    assert_ok(quern_sim_x(original, 0, QUERN_NO_CONTROLS));
    assert_ok(quern_sim_restart(original));
    pair_assert_equal(&fresh);
    pair_random_gates(&pair, 10, 2);
    pair_assert_equal(&pair);
    pair_destroy(&pair);
    pair_destroy(&fresh);
}

static void bad_requests_are_refused(void **state) {
    quern_sim *sim = NULL, *other = NULL;
    quern_complex amplitudes[5] = {{NAN, 0}};
    double values[4];
    uint64_t shot = 4;
    assert_ok(quern_sim_create(*state, 2, QUERN_COMPLEX128, &sim));
    assert_ok(quern_sim_create(*state, 0, QUERN_COMPLEX128, &other));
    assert_refused(quern_sim_read(sim, 0, 5, amplitudes), QUERN_INVALID, "do not lie within");
    assert_refused(quern_sim_probabilities(sim, UINT64_MAX, 2, values), QUERN_INVALID, "do not lie within");
    assert_refused(quern_sim_write(sim, 1, 1, amplitudes), QUERN_INVALID, "amplitude 1 is not finite");
    assert_refused(quern_sim_amplitudes(sim, &shot, 1, amplitudes), QUERN_INVALID, "no amplitude number 4");
    assert_refused(quern_sim_marginal(sim, (unsigned[]){1, 1}, 2, values), QUERN_INVALID, "twice");
    assert_refused(quern_sim_expectation(sim, &(quern_pauli){0, 4}, 1, values), QUERN_INVALID, "qubit 2");
    assert_refused(quern_sim_copy(sim, other), QUERN_INVALID, "same context, qubits");
    assert_ok(quern_sim_scale(sim, (quern_complex){0, 0}));
    assert_refused(quern_sim_sample(sim, 1, &shot), QUERN_INVALID, "norm is zero");
    assert_refused(quern_sim_reset(sim, 0), QUERN_INVALID, "norm is zero");
    assert_ok(quern_sim_sample(other, 1, &shot));
    assert_int_equal(shot, 0);
    quern_sim_destroy(sim);
    quern_sim_destroy(other);
}

static bool cancel_every_other_time(void *user, const char *stage, double done) {
    assert_string_equal(stage, "gates");
    assert_true(done >= 0 && done < 1);
    return ++*(unsigned *)user % 2 == 0;
}

static void a_cancelled_run_can_go_on(void **state) {
    (void)state;
    unsigned calls = 0, cancellations = 0;
    quern_context *context =
        context_with((quern_options){.progress = cancel_every_other_time, .user = &calls});
    struct pair pair = pair_create(context, 15, QUERN_COMPLEX128, 8);
    pair_random_gates(&pair, 400, 2);
    while (quern_sim_flush(pair.sim) == QUERN_CANCELLED)
        cancellations++;
    assert_true(cancellations > 1);
    pair_assert_equal(&pair);
    pair_destroy(&pair);
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(amplitudes_are_read_and_written_in_the_users_order),
        cmocka_unit_test(a_large_range_is_read_in_pieces_into_new_memory),
        cmocka_unit_test(marginals_sum_over_the_other_qubits),
        cmocka_unit_test(expectation_values_follow_the_pauli_matrices),
        cmocka_unit_test(shots_depend_only_on_the_seed_and_the_state),
        cmocka_unit_test(shots_are_the_same_with_and_without_borrowed_memory),
        cmocka_unit_test(neighbouring_seeds_are_independent),
        cmocka_unit_test(measurement_leaves_the_normalised_branch),
        cmocka_unit_test(measurement_follows_the_probabilities),
        cmocka_unit_test(a_copy_goes_its_own_way_and_a_restart_forgets),
        cmocka_unit_test(bad_requests_are_refused),
        cmocka_unit_test(a_cancelled_run_can_go_on),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
