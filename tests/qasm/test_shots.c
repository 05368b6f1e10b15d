/* Shots: their distribution, seeds, shared work, progress and cancellation. */
#include "tests/qasm/circuits.h"
#include "tests/support/meddler.h"

/* Six rounds, each of which measures a biased coin and turns the next one if it came up 1. */
#define BRANCHING                                                                                            \
    V3 "qubit[12] q; bit[6] m; bit[2] c; ry(0.9) q;"                                                         \
       "for int i in [0:5] { m[i] = measure q[i]; if (m[i]) ry(1.1) q[i + 1]; cx q[i], q[11]; reset q[i]; }" \
       "c = measure q[10:11];"
#define COINS V3 "qubit[4] q; h q;"

static bool same(const quern_counts *a, const quern_counts *b) {
    bool equal = a->outcome_count == b->outcome_count;
    for (size_t i = 0; equal && i < a->outcome_count; i++)
        equal = a->outcomes[i].count == count_of(b, a->outcomes[i].key);
    return equal;
}

static void repeat_until_success_is_geometric(void **state) {
    quern_counts *counts =
        run_once(*state,
                 parse(V3 "qubit q; bit[3] tries; { bit b; while (!b && tries < 7) {"
                          "reset q; ry(2 * arcsin(sqrt(0.3))) q; b = measure q; tries += 1; } }"),
                 10000000, 5);
    static const char *const keys[] = {"001", "010", "011", "100", "101", "110", "111"};
    for (int i = 0; i < 7; i++)
        assert_frequency(counts, keys[i], pow(0.7, i) * (i < 6 ? 0.3 : 1));
    assert_int_equal(counts->shots, 10000000);
    quern_counts_destroy(counts);
}

static void a_seed_repeats_a_run_on_any_device_and_in_any_memory(void **state) {
    quern_counts *first = run_once(*state, parse(BRANCHING), 300, 7);
    const uint64_t need = quern_sim_need(12, QUERN_COMPLEX128), bytes = sizeof(quern_complex) << 12;
    /* Room for no copy of the state, for a few, and for all. */
    const uint64_t limits[] = {need, 2 * need + 2 * bytes, 0};
    uint64_t peaks[QN_COUNT(limits)];
    for (size_t i = 0; i < QN_COUNT(limits); i++) {
        quern_context *context = NULL;
        quern_memory_stats memory;
        SUCCEED(quern_context_create(
            &(quern_options){.device = "cpu", .memory_limit = limits[i], .on_pressure = QUERN_FAIL},
            &context));
        quern_counts *again = run_once(context, parse(BRANCHING), 300, 7);
        assert_true(same(first, again));
        SUCCEED(quern_context_memory(context, &memory));
        peaks[i] = memory.peak;
        quern_counts_destroy(again);
        quern_context_destroy(context);
    }
    assert_true(peaks[0] < peaks[1] && peaks[1] <= peaks[2]);
    quern_counts_destroy(first);
}

/* Few enough qubits to run side by side on any device. `extra` comes after the branches have split. */
#define SMALL_BRANCHING(extra)                                                                               \
    V3 "gate wide a, b, c { ccx a, b, c; h a; } qubit[5] q; bit[16] m; bit[5] c; ry(1.2) q;"                 \
       "for int i in [0:15] { int a = i % 5; int b = (i + 2) % 5; m[i] = measure q[a];"                      \
       "  if (m[i]) { rz(0.4) q[b]; inv @ s q[a]; } else { reset q[b]; }"                                    \
       "  rxyz(0.9) q[b], q[a], q[(i + 3) % 5]; ctrl @ ryy(0.3) q[a], q[b], q[(i + 4) % 5];"                 \
       "  h q[a]; negctrl @ rx(0.8) q[a], q[b]; pow(0.4) @ cx q[b], q[a]; cswap q[(i + 1) % 5], q[a], "      \
       "q[b]; }" extra "c = measure q[{3, 0, 4, 1, 2}];"

static quern_counts *run_within(uint64_t limit, const char *text, uint64_t shots, uint64_t *peak) {
    quern_context *context = NULL;
    quern_memory_stats memory;
    SUCCEED(
        quern_context_create(&(quern_options){.memory_limit = limit, .on_pressure = QUERN_FAIL}, &context));
    quern_counts *counts = run_once(context, parse(text), shots, 11);
    SUCCEED(quern_context_memory(context, &memory));
    *peak = memory.peak;
    quern_context_destroy(context);
    return counts;
}

/* With no room for a batch, the branches run in turn, on the kernels that the simulator's own tests judge. */
static void branches_side_by_side_give_the_counts_of_branches_in_turn(void **state) {
    (void)state;
    static const char *const texts[] = {
        SMALL_BRANCHING(""),
        SMALL_BRANCHING(
            "if (m[0:2] == 5) for int k in [1:3000] rx(0.001) q[1];"),    /* more than a launch takes */
        SMALL_BRANCHING("if (m[15]) pow(0.5) @ wide q[0], q[1], q[2];")}; /* too wide for a batch */
    const uint64_t need = quern_sim_need(5, QUERN_COMPLEX128), state_bytes = sizeof(quern_complex) << 5;
    for (size_t i = 0; i < QN_COUNT(texts); i++) {
        uint64_t peaks[3];
        quern_counts *in_turn = run_within(16 * need, texts[i], 150, &peaks[0]);
        quern_counts *at_once = run_within(0, texts[i], 150, &peaks[1]);
        /* A batch takes half of what is free, so this is room for half the states. */
        quern_counts *in_lanes =
            run_within(2 * peaks[1] - need - 150 * state_bytes, texts[i], 150, &peaks[2]);
        assert_true(same(in_turn, at_once) && same(in_turn, in_lanes));
        assert_true(peaks[0] < peaks[2] && peaks[2] < peaks[1]);
        quern_counts_destroy(in_turn);
        quern_counts_destroy(at_once);
        quern_counts_destroy(in_lanes);
    }
}

/* Each round leaves the qubit's last outcome with probability cos^2(0.3), so a key's chance is a product. */
static void a_markov_chain_of_measurements_has_its_distribution(void **state) {
    quern_counts *counts =
        run_once(*state, parse(V3 "qubit q; bit[5] c; for int i in [0:4] { ry(0.6) q; c[i] = measure q; }"),
                 3000000, 2);
    for (unsigned key = 0; key < 32; key++) {
        const int changes = __builtin_popcount((key ^ key << 1) & 31);
        char digits[6] = "";
        for (int k = 0; k < 5; k++)
            digits[4 - k] = (char)('0' + (key >> k & 1));
        assert_frequency(counts, digits, pow(sin(0.3), 2 * changes) * pow(cos(0.3), 2 * (5 - changes)));
    }
    quern_counts_destroy(counts);
}

static void a_batch_is_cross_checked_and_survives_each_failure(void **state) {
    quern_circuit *circuit = parse(SMALL_BRANCHING(""));
    quern_counts *wanted = run_once(*state, parse(SMALL_BRANCHING("")), 40, 3), *counts = NULL;
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){.cross_check = "cpu:baseline"});
    quern_sim *sim = sim_for(context, circuit);
    for (long fuse = 1; meddler.launch_fuse <= 0; fuse++) {
        meddler.launch_fuse = fuse;
        const quern_status status = quern_circuit_run(circuit, sim, 40, &(uint64_t){3}, &counts);
        assert_int_equal(status, meddler.launch_fuse > 0 ? QUERN_OK : QUERN_DEVICE);
    }
    assert_true(same(wanted, counts));
    quern_counts_destroy(counts);
    meddler.launch_fuse = 0;
    meddler.spoil_shots = true;
    assert_int_equal(quern_circuit_run(circuit, sim, 40, &(uint64_t){3}, &counts), QUERN_MISMATCH);
    assert_non_null(strstr(quern_error(), "weight"));
    quern_sim_destroy(sim);
    quern_context_destroy(context);
    assert_int_equal(meddler.live_allocations, 0);
    quern_counts_destroy(wanted);
    quern_circuit_destroy(circuit);
}

/* Several batches of shots, in a key that has the qubits out of order, one of them twice and one not at all.
 */
static void keys_are_sorted_and_distinct_whatever_the_order_of_the_bits(void **state) {
    quern_counts *counts =
        run_once(*state,
                 parse(V3 "qubit[14] q; bit[3] a; bit[12] b; h q; a[0] = measure q[12]; a[2] = a[0];"
                          "b = measure q[{5, 11, 0, 7, 2, 9, 4, 1, 10, 3, 8, 6}];"),
                 2200000, 4);
    uint64_t shots = 0;
    assert_int_equal(counts->outcome_count, 1 << 13);
    for (size_t i = 0; i < counts->outcome_count; i++) {
        const char *key = counts->outcomes[i].key;
        assert_true(i == 0 || strcmp(counts->outcomes[i - 1].key, key) < 0);
        assert_true(strlen(key) == 16 && key[12] == ' ' && key[13] == key[15] && key[14] == '0');
        assert_in_range(counts->outcomes[i].count, 269 - 90, 269 + 90); /* the deviation is 16 */
        shots += counts->outcomes[i].count;
    }
    assert_int_equal(shots, 2200000);
    quern_counts_destroy(counts);
}

static void no_seed_is_a_fresh_one_that_repeats_the_run(void **state) {
    quern_circuit *circuit = parse(COINS);
    quern_sim *sim = sim_for(*state, circuit);
    quern_counts *runs[3];
    SUCCEED(quern_circuit_run(circuit, sim, 1000, NULL, &runs[0]));
    SUCCEED(quern_circuit_run(circuit, sim, 1000, NULL, &runs[1]));
    SUCCEED(quern_circuit_run(circuit, sim, 1000, &runs[0]->seed, &runs[2]));
    assert_true(!same(runs[0], runs[1]) && same(runs[0], runs[2]));
    for (int i = 0; i < 3; i++)
        quern_counts_destroy(runs[i]);
    quern_sim_destroy(sim);
    quern_circuit_destroy(circuit);
}

/* One shot of two coins, a mid-circuit and a final one, agrees with the next seed's a quarter of the time. */
static void neighbouring_seeds_are_independent(void **state) {
    enum { SEEDS = 400 };
    quern_circuit *circuit = parse(V3 "qubit q; h q; bit a = measure q; h q; bit b = measure q;");
    quern_sim *sim = sim_for(*state, circuit);
    char previous[4] = "";
    int agreements = 0;
    for (uint64_t seed = 0; seed <= SEEDS; seed++) {
        quern_counts *counts = NULL;
        SUCCEED(quern_circuit_run(circuit, sim, 1, &seed, &counts));
        agreements += !strcmp(previous, counts->outcomes[0].key);
        memcpy(previous, counts->outcomes[0].key, sizeof previous);
        quern_counts_destroy(counts);
    }
    assert_in_range(agreements, SEEDS / 4 - 35, SEEDS / 4 + 35);
    quern_sim_destroy(sim);
    quern_circuit_destroy(circuit);
}

static uint64_t gates_simulated(quern_context *context, const char *text, uint64_t shots) {
    quern_circuit *circuit = parse(text);
    quern_sim *sim = sim_for(context, circuit);
    quern_counts *counts = NULL;
    SUCCEED(quern_circuit_run(circuit, sim, shots, &shots, &counts));
    assert_int_equal(counts->shots, shots);
    const uint64_t gates = quern_sim_statistics(sim).gates;
    quern_counts_destroy(counts);
    quern_sim_destroy(sim);
    quern_circuit_destroy(circuit);
    return gates;
}

static void shots_on_one_branch_share_its_gates(void **state) {
    assert_int_equal(gates_simulated(*state, COINS "bit[4] c = measure q;", 1500000), 4);
    /* Four before the fork; then on each side the collapse and one more. */
    assert_int_equal(gates_simulated(*state, COINS "bit c = measure q[0]; h q[0];", 100000), 8);
}

static void a_long_chain_of_measurements_runs(void **state) {
    quern_counts *counts = run_once(
        *state,
        parse(V3 "qubit q; bit c; for int i in [1:3000] { h q; c = measure q; } reset q; c = measure q;"), 2,
        1);
    assert_int_equal(count_of(counts, "0"), 2);
    quern_counts_destroy(counts);
}

static void the_sequence_holds_the_counts_in_random_order(void **state) {
    enum { SHOTS = 4000 };
    quern_counts *counts = run_once(*state, parse(V3 "qubit q; h q;"), SHOTS, 3);
    size_t sequence[SHOTS], ones = 0, changes = 0;
    quern_counts_sequence(counts, sequence);
    for (size_t i = 0; i < SHOTS; i++) {
        ones += sequence[i];
        changes += i && sequence[i] != sequence[i - 1];
    }
    assert_int_equal(ones, count_of(counts, "1"));
    assert_in_range(changes, SHOTS / 2 - 160, SHOTS / 2 + 160);
    quern_counts_destroy(counts);
}

static void applying_starts_from_the_callers_state(void **state) {
    quern_circuit *circuit = parse(V3 "qubit[3] q; bit c = measure q[0]; if (c) x q[1]; reset q[0];"
                                      "h q[2]; c = measure q[2];");
    quern_sim *sim = sim_for(*state, circuit), *small = NULL;
    double probabilities[8];
    SUCCEED(quern_sim_x(sim, 0, QUERN_NO_CONTROLS));
    SUCCEED(quern_circuit_apply(circuit, sim));
    SUCCEED(quern_sim_probabilities(sim, 0, 8, probabilities));
    assert_true(fabs(probabilities[2] - 0.5) < 1e-12 && fabs(probabilities[6] - 0.5) < 1e-12);
    SUCCEED(quern_sim_create(*state, 1, QUERN_COMPLEX128, &small));
    assert_refused(quern_circuit_apply(circuit, small), "the circuit has 3 qubits", "", "a small simulator");
    quern_sim_destroy(small);
    quern_sim_destroy(sim);
    quern_circuit_destroy(circuit);
}

static void a_fault_on_one_branch_is_reported_by_the_run(void **state) {
    quern_circuit *circuit = parse(V3 "qubit[2] q; h q; bit[2] c = measure q;\nx q[c];");
    quern_sim *sim = sim_for(*state, circuit);
    quern_counts *counts = NULL;
    assert_refused(quern_circuit_run(circuit, sim, 1000, NULL, &counts), "test:3: ", "out of range", "q[c]");
    assert_refused(quern_circuit_run(circuit, sim, 0, NULL, &counts), "the number of shots", "", "no shots");
    assert_null(counts);
    quern_sim_destroy(sim);
    quern_circuit_destroy(circuit);
}

struct watcher {
    double done, stop_after;
    int reports;
};

static bool watch(void *user, const char *stage, double done) {
    struct watcher *watcher = user;
    if (strcmp(stage, "circuit") != 0)
        return true;
    assert_true(done >= watcher->done && done <= 1);
    watcher->done = done;
    watcher->reports++;
    return done <= watcher->stop_after;
}

static void progress_rises_to_one_and_can_cancel(void **state) {
    (void)state;
    static const char *const texts[] = {BRANCHING, V3 "qubit q; for int i in [1:5000] h q;"};
    struct watcher watcher;
    quern_context *context = NULL;
    SUCCEED(quern_context_create(&(quern_options){.progress = watch, .user = &watcher}, &context));
    for (size_t i = 0; i < QN_COUNT(texts); i++) {
        quern_circuit *circuit = parse(texts[i]);
        quern_sim *sim = sim_for(context, circuit);
        quern_counts *counts = NULL;
        watcher = (struct watcher){.stop_after = 0.3};
        assert_int_equal(quern_circuit_run(circuit, sim, 50, &(uint64_t){1}, &counts), QUERN_CANCELLED);
        assert_true(watcher.done < 0.9);
        watcher = (struct watcher){.stop_after = 1};
        SUCCEED(quern_circuit_run(circuit, sim, 50, &(uint64_t){1}, &counts));
        assert_true(watcher.done == 1 && watcher.reports > 10);
        quern_counts_destroy(counts);
        quern_sim_destroy(sim);
        quern_circuit_destroy(circuit);
    }
    quern_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeat_until_success_is_geometric),
        cmocka_unit_test(a_seed_repeats_a_run_on_any_device_and_in_any_memory),
        cmocka_unit_test(branches_side_by_side_give_the_counts_of_branches_in_turn),
        cmocka_unit_test(a_markov_chain_of_measurements_has_its_distribution),
        cmocka_unit_test(a_batch_is_cross_checked_and_survives_each_failure),
        cmocka_unit_test(keys_are_sorted_and_distinct_whatever_the_order_of_the_bits),
        cmocka_unit_test(no_seed_is_a_fresh_one_that_repeats_the_run),
        cmocka_unit_test(neighbouring_seeds_are_independent),
        cmocka_unit_test(shots_on_one_branch_share_its_gates),
        cmocka_unit_test(a_long_chain_of_measurements_runs),
        cmocka_unit_test(the_sequence_holds_the_counts_in_random_order),
        cmocka_unit_test(applying_starts_from_the_callers_state),
        cmocka_unit_test(a_fault_on_one_branch_is_reported_by_the_run),
        cmocka_unit_test(progress_rises_to_one_and_can_cancel),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
