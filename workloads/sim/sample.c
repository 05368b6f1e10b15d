/* Draws shots by inverting the cumulative distribution, in the user's order, so that a seed gives the same
 * shots whatever layout a device left. The host finds each shot's block from the marginal of the high qubits,
 * and a kernel finds its amplitude within the block. */
#include "workloads/sim/sample.h"

#include "workloads/sim/split/split.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct sampler {
    quern_sim *sim;
    unsigned block_bits; /* the low qubits */
    size_t blocks;
    double *ends;           /* the total weight up to each block's end */
    struct sim_shot *shots; /* a batch */
    size_t batch;
};

struct qn_sampler {
    struct sampler ours, twins;
};

/* More blocks cost the host; fewer cost each shot a longer search on the device. */
static unsigned choose_block_bits(unsigned qubits, size_t shots) {
    enum { LEAST_HIGH = 12, MOST_HIGH = 20, LONGEST_SEARCH = 12, MORE_THAN_SHOTS = 4 };
    const uint64_t high = qn_min(qn_max(qn_log2(shots) + MORE_THAN_SHOTS, LEAST_HIGH), MOST_HIGH);
    return (unsigned)qn_min(qubits - qn_min(qubits, high), LONGEST_SEARCH);
}

static size_t batch_shots(const quern_sim *sim) {
    return sim->scratch->bytes / sizeof(struct sim_shot);
}

static quern_status start_sampler(struct sampler *sampler, quern_sim *sim, size_t shots) {
    *sampler = (struct sampler){.sim = sim, .block_bits = choose_block_bits(sim->qubits, shots)};
    unsigned high[QUERN_SIM_MAX_QUBITS];
    const struct qn_marginal marginal = {high, sim->qubits - sampler->block_bits};
    for (unsigned k = 0; k < marginal.count; k++)
        high[k] = sampler->block_bits + k;
    sampler->blocks = qn_bit(marginal.count);
    sampler->ends = malloc(sampler->blocks * sizeof *sampler->ends);
    sampler->batch = qn_min(shots, batch_shots(sim));
    sampler->shots = malloc(sampler->batch * sizeof *sampler->shots);
    if (!sampler->ends || !sampler->shots)
        return qn_fail_host_memory();
    QN_TRY(qn_sim_read_with(sim, qn_read_marginal, &marginal, sampler->ends));
    for (size_t b = 1; b < sampler->blocks; b++)
        sampler->ends[b] += sampler->ends[b - 1];
    return QUERN_OK;
}

quern_status qn_sampler_create(quern_sim *sim, size_t shots, struct qn_sampler **made) {
    struct qn_sampler *sampler = *made = calloc(1, sizeof *sampler);
    if (!sampler)
        return qn_fail_host_memory();
    QN_TRY(start_sampler(&sampler->ours, sim, shots));
    return sim->twin ? start_sampler(&sampler->twins, sim->twin, shots) : QUERN_OK;
}

void qn_sampler_destroy(struct qn_sampler *sampler) {
    if (!sampler)
        return;
    free(sampler->ours.ends);
    free(sampler->ours.shots);
    free(sampler->twins.ends);
    free(sampler->twins.shots);
    free(sampler);
}

double qn_sampler_weight(const struct qn_sampler *sampler) {
    return sampler->ours.ends[sampler->ours.blocks - 1];
}

quern_status qn_require_weight(double weight) {
    QN_REQUIRE(isnormal(weight), "a state whose norm is zero or not finite cannot be sampled");
    return QUERN_OK;
}

/* The first block that ends above a depth, which is below the total. */
static size_t find_block(const struct sampler *sampler, double depth) {
    size_t block = 0;
    for (size_t step = sampler->blocks / 2; step; step /= 2)
        block += sampler->ends[block + step - 1] <= depth ? step : 0;
    return block;
}

static quern_status search_blocks(const struct sampler *sampler, size_t count) {
    quern_sim *sim = sampler->sim;
    const struct sim_sample_args args = {count, qn_bit(sampler->block_bits)};
    u64 carry[SIM_MAX_BITS] = {0};
    for (unsigned k = 0; k < sampler->block_bits; k++)
        carry[k] = qn_sim_stored_bits(sim, qn_low_bits(k + 1));
    QN_TRY(quern_buffer_write(sim->scratch, 0, sampler->shots, count * sizeof *sampler->shots, NULL));
    struct qn_hold job;
    QN_TRY(qn_sim_begin(sim, NULL, &job));
    const quern_status status =
        qn_sim_launch(sim, &job, sim->scratch,
                      (struct qn_launch){.kernel = QN_SIM_KERNEL(sim, sample),
                                         .groups = (uint32_t)qn_divide_up(count, SIM_ITEMS),
                                         .items = SIM_ITEMS,
                                         .args = &args,
                                         .args_bytes = sizeof args,
                                         .table = carry,
                                         .table_bytes = sizeof carry});
    qn_hold_end(&job);
    QN_TRY(status);
    return quern_buffer_read(sim->scratch, 0, sampler->shots, count * sizeof *sampler->shots, NULL);
}

/* One batch. `shift` is added to each uniform number. */
static quern_status draw(const struct sampler *sampler, const double *units, double shift, size_t count,
                         uint64_t *outcomes) {
    const double total = sampler->ends[sampler->blocks - 1], deepest = nextafter(total, 0);
    for (size_t i = 0; i < count; i++) {
        const double depth = fmin(fmax(units[i] + shift, 0) * total, deepest);
        const size_t block = find_block(sampler, depth);
        outcomes[i] = block << sampler->block_bits;
        if (sampler->block_bits == 0)
            continue;
        const qn_complex within = depth - (block ? sampler->ends[block - 1] : 0);
        qn_complex stored = 0;
        qn_store_numbers(&stored, &within, 1, sampler->sim->real_bytes);
        sampler->shots[i].index = qn_sim_stored_bits(sampler->sim, outcomes[i]);
        memcpy(&sampler->shots[i].depth, &stored, sizeof sampler->shots[i].depth);
    }
    if (sampler->block_bits == 0)
        return QUERN_OK;
    QN_TRY(search_blocks(sampler, count));
    for (size_t i = 0; i < count; i++)
        outcomes[i] |= sampler->shots[i].index;
    return QUERN_OK;
}

/* Rounding can move a shot that falls near the edge of an amplitude, so the twin draws a little to each side.
 */
static quern_status check_with_twin(const struct sampler *twin, const double *units, size_t count,
                                    const uint64_t *outcomes) {
    uint64_t *bounds = malloc(2 * count * sizeof *bounds);
    if (!bounds)
        return qn_fail_host_memory();
    const double margin = qn_sim_tolerance(twin->sim);
    quern_status status = draw(twin, units, -margin, count, bounds);
    if (status == QUERN_OK)
        status = draw(twin, units, margin, count, bounds + count);
    for (size_t i = 0; i < count && status == QUERN_OK; i++)
        if (outcomes[i] < bounds[i] || outcomes[i] > bounds[count + i])
            status = qn_fail(QUERN_MISMATCH, "a shot gave %" PRIu64 ", and on %s %" PRIu64, outcomes[i],
                             twin->sim->context->facts.info.id, bounds[i]);
    free(bounds);
    return status;
}

quern_status qn_sampler_draw(const struct qn_sampler *sampler, const double *units, size_t count,
                             uint64_t *outcomes) {
    for (size_t done = 0; done < count; done += sampler->ours.batch) {
        const size_t batch = qn_min(sampler->ours.batch, count - done);
        QN_TRY(draw(&sampler->ours, units + done, 0, batch, outcomes + done));
        if (sampler->twins.sim)
            QN_TRY(check_with_twin(&sampler->twins, units + done, batch, outcomes + done));
    }
    return QUERN_OK;
}

static quern_status draw_all(const struct qn_sampler *sampler, size_t shots, uint64_t *outcomes,
                             double *units) {
    quern_sim *sim = sampler->ours.sim;
    QN_TRY(qn_require_weight(qn_sampler_weight(sampler)));
    for (size_t done = 0; done < shots;) {
        const size_t count = qn_min(sampler->ours.batch, shots - done);
        for (size_t i = 0; i < count; i++)
            units[i] = qn_random_unit(&sim->random);
        QN_TRY(qn_sampler_draw(sampler, units, count, outcomes + done));
        done += count;
        if (done < shots)
            QN_TRY(qn_progress(sim->context, "shots", (double)done / (double)shots));
    }
    return QUERN_OK;
}

static quern_status sample(quern_sim *sim, size_t shots, uint64_t *outcomes) {
    QN_REQUIRE(outcomes || shots == 0, "the array is NULL");
    QN_TRY(qn_sim_settle_for(sim, QN_REQUEST({"the number of shots", &shots, sizeof shots})));
    if (shots == 0)
        return QUERN_OK;
    if (sim->split)
        return qn_split_sample(sim, shots, outcomes);
    struct qn_sampler *sampler = NULL;
    double *units = malloc(qn_min(shots, batch_shots(sim)) * sizeof *units);
    quern_status status = units ? qn_sampler_create(sim, shots, &sampler) : qn_fail_host_memory();
    if (status == QUERN_OK)
        status = draw_all(sampler, shots, outcomes, units);
    qn_sampler_destroy(sampler);
    free(units);
    return status;
}

quern_status quern_sim_sample(quern_sim *sim, size_t shots, uint64_t *outcomes) {
    return QN_COLLECTIVE(sim, sample(sim, shots, outcomes));
}
