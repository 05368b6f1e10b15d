/* The host's memory as a budget, on the /proc and /sys of made-up hosts. */
#include "support/host.h"
#include "tests/support/testing.h"

#include <stdio.h>

static const char *meminfo; /* stands for the real host's, unless it is NULL */

FILE *__real_fopen(const char *path, const char *mode);
FILE *__wrap_fopen(const char *path, const char *mode);

FILE *__wrap_fopen(const char *path, const char *mode) {
    return meminfo && strcmp(path, "/proc/meminfo") == 0 ? fmemopen((void *)meminfo, strlen(meminfo), "r")
                                                         : __real_fopen(path, mode);
}

static void assert_gibibytes(const char *root, uint64_t total, uint64_t available) {
    assert_int_equal(qn_host_memory(root).total, total << 30);
    assert_int_equal(qn_host_memory(root).available, available << 30);
}

static void without_a_limit_the_machine_decides(void **state) {
    (void)state;
    assert_gibibytes(FIXTURES "/hosts/plain", 16, 8);
}

/* Our group has 3 of 4 GiB left before it is throttled. Its parent has 1 of 6, and 1 more in cached files. */
static void every_cgroup_above_us_counts(void **state) {
    (void)state;
    assert_gibibytes(FIXTURES "/hosts/cgroup2", 4, 2);
}

static void a_container_sees_its_version_1_group_as_the_root(void **state) {
    (void)state;
    assert_gibibytes(FIXTURES "/hosts/cgroup1", 2, 1);
}

static void more_than_the_host_has_is_refused_untouched(void **state) {
    (void)state;
    void *memory = NULL;
    assert_refused(qn_host_allocate(NULL, qn_host_memory("").total, &memory), QUERN_NO_MEMORY,
                   "is available");
    assert_null(memory);
}

/* After our first step a rival takes all the host's memory. */
static quern_status count_step(void *steps, uint64_t offset, uint64_t bytes) {
    (void)offset, (void)bytes;
    ++*(int *)steps;
    meminfo = "MemAvailable: 0 kB\n";
    return QUERN_OK;
}

static void memory_that_another_rank_takes_meanwhile_is_noticed(void **state) {
    (void)state;
    const uint64_t bytes = (uint64_t)5 << 28;
    int steps = 0;
    meminfo = "MemAvailable: 2097152 kB\n";
    if (qn_host_admit(bytes) != QUERN_OK)
        skip(); /* a cgroup has less */
    assert_refused(qn_host_take(bytes, count_step, &steps), QUERN_NO_MEMORY,
                   "1.25 GiB of host memory is needed");
    meminfo = NULL;
    assert_int_equal(steps, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_limit_the_machine_decides),
        cmocka_unit_test(every_cgroup_above_us_counts),
        cmocka_unit_test(a_container_sees_its_version_1_group_as_the_root),
        cmocka_unit_test(memory_that_another_rank_takes_meanwhile_is_noticed),
        cmocka_unit_test(more_than_the_host_has_is_refused_untouched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
