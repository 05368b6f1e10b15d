/* The host's side of sums over a launch, which kernels/sumcheck/totals.h describes. */
#ifndef QN_ALGEBRA_TOTALS_H
#define QN_ALGEBRA_TOTALS_H

#include "algebra/small_field.h"
#include "kernels/sumcheck/args.h"

/* The scratch memory for the counters of `count` totals. */
static inline uint64_t qn_totals_bytes(size_t count) {
    return count * TOTAL_COUNTERS * sizeof(uint32_t);
}

static inline quern_status qn_totals_clear(const struct qn_run *run, struct qn_span counters, size_t count) {
    return qn_run_fill(run, counters, 0, qn_totals_bytes(count));
}

/* Waits for the launches, and reads all the totals, an array of elements, in one transfer. */
quern_status qn_totals_read(const struct qn_run *run, const struct qn_small_field *field,
                            struct qn_span counters, size_t count, void *totals);

#endif
