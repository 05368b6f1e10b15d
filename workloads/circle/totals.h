/* The host's side of sums over a launch, which kernels/circle/totals.h describes. */
#ifndef QN_CIRCLE_TOTALS_H
#define QN_CIRCLE_TOTALS_H

#include "runtime/work.h"
#include "workloads/circle/scalar.h"

#include "kernels/circle/totals.h"

/* The scratch memory for the counters of `count` totals. */
static inline uint64_t qn_totals_bytes(size_t count) {
    return count * TOTAL_COUNTERS * sizeof(uint32_t);
}

static inline quern_status qn_totals_clear(const struct qn_run *run, struct qn_span counters, size_t count) {
    return qn_run_fill(run, counters, 0, qn_totals_bytes(count));
}

/* Waits for the launches, and reads all the totals in one transfer. */
quern_status qn_totals_read(const struct qn_run *run, struct qn_span counters, size_t count,
                            quern_qm31 *totals);

#endif
