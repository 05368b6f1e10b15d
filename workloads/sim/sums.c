/* Marginal probabilities: a kernel's partial sums, added up on the host. */
#include "workloads/sim/split/split.h"

#include <stdlib.h>
#include <string.h>

quern_status qn_sim_partial_sums(const quern_sim *sim, const struct qn_hold *job, struct qn_launch launch,
                                 size_t count, void **sums) {
    QN_TRY(qn_sim_launch(sim, job, sim->scratch, launch));
    *sums = malloc(count * sim->real_bytes);
    return *sums ? quern_buffer_read(sim->scratch, 0, *sums, count * sim->real_bytes, NULL)
                 : qn_fail_host_memory();
}

static unsigned log_scratch_reals(const quern_sim *sim) {
    return qn_log2(sim->scratch->bytes / sim->real_bytes);
}

/* The marginal over the first `count` qubits, of the amplitudes in which the others are the bits of `slice`.
 */
static quern_status read_slice(const quern_sim *sim, const struct qn_hold *job,
                               const struct qn_marginal *marginal, unsigned count, uint64_t slice,
                               double *values) {
    uint64_t outcome_bit[QUERN_SIM_MAX_QUBITS] = {0}, kept = 0, fixed = 0,
             free_bits = qn_low_bits(sim->stored);
    for (unsigned k = 0; k < marginal->count; k++) {
        const unsigned position = qn_sim_position(sim, marginal->qubits[k]);
        if (k < count) {
            outcome_bit[position] = qn_bit(k);
            kept |= qn_bit(position);
        } else {
            free_bits &= ~qn_bit(position);
            fixed |= (slice >> (k - count) & 1) << position;
        }
    }
    struct sim_weigh_args args = {.walk =
                                      qn_sim_walk(fixed, free_bits, kept, log_scratch_reals(sim) - count)};
    for (unsigned b = 0; b < SIM_ITEM_BITS; b++)
        args.kept |= qn_deposit(qn_bit(b), args.walk.item_bits) & kept ? qn_bit(b) : 0;

    /* A sum's number has the kept item bits and then the group's, which are higher positions. When the number
     * carries into bit k, the outcome changes by carry[k]. */
    uint64_t carry[QUERN_SIM_MAX_QUBITS + 1] = {0}, change = 0;
    unsigned bits = 0;
    for (uint64_t rest = kept | args.walk.group_bits; rest; rest &= rest - 1)
        carry[bits++] = change ^= outcome_bit[qn_lowest(rest)];

    void *sums = NULL;
    const quern_status status =
        qn_sim_partial_sums(sim, job,
                            (struct qn_launch){.kernel = QN_SIM_KERNEL(sim, weigh),
                                               .groups = (uint32_t)qn_bit(qn_popcount(args.walk.group_bits)),
                                               .items = SIM_ITEMS,
                                               .shared_bytes = SIM_ITEMS * sim->real_bytes,
                                               .args = &args,
                                               .args_bytes = sizeof args},
                            qn_bit(bits), &sums);
    memset(values, 0, sizeof *values << count);
    for (uint64_t i = 0, outcome = 0; i < qn_bit(bits) && status == QUERN_OK; i++) {
        values[outcome] += qn_sim_real(sim, sums, i);
        outcome ^= carry[qn_lowest(i + 1)];
    }
    free(sums);
    return status;
}

quern_status qn_read_marginal(quern_sim *sim, const struct qn_hold *job, const void *request,
                              double *values) {
    const struct qn_marginal *marginal = request;
    const unsigned count = (unsigned)qn_min(marginal->count, log_scratch_reals(sim));
    for (uint64_t slice = 0; slice < qn_bit(marginal->count - count); slice++)
        QN_TRY(read_slice(sim, job, marginal, count, slice, values + (slice << count)));
    return QUERN_OK;
}

static quern_status marginal_of(quern_sim *sim, const unsigned *qubits, unsigned count,
                                double *probabilities) {
    uint64_t mask = 0;
    QN_TRY(qn_sim_mask_of(sim, qubits, count, &mask));
    QN_REQUIRE(probabilities, "the array is NULL");
    if (sim->split)
        return qn_split_marginal(sim, qubits, count, probabilities);
    return qn_sim_observe(sim, "probability", qn_read_marginal, &(struct qn_marginal){qubits, count},
                          probabilities, qn_bit(count));
}

quern_status quern_sim_marginal(quern_sim *sim, const unsigned *qubits, unsigned count,
                                double *probabilities) {
    return QN_COLLECTIVE(sim, marginal_of(sim, qubits, count, probabilities));
}
