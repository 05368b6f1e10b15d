/* The key and the prover. With the blinders fixed, every way of proving must give one proof: for the
 * fixtures, that of snarkjs. QUERN_TEST_LOG_SIZE and QUERN_TEST_PROOFS raise the sizes of the tests of
 * synthetic keys, for a card. */
#include "tests/groth16/inputs.h"

#include "cli/cases/synthetic/synthetic.h"
#include "runtime/memory.h"
#include "tests/support/meddler.h"
#include "tests/support/secrets.h"
#include "workloads/groth16/key.h"

#include <pthread.h>

int __real_getentropy(void *to, size_t bytes);
int __wrap_getentropy(void *to, size_t bytes);

static enum { FIXED, RANDOM, FAILING } entropy;

/* The prover draws s = 2, and then r = 1. */
int __wrap_getentropy(void *to, size_t bytes) {
    static _Thread_local unsigned draws;
    if (entropy != FIXED)
        return entropy == RANDOM ? __real_getentropy(to, bytes) : -1;
    *(uint8_t *)memset(to, 0, bytes) = 2 - draws++ % 2;
    return 0;
}

static unsigned setting(const char *name, unsigned usual) {
    const char *text = getenv(name); // NOLINT(concurrency-mt-unsafe): nothing sets any
    return text ? (unsigned)strtoul(text, NULL, 10) : usual;
}

/* A key, a witness, and the proof that they must give. */
static struct synthetic_files files;
static struct claim wanted;

static void forget_files(void) {
    free((void *)files.zkey.data);
    free((void *)files.wtns.data);
    files = (struct synthetic_files){0};
}

static quern_status prove_once(quern_context *context, struct claim *claim) {
    return prove_files(context, files.zkey, files.wtns, QUERN_GROTH16_MANY_PROOFS, claim);
}

static void use_synthetic(quern_context *context, enum synthetic_shape shape, unsigned log_size) {
    quern_context *cpu = context_with((quern_options){.device = "cpu"});
    forget_files();
    assert_ok(synthetic_bn254(context, (struct synthetic_circuit){shape, log_size, log_size}, &files));
    assert_ok(prove_once(cpu, &wanted));
    quern_context_destroy(cpu);
}

static void use_fixture(const char *circuit) {
    const struct bytes vkey_text = fixture(circuit, "vkey.json"),
                       proof = fixture(circuit, "proof_fixed.json"),
                       publics = fixture(circuit, "public.json");
    quern_groth16_vkey *vkey;
    forget_files();
    files = (struct synthetic_files){input_of(fixture(circuit, "circuit.zkey")),
                                     input_of(fixture(circuit, "witness.wtns"))};
    memset(&wanted, 0, sizeof wanted);
    assert_ok(quern_groth16_vkey_load(input_of(vkey_text), &vkey));
    assert_ok(
        quern_groth16_proof_load(input_of(proof), input_of(publics), vkey, wanted.publics, &wanted.proof));
    quern_groth16_vkey_destroy(vkey);
    free(vkey_text.at);
    free(proof.at);
    free(publics.at);
}

static void expect_wanted(quern_context *context) {
    struct claim got;
    assert_ok(prove_once(context, &got));
    assert_memory_equal(&got, &wanted, sizeof got);
}

static quern_groth16_key *load_key(quern_context *context, quern_groth16_witness *witness) {
    quern_groth16_zkey *zkey;
    quern_groth16_key *key;
    assert_ok(quern_groth16_zkey_open(files.zkey, &zkey));
    assert_ok(quern_groth16_key_create(context, zkey, QUERN_GROTH16_MANY_PROOFS, &key));
    quern_groth16_zkey_close(zkey);
    *witness = (quern_groth16_witness){section_of(files.wtns, 2), key->vkey->info.variables, true};
    return key;
}

static void each_fixture_gives_the_proof_of_snarkjs(void **state) {
    static const char *const circuits[] = {"product", "linear", "nopublic", "fullhouse", "bls_cubes"};
    for (size_t i = 0; i < QN_COUNT(circuits); i++) {
        use_fixture(circuits[i]);
        expect_wanted(*state);
    }
}

static void a_witness_may_be_in_montgomery_form(void **state) {
    use_fixture("bls_cubes");
    quern_groth16_witness witness;
    quern_groth16_key *key = load_key(*state, &witness);
    struct claim got = {0};
    witness.are_integers = false;
    assert_refused(quern_groth16_prove(key, &witness, NULL, &got.proof), QUERN_INVALID,
                   "1 in Montgomery form");
    for (uint64_t i = 0; i < witness.count; i++) {
        const u256 element = qn_bls12_381.fr->from_integer(qn_integer_at(witness.values, i));
        memcpy(section_of(files.wtns, 2) + i * sizeof element, &element, sizeof element);
    }
    assert_ok(quern_groth16_prove(key, &witness, got.publics, &got.proof));
    assert_memory_equal(&got, &wanted, sizeof got);
    quern_groth16_key_destroy(key);
}

static groth16_term term_at(uint64_t index) {
    groth16_term term;
    memcpy(&term, section_of(files.zkey, 4) + sizeof(uint32_t) + index * sizeof term, sizeof term);
    return term;
}

static void set_term(uint64_t index, groth16_term term) {
    memcpy(section_of(files.zkey, 4) + sizeof(uint32_t) + index * sizeof term, &term, sizeof term);
}

static void shuffle_terms(void) {
    struct qn_random random = qn_random_from(1);
    uint32_t count;
    memcpy(&count, section_of(files.zkey, 4), sizeof count);
    for (; count > 1; count--) {
        const uint64_t other = qn_random_next(&random) % count;
        const groth16_term last = term_at(count - 1);
        set_term(count - 1, term_at(other));
        set_term(other, last);
    }
}

static void terms_may_come_in_any_order(void **state) {
    use_fixture("fullhouse");
    shuffle_terms();
    expect_wanted(*state);
}

/* Then the section of C is empty. */
static void a_key_may_have_no_private_variable(void **state) {
    use_synthetic(*state, SYNTHETIC_DENSE, 1);
    expect_wanted(*state);
}

static void bad_witnesses_and_keys_are_named(void **state) {
    struct claim got;
    use_fixture("product");
    uint8_t *values = section_of(files.wtns, 2);
    values[2 * sizeof(u256)] ^= 1;
    assert_refused(prove_once(*state, &got), QUERN_INVALID,
                   "the witness does not satisfy the circuit, or the key");
    assert_memory_equal(&got, &(struct claim){0}, sizeof got);
    values[3 * sizeof(u256) - 1] = 0xFF;
    assert_refused(prove_once(*state, &got), QUERN_INVALID, "value 2 of the witness is not below");
    memset(values, 0, 4 * sizeof(u256));
    assert_refused(prove_once(*state, &got), QUERN_INVALID, "does not start with 1");

    use_fixture("product");
    const groth16_term good = term_at(1);
    groth16_term bad[4] = {good, good, good, good};
    bad[0].matrix = 2;
    bad[1].row = 4;
    bad[2].variable = 4;
    bad[3].coefficient[7] = UINT32_MAX;
    for (size_t k = 0; k < QN_COUNT(bad); k++) {
        set_term(1, bad[k]);
        assert_refused(prove_once(*state, &got), QUERN_INVALID, "the key is damaged: its coefficient 1 ");
    }
    set_term(1, good);
    section_of(files.zkey, 9)[0] ^= 1;
    assert_refused(prove_once(*state, &got), QUERN_INVALID, "the key is damaged");
}

static void the_device_and_the_cpu_give_one_proof(void **state) {
    for (enum synthetic_shape shape = SYNTHETIC_DENSE; shape <= SYNTHETIC_UNEVEN; shape++) {
        struct claim got;
        use_synthetic(*state, shape, setting("QUERN_TEST_LOG_SIZE", 8));
        expect_wanted(*state);
        assert_ok(prove_files(*state, files.zkey, files.wtns, QUERN_GROTH16_ONE_PROOF, &got));
        assert_memory_equal(&got, &wanted, sizeof got);
    }
}

/* Any bit of this circuit may be flipped. */
static void a_key_serves_many_blinded_proofs_in_the_same_memory(void **state) {
    quern_groth16_witness witness;
    quern_memory_stats first = {0}, now;
    use_synthetic(*state, SYNTHETIC_BITS, setting("QUERN_TEST_PROOFS", 0) ? 14 : 5);
    quern_groth16_key *key = load_key(*state, &witness);
    entropy = RANDOM;
    for (unsigned k = 0; k < setting("QUERN_TEST_PROOFS", 6); k++) {
        const quern_groth16_proof before = wanted.proof;
        section_of(files.wtns, 2)[3 * sizeof(u256)] ^= k % 2;
        assert_ok(quern_groth16_prove(key, &witness, NULL, &wanted.proof));
        assert_ok(quern_groth16_verify(quern_groth16_key_vkey(key), wanted.publics, 1, &wanted.proof));
        assert_memory_not_equal(before.a, wanted.proof.a, sizeof before.a);
        assert_memory_not_equal(before.b, wanted.proof.b, sizeof before.b);
        assert_ok(quern_context_memory(*state, &now));
        first = k > 1 ? first : now; /* the first proof's known-answer tests empty the pool */
        assert_true(now.in_use == first.in_use && now.pooled == first.pooled);
    }
    entropy = FAILING;
    assert_refused(quern_groth16_prove(key, &witness, NULL, &wanted.proof), QUERN_DEVICE,
                   "no random numbers");
    entropy = FIXED;
    quern_groth16_key_destroy(key);
}

static void *count_right_proofs(void *count) {
    quern_context *context = NULL;
    quern_context_create(NULL, &context);
    struct claim got;
    for (int k = 0; k < 3; k++)
        *(int *)count += prove_once(context, &got) == QUERN_OK && memcmp(&got, &wanted, sizeof got) == 0;
    quern_context_destroy(context);
    return NULL;
}

static void two_threads_prove_at_once(void **state) {
    pthread_t other;
    int counts[2] = {0, 0};
    use_synthetic(*state, SYNTHETIC_UNEVEN, setting("QUERN_TEST_LOG_SIZE", 5));
    assert_int_equal(pthread_create(&other, NULL, count_right_proofs, &counts[1]), 0);
    count_right_proofs(&counts[0]);
    pthread_join(other, NULL);
    assert_true(counts[0] == 3 && counts[1] == 3);
}

static void only_a_gpu_keeps_copies_of_the_points(void **state) {
    (void)state;
    use_fixture("nopublic");
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){0});
    for (int round = 0; round < 2; round++) {
        quern_groth16_witness witness;
        quern_groth16_key *key = load_key(context, &witness);
        for (enum qn_bases k = 0; k < QN_BASES; k++)
            assert_int_equal(key->bases[k].copies > 1, context->facts.info.is_gpu);
        quern_groth16_key_destroy(key);
        expect_wanted(context);
        make_streaming_pay(context);
    }
    quern_context_destroy(context);
}

static uint64_t need_of_files(void) {
    quern_groth16_zkey *zkey;
    assert_ok(quern_groth16_zkey_open(files.zkey, &zkey));
    const uint64_t need = quern_groth16_need(zkey);
    quern_groth16_zkey_close(zkey);
    return need;
}

/* Budgets under which the points, then the whole key, wait on the host; and one that leaves only the CPU. */
static void budgets_give_the_same_proof(void **state) {
    const unsigned log_size = setting("QUERN_TEST_LOG_SIZE", 10);
    use_synthetic(*state, SYNTHETIC_UNEVEN, log_size);
    const uint64_t need = need_of_files(), n = qn_bit(log_size);
    const struct {
        uint64_t limit;
        bool terms_away, uses_cpu;
    } budgets[] = {{need - 300 * n, false, false}, {need - 480 * n, true, false}, {32 * n, true, true}};
    for (size_t k = 0; k < QN_COUNT(budgets); k++) {
        struct meddler meddler = {0};
        quern_context *context = meddled_context(&meddler, (quern_options){.memory_limit = budgets[k].limit});
        quern_groth16_witness witness;
        quern_groth16_proof proof;
        if (k == 1)
            shuffle_terms();
        quern_groth16_key *key = load_key(context, &witness);
        assert_ok(quern_groth16_prove(key, &witness, NULL, &proof));
        assert_memory_equal(&proof, &wanted.proof, sizeof proof);
        assert_true(key->bases[QN_B2].points->away && key->terms->away == budgets[k].terms_away);
        assert_true((quern_context_cpu_runs(context) > 0) == budgets[k].uses_cpu &&
                    quern_context_fallback(context));
        quern_groth16_key_destroy(key);
        quern_context_destroy(context);
    }
}

static void the_stated_need_is_enough(void **state) {
    struct claim got;
    use_synthetic(*state, SYNTHETIC_DENSE, setting("QUERN_TEST_LOG_SIZE", 7));
    quern_context *context =
        context_with((quern_options){.memory_limit = need_of_files(), .on_pressure = QUERN_FAIL});
    expect_wanted(context);
    quern_context_destroy(context);
    context = context_with((quern_options){.memory_limit = 32 << 10, .on_pressure = QUERN_FAIL});
    assert_refused(prove_once(context, &got), QUERN_NO_MEMORY, "memory limit");
    quern_context_destroy(context);
}

static void what_a_proof_gives_back_is_wiped(void **state) {
    (void)state;
    use_fixture("nopublic");
    quern_context *context = context_with((quern_options){0});
    quern_groth16_witness witness;
    quern_groth16_key *key = load_key(context, &witness);
    quern_context_trim(context);
    assert_ok(quern_groth16_prove(key, &witness, NULL, &wanted.proof));
    assert_wiped(context);
    quern_groth16_key_destroy(key);
    quern_context_destroy(context);
}

static bool stop_at(void *user, const char *stage, double done) {
    return !strstr(stage, user) || done == 0;
}

static void loading_and_proving_can_be_cancelled(void **state) {
    (void)state;
    static char stages[][16] = {"loading the key", "committing"};
    use_fixture("product");
    for (size_t k = 0; k < QN_COUNT(stages); k++) {
        struct claim got;
        quern_context *context = context_with((quern_options){.progress = stop_at, .user = stages[k]});
        assert_refused(prove_once(context, &got), QUERN_CANCELLED, "");
        assert_null(context->memory.buffers);
        quern_context_destroy(context);
    }
}

/* Every allocation is refused in turn, and some of the launches fail. */
static void a_failure_leaves_nothing_behind_and_the_key_whole(void **state) {
    (void)state;
    use_fixture("product");
    struct meddler meddler = {0};
    quern_context *context = meddled_context(&meddler, (quern_options){.on_pressure = QUERN_FAIL});
    struct claim got;
    expect_wanted(context);
    for (long fuse = 1; meddler.allocation_fuse <= 0; fuse++) {
        quern_context_trim(context);
        assert_int_equal(meddler.live_allocations, 0);
        meddler.allocation_fuse = fuse;
        const quern_status status = prove_once(context, &got);
        assert_true(status == QUERN_OK ? memcmp(&got, &wanted, sizeof got) == 0 : status == QUERN_NO_MEMORY);
    }
    meddler.allocation_fuse = 0;
    quern_groth16_witness witness;
    quern_groth16_key *key = load_key(context, &witness);
    quern_status status = QUERN_DEVICE;
    for (long fuse = 1; status != QUERN_OK; fuse += 1 + fuse / 12) {
        meddler.launch_fuse = fuse;
        status = quern_groth16_prove(key, &witness, NULL, &got.proof);
        assert_true(status == QUERN_OK ? fuse > 20 : status == QUERN_DEVICE);
    }
    assert_memory_equal(&got.proof, &wanted.proof, sizeof got.proof);
    quern_groth16_key_destroy(key);
    quern_context_trim(context);
    assert_int_equal(meddler.live_allocations, 0);
    quern_context_destroy(context);
}

static void a_cross_check_agrees(void **state) {
    (void)state;
    quern_context *context = context_with((quern_options){.cross_check = "cpu:baseline"});
    use_fixture("nopublic");
    expect_wanted(context);
    quern_context_destroy(context);
}

/* The last rank gets the files of `last`. */
static quern_status prove_on_rank(quern_context *context, void *last) {
    const quern_team_info team = quern_team_describe(context);
    const struct synthetic_files *own = team.rank + 1 == team.size ? last : &files;
    struct claim got;
    QN_TRY(prove_files(context, own->zkey, own->wtns, QUERN_GROTH16_ONE_PROOF, &got));
    return memcmp(&got, &wanted, sizeof got) == 0 ? QUERN_OK
                                                  : quern_team_fail(QUERN_MISMATCH, "another proof");
}

/* With five ranks and four variables, one has no share, and two have only the padding of C. */
static void every_rank_of_a_team_gets_the_proof(void **state) {
    char devices[64];
    quern_group *group;
    snprintf(devices, sizeof devices, "cpu,%s,cpu,cpu,cpu", quern_context_device(*state)->id);
    assert_ok(quern_group_create(&(quern_options){.device = devices, .threads = 1}, &group));
    use_fixture("bls_cubes");
    assert_ok(quern_group_run(group, prove_on_rank, &files));
    use_fixture("product");
    assert_ok(quern_group_run(group, prove_on_rank, &files));
    struct synthetic_files last = {files.zkey, {.path = GROTH16 "product/unsatisfied.wtns"}};
    assert_refused(quern_group_run(group, prove_on_rank, &last), QUERN_INVALID,
                   "rank 4 differs from rank 0 in the witness");
    last = (struct synthetic_files){{.path = GROTH16 "linear/circuit.zkey"},
                                    {.path = GROTH16 "linear/witness.wtns"}};
    assert_refused(quern_group_run(group, prove_on_rank, &last), QUERN_INVALID,
                   "rank 4 differs from rank 0 in the key");
    quern_group_destroy(group);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fixture_gives_the_proof_of_snarkjs),
        cmocka_unit_test(a_witness_may_be_in_montgomery_form),
        cmocka_unit_test(terms_may_come_in_any_order),
        cmocka_unit_test(a_key_may_have_no_private_variable),
        cmocka_unit_test(bad_witnesses_and_keys_are_named),
        cmocka_unit_test(the_device_and_the_cpu_give_one_proof),
        cmocka_unit_test(a_key_serves_many_blinded_proofs_in_the_same_memory),
        cmocka_unit_test(two_threads_prove_at_once),
        cmocka_unit_test(only_a_gpu_keeps_copies_of_the_points),
        cmocka_unit_test(budgets_give_the_same_proof),
        cmocka_unit_test(the_stated_need_is_enough),
        cmocka_unit_test(what_a_proof_gives_back_is_wiped),
        cmocka_unit_test(loading_and_proving_can_be_cancelled),
        cmocka_unit_test(a_failure_leaves_nothing_behind_and_the_key_whole),
        cmocka_unit_test(a_cross_check_agrees),
        cmocka_unit_test(every_rank_of_a_team_gets_the_proof),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const int failures = cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
    forget_files();
    return failures;
}
