/* Stacked reductions of seeded traces. The words of the traces, and then of the point, are those of
 * splitmix64 modulo p. */
#ifndef QN_TESTS_STACKED_JOBS_H
#define QN_TESTS_STACKED_JOBS_H

#include "quern/stacked.h"

enum { CASE_TRACES = 12, CASE_COMMITMENTS = 3, CASE_VARIABLES = 1 + QUERN_STACKED_MAX_LOG_HEIGHT };

struct stacked_case {
    unsigned l_skip, n_stack;
    struct stacked_shape {
        uint32_t log_height, width;
        bool rotated;
        unsigned commitment;
    } shapes[CASE_TRACES]; /* up to the last one with columns */
    uint64_t seed;

    /* From open_stacked_case. Each trace has a buffer of its own. */
    quern_stacked_job job;
    quern_stacked_commitment commitments[CASE_COMMITMENTS];
    quern_stacked_trace traces[CASE_TRACES];
    uint32_t *words[CASE_TRACES];
    quern_babybear4 r[CASE_VARIABLES], u[CASE_VARIABLES], *claims, *proof;
    quern_stacked_sizes sizes;
};

/* The case is closed whatever happens. */
quern_status open_stacked_case(struct stacked_case *it, quern_context *context);
void close_stacked_case(struct stacked_case *it);

/* Finds the proof and the claims, and verifies them. The digests are what a new sponge samples after each. */
quern_status prove_stacked_case(struct stacked_case *it, quern_context *context, quern_babybear4 digests[2]);

/* Opens, proves and closes. */
quern_status run_stacked_case(struct stacked_case *it, quern_context *context, quern_babybear4 digests[2]);

#endif
