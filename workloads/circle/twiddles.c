/* Makes and keeps the twiddles. One buffer has the table and then that of the inverses. */
#include "workloads/circle/twiddles.h"

#include "algebra/lane_work.h"
#include "kernels/circle/fft_args.h"
#include "modules/circle_tables.h"
#include "quern/circle/fft.h"
#include "workloads/circle/fft.h"

/* A vector may be loaded from any word that is used. */
enum { SPARE_WORDS = 16 };

static uint64_t table_bytes(unsigned log_size) {
    return sizeof(uint32_t) * (qn_bit((unsigned)qn_max(log_size, 5) - 1) + SPARE_WORDS);
}

uint64_t quern_circle_twiddles_need(unsigned log_size) {
    return log_size > QUERN_CIRCLE_MAX_LOG_SIZE ? UINT64_MAX : qn_buffer_need(2 * table_bytes(log_size));
}

static quern_status fill(const struct qn_run *run) {
    const struct twiddle_args args = {*(const uint64_t *)run->request / sizeof(uint32_t)};
    struct qn_launch launch =
        qn_usual_launch(run, &qn_kernel_circle_tables_twiddles, 0, 1, &args, sizeof args);
    launch.groups = (uint32_t)qn_divide_up(args.words, qn_bit(TWIDDLE_GROUP_BITS));
    return qn_launch(run->runner, &launch);
}

static quern_status make(quern_context *context, uint64_t bytes, quern_buffer **buffer) {
    QN_TRY(quern_buffer_create(context, 2 * bytes, buffer));
    return qn_run_on_slices(
        &(struct qn_work){.name = "table of twiddles",
                          .test = qn_circle_fft_known_answers,
                          .operands = {{QN_WRITE, &(quern_slice){*buffer, 0, 2 * bytes}, 1, 0}},
                          .run = fill,
                          .request = &bytes});
}

quern_status quern_circle_prepare(quern_context *context, unsigned log_size) {
    QN_OBSERVE(context);
    QN_REQUIRE(context, "the context is NULL");
    QN_REQUIRE(log_size <= QUERN_CIRCLE_MAX_LOG_SIZE, "no domain has 2^%u points; the largest has 2^%d",
               log_size, QUERN_CIRCLE_MAX_LOG_SIZE);
    void **cache;
    quern_buffer *buffer = NULL;
    QN_TRY(qn_cached_table(context, &qn_kernel_circle_tables_twiddles, &cache));
    if (quern_buffer_bytes(*cache) >= 2 * table_bytes(log_size))
        return QUERN_OK;
    quern_buffer_destroy(*cache);
    *cache = NULL;
    QN_TRY_OR(make(context, table_bytes(log_size), &buffer), quern_buffer_destroy(buffer));
    *cache = buffer;
    return QUERN_OK;
}

quern_status qn_circle_twiddles(const quern_slice *beside, unsigned log_size, bool inverse,
                                quern_slice *table) {
    quern_context *context = NULL;
    QN_TRY(qn_context_of(beside, &context));
    QN_TRY(quern_circle_prepare(context, log_size));
    void **cache;
    QN_TRY(qn_cached_table(context, &qn_kernel_circle_tables_twiddles, &cache));
    *table = (quern_slice){*cache, inverse ? quern_buffer_bytes(*cache) / 2 : 0, table_bytes(log_size)};
    return QUERN_OK;
}
