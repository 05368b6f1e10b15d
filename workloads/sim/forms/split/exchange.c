/* Swaps k global wires with k local ones, in place. A part is 2^k blocks, one for each value of the local
 * wires that leave. A holder keeps one block, and trades each other for its own with the holder that it is
 * numbered after, a parcel at a time. Parts have layouts of their own, so a kernel packs and unpacks each
 * parcel, in an order on which the two partners agree, unless it lies in that order already. */
#include "workloads/sim/forms/split/split.h"

struct trade {
    quern_sim *sim;
    unsigned count;       /* of wires each way */
    uint64_t holder_bits; /* of the wires that come */
    /* The part's wire that takes each of those bits, from the lowest. */
    uint8_t leaving[QUERN_SIM_MAX_QUBITS];
    unsigned block_bits;
    uint64_t parcel; /* amplitudes */
};

/* Numbers a part's amplitudes by block, and within a block so that what is close in either partner's memory
 * is close in the parcel. */
static struct sim_layout agree_order(const struct trade *trade, unsigned partner_rank) {
    const struct qn_split *split = trade->sim->split;
    const uint8_t *ours = qn_main_state(split->part)->layout.position,
                  *theirs = split->reports[partner_rank].layout.position;
    const uint64_t staying =
        qn_low_bits(split->part->qubits) & ~qn_map_bits(qn_low_bits(trade->count), trade->leaving);
    struct sim_layout order = {{0}};
    for (unsigned position = 0, next = 0; next < trade->block_bits; position++)
        for (uint64_t rest = staying; rest; rest &= rest - 1)
            if (qn_min(ours[qn_lowest(rest)], theirs[qn_lowest(rest)]) == position)
                order.bit[next++] = qn_bit(ours[qn_lowest(rest)]);
    for (unsigned k = 0; k < trade->count; k++)
        order.bit[trade->block_bits + k] = qn_bit(ours[trade->leaving[k]]);
    return order;
}

/* The parcel that starts at `first` as a slice of the state, if it lies there in order; or else no bytes. */
static quern_slice find_in_order(const struct trade *trade, const struct sim_layout *order, uint64_t first) {
    const quern_sim *part = trade->sim->split->part;
    const uint64_t amplitude_bytes = 2 * (uint64_t)part->real_bytes;
    bool in_order = qn_is_on_own_device(part);
    for (unsigned k = 0; k < qn_log2(trade->parcel); k++)
        in_order &= order->bit[k] == qn_bit(k);
    uint64_t start = 0;
    for (; first; first &= first - 1)
        start |= order->bit[qn_lowest(first)];
    return (quern_slice){qn_main_state(part)->amplitudes, start * amplitude_bytes,
                         in_order ? trade->parcel * amplitude_bytes : 0};
}

static quern_status trade_parcel(const struct trade *trade, const struct qn_state *part, unsigned round,
                                 uint64_t at) {
    quern_context *context = trade->sim->context;
    const struct qn_split *split = trade->sim->split;
    if (!part)
        return quern_team_exchange(context, 0, (quern_slice){0}, 0, (quern_slice){0});
    const uint64_t partner = split->holder ^ qn_deposit(round, trade->holder_bits),
                   first = qn_extract(partner, trade->holder_bits) << trade->block_bits | at,
                   bytes = trade->parcel * 2 * trade->sim->real_bytes;
    const unsigned rank = split->rank_of[partner];
    const struct sim_layout order = agree_order(trade, rank);
    const quern_slice out = {split->parcels, 0, bytes}, in = {split->parcels, split->parcel_bytes, bytes},
                      home = find_in_order(trade, &order, first);
    if (home.bytes)
        return quern_team_exchange(context, rank, home, rank, home);
    QN_TRY(qn_state_transfer(part, &order, (struct sim_transfer_args){first, trade->parcel, false}, out));
    QN_TRY(quern_team_exchange(context, rank, out, rank, in));
    return qn_state_transfer(part, &order, (struct sim_transfer_args){first, trade->parcel, true}, in);
}

/* Partners change fastest, as the blocks may share cache lines. A rank with no part only meets the others. */
static quern_status trade_blocks(struct qn_state *part, const void *request, void *unused) {
    (void)unused;
    const struct trade *trade = request;
    for (uint64_t at = 0; at < qn_bit(trade->block_bits); at += trade->parcel)
        for (unsigned round = 1; round < 1U << trade->count; round++)
            QN_TRY(trade_parcel(trade, part, round, at));
    return QUERN_OK;
}

/* Only the main state is traded; a cross-check takes the result on trust. */
static quern_status trade_as_holder(const struct trade *trade, quern_sim *part) {
    quern_buffer *parcels = qn_is_on_own_device(part) ? trade->sim->split->parcels : NULL;
    return qn_lose_unless(
        &part->lost,
        qn_state_work(qn_main_state(part),
                      (struct qn_state_work){trade_blocks, trade, .extra = parcels, .changes = true}));
}

/* The wires that come take the places in memory of those that left, and the part's wires are numbered anew.
 */
static void relabel(const struct trade *trade, uint64_t global) {
    struct qn_split *split = trade->sim->split;
    /* Each wire that will be local, as a wire of the part until now. */
    uint8_t was[QUERN_SIM_MAX_QUBITS] = {0};
    unsigned next = 0;
    for (uint64_t rest = qn_local_wires(trade->sim); rest; rest &= rest - 1)
        was[qn_lowest(rest)] = (uint8_t)next++;
    next = 0;
    for (uint64_t rest = trade->holder_bits; rest; rest &= rest - 1, next++) {
        uint8_t *wire = &split->wire_of_bit[qn_lowest(rest)];
        was[*wire] = trade->leaving[next];
        *wire = (uint8_t)qn_lowest(qn_deposit(qn_bit(trade->leaving[next]), ~split->global));
    }
    split->global = global;
    if (!split->part)
        return;
    const struct qn_layout before = qn_main_state(split->part)->layout;
    next = 0;
    for (uint64_t rest = qn_local_wires(trade->sim); rest; rest &= rest - 1)
        qn_main_state(split->part)->layout.position[next++] = before.position[was[qn_lowest(rest)]];
}

quern_status qn_split_exchange(quern_sim *sim, uint64_t global) {
    const struct qn_split *split = sim->split;
    struct trade trade = {.sim = sim};
    for (uint64_t rest = qn_extract(global, ~split->global); rest; rest &= rest - 1)
        trade.leaving[trade.count++] = (uint8_t)qn_lowest(rest);
    for (unsigned bit = 0; bit < qn_log2(split->holders); bit++)
        trade.holder_bits |= global >> split->wire_of_bit[bit] & 1 ? 0 : qn_bit(bit);
    trade.block_bits = qn_popcount(qn_local_wires(sim)) - trade.count;
    trade.parcel = qn_min(split->parcel_bytes / (2 * (uint64_t)sim->real_bytes), qn_bit(trade.block_bits));
    const bool moves = !split->blank && trade.count;
    if (moves)
        QN_TRY(split->part ? trade_as_holder(&trade, split->part) : trade_blocks(NULL, &trade, NULL));
    relabel(&trade, global);
    return moves && split->part ? qn_lose_unless(&split->part->lost, qn_adopt_main_state(split->part))
                                : QUERN_OK;
}
