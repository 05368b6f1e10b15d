/* The tuner, on shapes whose rates are made up. */
#include "modules/probe_integer.h"
#include "modules/sim_f64.h"
#include "runtime/tune.h"
#include "support/bits.h"
#include "tests/backends/scratch.h"

#include <unistd.h>

/* A shape is its rate, and the status with which it is measured. */
static const struct qn_shape shapes[] = {{{100}}, {{200}}, {{201}}, {{150}}};

static quern_status measure(void *user, struct qn_shape shape, double *per_second) {
    (void)user;
    *per_second = shape.values[0];
    return (quern_status)shape.values[1];
}

static const struct qn_tuner usual = {.name = "work",
                                      .kernel = &qn_kernel_probe_integer_product,
                                      .value_names = {"rate"},
                                      .shapes = shapes,
                                      .count = QN_COUNT(shapes),
                                      .measure = measure};

static quern_context *new_context(void) {
    return context_with((quern_options){.device = "cpu"});
}

/* The first value of the shape that a new context gets, or 0. */
static uint32_t tuned_anew(const struct qn_tuner *tuner, quern_status status) {
    quern_context *context = new_context();
    struct qn_shape best = {0};
    assert_refused(qn_tune(context, tuner, context, &best), status, "");
    quern_context_destroy(context);
    return best.values[0];
}

static uint32_t cached_for(quern_context *context, const struct qn_tuner *tuner) {
    struct qn_shape best = {0};
    const bool known = qn_tuned(context, tuner, &best);
    const quern_tuning *tuning = quern_context_tuning(context, 0);
    assert_true(known ? tuning && tuning->cached && tuning->per_second == best.values[0] : !tuning);
    quern_context_destroy(context);
    return best.values[0];
}

static void the_cheapest_of_the_fastest_wins_and_is_told(void **state) {
    (void)state;
    quern_context *context = new_context();
    struct qn_shape best = {0};
    assert_false(qn_tuned(context, &usual, &best));
    assert_ok(qn_tune(context, &usual, NULL, &best));
    assert_ok(quern_clear_cache());
    assert_true(qn_tuned(context, &usual, &best) && best.values[0] == 200);
    const quern_tuning *tuning = quern_context_tuning(context, 0);
    assert_string_equal(tuning->name, "work");
    assert_string_equal(tuning->value_names[0], "rate");
    assert_true(tuning->values[0] == 200 && tuning->per_second == 200 && !tuning->cached);
    assert_true(!tuning->value_names[1] && !quern_context_tuning(context, 1));
    assert_int_equal(matches("quern/*", NULL), 0);
    quern_context_destroy(context);
}

static void the_cache_serves_only_the_same_device_driver_kernel_and_shapes(void **state) {
    (void)state;
    assert_int_equal(tuned_anew(&usual, QUERN_OK), 200);
    assert_int_equal(cached_for(new_context(), &usual), 200);
    for (int change = 0; change < 5; change++) {
        quern_context *context = new_context();
        struct qn_tuner tuner = usual;
        if (change == 0)
            context->facts.info.name[0]++;
        if (change == 1)
            context->facts.info.detail[0]++;
        context->facts.info.compute_units += change == 2;
        tuner.kernel = change == 3 ? &qn_kernel_sim_f64_pass : tuner.kernel;
        tuner.count -= change == 4;
        assert_int_equal(cached_for(context, &tuner), 0);
    }
}

static void a_damaged_entry_is_ignored_and_replaced(void **state) {
    (void)state;
    char path[256];
    for (long back = 0; back <= 30; back += 3) {
        tuned_anew(&usual, QUERN_OK);
        assert_int_equal(cached_for(new_context(), &usual), 200);
        assert_int_equal(matches("quern/tuning-*", path), 1);
        if (back)
            flip_byte(path, -back);
        else
            assert_int_equal(truncate(path, 0), 0);
        assert_int_equal(cached_for(new_context(), &usual), 0);
    }
}

static void a_choice_made_short_of_memory_is_not_kept_and_a_failure_ends_it(void **state) {
    (void)state;
    struct qn_tuner tuner = usual;
    tuner.shapes = (struct qn_shape[]){{{300, QUERN_NO_MEMORY}}, {{100}}, {{400, QUERN_DEVICE}}};
    tuner.count = 1;
    assert_int_equal(tuned_anew(&tuner, QUERN_NO_MEMORY), 0);
    tuner.count = 2;
    assert_int_equal(tuned_anew(&tuner, QUERN_OK), 100);
    tuner.count = 3;
    assert_int_equal(tuned_anew(&tuner, QUERN_DEVICE), 0);
    assert_int_equal(matches("quern/*", NULL), 0);
}

static bool cancel_halfway(void *user, const char *stage, double done) {
    (void)user, (void)stage;
    return done < 0.5;
}

static void it_can_be_cancelled(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.device = "cpu", .progress = cancel_halfway});
    assert_refused(qn_tune(context, &usual, context, &(struct qn_shape){0}), QUERN_CANCELLED, "tuning");
    assert_int_equal(cached_for(context, &usual), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_cheapest_of_the_fastest_wins_and_is_told),
        SCRATCH_TEST(the_cache_serves_only_the_same_device_driver_kernel_and_shapes),
        SCRATCH_TEST(a_damaged_entry_is_ignored_and_replaced),
        SCRATCH_TEST(a_choice_made_short_of_memory_is_not_kept_and_a_failure_ends_it),
        SCRATCH_TEST(it_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
