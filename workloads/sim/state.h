/* The simulator's insides, shared by its files.
 *
 * Three numberings meet here. The user names qubits. Swaps only relabel, so queued gates name wires. Passes
 * move wires about in the index of the stored state, so kernels name positions. */
#ifndef QN_SIM_STATE_H
#define QN_SIM_STATE_H

#include "kernels/sim/args.h"
#include "modules/sim_f32.h"
#include "modules/sim_f64.h"
#include "runtime/memory.h"
#include "support/bits.h"
#include "support/random.h"
#include "workloads/sim/fuse.h"
#include "workloads/sim/schedule.h"
#include "workloads/sim/split/given.h"

struct quern_sim {
    quern_context *context; /* the user's */
    quern_context *home;    /* of the buffers: the same, unless its device lacks the precision */
    unsigned qubits;
    unsigned stored; /* qubits, with idle ones up to QN_LEAST_QUBITS */
    unsigned real_bytes;
    quern_buffer *state;
    quern_buffer *scratch; /* carries sums, amplitudes and matrices to and from kernels */
    quern_buffer *job_buffers[3];
    uint8_t wire[QUERN_SIM_MAX_QUBITS];
    struct qn_layout layout;
    bool blank;           /* the buffer has yet to be set to |0...0> */
    bool starts_empty;    /* or rather to zeros, as a part of that state */
    bool lost;            /* a pass failed */
    bool exposed;         /* the caller has its address, and may have written there */
    bool reported;        /* that it runs away from the device */
    bool eager_to_stream; /* whatever the cost model says; for tests */
    struct qn_random random;
    quern_sim_stats stats;
    quern_sim *twin;                   /* on the cross-checking device */
    uint64_t passes_checked;           /* against the twin */
    struct qn_split *split;            /* instead of a state and a twin, if it is shared: see split/split.h */
    double progress_from, progress_to; /* what running the queue does to the stage "gates" */
    struct qn_fuser fuser;
    struct qn_program program;
};

/* The kernel of the simulator's precision. */
#define QN_SIM_KERNEL(sim, name)                                                                             \
    ((sim)->real_bytes == 8 ? &qn_kernel_sim_f64_##name : &qn_kernel_sim_f32_##name)

static inline unsigned qn_sim_position(const quern_sim *sim, unsigned qubit) {
    return sim->layout.position[sim->wire[qubit]];
}

/* A mask of qubits, or an amplitude's index, in the stored state. */
static inline uint64_t qn_sim_stored_bits(const quern_sim *sim, uint64_t qubits) {
    return qn_map_bits(qn_map_bits(qubits, sim->wire), sim->layout.position);
}

/* state.c */

/* Evaluates a call, which on a shared simulator is a job of the team: it may fail anywhere on any rank, and
 * gives all of them one status. */
#define QN_COLLECTIVE(sim, call) (qn_sim_begin_job(sim), qn_sim_end_job(sim, call))
void qn_sim_begin_job(const quern_sim *sim);
quern_status qn_sim_end_job(const quern_sim *sim, quern_status status);

/* For the steps of a call that each rank takes alone: a failure goes to meet the other ranks. */
static inline quern_status qn_sim_share_failure(const quern_sim *sim, quern_status status) {
    if (status == QUERN_OK)
        return QUERN_OK;
    const quern_status shared = QN_COLLECTIVE(sim, status);
    return shared == QUERN_OK ? status : shared;
}

/* Another simulator of the same kind; or NULL, if it would take over half of a device's free memory. */
quern_status qn_sim_create_spare(const quern_sim *sim, quern_sim **spare);

/* Refuses a simulator that is NULL or has lost its state. */
quern_status qn_sim_usable(const quern_sim *sim);

/* Checks a list of qubits, and gives it as a mask. */
quern_status qn_sim_mask_of(const quern_sim *sim, const unsigned *qubits, unsigned count, uint64_t *mask);

/* Starts a job on the state, the scratch and `extra`, which may be NULL. */
quern_status qn_sim_begin(quern_sim *sim, quern_buffer *extra, struct qn_hold *job);

/* Reports that a job is running on the CPU, if it is and that is news. */
void qn_sim_note_host(quern_sim *sim, const struct qn_hold *job);

/* Marks the state lost if work that changes it gave this status. */
quern_status qn_sim_lose_unless(quern_sim *sim, quern_status status);

/* Launches a kernel on the state and one more buffer, from the offset in launch.buffers[1]. */
quern_status qn_sim_launch(const quern_sim *sim, const struct qn_hold *job, const quern_buffer *second,
                           struct qn_launch launch);

/* Visits the indices that are `fixed` outside the bits `free`. The groups take the bits `grouped` that items
 * do not, and up to `most_shared` others, to fill the device. */
struct sim_walk qn_sim_walk(uint64_t fixed, uint64_t free, uint64_t grouped, unsigned most_shared);

/* run.c */

/* Starts all queued gates, on this simulator alone. */
quern_status qn_sim_run(quern_sim *sim);

/* The same with its twin, after which the two states are compared. */
quern_status qn_sim_settle(quern_sim *sim);

/* The same, after the ranks of a shared simulator have compared the call that they are making. */
quern_status qn_sim_settle_for(quern_sim *sim, const struct qn_request *request);

/* wide.c */

/* Applies a matrix, or a diagonal, whose index bits are `wires` from the lowest, after the queued gates. */
quern_status qn_sim_apply_wide(quern_sim *sim, uint64_t wires, struct qn_condition condition,
                               const qn_complex *entries, bool diagonal);

/* Copies a matrix or diagonal so that its index bits, of which bit k has the rank keys[k], are in rising
 * order. */
void qn_sort_targets(qn_complex *to, const qn_complex *from, const uint8_t *keys, unsigned count,
                     bool diagonal);

/* verify.c */

/* Gives `count` doubles from a settled simulator. */
typedef quern_status qn_reader(quern_sim *sim, const struct qn_hold *job, const void *request,
                               double *values);

/* Runs a reader on one settled simulator. */
quern_status qn_sim_read_with(quern_sim *sim, qn_reader *reader, const void *request, double *values);

/* Settles and reads, and compares with the twin. `what` names a value in a message. */
quern_status qn_sim_observe(quern_sim *sim, const char *what, qn_reader *reader, const void *request,
                            double *values, size_t count);

quern_status qn_sim_compare_with_twin(quern_sim *sim);

/* Overwrites the state of the twin, if there is one. Both have run the same gates. */
quern_status qn_sim_copy_to_twin(quern_sim *sim);

/* How far, for its norm, a result may be from the twin's. */
double qn_sim_tolerance(const quern_sim *sim);

/* known_answer.c */

/* The known-answer test of a precision, unless the context has passed it. */
quern_status qn_sim_trust(quern_context *context, unsigned real_bytes);

/* access.c, sums.c and expect.c */

struct qn_range {
    uint64_t first;
    size_t count;
};
qn_reader qn_read_range; /* of a qn_range: two doubles for each amplitude */

/* On one settled simulator. */
quern_status qn_sim_write_range(quern_sim *sim, struct qn_range range, const quern_complex *amplitudes);

/* Between a slice and a range of the state, whose amplitudes `layout` numbers. */
quern_status qn_sim_transfer(const quern_sim *sim, const struct qn_hold *job, const struct sim_layout *layout,
                             struct sim_transfer_args args, quern_slice slice);

/* Launches a kernel that leaves `count` sums in the scratch, and gives them in memory to be freed. */
quern_status qn_sim_partial_sums(const quern_sim *sim, const struct qn_hold *job, struct qn_launch launch,
                                 size_t count, void **sums);

struct qn_numbered_string {
    quern_pauli string;
    size_t number;
};

struct qn_strings {
    const struct qn_numbered_string *sorted; /* by x */
    size_t count;
};

struct qn_marginal {
    const unsigned *qubits;
    unsigned count;
};
qn_reader qn_read_marginal; /* of a qn_marginal */

/* The `index`th number of an array in the simulator's precision. */
static inline double qn_sim_real(const quern_sim *sim, const void *reals, size_t index) {
    return sim->real_bytes == sizeof(double) ? ((const double *)reals)[index] : ((const float *)reals)[index];
}

#endif
