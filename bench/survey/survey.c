/* usage: survey JOB SIZE
 * Runs one of survey.py's jobs through the C API, on the files in the current folder. It prints two times in
 * seconds: of the first run with the context's start, and the median of later ones. */
#include "support/clock.h"

#include <math.h>
#include <quern/ansatz.h>
#include <quern/bn254.h>
#include <quern/circle.h>
#include <quern/fflonk.h>
#include <quern/groth16.h>
#include <quern/simulate.h>
#include <quern/uhash.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS = 3, SHOTS = 1000, LAYERS = 6, COLUMNS = 37, CHAIN_WORDS = 70, MOST_PUBLICS = 16 };

static quern_context *context;
static unsigned size;
static void *words, *bases; /* from their files */

static void check(quern_status status) {
    if (status != QUERN_OK) {
        fprintf(stderr, "survey: %s\n", quern_error());
        exit(EXIT_FAILURE);
    }
}

static void *allocate(size_t bytes) {
    void *memory = malloc(bytes);
    check(memory ? QUERN_OK : QUERN_NO_MEMORY);
    return memory;
}

/* NULL if the job has no such file. */
static void *read_file(const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    const long bytes = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    check(bytes > 0 && fseek(file, 0, SEEK_SET) == 0 ? QUERN_OK : QUERN_INVALID);
    void *data = allocate((size_t)bytes);
    check(fread(data, (size_t)bytes, 1, file) == 1 ? QUERN_OK : QUERN_INVALID);
    fclose(file);
    return data;
}

static quern_circuit *load_circuit(const quern_noise *noise, size_t free_inputs) {
    quern_circuit *circuit;
    const quern_qasm_options options = {.inputs = &(quern_qasm_input){"theta", 0.3, NULL},
                                        .input_count = 1,
                                        .noise = noise,
                                        .free_inputs = free_inputs};
    check(quern_qasm_load("circuit.qasm", &options, &circuit));
    return circuit;
}

static void count_shots(const quern_noise *noise) {
    quern_circuit *circuit = load_circuit(noise, 0);
    quern_results *results;
    check(quern_circuit_simulate(circuit, context, &(quern_simulation){.shots = SHOTS}, &results));
    quern_results_destroy(results);
    quern_circuit_destroy(circuit);
}

static void counts(void) {
    count_shots(NULL);
}

static void noise(void) {
    quern_noise *model;
    check(quern_noise_load("noise.json", &model));
    count_shots(model);
    quern_noise_destroy(model);
}

static void gradient(void) {
    quern_circuit *circuit = load_circuit(NULL, 1);
    quern_ansatz *ansatz;
    double value, slope;
    check(quern_ansatz_from_circuit(circuit, &ansatz));
    const quern_observable energy = {(quern_pauli[]){{0, 3}, {1, 0}}, (double[]){1, 1}, 2};
    const quern_sweep sweep = {ansatz, 1, &(double){0.3}, &energy, 1, &value, .gradients = &slope};
    check(quern_batch_run(context, &sweep, 1, QUERN_COMPLEX128));
    quern_ansatz_destroy(ansatz);
    quern_circuit_destroy(circuit);
}

static void apply_layers(quern_sim *sim, const quern_channel *channel) {
    const quern_complex turn[] = {{0.6, 0}, {0, 0.8}, {0, 0.8}, {0.6, 0}};
    for (unsigned layer = 0; layer < LAYERS; layer++) {
        for (unsigned qubit = 0; qubit < size; qubit++) {
            check(quern_sim_matrix(sim, &qubit, 1, turn, QUERN_NO_CONTROLS));
            check(quern_sim_cx(sim, qubit, (qubit + 1) % size));
            check(channel ? quern_sim_channel(sim, &qubit, 1, channel) : QUERN_OK);
        }
    }
}

static void state(void) {
    quern_sim *sim;
    quern_complex *amplitudes = allocate(sizeof *amplitudes << size);
    check(quern_sim_create(context, size, QUERN_COMPLEX128, &sim));
    apply_layers(sim, NULL);
    check(quern_sim_read(sim, 0, (size_t)1 << size, amplitudes));
    quern_sim_destroy(sim);
    free(amplitudes);
}

static void density(void) {
    quern_sim *sim;
    quern_channel *channel;
    quern_complex matrix[16];
    check(quern_sim_create_density(context, size, QUERN_COMPLEX128, &sim));
    check(quern_channel_depolarizing(1, 0.01, &channel));
    apply_layers(sim, channel);
    check(quern_sim_density(sim, (unsigned[]){0, 1}, 2, matrix));
    quern_channel_destroy(channel);
    quern_sim_destroy(sim);
}

static void groth16_prove(void) {
    quern_groth16_zkey *zkey;
    quern_groth16_key *key;
    quern_groth16_wtns *file;
    quern_groth16_witness witness;
    quern_groth16_signal publics[MOST_PUBLICS];
    quern_groth16_proof proof;
    check(quern_groth16_zkey_open((quern_input){.path = "circuit.zkey"}, &zkey));
    const quern_groth16_vkey *vkey = quern_groth16_zkey_vkey(zkey);
    check(quern_groth16_key_create(context, zkey, QUERN_GROTH16_ONE_PROOF, &key));
    check(quern_groth16_wtns_open((quern_input){.path = "witness.wtns"}, vkey, &witness, &file));
    check(quern_groth16_prove(key, &witness, publics, &proof));
    check(quern_groth16_proof_save("proof.json", "public.json", vkey, publics, &proof));
    quern_groth16_wtns_close(file);
    quern_groth16_key_destroy(key);
    quern_groth16_zkey_close(zkey);
}

static void groth16_verify(void) {
    quern_groth16_vkey *vkey;
    quern_groth16_signal publics[MOST_PUBLICS];
    quern_groth16_proof proof;
    check(quern_groth16_vkey_load((quern_input){.path = "vkey.json"}, &vkey));
    check(quern_groth16_proof_load((quern_input){.path = "proof.json"}, (quern_input){.path = "public.json"},
                                   vkey, publics, &proof));
    check(quern_groth16_verify(vkey, publics, quern_groth16_vkey_info(vkey)->publics, &proof));
    quern_groth16_vkey_destroy(vkey);
}

static void fflonk_setup(void) {
    check(quern_fflonk_setup(context, "circuit.r1cs", "powers.ptau", "new.zkey", &(quern_fflonk_vkey){0}));
}

static void fflonk_prove(void) {
    quern_fflonk_file *zkey, *file;
    quern_fflonk_circuit circuit;
    quern_fflonk_key *key;
    quern_fflonk_witness witness;
    quern_fr publics[MOST_PUBLICS];
    quern_fflonk_proof proof;
    check(quern_fflonk_zkey_open("circuit.zkey", &circuit, &zkey));
    check(quern_fflonk_key_create(context, &circuit, &key));
    check(quern_fflonk_wtns_open("witness.wtns", &circuit, &witness, publics, &file));
    check(quern_fflonk_prove(key, &witness, NULL, &proof));
    check(quern_fflonk_proof_save("proof.json", "public.json", quern_fflonk_key_vkey(key), publics, &proof));
    quern_fflonk_file_close(file);
    quern_fflonk_key_destroy(key);
    quern_fflonk_file_close(zkey);
}

static void fflonk_verify(void) {
    quern_fflonk_vkey vkey;
    quern_fr publics[MOST_PUBLICS];
    quern_fflonk_proof proof;
    check(quern_fflonk_vkey_load("vkey.json", QUERN_FFLONK_SNARKJS, &vkey));
    check(quern_fflonk_proof_load("proof.json", "public.json", &vkey, publics, &proof));
    check(quern_fflonk_verify(&vkey, publics, vkey.publics, &proof, NULL));
}

static void msm(void) {
    check(quern_msm_host(context, &(quern_g1){0}, bases, words, size, QUERN_SCALARS_INTEGERS));
}

static void ntt(void) {
    check(quern_ntt_forward_host(context, words, size, quern_fr_root_of_unity(5, size), NULL,
                                 QUERN_NTT_NATURAL));
}

static quern_slice new_slice(uint64_t bytes, const void *data) {
    quern_buffer *buffer;
    check(quern_buffer_create(context, bytes, &buffer));
    check(data ? quern_buffer_write(buffer, 0, data, bytes, NULL) : QUERN_OK);
    return (quern_slice){buffer, 0, bytes};
}

static void commit(void) {
    const uint64_t bytes = sizeof(uint32_t) << size;
    const quern_slice trace = new_slice(COLUMNS * bytes, words), extended = new_slice(2 * trace.bytes, NULL),
                      tree = new_slice(4 * sizeof(quern_hash) << size, NULL);
    quern_slice columns[COLUMNS], longer[COLUMNS];
    for (uint64_t k = 0; k < COLUMNS; k++) {
        columns[k] = (quern_slice){trace.buffer, k * bytes, bytes};
        longer[k] = (quern_slice){extended.buffer, 2 * k * bytes, 2 * bytes};
    }
    check(quern_circle_interpolate(columns, columns, COLUMNS, 0, 1));
    check(quern_circle_evaluate(longer, columns, COLUMNS, 1));
    check(quern_merkle_tree(QUERN_BLAKE2S, tree, longer, COLUMNS));
    check(quern_merkle_read_nodes(&(quern_hash){0}, tree, &(uint64_t){1}, 1));
    quern_buffer_destroy(tree.buffer);
    quern_buffer_destroy(extended.buffer);
    quern_buffer_destroy(trace.buffer);
}

static void chains(void) {
    const quern_slice input = new_slice(sizeof(uint32_t) * CHAIN_WORDS * size, words),
                      hashes = new_slice(sizeof(quern_hash) * size, NULL);
    quern_segment *segments = allocate(size * sizeof *segments);
    void *result = allocate(hashes.bytes);
    for (uint64_t k = 0; k < size; k++)
        segments[k] = (quern_segment){k * CHAIN_WORDS, CHAIN_WORDS};
    check(quern_poseidon252_chains(hashes, input, QUERN_CHAIN_M31, segments, size, 4));
    check(quern_buffer_read(hashes.buffer, 0, result, hashes.bytes, NULL));
    free(result);
    free(segments);
    quern_buffer_destroy(hashes.buffer);
    quern_buffer_destroy(input.buffer);
}

static void uhash(void) {
    quern_uhasher *hasher;
    check(quern_uhasher_create(context, &hasher));
    check(quern_uhash_search(hasher, "survey", strlen("survey"), 0, size - 1, 200, &(quern_uhash_result){0}));
    quern_uhasher_destroy(hasher);
}

static const struct {
    const char *name;
    void (*run)(void);
} jobs[] = {
    {"counts", counts},
    {"noise", noise},
    {"gradient", gradient},
    {"state", state},
    {"density", density},
    {"groth16-prove", groth16_prove},
    {"groth16-verify", groth16_verify},
    {"fflonk-setup", fflonk_setup},
    {"fflonk-prove", fflonk_prove},
    {"fflonk-verify", fflonk_verify},
    {"msm", msm},
    {"ntt", ntt},
    {"commit", commit},
    {"chains", chains},
    {"uhash", uhash},
    {0},
};

int main(int argc, char **argv) {
    size_t job = 0;
    while (argc == 3 && jobs[job].name && strcmp(jobs[job].name, argv[1]) != 0)
        job++;
    if (argc != 3 || !jobs[job].name)
        return fputs("usage: survey JOB SIZE\n", stderr), EXIT_FAILURE;
    size = (unsigned)strtoul(argv[2], NULL, 10);
    words = read_file("words.bin");
    bases = read_file("bases.bin");
    quern_allow_insecure_setup(true);

    double times[1 + RUNS], start = qn_seconds();
    check(quern_context_create(NULL, &context));
    for (int run = 0; run <= RUNS; run++) {
        jobs[job].run();
        times[run] = qn_seconds() - start;
        remove("new.zkey");
        start = qn_seconds();
    }
    const double median = fmax(fmin(times[1], times[2]), fmin(fmax(times[1], times[2]), times[3]));
    printf("%.9f %.9f\n", times[0], median);
    quern_context_destroy(context);
    free(words);
    free(bases);
    return EXIT_SUCCESS;
}
