/* Amplitudes and probabilities of a split state. None of these needs an exchange. */
#include "workloads/sim/forms/split/split.h"

#include "support/host.h"

#include <string.h>

static uint64_t qubits_on(const quern_sim *sim, uint64_t wires) {
    uint64_t qubits = 0;
    for (unsigned q = 0; q < sim->qubits; q++)
        qubits |= (wires >> sim->wire[q] & 1) << q;
    return qubits;
}

uint64_t qn_split_label(quern_sim *sim) {
    const uint64_t wires = qn_local_wires(sim), qubits = qubits_on(sim, wires);
    quern_sim *part = sim->split->part;
    if (!part)
        return qubits;
    unsigned next = 0;
    for (uint64_t rest = qubits; rest; rest &= rest - 1)
        part->wire[next++] = (uint8_t)qn_popcount(wires & qn_low_bits(sim->wire[qn_lowest(rest)]));
    part->placement.absent = qn_low_bits(sim->qubits) ^ qubits;
    part->placement.ones = qubits_on(sim, qn_ones_of(sim->split, sim->split->holder));
    return qubits;
}

quern_status qn_split_add_up(quern_sim *sim, double *values, size_t count) {
    const struct qn_split *split = sim->split;
    for (size_t done = 0; done < count; done += QN_ADDED_AT_ONCE) {
        const size_t batch = qn_min(QN_ADDED_AT_ONCE, count - done);
        QN_TRY(quern_team_gather(sim->context, split->addends, values + done, batch * sizeof *values));
        memset(values + done, 0, batch * sizeof *values);
        for (unsigned holder = 0; holder < split->holders; holder++)
            for (size_t i = 0; i < batch; i++)
                values[done + i] += split->addends[split->rank_of[holder] * batch + i];
    }
    return QUERN_OK;
}

/* The amplitudes of a range that one holder has: a range of its part. */
struct piece {
    uint64_t local, ones; /* the user's qubits */
    uint64_t first, end;  /* as the part numbers them */
};

static uint64_t count_below(const struct piece *piece, uint64_t index) {
    uint64_t count = 0;
    for (uint64_t step = qn_bit(qn_popcount(piece->local)); step; step /= 2)
        if (count + step <= qn_bit(qn_popcount(piece->local)) &&
            (qn_deposit(count + step - 1, piece->local) | piece->ones) < index)
            count += step;
    return count;
}

static struct piece piece_of(const quern_sim *sim, uint64_t local, unsigned holder, struct qn_range range) {
    struct piece piece = {.local = local, .ones = qubits_on(sim, qn_ones_of(sim->split, holder))};
    piece.first = count_below(&piece, range.first);
    piece.end = count_below(&piece, range.first + range.count);
    return piece;
}

/* The user's index of the part's next amplitude. */
static uint64_t next_index(const struct piece *piece, uint64_t index) {
    return (((index | ~piece->local) + 1) & piece->local) | piece->ones;
}

/* The holder reads a range of its part, and tells the others. An amplitude gives `parts` values. */
static quern_status read_from(quern_sim *sim, unsigned holder, struct qn_reading reading,
                              struct qn_range range, size_t parts, double *values) {
    reading.request = &range;
    reading.count = range.count * parts;
    QN_TRY(holder == sim->split->holder ? qn_observe(sim->split->part, reading, values) : QUERN_OK);
    return quern_team_broadcast(sim->context, sim->split->rank_of[holder], values,
                                reading.count * sizeof *values);
}

/* A piece lies among the user's amplitudes in runs, which the lowest global qubit ends. Long runs go straight
 * to their places, and short ones by way of the batch. */
static quern_status read_pieces(quern_sim *sim, struct qn_reading reading, double *values) {
    const struct qn_range range = *(const struct qn_range *)reading.request;
    const size_t parts = reading.count / range.count;
    const uint64_t local = qn_split_label(sim), run = qn_bit(qn_lowest(~local));
    double *batch = sim->split->batch;
    qn_host_expect_writes(sim->context->threads, values, reading.count * sizeof *values);
    for (unsigned holder = 0; holder < sim->split->holders; holder++) {
        const struct piece piece = piece_of(sim, local, holder, range);
        const uint64_t most = qn_max(run, QN_BATCH);
        for (uint64_t at = piece.first, count; at < piece.end; at += count) {
            uint64_t index = qn_deposit(at, local) | piece.ones;
            count = qn_min(most - at % most, piece.end - at);
            QN_TRY(read_from(sim, holder, reading, (struct qn_range){at, count}, parts,
                             run == most ? values + (index - range.first) * parts : batch));
            for (size_t i = 0; run < most && i < count; i++, index = next_index(&piece, index))
                for (size_t k = 0; k < parts; k++)
                    values[(index - range.first) * parts + k] = batch[i * parts + k];
        }
    }
    return QUERN_OK;
}

static quern_status write_piece(quern_sim *sim, struct qn_range range, const quern_complex *amplitudes) {
    quern_complex *batch = sim->split->batch;
    const struct piece piece = piece_of(sim, qn_split_label(sim), sim->split->holder, range);
    uint64_t index = qn_deposit(piece.first, piece.local) | piece.ones;
    for (uint64_t at = piece.first; at < piece.end; at += QN_BATCH) {
        const size_t count = qn_min(QN_BATCH, piece.end - at);
        for (size_t i = 0; i < count; i++, index = next_index(&piece, index))
            batch[i] = amplitudes[index - range.first];
        QN_TRY(qn_local_form.write(sim->split->part, &(struct qn_writing){{at, count}, batch}));
    }
    return QUERN_OK;
}

quern_status qn_split_write(quern_sim *sim, const struct qn_writing *writing) {
    quern_sim *part = sim->split->part;
    /* Either all parts are written, or one is lost. */
    QN_TRY(quern_team_agree(sim->context, QUERN_OK));
    sim->split->blank = false;
    return part ? qn_lose_unless(&part->lost, write_piece(sim, writing->range, writing->amplitudes))
                : QUERN_OK;
}

/* Picked amplitudes and marginals are sums over the parts; other readings need more than that. */
quern_status qn_split_observe(quern_sim *sim, struct qn_reading reading, double *values) {
    if (reading.task == qn_read_range || reading.task == qn_read_probabilities)
        return read_pieces(sim, reading, values);
    if (reading.task == qn_read_expectations)
        return qn_split_expectation(sim, reading, values);
    qn_split_label(sim);
    QN_TRY(sim->split->part ? qn_observe(sim->split->part, reading, values) : QUERN_OK);
    return qn_split_add_up(sim, values, reading.count);
}
