/* What the calls of quern/circle/mle.h share. */
#ifndef QN_CIRCLE_MLE_H
#define QN_CIRCLE_MLE_H

#include "quern/circle/mle.h"
#include "runtime/work.h"
#include "workloads/circle/scalar.h"

#include "kernels/circle/mle_args.h"

/* The request of an operation: one kernel, whose buffers are the first four operands. */
struct qn_mle_request {
    const struct qn_kernel *kernel;
    mle_args args;
};

/* Completes `args`, whose per_group is the least that it may be, and gives a launch with them. */
struct qn_launch qn_mle_launch(const struct qn_run *run, const struct qn_kernel *kernel, mle_args *args);

/* An operation's `run`, for a request that needs only its launch. */
quern_status qn_mle_run(const struct qn_run *run);

/* How many elements a polynomial has: refused unless a power of two, and at least `least`. */
quern_status qn_mle_count(const char *name, quern_slice values, unsigned element_bytes, unsigned least,
                          uint64_t *count);

/* Refuses a slice of another size. */
quern_status qn_mle_check_bytes(const char *name, quern_slice slice, uint64_t bytes);

qn_test qn_mle_known_answers;

#endif
