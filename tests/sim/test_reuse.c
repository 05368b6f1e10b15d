/* What outlasts a run: the state's own memory, and the scheduler's choices. */
#include "tests/support/reference.h"
#include "tests/support/testing.h"
#include "workloads/sim/forms/local.h"

#include <math.h>

static double real_at(const struct pair *pair, const void *reals, size_t index) {
    return quern_sim_precision(pair->sim) == QUERN_COMPLEX128 ? ((const double *)reals)[index]
                                                              : ((const float *)reals)[index];
}

static void the_pointer_shows_the_state_in_the_users_order(void **state) {
    (void)state;
    quern_context *context = NULL;
    assert_ok(quern_context_create(&(quern_options){.device = "cpu"}, &context));
    static const unsigned sizes[] = {2, 9, 12, 17};
    for (unsigned k = 0; k < 2 * QN_COUNT(sizes); k++) {
        struct pair pair = pair_create(context, sizes[k / 2], k % 2 ? QUERN_COMPLEX64 : QUERN_COMPLEX128, k);
        pair_random_state(&pair);
        pair_random_gates(&pair, 40, 2);
        for (unsigned q = 1; q < pair.qubits; q++)
            pair_apply(&pair, (unsigned[]){q, pair_below(&pair, q)}, 2,
                       (double complex[16]){[0] = 1, [6] = 1, [9] = 1, [15] = 1}, QUERN_NO_CONTROLS);
        void *reals = NULL;
        assert_ok(quern_sim_pointer(pair.sim, &reals));
        for (size_t i = 0; i < qn_bit(pair.qubits); i++)
            assert_true(cabs(real_at(&pair, reals, 2 * i) + I * real_at(&pair, reals, 2 * i + 1) -
                             pair.amplitudes[i]) < pair_tolerance(&pair));
        pair_random_gates(&pair, 10, 2);
        pair_assert_equal(&pair);
        pair_destroy(&pair);
    }
    quern_context_destroy(context);
}

static void run_layers(quern_sim *sim, double angle) {
    assert_ok(quern_sim_restart(sim));
    for (unsigned k = 0; k < 4 * sim->qubits; k++) {
        const unsigned q = k % sim->qubits;
        const quern_complex ry[4] = {{cos(angle), 0}, {-sin(angle), 0}, {sin(angle), 0}, {cos(angle), 0}};
        assert_ok(quern_sim_matrix(sim, &q, 1, ry, QUERN_NO_CONTROLS));
        assert_ok(quern_sim_cx(sim, q, (q + 5) % sim->qubits));
    }
    assert_ok(quern_sim_flush(sim));
}

static void other_angles_need_no_new_search(void **state) {
    quern_sim *sim = NULL;
    assert_ok(quern_sim_create(*state, 16, QUERN_COMPLEX64, &sim));
    run_layers(sim, 0.3);
    const unsigned searches = qn_main_state(sim)->program.choices.count;
    assert_true(searches > 0);
    run_layers(sim, 1.2);
    assert_int_equal(qn_main_state(sim)->program.choices.count, searches);
    quern_sim_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pointer_shows_the_state_in_the_users_order),
        cmocka_unit_test(other_angles_need_no_new_search),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
