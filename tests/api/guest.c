/* The shared library as a guest in a program that loads it, forks, and counts its threads. */
#include "quern/sim.h"

#include <dirent.h>
#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { QUBITS = 21, PATIENCE_SECONDS = 300 };

static void *library;

#define CALL(name) ((__typeof__(&(name)))dlsym(library, #name))

static int load(void **state) {
    (void)state;
    library = dlopen(LIBRARY, RTLD_NOW);
    return library == NULL;
}

static int unload(void **state) {
    (void)state;
    return dlclose(library);
}

static int thread_count(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (const struct dirent *task; tasks && (task = readdir(tasks));)
        count += task->d_name[0] != '.';
    if (tasks)
        closedir(tasks);
    return count;
}

/* A thread that has been joined is listed for a moment longer. */
static bool threads_settle_at(int wanted) {
    for (int tries = 0; tries < 1000 && thread_count() != wanted; tries++)
        usleep(10000);
    return thread_count() == wanted;
}

static quern_context *context_of(unsigned threads) {
    quern_context *context = NULL;
    assert_int_equal(
        CALL(quern_context_create)(&(quern_options){.device = "cpu", .threads = threads}, &context),
        QUERN_OK);
    return context;
}

/* The state is large enough for every loop to be shared. */
static bool works(quern_context *context) {
    quern_sim *sim = NULL;
    uint64_t shot = 0;
    const bool failed = CALL(quern_sim_create)(context, QUBITS, QUERN_COMPLEX128, &sim) ||
                        CALL(quern_sim_x)(sim, QUBITS - 1, QUERN_NO_CONTROLS) ||
                        CALL(quern_sim_sample)(sim, 1, &shot);
    CALL(quern_sim_destroy)(sim);
    return !failed && shot == 1 << (QUBITS - 1);
}

static void a_context_has_the_threads_it_was_allowed_and_ends_them(void **state) {
    (void)state;
    const int before = thread_count();
    for (int threads = 1; threads <= 3; threads++) {
        quern_context *context = context_of((unsigned)threads);
        assert_true(works(context));
        assert_int_equal(thread_count(), before + threads - 1);
        CALL(quern_context_destroy)(context);
        assert_true(threads_settle_at(before));
    }
}

static void the_host_survives_dlclose(void **state) {
    for (int round = 0; round < 3; round++) {
        quern_context *context = context_of(2);
        assert_true(works(context));
        CALL(quern_context_destroy)(context);
        assert_int_equal(unload(state), 0);
        usleep(20000);
        assert_int_equal(load(state), 0);
    }
}

/* The library has no use for the host's OpenMP, so it cannot disturb it. */
static void no_openmp_runtime_is_loaded(void **state) {
    (void)state;
    assert_null(dlsym(library, "omp_get_max_threads"));
}

static void a_child_goes_on_with_its_parents_context(void **state) {
    (void)state;
    if (thread_count() > 1)
        skip(); /* under qemu, which cannot start threads in the child of a process that has some */
    quern_context *context = context_of(2);
    assert_true(works(context));
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        const bool right = works(context) && thread_count() == 2;
        CALL(quern_context_destroy)(context);
        _exit(!right);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_true(works(context));
    CALL(quern_context_destroy)(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_goes_on_with_its_parents_context),
        cmocka_unit_test(a_context_has_the_threads_it_was_allowed_and_ends_them),
        cmocka_unit_test(the_host_survives_dlclose),
        cmocka_unit_test(no_openmp_runtime_is_loaded),
    };
    return cmocka_run_group_tests(tests, load, unload);
}
