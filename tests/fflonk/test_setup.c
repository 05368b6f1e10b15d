/* Setup and the JSON files when things go wrong around them: the files stay whole, and nothing is left
 * behind. */
#include "tests/fflonk/folder.h"

#include <jansson.h>
#include <signal.h>
#include <sys/resource.h>

static long allocations_to_go; /* the one that brings it to 0 fails */

void *__real_malloc(size_t bytes), *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *memory, size_t bytes), *__real_aligned_alloc(size_t alignment, size_t bytes);
void *__wrap_malloc(size_t bytes), *__wrap_calloc(size_t count, size_t bytes);
void *__wrap_realloc(void *memory, size_t bytes), *__wrap_aligned_alloc(size_t alignment, size_t bytes);

void *__wrap_malloc(size_t bytes) {
    return --allocations_to_go ? __real_malloc(bytes) : NULL;
}

void *__wrap_calloc(size_t count, size_t bytes) {
    return --allocations_to_go ? __real_calloc(count, bytes) : NULL;
}

void *__wrap_realloc(void *memory, size_t bytes) {
    return --allocations_to_go ? __real_realloc(memory, bytes) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    return --allocations_to_go ? __real_aligned_alloc(alignment, bytes) : NULL;
}

static quern_status set_up_tiny(quern_context *context) {
    return quern_fflonk_setup(context, TINY "circuit.r1cs", FFLONK "pot6.ptau", "circuit.zkey", NULL);
}

static void any_allocation_of_setup_may_fail(void **state) {
    assert_ok(set_up_tiny(*state));
    long failures = 0;
    for (long nth = 1; allocations_to_go <= 0; nth += 1 + nth / 16) {
        clear_folder();
        allocations_to_go = nth;
        const quern_status status = set_up_tiny(*state);
        const long left = allocations_to_go;
        allocations_to_go = 0;
        if (status == QUERN_OK) {
            assert_same_bytes("circuit.zkey", TINY "circuit.zkey");
        } else {
            assert_refused(status, QUERN_NO_MEMORY, "");
            assert_int_equal(clear_folder(), 0);
            failures++;
        }
        allocations_to_go = left;
    }
    allocations_to_go = 0;
    assert_true(failures > 10);
}

static void any_allocation_of_saving_json_may_fail(void **state) {
    (void)state;
    quern_fflonk_vkey vkey;
    quern_fr signal;
    quern_fflonk_proof proof;
    assert_ok(quern_fflonk_vkey_load(TINY "vkey.json", QUERN_FFLONK_SNARKJS, &vkey));
    assert_ok(quern_fflonk_proof_load(TINY "proof.json", TINY "public.json", &vkey, &signal, &proof));
    json_set_alloc_funcs(__wrap_malloc, free);
    clear_folder();
    long failures = 0;
    quern_status status;
    while (allocations_to_go = failures + 1,
           (status = quern_fflonk_proof_save("proof.json", "public.json", &vkey, &signal, &proof)) !=
               QUERN_OK) {
        assert_refused(status, QUERN_NO_MEMORY, "");
        assert_int_equal(clear_folder(), 0);
        failures++;
    }
    allocations_to_go = 0;
    assert_true(failures > 50);
    assert_same_bytes("proof.json", TINY "proof.json");
    assert_same_bytes("public.json", TINY "public.json");
}

static void put_older_file(void) {
    clear_folder();
    const struct bytes older = read_bytes(FFLONK "sums/circuit.zkey");
    write_bytes("circuit.zkey", older);
    free(older.at);
}

static void assert_only_the_older_file_is_there(void) {
    assert_same_bytes("circuit.zkey", FFLONK "sums/circuit.zkey");
    assert_int_equal(clear_folder(), 1);
}

static bool cancel_at(void *user, const char *stage, double done) {
    assert_true(done >= 0 && done <= 1);
    return strcmp(stage, user) != 0 || (strstr(stage, "zkey") && done < 0.5);
}

static void each_stage_can_be_cancelled(void **state) {
    (void)state;
    static const char *const stages[] = {"reading the constraints", "reading the powers of tau",
                                         "checking the powers of tau", "writing the zkey"};
    for (size_t i = 0; i < QN_COUNT(stages); i++) {
        quern_context *context =
            context_with((quern_options){.progress = cancel_at, .user = (void *)stages[i]});
        put_older_file();
        assert_refused(set_up_tiny(context), QUERN_CANCELLED, "");
        assert_only_the_older_file_is_there();
        quern_context_destroy(context);
    }
}

static void a_full_disk_leaves_the_older_file(void **state) {
    struct rlimit usual;
    assert_ok(set_up_tiny(*state)); /* a back end may write its cache now */
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    /* In the first section, in a polynomial, and in the last byte. */
    static const rlim_t limits[] = {20, 5000, 20143};
    for (size_t i = 0; i < 3; i++) {
        put_older_file();
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limits[i], usual.rlim_max}), 0);
        const quern_status status = set_up_tiny(*state);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
        assert_refused(status, QUERN_INVALID, "circuit.zkey: cannot write the file");
        assert_only_the_older_file_is_there();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_of_setup_may_fail),
        cmocka_unit_test(any_allocation_of_saving_json_may_fail),
        cmocka_unit_test(each_stage_can_be_cancelled),
        cmocka_unit_test(a_full_disk_leaves_the_older_file),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
