/* A simulator whose state is split over a team.
 *
 * The simulator that the user sees checks, fuses and queues gates, and has no state. A few of its wires are
 * global: their values number the ranks that hold the state, the holders. Each holder has an ordinary
 * simulator, its part, whose wires are the other wires in order. So a part has its own layout, passes,
 * fallbacks and twin, and what ranks must do together they decide only from what they have all gathered.
 *
 * All functions here are collective unless they say otherwise, and are called within QN_COLLECTIVE. */
#ifndef QN_SIM_SPLIT_H
#define QN_SIM_SPLIT_H

#include "workloads/sim/split/given.h"
#include "workloads/sim/state.h"

enum { QN_LEAST_PART_QUBITS = 14 }; /* below this, a part's buffers would add over a quarter to it */

/* What each rank tells the others before they act. */
struct qn_split_report {
    struct qn_fingerprint entries, written;
    uint64_t head, count, number_count;
    struct qn_random random;
    quern_sim_stats stats;
    struct qn_layout layout;
};

struct qn_split {
    unsigned holders;
    unsigned *rank_of; /* each holder */
    unsigned holder;   /* this rank's number among them, if it has a part */
    quern_sim *part;
    uint64_t parcel_bytes;
    quern_buffer *parcels; /* one on its way out, and one on its way in */
    uint64_t global;
    uint8_t wire_of_bit[QUERN_SIM_MAX_QUBITS]; /* of a holder's number */
    uint64_t gates_run;                        /* stats.gates at the last run */
    struct qn_given given;
    struct qn_split_report *reports; /* by rank */
    double *addends;                 /* QN_ADDED_AT_ONCE for each rank */
};

enum { QN_ADDED_AT_ONCE = 4096 };

static inline uint64_t qn_local_wires(const quern_sim *sim) {
    return qn_low_bits(sim->qubits) & ~sim->split->global;
}

/* The global wires that are 1 in a holder's part. */
static inline uint64_t qn_ones_of(const struct qn_split *split, unsigned holder) {
    return qn_map_bits(holder, split->wire_of_bit);
}

/* holders.c. The last three are not collective. */

/* Gives a new simulator without a state its split. */
quern_status qn_split_create(quern_sim *sim);
void qn_split_destroy(struct qn_split *split);
void qn_split_restart(quern_sim *sim);
quern_status qn_split_copy(quern_sim *to, const quern_sim *from);

/* gates.c */

/* Runs all queued gates, once the ranks are known to agree on them and on the call that they are making. */
quern_status qn_split_settle_for(quern_sim *sim, const struct qn_request *request);
/* The same for a call without arguments, or a later step of one. */
quern_status qn_split_settle(quern_sim *sim);
quern_status qn_split_flush(quern_sim *sim);

/* Makes these wires local, in a settled simulator. They are no more than a part has. */
quern_status qn_split_localize(quern_sim *sim, uint64_t wires);

quern_status qn_split_apply_wide(quern_sim *sim, uint64_t wires, struct qn_condition condition,
                                 const qn_complex *entries, bool diagonal);

/* exchange.c */

/* Makes other wires the global ones. The parts are settled, and the reports fresh. */
quern_status qn_split_exchange(quern_sim *sim, uint64_t global);

/* results.c: the public calls of these names, with checked arguments. */

/* `parts` is 2 for amplitudes and 1 for probabilities. */
quern_status qn_split_read(quern_sim *sim, struct qn_range range, unsigned parts, double *values);
quern_status qn_split_write(quern_sim *sim, struct qn_range range, const quern_complex *amplitudes);
quern_status qn_split_amplitudes(quern_sim *sim, const uint64_t *indices, size_t count,
                                 quern_complex *amplitudes);
quern_status qn_split_marginal(quern_sim *sim, const unsigned *qubits, unsigned count, double *probabilities);

/* Not collective. Numbers the part's qubits in the order of the user's, and gives those as a mask. A part's
 * amplitudes are then in the user's order too. */
uint64_t qn_split_label(quern_sim *sim);

/* Not collective. The global qubits that are 1 in a holder's part. */
uint64_t qn_qubit_ones_of(const quern_sim *sim, unsigned holder);

/* Replaces each value with its sum over the holders, which is the same to the last bit on every rank. */
quern_status qn_split_add_up(quern_sim *sim, double *values, size_t count);

/* sample.c and expect.c: on a settled simulator. */

quern_status qn_split_sample(quern_sim *sim, size_t shots, uint64_t *outcomes);
quern_status qn_split_expectation(quern_sim *sim, const struct qn_strings *strings, double *values);

#endif
