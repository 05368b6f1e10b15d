/* Reads sums over a launch. */
#include "algebra/sumcheck/totals.h"

#include <stdlib.h>

quern_status qn_totals_read(const struct qn_run *run, const struct qn_small_field *field,
                            struct qn_span counters, size_t count, void *totals) {
    uint32_t *words = malloc(qn_totals_bytes(count + 1));
    if (!words)
        return qn_fail_host_memory();
    const quern_status status = qn_run_download(run, words, counters, qn_totals_bytes(count));
    for (size_t i = 0; i < 4 * count && status == QUERN_OK; i++)
        ((u32 *)totals)[i] = (u32)(TOTAL_COORDINATE(words + i / 4 * TOTAL_COUNTERS, i % 4) % field->p);
    free(words);
    return status;
}
