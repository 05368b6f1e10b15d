/* The table of dialects. */
#include "workloads/fflonk/dialect.h"

#include "support/bits.h"
#include "support/error.h"

const struct qn_dialect qn_dialects[] = {
    /* A zkey holds values on a domain four times as large, and Fr has none over 2^28. */
    [QUERN_FFLONK_SNARKJS] = {.name = "snarkjs",
                              .generator = 5,
                              .cosets = {1, 2, 3},
                              .min_log_size = 3,
                              .max_log_size = 26,
                              .spare_rows = 2,
                              .blinded = true,
                              .t1_place = 1},
    [QUERN_FFLONK_ZKSYNC] = {.name = "ZKsync",
                             .generator = 7,
                             .cosets = {1, 5, 7},
                             .min_log_size = 1,
                             .max_log_size = 23,
                             .spare_rows = 1,
                             .public_is_added = true,
                             .sigma_is_next = true,
                             .zero_is_fixed = true,
                             .t1_place = 2},
};

quern_status qn_dialect_check(quern_fflonk_dialect dialect, unsigned log_size) {
    QN_REQUIRE((unsigned)dialect < QN_COUNT(qn_dialects), "fflonk has no dialect %u", (unsigned)dialect);
    const struct qn_dialect *row = &qn_dialects[dialect];
    QN_REQUIRE(log_size >= row->min_log_size && log_size <= row->max_log_size,
               "the %s dialect has domains of 2^%u to 2^%u rows, not 2^%u", row->name, row->min_log_size,
               row->max_log_size, log_size);
    return QUERN_OK;
}
