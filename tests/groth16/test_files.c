/* Files in memory, for both provers; the verifier's strictness; and damaged copies of each file, which end in
 * success or a clean refusal. The sanitizer build watches. */
#include "tests/groth16/inputs.h"

#include "quern/fflonk.h"
#include "workloads/groth16/vkey.h"
#include "workloads/groth16/zkey.h"

void *__real_malloc(size_t bytes), *__wrap_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes), *__wrap_calloc(size_t count, size_t bytes);

static _Thread_local long fuse; /* the allocation that takes it to 0 fails */

void *__wrap_malloc(size_t bytes) {
    return --fuse ? __real_malloc(bytes) : NULL;
}

void *__wrap_calloc(size_t count, size_t bytes) {
    return --fuse ? __real_calloc(count, bytes) : NULL;
}

enum { ZKEY, WTNS, VKEY, PROOF, PUBLICS, FILES };
static struct bytes files[FILES];
static quern_context *context;

static int forget_files(void **state) {
    (void)state;
    for (int k = 0; k < FILES; k++)
        free(files[k].at);
    memset(files, 0, sizeof files);
    return 0;
}

static void read_files(const char *circuit) {
    static const char *const names[FILES] = {"circuit.zkey", "witness.wtns", "vkey.json", "proof.json",
                                             "public.json"};
    forget_files(NULL);
    for (int k = 0; k < FILES; k++)
        files[k] = fixture(circuit, names[k]);
}

static void expect_text(char *text, int file) {
    assert_string_equal(text, (const char *)files[file].at);
    quern_text_free(text);
}

static quern_status load_claim(quern_groth16_vkey **vkey, struct claim *claim) {
    memset(claim, 0, sizeof *claim);
    QN_TRY(quern_groth16_vkey_load(input_of(files[VKEY]), vkey));
    return quern_groth16_proof_load(input_of(files[PROOF]), input_of(files[PUBLICS]), *vkey, claim->publics,
                                    &claim->proof);
}

static void texts_are_those_of_snarkjs(void **state) {
    (void)state;
    static const char *const circuits[] = {"product", "nopublic", "bls_cubes"};
    for (size_t i = 0; i < QN_COUNT(circuits); i++) {
        quern_groth16_zkey *zkey;
        quern_groth16_vkey *vkey;
        struct claim claim;
        char *texts[2];
        read_files(circuits[i]);
        assert_ok(quern_groth16_zkey_open(input_of(files[ZKEY]), &zkey));
        assert_ok(quern_groth16_vkey_json(quern_groth16_zkey_vkey(zkey), &texts[0]));
        expect_text(texts[0], VKEY);
        quern_groth16_zkey_close(zkey);
        assert_ok(load_claim(&vkey, &claim));
        assert_ok(quern_groth16_proof_json(vkey, claim.publics, &claim.proof, &texts[0], &texts[1]));
        expect_text(texts[0], PROOF);
        expect_text(texts[1], PUBLICS);
        quern_groth16_vkey_destroy(vkey);
    }
}

static void fflonk_proves_from_memory_too(void **state) {
    quern_fflonk_file *zkey, *wtns;
    quern_fflonk_circuit circuit;
    quern_fflonk_witness witness;
    quern_fflonk_key *key;
    quern_fflonk_vkey vkey;
    quern_fflonk_proof proof;
    quern_fr signal;
    char *texts[2];
    read_files("../fflonk/tiny");
    assert_ok(quern_fflonk_zkey_vkey_from(input_of(files[ZKEY]), &vkey));
    assert_ok(quern_fflonk_vkey_json(&vkey, &texts[0]));
    expect_text(texts[0], VKEY);
    assert_ok(quern_fflonk_zkey_open_from(input_of(files[ZKEY]), &circuit, &zkey));
    assert_ok(quern_fflonk_wtns_open_from(input_of(files[WTNS]), &circuit, &witness, &signal, &wtns));
    assert_ok(quern_fflonk_key_create(*state, &circuit, &key));
    assert_ok(quern_fflonk_prove(key, &witness, NULL, &proof));
    assert_ok(quern_fflonk_proof_json(&vkey, &signal, &proof, &texts[0], &texts[1]));
    expect_text(texts[1], PUBLICS);
    assert_ok(quern_fflonk_vkey_load_from(input_of(files[VKEY]), QUERN_FFLONK_SNARKJS, &vkey));
    const quern_input text = {"ours", texts[0], strlen(texts[0])};
    assert_ok(quern_fflonk_proof_load_from(text, input_of(files[PUBLICS]), &vkey, &signal, &proof));
    assert_ok(quern_fflonk_verify(&vkey, &signal, 1, &proof, NULL));
    assert_refused(quern_fflonk_vkey_load_from(text, QUERN_FFLONK_SNARKJS, &vkey), QUERN_INVALID,
                   "ours: this is a snarkjs proof");
    quern_text_free(texts[0]);
    quern_fflonk_key_destroy(key);
    quern_fflonk_file_close(wtns);
    quern_fflonk_file_close(zkey);
}

/* BLS12-381's point (0, 2) has order 3. The pairing does not see it, so only the check of the subgroup
 * refuses the sum.
 */
static void the_verifier_takes_only_the_one_form_of_a_proof(void **state) {
    (void)state;
    quern_groth16_vkey *vkey;
    struct claim good, bad;
    read_files("bls_cubes");
    assert_ok(load_claim(&vkey, &good));
    const struct qn_pairing_curve *curve = vkey->curve;
    qn_point torsion = {{0}}, sum = {{0}};
    curve->fq_from_integer(torsion.bytes + curve->fq_bytes, (const uint64_t[6]){2});
    bad = good;
    curve->g1->add_affine(&sum, &torsion);
    curve->g1->add_affine(&sum, good.proof.c);
    curve->g1->to_affine(bad.proof.c, &sum);
    assert_refused(quern_groth16_verify(vkey, bad.publics, 2, &bad.proof), QUERN_REJECTED,
                   "pi_c is outside the subgroup");
    bad = good;
    const u256 plus_r = u256_add(qn_integer_at(good.publics, 1), curve->fr->modulus());
    memcpy(&bad.publics[1], &plus_r, sizeof plus_r);
    assert_refused(quern_groth16_verify(vkey, bad.publics, 2, &bad.proof), QUERN_REJECTED,
                   "signal 1 is not below");
    assert_refused(quern_groth16_verify(vkey, good.publics, 1, &good.proof), QUERN_REJECTED,
                   "takes 2 public signals");
    assert_refused(quern_groth16_verify(vkey, good.publics, 2, &(quern_groth16_proof){0}), QUERN_REJECTED,
                   "pairing");
    assert_ok(quern_groth16_verify(vkey, good.publics, 2, &good.proof));
    quern_groth16_vkey_destroy(vkey);

    read_files("product");
    assert_ok(load_claim(&vkey, &bad));
    bad.proof.a[11] = 1;
    assert_refused(quern_groth16_verify(vkey, bad.publics, 1, &bad.proof), QUERN_REJECTED,
                   "pi_a is not on the curve");
    quern_groth16_vkey_destroy(vkey);
}

/* The points are all the first of IC, so the statement is that of one signal: the sum of these. */
static void many_public_signals_are_combined(void **state) {
    (void)state;
    enum { COUNT = 40 };
    quern_groth16_vkey *one, *many;
    quern_groth16_signal signals[COUNT];
    struct claim claim;
    read_files("product");
    assert_ok(load_claim(&one, &claim));
    assert_ok(qn_groth16_vkey_create(one->curve, COUNT, &many));
    memcpy(many, one, sizeof *one + sizeof(quern_g1));
    many->info.publics = COUNT;
    quern_fr rest = quern_fr_of(claim.publics[0].limbs[0]);
    for (size_t i = 0; i < COUNT; i++) {
        const quern_fr part = i + 1 < COUNT ? quern_fr_inverse(quern_fr_of(i + 1)) : rest;
        rest = quern_fr_sub(rest, part);
        quern_fr_to_integer(signals[i].limbs, part);
        memcpy(many->ic + (i + 1) * sizeof(quern_g1), one->ic + sizeof(quern_g1), sizeof(quern_g1));
    }
    assert_ok(quern_groth16_verify(many, signals, COUNT, &claim.proof));
    quern_groth16_vkey_destroy(many);
    quern_groth16_vkey_destroy(one);
}

static struct claim original;

static quern_status prove(void) {
    struct claim claim;
    return prove_files(context, input_of(files[ZKEY]), input_of(files[WTNS]), QUERN_GROTH16_ONE_PROOF,
                       &claim);
}

static quern_status verify(void) {
    quern_groth16_vkey *vkey = NULL;
    struct claim claim;
    quern_status status = load_claim(&vkey, &claim);
    if (status == QUERN_OK)
        status = quern_groth16_verify(vkey, claim.publics, vkey->info.publics, &claim.proof);
    if (status == QUERN_OK)
        assert_memory_equal(&claim, &original, sizeof claim);
    quern_groth16_vkey_destroy(vkey);
    return status;
}

/* A checked build ends the process on a coordinate that is not reduced, where others find a sum off the
 * curve. */
static bool would_break_a_bound(void) {
    bool would = false;
#ifdef QUERN_CHECKED
    enum { COORDINATE_BYTES = 32, TOP_OF_PRIME = 0x30 };
    quern_groth16_zkey *zkey;
    if (quern_groth16_zkey_open(input_of(files[ZKEY]), &zkey) != QUERN_OK)
        return false;
    for (enum qn_bases k = 0; k < QN_BASES; k++) {
        const uint64_t points = qn_scalar_count(zkey->vkey, k) - qn_missing_bases(zkey->vkey, k);
        for (uint64_t at = COORDINATE_BYTES - 1; at < points * qn_group_of(zkey->vkey, k)->affine_bytes;
             at += COORDINATE_BYTES)
            would |= ((const uint8_t *)zkey->bases[k])[at] > TOP_OF_PRIME;
    }
    quern_groth16_zkey_close(zkey);
#endif
    return would;
}

static void fuzz(int file, unsigned rounds) {
    static const char *const json_words[] = {"\"", "[", "]", "{",  "}",    ",",
                                             "-",  "0", "1", "0x", "null", NULL};
    struct qn_random random = fuzz_random();
    const struct bytes good = files[file];
    unsigned refused = 0;
    for (unsigned round = 0; round < fuzz_rounds(rounds); round++) {
        files[file] = mutated(&random, good, good, file >= VKEY ? json_words : NULL);
        const quern_status status = file >= VKEY ? verify() : would_break_a_bound() ? QUERN_INVALID : prove();
        free(files[file].at);
        files[file] = good;
        if (status != QUERN_OK && status != QUERN_INVALID && status != QUERN_REJECTED)
            fail_msg("round %u of file %d: status %d, %s", round, file, status, quern_error());
        refused += status != QUERN_OK;
    }
    assert_true(refused > fuzz_rounds(rounds) / 4);
}

static void damaged_files_are_refused_cleanly(void **state) {
    context = *state;
    for (int bls = 0; bls < 2; bls++) {
        quern_groth16_vkey *vkey;
        read_files(bls ? "bls_cubes" : "product");
        assert_ok(load_claim(&vkey, &original));
        quern_groth16_vkey_destroy(vkey);
        for (int file = bls ? VKEY : ZKEY; file < FILES; file++)
            fuzz(file, file == ZKEY ? 100 : 25);
    }
}

static void the_host_may_run_out_of_memory_anywhere(void **state) {
    (void)state;
    context = context_with((quern_options){.device = "cpu", .threads = 1});
    read_files("product");
    assert_ok(prove());
    for (long at = 1, left = 0; left <= 0; at += 1 + at / 30) {
        fuse = at;
        const quern_status status = prove();
        left = fuse;
        fuse = 0;
        assert_true(status == QUERN_NO_MEMORY || status == QUERN_OK);
    }
    quern_context_destroy(context);
}

static void null_arguments_are_refused(void **state) {
    const quern_input none = {0};
    quern_groth16_zkey *zkey;
    quern_groth16_key *key;
    quern_groth16_vkey *vkey;
    quern_groth16_wtns *wtns;
    quern_groth16_witness witness;
    struct claim claim;
    char *text;
    read_files("product");
    assert_ok(load_claim(&vkey, &claim));
    assert_refused(quern_groth16_wtns_open(input_of(files[WTNS]), vkey, &witness, &wtns), QUERN_INVALID,
                   "of a zkey");
    assert_refused(quern_groth16_proof_json(vkey, NULL, &claim.proof, &text, &text), QUERN_INVALID, "NULL");
    assert_refused(quern_groth16_proof_load(none, none, vkey, claim.publics, &claim.proof), QUERN_INVALID,
                   "NULL");
    assert_refused(quern_groth16_verify(vkey, NULL, 1, &claim.proof), QUERN_INVALID, "NULL");
    assert_refused(quern_groth16_calldata(vkey, claim.publics, 1, &claim.proof, NULL), QUERN_INVALID, "NULL");
    quern_groth16_vkey_destroy(vkey);
    assert_refused(quern_groth16_zkey_open(none, &zkey), QUERN_INVALID, "NULL");
    assert_refused(quern_groth16_zkey_open((quern_input){.data = ""}, &zkey), QUERN_INVALID,
                   "the zkey: the file is empty");
    assert_refused(quern_groth16_key_create(*state, NULL, QUERN_GROTH16_ONE_PROOF, &key), QUERN_INVALID,
                   "NULL");
    assert_refused(quern_groth16_prove(NULL, &witness, NULL, &claim.proof), QUERN_INVALID, "NULL");
    assert_refused(quern_groth16_vkey_json(NULL, &text), QUERN_INVALID, "NULL");
    assert_true(!zkey && !key && !text && !quern_groth16_need(NULL) && !quern_groth16_key_vkey(NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texts_are_those_of_snarkjs),
        cmocka_unit_test(fflonk_proves_from_memory_too),
        cmocka_unit_test(the_verifier_takes_only_the_one_form_of_a_proof),
        cmocka_unit_test(many_public_signals_are_combined),
        cmocka_unit_test(damaged_files_are_refused_cleanly),
        cmocka_unit_test(the_host_may_run_out_of_memory_anywhere),
        cmocka_unit_test_teardown(null_arguments_are_refused, forget_files),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
