/* A commitment, as the rest of the prover sees it. */
#ifndef QN_OPENVM_COMMIT_H
#define QN_OPENVM_COMMIT_H

#include "workloads/openvm/commit/code.h"
#include "workloads/openvm/commit/stack.h"

/* It keeps no codewords: they are larger than the traces, and the few rows that are opened cost little. */
struct quern_openvm_commitment {
    quern_openvm_commitment_info info;
    quern_context *context;
    quern_openvm_params params;
    struct qn_stack stack;
    quern_buffer *tree;
    quern_stacked_trace traces[]; /* the info's */
};

/* The code of a commitment with so many stacked columns. */
static inline struct qn_code qn_commit_code(const quern_openvm_params *params, size_t width) {
    const unsigned log_message = params->l_skip + params->n_stack;
    return (struct qn_code){log_message, log_message + params->log_blowup, params->k_whir, width};
}

/* Refuses what is NULL, of another context, or made with parameters that give another commitment. */
quern_status qn_check_commitment(const quern_context *context, const quern_openvm_params *params,
                                 const quern_openvm_commitment *commitment);

/* Device memory, for parameters that have been checked, and so many traces in `width` stacked columns. On
 * OpenCL, traces that lie in several buffers need a copy as well. */
uint64_t qn_commit_need(const quern_openvm_params *params, size_t width, size_t traces); /* with its tree */
uint64_t qn_commit_tree_need(const quern_openvm_params *params); /* what a commitment keeps */
uint64_t qn_commit_opening_need(const quern_openvm_params *params, size_t width, size_t traces);

/* Gives each query's rows and path. It encodes the columns again, a few at a time and only as far as those
 * rows need. */
quern_status qn_commit_open(const quern_openvm_commitment *commitment, struct qn_queries queries,
                            uint32_t *openings);

/* One test serves commitments and WHIR. */
qn_test qn_whir_known_answers;

#endif
