/* Bit reversal of columns, in place. */
#include "algebra/lane_work.h"
#include "kernels/circle/fft_args.h"
#include "modules/circle_tables.h"
#include "quern/circle/fft.h"
#include "workloads/circle/fft.h"

#include <inttypes.h>

enum {
    RUN_BITS = 5, /* a run is 32 words, or a row of the smaller tiles */
    ITEMS = 256,
    MOST_GROUP_BITS = 30,
};

struct request {
    const quern_slice *columns;
    size_t count;
    unsigned element_bytes;
};

static quern_status run_batches(const struct qn_run *run) {
    const struct request *r = run->request;
    struct reverse_args args = {.word_bits = qn_log2(r->element_bytes / sizeof(uint32_t))};
    for (size_t first = 0, end = 0; first < r->count; first = end) {
        args.size_bits = qn_log2(r->columns[first].bytes / r->element_bytes);
        args.side_bits = (u32)qn_min(args.size_bits / 2, RUN_BITS - qn_min(args.word_bits, 2));
        const unsigned group_bits = args.size_bits - 2 * args.side_bits, side = 1U << args.side_bits;
        const size_t most = qn_min(QK_MAX_TABLE_BYTES / sizeof(i64), qn_bit(MOST_GROUP_BITS - group_bits));
        while (end < qn_min(r->count, first + most) && r->columns[end].bytes == r->columns[first].bytes)
            end++;
        QN_TRY(qn_launch(run->runner,
                         &(struct qn_launch){.kernel = &qn_kernel_circle_tables_reverse,
                                             .groups = (uint32_t)((end - first) << group_bits),
                                             .items = (uint32_t)qn_min(ITEMS, side * side << args.word_bits),
                                             .shared_bytes = 2 * side * (side + 1) * r->element_bytes,
                                             .buffers = {run->operands[0].slab},
                                             .args = &args,
                                             .args_bytes = sizeof args,
                                             .table = run->operands[0].offsets + first,
                                             .table_bytes = (end - first) * sizeof(i64)}));
    }
    return QUERN_OK;
}

quern_status quern_bit_reverse(const quern_slice *columns, size_t count, unsigned element_bytes) {
    QN_OBSERVE_SLICE(count ? columns : NULL);
    QN_REQUIRE(element_bytes == 4 || element_bytes == 16 || element_bytes == 32,
               "an element has 4, 16 or 32 bytes, not %u", element_bytes);
    if (count == 0)
        return QUERN_OK;
    QN_REQUIRE(columns, "a list of columns is NULL");
    for (size_t c = 0; c < count; c++)
        QN_REQUIRE(qn_popcount(columns[c].bytes) == 1 && columns[c].bytes >= element_bytes &&
                       columns[c].bytes / element_bytes <= qn_bit(32),
                   "column %zu has %" PRIu64 " bytes, which is not a power of two of elements up to 2^32", c,
                   columns[c].bytes);
    return qn_run_on_slices(&(struct qn_work){.name = "bit reversal",
                                              .test = qn_circle_fft_known_answers,
                                              .operands = {{QN_UPDATE, columns, count, 0}},
                                              .run = run_batches,
                                              .request = &(struct request){columns, count, element_bytes}});
}
