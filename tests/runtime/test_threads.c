/* The pool of threads, and how many a context gets. */
#include "support/cores.h"
#include "support/random.h"
#include "support/threads.h"
#include "tests/support/testing.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { THREADS = 5, MOST_STEPS = 1000 };

static int threads_left = INT32_MAX;

int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
    return threads_left-- > 0 ? __real_pthread_create(thread, attributes, run, argument) : EAGAIN;
}

struct tally {
    int visits[MOST_STEPS];
    atomic_int inside[THREADS], clashes;
};

static void visit(void *user, uint64_t first, uint64_t end, unsigned thread) {
    struct tally *tally = user;
    tally->clashes += tally->inside[thread]++;
    for (uint64_t step = first; step < end; step++)
        tally->visits[step]++;
    if (first % 97 == 1)
        usleep(50);
    tally->inside[thread]--;
}

/* Some loops follow a pause, in which the workers go to sleep. */
static void run_loops(int loops) {
    struct qn_threads *threads;
    struct qn_random random = qn_random_from(1);
    assert_ok(qn_threads_create(THREADS, &threads));
    for (int loop = 0; loop < loops; loop++) {
        const uint64_t count = qn_random_next(&random) % MOST_STEPS,
                       grain = 1 + qn_random_next(&random) % 300;
        struct tally tally = {0};
        if (loop % 500 == 0)
            usleep(10000);
        qn_parallel_for(threads, count, grain, visit, &tally);
        for (uint64_t step = 0; step < MOST_STEPS; step++)
            assert_int_equal(tally.visits[step], step < count);
        assert_int_equal(tally.clashes, 0);
    }
    qn_threads_destroy(threads);
}

static void each_step_runs_once(void **state) {
    (void)state;
    run_loops(3000);
}

static void work_goes_on_when_threads_cannot_be_made(void **state) {
    (void)state;
    for (int granted = 0; granted < 2; granted++) {
        threads_left = granted;
        run_loops(50);
        assert_int_equal(threads_left, -1);
    }
    threads_left = INT32_MAX;
}

/* In version 2 our group may use 8 cores, but its parent only 2.5. */
static void the_least_quota_of_our_cgroups_counts(void **state) {
    (void)state;
    assert_true(isinf(qn_cpu_quota(FIXTURES "/hosts/plain")));
    assert_true(qn_cpu_quota(FIXTURES "/hosts/cgroup2") == 2.5);
    assert_true(qn_cpu_quota(FIXTURES "/hosts/cgroup1") == 3);
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs
static void the_default_follows_the_variable_and_then_the_affinity(void **state) {
    (void)state;
    const cpu_set_t all = qn_allowed_cores();
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    setenv("OMP_NUM_THREADS", "7,2", 1);
    assert_int_equal(qn_default_threads(), 7);
    setenv("OMP_NUM_THREADS", "many", 1);
    assert_int_equal(qn_default_threads(), 1);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
}
// NOLINTEND(concurrency-mt-unsafe)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step_runs_once),
        cmocka_unit_test(work_goes_on_when_threads_cannot_be_made),
        cmocka_unit_test(the_least_quota_of_our_cgroups_counts),
        cmocka_unit_test(the_default_follows_the_variable_and_then_the_affinity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
