/* A proving key on its device, as the prover's files see it. */
#ifndef QN_FFLONK_KEY_H
#define QN_FFLONK_KEY_H

#include "algebra/bn254/scalar.h"

#include "algebra/bn254/vector.h"
#include "algebra/poly/bounds.h"
#include "kernels/fflonk/args.h"
#include "quern/fflonk/prover.h"
#include "runtime/job.h"
#include "workloads/fflonk/dialect.h"

enum {
    QN_SELECTORS = 5,
    QN_KEY_POLYNOMIALS = 8,
    QN_POWERS_PER_ROW = 9,
    QN_DOMAINS = 4, /* the rows, in natural order; then three cosets, in reversed order */
};

struct quern_fflonk_key {
    struct qn_job *job;
    quern_context *context;
    const struct qn_dialect *dialect;
    quern_fflonk_vkey vkey;
    uint64_t n;
    uint32_t rows, privates, additions;
    quern_fr omega;
    quern_ntt_domain *domain;
    /* In a team, the ranks' speeds, which it owns. All but the proving rank hold only a share of the powers.
     */
    const double *rates;
    unsigned proving_rank;
    /* These four kinds may wait in host memory. */
    quern_buffer *powers;
    quern_buffer *polynomials[QN_KEY_POLYNOMIALS];
    quern_buffer *wires;         /* three lists of variables, qn_wire_pitch apart */
    quern_buffer *addition_list; /* the additions, and then their order */
    addition_args *addition_steps;
    size_t addition_step_count;
    /* With memory to spare, values are kept once they are made, and parts are combined in one pass. */
    bool roomy;
    quern_buffer *values[QN_DOMAINS][QN_KEY_POLYNOMIALS];
    bool has_proved;
    quern_buffer *c2_bases; /* see bases.c */
};

/* What the parts of the key pass through, if they wait in host memory. */
static inline struct qn_feed *qn_key_feed(const quern_fflonk_key *key) {
    return qn_job_site(key->job)->feeds;
}

/* The 32-bit words from the start of one wire's variables to that of the next. */
static inline uint64_t qn_wire_pitch(const quern_fflonk_key *key) {
    return qn_packed_offset(key->rows * sizeof(uint32_t)) / sizeof(uint32_t);
}

/* Where the order starts in addition_list. */
static inline uint64_t qn_addition_order_offset(const quern_fflonk_key *key) {
    return qn_packed_offset(key->additions * sizeof(addition));
}

/* Creates a buffer of `count` scalars. */
static inline quern_status qn_vector_create(const quern_fflonk_key *key, uint64_t count,
                                            quern_buffer **buffer) {
    return quern_buffer_create(key->context, count * sizeof(quern_fr), buffer);
}

/* Destroys a buffer early, so that a later clean-up passes over it. */
static inline void qn_vector_drop(quern_buffer **buffer) {
    quern_buffer_destroy(*buffer);
    *buffer = NULL;
}

/* commit.c: fills in the key of a rank that only helps with the commitments. */
quern_status qn_load_share_of_powers(quern_fflonk_key *key, const void *powers);

/* additions.c: checks the circuit's additions, and fills addition_list and addition_steps. */
quern_status qn_additions_plan(quern_fflonk_key *key, const quern_fflonk_circuit *circuit);

/* Computes the variables that the additions define. */
quern_status qn_additions_run(const quern_fflonk_key *key, quern_slice variables);

/* permutation.c: the cell that each cell names, in a new buffer of words. */
quern_status qn_permutation_create(const quern_fflonk_key *key, quern_buffer **cells);

/* The values of sigma k on the rows. */
quern_status qn_permutation_label(const quern_fflonk_key *key, quern_slice sigma, unsigned k,
                                  quern_slice cells, quern_slice points);

/* rows.c: a kernel of kernels/fflonk/rows.c, which writes `output` and reads `count` inputs. Unless
 * args.count is set, it is the output's length. */
quern_status qn_rows_run(const quern_kernel *kernel, row_args args, enum qn_access access, quern_slice output,
                         const quern_slice *inputs, unsigned count);

#endif
