/* ZKsync's dialect, against the files and proof of the fflonk crate's CPU prover and of
 * fflonk-cuda, and against the real proof. */
#include "algebra/bn254/host.h"
#include "quern/bn254.h"
#include "tests/fflonk/folder.h"
#include "workloads/fflonk/transcript.h"

#define CUDA FFLONK "fflonk-cuda/"

static quern_fflonk_witness chain_witness(struct bytes values, const quern_fflonk_circuit *circuit) {
    return (quern_fflonk_witness){values.at, values.at + CHAIN_PUBLICS * sizeof(quern_fr), CHAIN_PUBLICS,
                                  circuit->privates, false};
}

static void our_files_and_proof_equal_the_cpu_provers(void **state) {
    const struct bytes values = read_bytes(CHAIN_FOLDER "witness.bin");
    quern_fflonk_circuit circuit;
    quern_fflonk_file *setup;
    quern_fflonk_key *key;
    quern_fflonk_proof proof;
    assert_ok(load_chain(*state, CHAIN_FOLDER "setup.bin", CHAIN_FOLDER "crs.bin", &circuit, &setup, &key));
    const quern_fflonk_witness witness = chain_witness(values, &circuit);
    assert_ok(quern_fflonk_prove(key, &witness, NULL, &proof));
    assert_ok(
        quern_fflonk_proof_save("proof.json", NULL, quern_fflonk_key_vkey(key), witness.publics, &proof));
    assert_same_bytes("proof.json", CHAIN_FOLDER "proof.json");
    quern_fflonk_key_destroy(key);

    /* Now with the commitment computed. */
    quern_fflonk_file *crs;
    circuit.c0 = NULL;
    assert_ok(quern_fflonk_crs_open(*state, CHAIN_FOLDER "crs.bin", &circuit, &crs));
    assert_ok(quern_fflonk_key_create(*state, &circuit, &key));
    assert_ok(quern_fflonk_vkey_save("vk.json", quern_fflonk_key_vkey(key)));
    assert_same_bytes("vk.json", CHAIN_FOLDER "vk.json");
    assert_ok(quern_fflonk_device_setup_save("setup.bin", key, circuit.wires, circuit.rows));
    assert_same_bytes("setup.bin", CHAIN_FOLDER "setup.bin");
    quern_fflonk_key_destroy(key);
    quern_fflonk_file_close(crs);
    quern_fflonk_file_close(setup);
    free(values.at);
}

static void streams_of_fflonk_cudas_files_give_its_key_and_proof(void **state) {
    const struct bytes setup = read_bytes(CUDA "setup.bin"), crs = read_bytes(CUDA "crs.bin"),
                       values = read_bytes(CUDA "witness.bin");
    const quern_reader readers[] = {{read_memory, &(struct bytes){setup.at, setup.count}},
                                    {read_memory, &(struct bytes){crs.at, crs.count}}};
    quern_fflonk_circuit circuit;
    quern_fflonk_file *files[2];
    quern_fflonk_key *key;
    assert_ok(quern_fflonk_device_setup_read(&readers[0], 1, &circuit, &files[0]));
    assert_ok(quern_fflonk_crs_read(*state, &readers[1], &circuit, &files[1]));
    circuit.c0 = NULL;
    assert_ok(quern_fflonk_key_create(*state, &circuit, &key));
    const quern_fflonk_vkey *vkey = quern_fflonk_key_vkey(key);
    assert_ok(quern_fflonk_vkey_save("vk.json", vkey));
    assert_same_bytes("vk.json", CUDA "vk.json");
    assert_ok(quern_fflonk_device_setup_save("setup.bin", key, circuit.wires, circuit.rows));
    assert_same_bytes("setup.bin", CUDA "setup.bin");
    assert_refused(
        quern_fflonk_device_setup_save(write_bytes("crs.bin", crs), key, circuit.wires, circuit.rows),
        QUERN_INVALID, "would replace a file that is not fflonk-cuda's setup file");

    const quern_fflonk_witness witness = {values.at, values.at + sizeof(quern_fr), 1, circuit.privates,
                                          false};
    quern_fflonk_proof ours, theirs;
    quern_fr input;
    assert_ok(quern_fflonk_prove(key, &witness, NULL, &ours));
    assert_ok(quern_fflonk_proof_load(CUDA "proof.json", NULL, vkey, &input, &theirs));
    assert_memory_equal(&ours, &theirs, sizeof ours);
    quern_fflonk_key_destroy(key);
    quern_fflonk_file_close(files[1]);
    quern_fflonk_file_close(files[0]);
    free(values.at);
    free(crs.at);
    free(setup.at);
}

static void assert_chain_refused(quern_context *context, const char *setup_path, const char *crs_path,
                                 const char *words) {
    quern_fflonk_circuit circuit;
    quern_fflonk_file *setup;
    quern_fflonk_key *key;
    assert_refused(load_chain(context, setup_path, crs_path, &circuit, &setup, &key), QUERN_INVALID, words);
    quern_fflonk_file_close(setup);
}

static void files_of_another_kind_or_damaged_are_named(void **state) {
    const struct bytes setup = read_bytes(CHAIN_FOLDER "setup.bin"), crs = read_bytes(CHAIN_FOLDER "crs.bin");
    assert_chain_refused(*state, CHAIN_FOLDER "crs.bin", CHAIN_FOLDER "setup.bin",
                         "crs.bin: this is not fflonk-cuda's setup file");
    assert_chain_refused(*state, TINY "circuit.zkey", CHAIN_FOLDER "crs.bin", "this is a proving key (zkey)");
    assert_chain_refused(*state, CHAIN_FOLDER "setup.bin", CHAIN_FOLDER "setup.bin",
                         "setup.bin: this is not a compact CRS");
    assert_chain_refused(*state, CHAIN_FOLDER "setup.bin", CHAIN_FOLDER "vk.json", "not a compact CRS");
    assert_chain_refused(*state, CHAIN_FOLDER "setup.bin", FFLONK "pot6.ptau",
                         "this is a powers-of-tau file");
    for (size_t cut = 1; cut < setup.count - 8; cut += 97)
        assert_chain_refused(*state, write_bytes("cut", (struct bytes){setup.at, setup.count - cut}),
                             CHAIN_FOLDER "crs.bin", "cut short");
    for (size_t cut = 1; cut < crs.count; cut += 199)
        assert_chain_refused(*state, CHAIN_FOLDER "setup.bin",
                             write_bytes("cut", (struct bytes){crs.at, crs.count - cut}), "cut short");
    crs.at[8 + 500 * sizeof(quern_g1) + 20] ^= 1;
    assert_chain_refused(*state, CHAIN_FOLDER "setup.bin", write_bytes("damaged", crs),
                         "power 500 is not a point");
    free(setup.at);
    free(crs.at);
}

static void powers_must_be_enough_and_the_setups_own(void **state) {
    quern_fflonk_circuit circuit = {.dialect = QUERN_FFLONK_ZKSYNC, .log_size = 7};
    quern_fflonk_file *setup, *powers;
    assert_refused(quern_fflonk_crs_open(*state, CHAIN_FOLDER "crs.bin", &circuit, &powers), QUERN_INVALID,
                   "too short: a domain of 2^7 rows needs 1152 points, and it has 578");
    assert_refused(quern_fflonk_device_setup_open(CHAIN_FOLDER "setup.bin", 3, &circuit, &setup),
                   QUERN_INVALID, "fewer than 3 public inputs");
    assert_ok(quern_fflonk_device_setup_open(CHAIN_FOLDER "setup.bin", CHAIN_PUBLICS, &circuit, &setup));
    assert_refused(quern_fflonk_ptau_open(*state, FFLONK "trim1024.ptau", &circuit, &powers), QUERN_INVALID,
                   "not the powers of tau that the setup was made with");
    quern_fflonk_file_close(setup);
}

struct real {
    quern_fflonk_vkey vkey;
    quern_fr input;
    quern_fflonk_proof proof;
};

static struct real real_proof(void) {
    struct real real;
    assert_ok(quern_fflonk_vkey_load(FFLONK "zksync/final_vk.json", QUERN_FFLONK_ZKSYNC, &real.vkey));
    assert_int_equal(real.vkey.publics, 1);
    assert_ok(quern_fflonk_proof_load(FFLONK "zksync/final_proof.json", NULL, &real.vkey, &real.input,
                                      &real.proof));
    return real;
}

static void the_real_proof_is_saved_as_it_came(void **state) {
    (void)state;
    const struct real real = real_proof();
    assert_ok(quern_fflonk_verify(&real.vkey, &real.input, 1, &real.proof, NULL));
    assert_ok(quern_fflonk_vkey_save("vk.json", &real.vkey));
    assert_ok(quern_fflonk_proof_save("proof.json", NULL, &real.vkey, &real.input, &real.proof));
    assert_same_bytes("vk.json", FFLONK "zksync/final_vk.json");
    struct bytes original = read_bytes(FFLONK "zksync/final_proof.json");
    size_t kept = 0;
    for (size_t i = 0; i < original.count; i++)
        if (original.at[i] != ' ')
            original.at[kept++] = original.at[i];
    assert_same_bytes("proof.json", write_bytes("without spaces", (struct bytes){original.at, kept}));
    free(original.at);
}

/* The limbs are those of final_proof.json; the product was worked out from it with Python's integers. */
static void the_words_for_ethereum_are_in_the_files_order(void **state) {
    (void)state;
    static const struct {
        unsigned word;
        uint64_t integer[4];
    } expected[] = {
        {0, {7686601728129096967U, 7227130109972751606U, 9146696139751048355U, 2425812583124586647U}},
        {7, {14598930257319657098U, 6432186045601564879U, 613554633253043826U, 1642855076936137196U}},
        {10, {4464945894621658974U, 17522053632116324185U, 17970632891076166356U, 261509037732774601U}},
        {22, {15127074392230109827U, 9851385976295954754U, 3266935471115596056U, 180076989033798445U}},
        {23, {4583645079026792000U, 8249592273686164667U, 9839395397691949464U, 2503568812986884044U}},
    };
    const struct real real = real_proof();
    uint8_t words[QUERN_FFLONK_WORDS][32];
    quern_fflonk_proof_words(QUERN_FFLONK_ZKSYNC, &real.proof, words);
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        for (unsigned byte = 0; byte < 32; byte++)
            assert_int_equal(words[expected[i].word][31 - byte],
                             (uint8_t)(expected[i].integer[byte / 8] >> byte % 8 * 8));
}

static void the_verifier_checks_the_form_of_structs_too(void **state) {
    (void)state;
    const struct real real = real_proof();
    struct real bad = real;
    assert_refused(quern_fflonk_verify(&bad.vkey, &bad.input, 0, &bad.proof, NULL), QUERN_REJECTED,
                   "takes 1 public");
    memcpy(bad.input.limbs, qn_fr_modulus, sizeof bad.input);
    assert_refused(quern_fflonk_verify(&bad.vkey, &bad.input, 1, &bad.proof, NULL), QUERN_REJECTED,
                   "public signal 0");
    bad.proof.evaluations[4] = bad.input;
    assert_refused(quern_fflonk_verify(&bad.vkey, &real.input, 1, &bad.proof, NULL), QUERN_REJECTED,
                   "evaluation 4");
    bad = real;
    bad.proof.w.y = bad.proof.w.x;
    assert_refused(quern_fflonk_verify(&bad.vkey, &bad.input, 1, &bad.proof, NULL), QUERN_REJECTED,
                   "W1 is not on");
    bad.vkey.tau_g2 = (quern_g2){0};
    assert_refused(quern_fflonk_verify(&bad.vkey, &bad.input, 1, &real.proof, NULL), QUERN_INVALID,
                   "at infinity");
}

static void absorb_scalar(void *user, const quern_fr *scalar) {
    qn_transcript_scalar(user, *scalar);
}

static void absorb_point(void *user, const quern_g1 *point) {
    qn_transcript_point(user, *point);
}

static void draw(void *user, quern_fr *challenge) {
    *challenge = qn_transcript_challenge(user);
}

static void draw_one(void *user, quern_fr *challenge) {
    (void)user;
    *challenge = quern_fr_of(1);
}

static void the_verifier_follows_the_callers_transcript(void **state) {
    (void)state;
    const struct real real = real_proof();
    struct qn_transcript keccak = {.dialect = QUERN_FFLONK_ZKSYNC};
    quern_fflonk_transcript transcript = {absorb_scalar, absorb_point, draw, &keccak};
    assert_ok(quern_fflonk_verify(&real.vkey, &real.input, 1, &real.proof, &transcript));
    assert_refused(quern_fflonk_verify(&real.vkey, &real.input, 1, &real.proof, &transcript), QUERN_REJECTED,
                   "pairing");
    /* Challenges at which the check would divide by zero. */
    transcript.challenge = draw_one;
    assert_refused(quern_fflonk_verify(&real.vkey, &real.input, 1, &real.proof, &transcript), QUERN_REJECTED,
                   "pairing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(our_files_and_proof_equal_the_cpu_provers),
        cmocka_unit_test(streams_of_fflonk_cudas_files_give_its_key_and_proof),
        cmocka_unit_test(files_of_another_kind_or_damaged_are_named),
        cmocka_unit_test(powers_must_be_enough_and_the_setups_own),
        cmocka_unit_test(the_real_proof_is_saved_as_it_came),
        cmocka_unit_test(the_words_for_ethereum_are_in_the_files_order),
        cmocka_unit_test(the_verifier_checks_the_form_of_structs_too),
        cmocka_unit_test(the_verifier_follows_the_callers_transcript),
    };
    return cmocka_run_group_tests(tests, enter_folder_and_allow_them, leave_folder);
}
