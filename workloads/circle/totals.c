/* Reads sums over a launch. */
#include "workloads/circle/totals.h"

#include <stdlib.h>

quern_status qn_totals_read(const struct qn_run *run, struct qn_span counters, size_t count,
                            quern_qm31 *totals) {
    uint32_t *words = malloc(qn_totals_bytes(count + 1));
    if (!words)
        return qn_fail_host_memory();
    const quern_status status = qn_run_download(run, words, counters, qn_totals_bytes(count));
    for (size_t k = 0; k < count && status == QUERN_OK; k++)
        totals[k] = qm31_to_api(total_value(words + k * TOTAL_COUNTERS));
    free(words);
    return status;
}
