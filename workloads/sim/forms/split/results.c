/* Amplitudes and probabilities of a split state. None of these needs an exchange. */
#include "workloads/sim/forms/split/split.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH = 1 << 18 }; /* amplitudes */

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

static quern_status read_pieces(quern_sim *sim, struct qn_range range, unsigned parts, double *values,
                                double *batch) {
    const struct qn_split *split = sim->split;
    const uint64_t local = qn_split_label(sim);
    for (unsigned holder = 0; holder < split->holders; holder++) {
        const struct piece piece = piece_of(sim, local, holder, range);
        uint64_t index = qn_deposit(piece.first, local) | piece.ones;
        for (uint64_t at = piece.first; at < piece.end; at += BATCH) {
            const size_t count = qn_min(BATCH, piece.end - at);
            if (holder == split->holder)
                QN_TRY(qn_local_form.read(split->part, (struct qn_range){at, count}, parts, batch));
            QN_TRY(quern_team_broadcast(sim->context, split->rank_of[holder], batch,
                                        count * parts * sizeof *batch));
            for (size_t i = 0; i < count; i++, index = next_index(&piece, index))
                for (unsigned k = 0; k < parts; k++)
                    values[(index - range.first) * parts + k] = batch[i * parts + k];
        }
    }
    return QUERN_OK;
}

quern_status qn_split_read(quern_sim *sim, struct qn_range range, unsigned parts, double *values) {
    double *batch = calloc(qn_min(BATCH, range.count), parts * sizeof *batch);
    const quern_status status = batch ? read_pieces(sim, range, parts, values, batch) : qn_fail_host_memory();
    free(batch);
    return status;
}

static quern_status write_piece(quern_sim *sim, struct qn_range range, const quern_complex *amplitudes,
                                quern_complex *batch) {
    const struct piece piece = piece_of(sim, qn_split_label(sim), sim->split->holder, range);
    uint64_t index = qn_deposit(piece.first, piece.local) | piece.ones;
    for (uint64_t at = piece.first; at < piece.end; at += BATCH) {
        const size_t count = qn_min(BATCH, piece.end - at);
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
    if (!part)
        return QUERN_OK;
    quern_complex *batch = malloc(qn_min(BATCH, writing->range.count) * sizeof *batch);
    const quern_status status =
        batch ? write_piece(sim, writing->range, writing->amplitudes, batch) : qn_fail_host_memory();
    free(batch);
    return qn_sim_lose_unless(part, status);
}

quern_status qn_split_observe(quern_sim *sim, struct qn_reading reading, double *values) {
    qn_split_label(sim);
    QN_TRY(sim->split->part ? qn_observe(sim->split->part, reading, values) : QUERN_OK);
    return qn_split_add_up(sim, values, reading.count);
}
