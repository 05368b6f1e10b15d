/* The host's side of sums over a launch, which kernels/sumcheck/totals.h describes. */
#ifndef QN_ALGEBRA_TOTALS_H
#define QN_ALGEBRA_TOTALS_H

#include "algebra/small_field.h"
#include "kernels/sumcheck/args.h"

#include <stdlib.h>

/* The scratch memory for the counters of `count` totals. */
static inline uint64_t qn_totals_bytes(size_t count) {
    return count * TOTAL_COUNTERS * sizeof(uint32_t);
}

static inline quern_status qn_totals_clear(const struct qn_run *run, struct qn_span counters, size_t count) {
    return qn_run_fill(run, counters, 0, qn_totals_bytes(count));
}

/* Waits for the launches, and reads all the totals, an array of elements, in one transfer. `upper` is
 * TOTAL_HALVES or TOTAL_CARRIES, by how the kernel added. */
static inline quern_status qn_totals_read(const struct qn_run *run, const struct qn_small_field *field,
                                          struct qn_span counters, unsigned upper, size_t count,
                                          void *totals) {
    uint32_t *words = malloc(qn_totals_bytes(count + 1));
    QN_ALLOCATED(words);
    const quern_status status = qn_run_download(run, words, counters, qn_totals_bytes(count));
    for (size_t i = 0; i < 4 * count && status == QUERN_OK; i++)
        ((u32 *)totals)[i] = (u32)(TOTAL_COORDINATE(words + i / 4 * TOTAL_COUNTERS, i % 4, upper) % field->p);
    free(words);
    return status;
}

#endif
