/* Whole Groth16 proofs, under synthetic keys. The library verifies each proof. */
#include "cli/cases/bn254.h"
#include "cli/cases/synthetic/synthetic.h"
#include "support/bits.h"
#include "support/clock.h"

#include <stdio.h>
#include <stdlib.h>

/* At 2^2 rows the terms fill two runs, and at 2^6 their carries do. */
static const struct sizes sizes = {"bits of rows", SIZES(2), SIZES(3, 6, 10)};

struct job {
    struct synthetic_files files;
    quern_groth16_zkey *zkey;
    quern_groth16_wtns *wtns;
    quern_groth16_witness witness;
    quern_groth16_key *key;
    quern_groth16_signal signal;
    quern_groth16_proof proof;
};

static quern_status open_files(struct job *job) {
    QN_TRY(quern_groth16_zkey_open(job->files.zkey, &job->zkey));
    return quern_groth16_wtns_open(job->files.wtns, quern_groth16_zkey_vkey(job->zkey), &job->witness,
                                   &job->wtns);
}

static quern_status prove(void *argument) {
    struct job *job = argument;
    return quern_groth16_prove(job->key, &job->witness, &job->signal, &job->proof);
}

static quern_status finish(struct job *job, quern_status status) {
    quern_groth16_key_destroy(job->key);
    quern_groth16_wtns_close(job->wtns);
    quern_groth16_zkey_close(job->zkey);
    free((void *)job->files.zkey.data);
    free((void *)job->files.wtns.data);
    return status;
}

/* The key is always made on the CPU, so that an emulator runs only the proof. */
static quern_status make_on_cpu(synthetic_maker *make, struct synthetic_circuit circuit, struct job *job) {
    quern_context *context;
    QN_TRY(quern_context_create(&(quern_options){.device = "cpu", .threads = 1}, &context));
    const quern_status status = make(context, circuit, &job->files);
    quern_context_destroy(context);
    return status;
}

/* Proofs are random, so only their signals are compared. The witness is right, so a proof that does not
 * verify is the device's fault. */
static quern_status try_curve(struct trial *trial, struct job *job, synthetic_maker *make) {
    QN_TRY(make_on_cpu(
        make, (struct synthetic_circuit){SYNTHETIC_UNEVEN, trial->size, qn_random_next(&trial->random)},
        job));
    QN_TRY(open_files(job));
    QN_TRY(quern_groth16_key_create(trial->context, job->zkey,
                                    trial->size % 2 ? QUERN_GROTH16_MANY_PROOFS : QUERN_GROTH16_ONE_PROOF,
                                    &job->key));
    const quern_status status = prove(job);
    if (status == QUERN_INVALID)
        return quern_team_fail(QUERN_MISMATCH, "the proof of a right witness does not verify");
    *(quern_groth16_signal *)trial_integers(trial, "signal", QN_COUNT(job->signal.limbs), sizeof(uint64_t),
                                            0) = job->signal;
    return status;
}

static quern_status check_bn254(struct trial *trial) {
    struct job job = {0};
    return finish(&job, try_curve(trial, &job, synthetic_bn254));
}

static quern_status check_bls12_381(struct trial *trial) {
    struct job job = {0};
    return finish(&job, try_curve(trial, &job, synthetic_bls12_381));
}

static quern_status time_proofs(struct bench *bench, struct job *job, synthetic_maker *make,
                                struct synthetic_circuit circuit) {
    QN_TRY(make(bench->context, circuit, &job->files));
    const double start = qn_seconds();
    QN_TRY(open_files(job));
    QN_TRY((bench->shared ? quern_groth16_key_create_shared : quern_groth16_key_create)(
        bench->context, job->zkey, QUERN_GROTH16_MANY_PROOFS, &job->key));
    const double loading = qn_seconds() - start;
    bench_add(bench, "{si sf}", "log_size", (int)circuit.log_size, "key_ms", 1e3 * loading);
    snprintf(bench->note, sizeof bench->note, "2^%u rows, after %.2f s to load the key", circuit.log_size,
             loading);
    return bench_measure(bench, NULL, prove, job);
}

static quern_status bench_with(struct bench *bench, synthetic_maker *make, enum synthetic_shape shape,
                               unsigned on_gpu, unsigned on_cpu) {
    const unsigned log_size = (unsigned)qn_min(
        qn_max(bench_log_size(bench, on_gpu, on_cpu), SYNTHETIC_LEAST_LOG_SIZE), SYNTHETIC_MOST_LOG_SIZE);
    struct job job = {0};
    return finish(&job, time_proofs(bench, &job, make, (struct synthetic_circuit){shape, log_size, 1}));
}

static quern_status bench_dense(struct bench *bench) {
    return bench_with(bench, synthetic_bn254, SYNTHETIC_DENSE, 22, 14);
}

static quern_status bench_small(struct bench *bench) {
    return bench_with(bench, synthetic_bn254, SYNTHETIC_DENSE, 20, 10);
}

static quern_status bench_bits(struct bench *bench) {
    return bench_with(bench, synthetic_bn254, SYNTHETIC_BITS, 22, 14);
}

static quern_status bench_uneven(struct bench *bench) {
    return bench_with(bench, synthetic_bn254, SYNTHETIC_UNEVEN, 20, 12);
}

static quern_status bench_bls12_381(struct bench *bench) {
    return bench_with(bench, synthetic_bls12_381, SYNTHETIC_DENSE, 20, 12);
}

const struct operation groth16_operations[] = {
    {"groth16", "a verified Groth16 proof on BN254", check_bn254, &sizes, SHARED, bench_dense},
    {"groth16-small", "the same with fewer rows", NULL, NULL, SHARED, bench_small},
    {"groth16-bits", "the same where 95% of the witness is zeros and ones", NULL, NULL, SHARED, bench_bits},
    {"groth16-uneven", "the same with rows of very uneven length", NULL, NULL, SHARED, bench_uneven},
    {"groth16-bls12-381", "a verified Groth16 proof on BLS12-381", check_bls12_381, &sizes, SHARED,
     bench_bls12_381},
    {0},
};
