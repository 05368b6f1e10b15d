/* OpenVM's whole proofs: of made-up jobs of random shapes, and of the benchmark's segment. */
#include "cli/cases/openvm_jobs.h"
#include "cli/operation.h"
#include "support/bits.h"

#include <stdio.h>
#include <string.h>

/* The device has LogUp's rounds from 2^9 fractions on, and groups take several steps from about 2^16 rows. */
static const struct sizes sizes = {"log rows", SIZES(0, 6), SIZES(1, 2, 3, 4, 5, 8, 9, 11, 13, 16)};

static quern_status try_job(struct trial *trial, struct made_job *made, unsigned l_skip) {
    const unsigned log_stacked = (unsigned)(qn_max(qn_max(trial->size, l_skip), 2) + trial_below(trial, 2));
    const unsigned k_whir = 1 + (unsigned)trial_below(trial, qn_min(log_stacked, 4));
    made->job.params = (quern_openvm_params){l_skip,
                                             log_stacked - l_skip,
                                             1 + (unsigned)trial_below(trial, 2),
                                             1 + (unsigned)trial_below(trial, trial->small ? 3 : 5),
                                             k_whir,
                                             (unsigned)qn_min(log_stacked / k_whir, 2),
                                             {3, 2},
                                             .logup_bits = 2};
    for (uint32_t k = 0, log_height = trial->size; k < (trial->small ? 2 : 4); k++) {
        const uint32_t width = 2 + (uint32_t)trial_below(trial, trial->small      ? 4
                                                                : log_height > 11 ? 12
                                                                                  : 150);
        struct air_shape shape = {{log_height, width}, .constraints = (uint32_t)trial_below(trial, width)};
        shape.interactions = (k == 0 ? 4 : 0) + (uint32_t)trial_below(trial, trial->small ? 2 : width / 2);
        shape.cached = k == 1 ? (uint32_t)trial_below(trial, width) : 0;
        QN_TRY(made_job_add(made, &trial->random, shape));
        log_height = (uint32_t)trial_below(trial, 1 + trial->size);
    }
    QN_TRY(made_job_prove(made));
    memcpy(trial_integers(trial, "word of the proof", made->sizes.proof, sizeof *made->proof, 0), made->proof,
           made->sizes.proof * sizeof *made->proof);
    return QUERN_OK;
}

static quern_status check_openvm(struct trial *trial) {
    const unsigned step = trial->small ? 5 : 4, most = trial->small ? 4 : QUERN_STACKED_MAX_L_SKIP;
    for (unsigned l_skip = (unsigned)trial_below(trial, step); l_skip <= most; l_skip += step) {
        struct made_job made = {.context = trial->context};
        const quern_status status = try_job(trial, &made, l_skip);
        made_job_release(&made);
        QN_TRY(status == QUERN_REJECTED ? QUERN_MISMATCH : status);
    }
    return QUERN_OK;
}

struct segment {
    unsigned cut;    /* the traces and the stacked matrix are 2^cut times shorter than the real ones */
    uint32_t digest; /* the first sample of a sponge that has observed the CPU's proof */
};

/* The real segment has 288 M evaluations of constraints and 158 M fractions; these rates for 1,000
 * columns give no fewer. */
enum { CONSTRAINT_RATE = 744, INTERACTION_RATE = 404 };

static quern_status make_segment(struct made_job *made, uint32_t cut) {
    struct qn_random random = qn_random_from(94);
    QN_TRY(quern_openvm_standard_params(QUERN_OPENVM_APPLICATION, &made->job.params));
    made->job.params.n_stack -= cut;
    made->job.params.rounds -= cut / made->job.params.k_whir;
    for (size_t k = 0; k < MADE_TRACES; k++) {
        const struct trace_shape shape = segment_shapes[k];
        QN_TRY(
            made_job_add(made, &random,
                         (struct air_shape){
                             {shape.log_height - (uint32_t)qn_min(cut, shape.log_height), shape.width},
                             (uint32_t)qn_min((shape.width * CONSTRAINT_RATE + 500) / 1000, shape.width - 1),
                             (shape.width * INTERACTION_RATE + 500) / 1000,
                             .cached = 0}));
    }
    return QUERN_OK;
}

static quern_status time_proofs(struct bench *bench, struct made_job *made, struct segment segment) {
    quern_memory_stats memory;
    quern_sponge sponge = {0};
    uint32_t digest;
    QN_TRY(make_segment(made, segment.cut));
    quern_context_trim(bench->context);
    QN_TRY(bench_measure(bench, NULL, made_job_prove, made));
    QN_TRY(quern_context_memory(bench->context, &memory));
    memory.peak = qn_max(memory.peak, memory.in_use + memory.pooled); /* the driver has lent the pool too */
    bench_add(bench, "{sI sI sI sI}", "cells", (json_int_t)made->cells, "evaluations",
              (json_int_t)made->evaluations, "fractions", (json_int_t)made->fractions, "peak_bytes",
              (json_int_t)memory.peak);
    snprintf(bench->note, sizeof bench->note, "%s of traces, %s at the peak", cli_size(4 * made->cells).text,
             cli_size(memory.peak).text);
    QN_TRY(quern_sponge_observe(&sponge, made->proof, made->sizes.proof));
    QN_TRY(quern_sponge_sample(&sponge, &digest, 1));
    if (digest != segment.digest)
        snprintf(bench->wrong, sizeof bench->wrong, "the proof's digest is %u, and the CPU's %u", digest,
                 segment.digest);
    return QUERN_OK;
}

static quern_status bench_cut(struct bench *bench, struct segment segment) {
    struct made_job made = {.context = bench->context};
    const quern_status status = time_proofs(bench, &made, segment);
    made_job_release(&made);
    return status;
}

static quern_status bench_small(struct bench *bench) {
    return bench_cut(bench, (struct segment){6, 624045371});
}

/* A CPU gets the small one. */
static quern_status bench_segment(struct bench *bench) {
    return bench->on_gpu ? bench_cut(bench, (struct segment){0, 1232570964}) : bench_small(bench);
}

const struct operation openvm_operations[] = {
    {"openvm", "OpenVM's whole proofs", check_openvm, &sizes, 0, NULL},
    {"openvm-segment", "OpenVM's whole proof of a segment with an Ethereum block's shapes", NULL, NULL, 0,
     bench_segment},
    {"openvm-small", "the same with a 64th of the rows", NULL, NULL, 0, bench_small},
    {0},
};
