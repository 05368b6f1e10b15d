/* Makes and keeps the twiddles. One buffer has the table and then that of the inverses. */
#include "workloads/circle/twiddles.h"

#include "workloads/circle/scalar.h"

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
    const struct twiddle_args *args = run->request;
    struct qn_launch launch =
        qn_usual_launch(run, &qn_kernel_circle_tables_twiddles, 0, 1, args, sizeof *args);
    launch.groups = (uint32_t)qn_divide_up(args->words, qn_bit(TWIDDLE_GROUP_BITS));
    return qn_launch(run->runner, &launch);
}

/* The circle's points are the CM31 of norm 1. */
static cm31 point_of_index(uint32_t index) {
    cm31 point = cm31_of(1, 0);
    for (cm31 power = cm31_of(2, 1268011823); index > 0; index /= 2, power = cm31_mul(power, power))
        point = index % 2 ? cm31_mul(point, power) : point;
    return point;
}

/* The start of the table for the domain of 2^log_size points, 4 or more, with that first point. */
static quern_status make(quern_context *context, uint64_t bytes, uint32_t first_point, unsigned log_size,
                         quern_buffer **buffer) {
    struct twiddle_args args = {.words = bytes / sizeof(uint32_t)};
    cm31 point = point_of_index(first_point);
    for (unsigned line = log_size - 1; line-- > 0; point = cm31_mul(point, point))
        args.x[line] = point.re, args.y[line] = point.im;
    QN_TRY(quern_buffer_create(context, 2 * bytes, buffer));
    return qn_run_on_slices(
        &(struct qn_work){.name = "table of twiddles",
                          .test = qn_circle_fft_known_answers,
                          .operands = {{QN_WRITE, &(quern_slice){*buffer, 0, 2 * bytes}, 1, 0}},
                          .run = fill,
                          .request = &args});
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
    QN_TRY_OR(make(context, table_bytes(log_size), 1, QUERN_CIRCLE_MAX_LOG_SIZE, &buffer),
              quern_buffer_destroy(buffer));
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

quern_status qn_run_with_twiddles(const struct qn_work *work, struct qn_twiddles *twiddles) {
    const quern_slice *beside = work->operands[0].slices;
    const uint32_t first = twiddles->first_point;
    if (first == QUERN_CANONIC) {
        QN_TRY(qn_circle_twiddles(beside, twiddles->log_size, twiddles->inverse, &twiddles->table));
        return qn_run_on_slices(work);
    }
    QN_REQUIRE(twiddles->log_size <= QUERN_CIRCLE_MAX_LOG_SIZE, "the domain has more than 2^%d points",
               QUERN_CIRCLE_MAX_LOG_SIZE);
    QN_REQUIRE(first <= QUERN_M31_P, "the index of the first point, %u, is not below 2^31", first);
    QN_REQUIRE(first % qn_bit(31 - twiddles->log_size) != 0,
               "the coset from the point of index %u is its own mirror image, and so no domain", first);
    const uint64_t bytes = table_bytes(twiddles->log_size);
    quern_context *context = NULL;
    quern_buffer *own = NULL;
    QN_TRY(qn_context_of(beside, &context));
    quern_status status = make(context, bytes, first, (unsigned)qn_max(twiddles->log_size, 2), &own);
    twiddles->table = (quern_slice){own, twiddles->inverse ? bytes : 0, bytes};
    if (status == QUERN_OK)
        status = qn_run_on_slices(work);
    quern_buffer_destroy(own);
    return status;
}

uint32_t qn_y_of_index(uint32_t index) {
    return point_of_index(index).im;
}
