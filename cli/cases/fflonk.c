/* Whole fflonk proofs, of a random circuit that fills its domain, under a key from a known tau. */
#include "quern/fflonk.h"
#include "cli/cases/bn254.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_LOG_SIZE = 3,
    PUBLICS = 2,
    CHAIN = 3,
    PERIOD = CHAIN + 2,
    POWERS_PER_ROW = 9,
    POWERS_AT_ONCE = 1 << 22
};

/* The two dialects' roots differ from 2^6 rows up. */
static const struct sizes sizes = {"bits of rows", SIZES(3), SIZES(4, 7, 10)};

struct job {
    quern_fflonk_circuit circuit;
    uint32_t *wires[3];
    quern_fr *selectors[5], *values;
    quern_fflonk_addition *additions;
    quern_g1 *powers;
    quern_fflonk_key *key;
    quern_fflonk_proof proof;
};

static void set_row(struct job *job, uint32_t row, const uint32_t variables[3], const quern_fr selectors[5]) {
    for (int k = 0; k < 3; k++)
        job->wires[k][row] = variables[k];
    for (int k = 0; k < 5; k++)
        job->selectors[k][row] = selectors[k];
}

/* After the public rows come chains of sums, each followed by products of earlier variables. Each row defines
 * a variable. Sums are additions in snarkjs's dialect, and private values in ZKsync's. */
static void draw_rows(struct job *job, struct qn_random *random) {
    quern_fflonk_circuit *circuit = &job->circuit;
    const bool snarkjs = circuit->dialect == QUERN_FFLONK_SNARKJS;
    const quern_fr zero = quern_fr_of(0), one = quern_fr_of(1), minus_one = quern_fr_sub(zero, one);
    const uint32_t defined = circuit->rows - PUBLICS;
    circuit->additions = snarkjs ? defined / PERIOD * CHAIN + (uint32_t)qn_min(defined % PERIOD, CHAIN) : 0;
    circuit->privates = defined - circuit->additions;
    uint32_t given = 0, added = 0, latest = 0;
    for (uint32_t row = 0; row < PUBLICS; row++) {
        job->values[latest = ++given] = draw_fr(random);
        set_row(job, row, (uint32_t[3]){given}, (quern_fr[5]){snarkjs ? one : minus_one});
    }
    for (uint32_t k = 0; k < defined; k++) {
        const bool sum = k % PERIOD < CHAIN;
        const uint32_t a = latest, b = 1 + (uint32_t)(qn_random_next(random) % given);
        const quern_fr f = draw_fr(random), g = draw_fr(random), fa = quern_fr_mul(f, job->values[a]);
        latest = sum && snarkjs ? 1 + PUBLICS + circuit->privates + added : ++given;
        if (sum && snarkjs)
            job->additions[added++] = (quern_fflonk_addition){{a, b}, {f, g}};
        job->values[latest] = sum ? quern_fr_add(fa, quern_fr_mul(g, job->values[b]))
                                  : quern_fr_add(quern_fr_mul(fa, job->values[b]), g);
        set_row(job, PUBLICS + k, (uint32_t[3]){a, b, latest},
                sum ? (quern_fr[5]){f, g, minus_one} : (quern_fr[5]){zero, zero, minus_one, f, g});
    }
}

static quern_status make_powers(struct job *job, quern_context *context, quern_fr tau,
                                quern_buffer *buffers[2]) {
    const uint64_t most = qn_min(job->circuit.power_count, POWERS_AT_ONCE);
    QN_TRY(quern_buffer_create(context, most * sizeof(quern_fr), &buffers[0]));
    QN_TRY(quern_buffer_create(context, most * sizeof(quern_g1), &buffers[1]));
    for (uint64_t first = 0; first < job->circuit.power_count; first += most) {
        const uint64_t count = qn_min(most, job->circuit.power_count - first);
        const quern_slice scalars = {buffers[0], 0, count * sizeof(quern_fr)},
                          points = {buffers[1], 0, count * sizeof(quern_g1)};
        QN_TRY(quern_fr_powers(scalars, quern_fr_pow(tau, first), tau));
        QN_TRY(quern_g1_multiples(points, quern_g1_generator(), scalars));
        QN_TRY(quern_buffer_read(points.buffer, 0, job->powers + first, points.bytes, NULL));
    }
    return QUERN_OK;
}

static quern_status make_circuit(struct job *job, quern_context *context, quern_fflonk_dialect dialect,
                                 unsigned log_size, struct qn_random *random) {
    const uint64_t n = qn_bit(log_size);
    const quern_fr tau = draw_fr(random);
    quern_fflonk_circuit *circuit = &job->circuit;
    *circuit = (quern_fflonk_circuit){.dialect = dialect,
                                      .log_size = log_size,
                                      .rows = (uint32_t)n - (dialect == QUERN_FFLONK_SNARKJS ? 2 : 1),
                                      .publics = PUBLICS,
                                      .power_count = POWERS_PER_ROW * n,
                                      .tau_g2 = quern_g2_mul(quern_g2_generator(), tau)};
    for (int k = 0; k < 3; k++)
        circuit->wires[k] = job->wires[k] = cli_allocate(n, sizeof(uint32_t));
    for (int k = 0; k < 5; k++)
        circuit->selectors[k] = job->selectors[k] = cli_allocate(n, sizeof(quern_fr));
    circuit->addition_list = job->additions = cli_allocate(n, sizeof *job->additions);
    circuit->powers = job->powers = cli_allocate(circuit->power_count, sizeof *job->powers);
    job->values = cli_allocate(n, sizeof *job->values);
    draw_rows(job, random);
    quern_buffer *buffers[2] = {NULL, NULL};
    const quern_status status = make_powers(job, context, tau, buffers);
    quern_buffer_destroy(buffers[0]);
    quern_buffer_destroy(buffers[1]);
    return status;
}

/* The library verifies each proof. */
static quern_status prove(void *argument) {
    struct job *job = argument;
    const quern_fflonk_witness witness = {.publics = job->values + 1,
                                          .privates = job->values + 1 + PUBLICS,
                                          .public_count = PUBLICS,
                                          .private_count = job->circuit.privates};
    return quern_fflonk_prove(job->key, &witness, NULL, &job->proof);
}

static quern_status finish(struct job *job, quern_status status) {
    quern_fflonk_key_destroy(job->key);
    for (int k = 0; k < 3; k++)
        free(job->wires[k]);
    for (int k = 0; k < 5; k++)
        free(job->selectors[k]);
    free(job->values);
    free(job->additions);
    free(job->powers);
    return status;
}

/* snarkjs's proofs are random, so there only the keys are compared. A GPU makes a key's second proof
 * otherwise. */
static quern_status try_dialect(struct trial *trial, struct job *job, quern_fflonk_dialect dialect) {
    QN_TRY(make_circuit(job, trial->context, dialect, trial->size, &trial->random));
    QN_TRY(quern_fflonk_key_create(trial->context, &job->circuit, &job->key));
    QN_TRY(prove(job));
    const bool whole = dialect == QUERN_FFLONK_ZKSYNC;
    if (whole)
        QN_TRY(prove(job));
    const size_t bytes = whole ? sizeof job->proof : sizeof(quern_g1);
    memcpy(trial_integers(trial, whole ? "proof" : "key", bytes / sizeof(uint64_t), sizeof(uint64_t), 0),
           whole ? (const void *)&job->proof : &quern_fflonk_key_vkey(job->key)->c0, bytes);
    return QUERN_OK;
}

static quern_status check_snarkjs(struct trial *trial) {
    struct job job = {0};
    return finish(&job, try_dialect(trial, &job, QUERN_FFLONK_SNARKJS));
}

static quern_status check_zksync(struct trial *trial) {
    struct job job = {0};
    return finish(&job, try_dialect(trial, &job, QUERN_FFLONK_ZKSYNC));
}

/* Proves again on a context with a budget, which must give the same proof without using the CPU. */
static quern_status time_under_budget(struct bench *bench, struct job *job, quern_context *context) {
    QN_TRY(prove(job));
    const quern_fflonk_proof unlimited = job->proof;
    quern_fflonk_key_destroy(job->key);
    quern_context_trim(bench->context);
    QN_TRY(quern_fflonk_key_create(context, &job->circuit, &job->key));
    QN_TRY(bench_measure(bench, NULL, prove, job));
    quern_memory_stats memory;
    QN_TRY(quern_context_memory(context, &memory));
    bench_add(bench, "{sI sI sI}", "budget_bytes", (json_int_t)memory.limit, "budget_peak_bytes",
              (json_int_t)memory.peak, "parked_bytes", (json_int_t)memory.parked);
    if (memcmp(&unlimited, &job->proof, sizeof unlimited) != 0)
        snprintf(bench->wrong, sizeof bench->wrong, "its proof differs from the one made with no budget");
    return QUERN_OK;
}

/* The budget is for 2^23 rows, and scales with them. A CPU has nowhere else to keep things, and gets none. */
static quern_status time_proofs(struct bench *bench, struct job *job, quern_fflonk_dialect dialect,
                                uint64_t budget) {
    const quern_device_info *device = quern_context_device(bench->context);
    const unsigned log_size = (unsigned)qn_min(qn_max(bench_log_size(bench, 23, 14), LEAST_LOG_SIZE),
                                               dialect == QUERN_FFLONK_SNARKJS ? 26 : 23);
    struct qn_random random = qn_random_from(1);
    QN_TRY(make_circuit(job, bench->context, dialect, log_size, &random));
    QN_TRY(quern_fflonk_key_create(bench->context, &job->circuit, &job->key));
    budget = device->is_gpu ? budget >> 23 << log_size : 0;
    bench_add(bench, "{si}", "log_size", (int)log_size);
    snprintf(bench->note, sizeof bench->note, "2^%u rows, %s%s", log_size, budget ? "within " : "no budget",
             budget ? cli_size(budget).text : "");
    if (!budget)
        return bench_measure(bench, NULL, prove, job);
    quern_context *context;
    QN_TRY(quern_context_create(&(quern_options){.device = device->id, .memory_limit = budget}, &context));
    const quern_status status = time_under_budget(bench, job, context);
    bench_add(bench, "{sb}", "used_cpu", quern_context_cpu_runs(context) != 0);
    if (quern_context_cpu_runs(context))
        snprintf(bench->wrong, sizeof bench->wrong, "it used the CPU: %s", quern_context_fallback(context));
    quern_fflonk_key_destroy(job->key);
    job->key = NULL;
    quern_context_destroy(context);
    return status;
}

static quern_status bench_with(struct bench *bench, quern_fflonk_dialect dialect, uint64_t budget_gib) {
    struct job job = {0};
    return finish(&job, time_proofs(bench, &job, dialect, budget_gib << 30));
}

static quern_status bench_snarkjs(struct bench *bench) {
    return bench_with(bench, QUERN_FFLONK_SNARKJS, 0);
}

static quern_status bench_zksync(struct bench *bench) {
    return bench_with(bench, QUERN_FFLONK_ZKSYNC, 0);
}

static quern_status bench_16g(struct bench *bench) {
    return bench_with(bench, QUERN_FFLONK_ZKSYNC, 14);
}

static quern_status bench_8g(struct bench *bench) {
    return bench_with(bench, QUERN_FFLONK_ZKSYNC, 7);
}

const struct operation fflonk_operations[] = {
    {"fflonk", "a verified proof in snarkjs's dialect", check_snarkjs, &sizes, 0, bench_snarkjs},
    {"fflonk-zksync", "the same in ZKsync's", check_zksync, &sizes, 0, bench_zksync},
    {"fflonk-zksync-16g", "the same within 14 GiB", NULL, NULL, 0, bench_16g},
    {"fflonk-zksync-8g", "the same within 7 GiB", NULL, NULL, 0, bench_8g},
    {0},
};
