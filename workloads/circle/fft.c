/* Evaluation and interpolation: checks the columns, and gathers neighbours of one shape into batches. */
#include "quern/circle/fft.h"

#include "algebra/lane_work.h"
#include "workloads/circle/fft.h"
#include "workloads/circle/twiddles.h"

#include <inttypes.h>

struct request {
    const quern_slice *to, *from;
    size_t count;
    unsigned log_blowup;
    uint32_t scale;
    bool inverse;
    uint32_t first_point;
};

static unsigned log_words(const quern_slice *slice) {
    return qn_log2(slice->bytes / sizeof(uint32_t));
}

/* Few enough for a launch's table, and for its count of groups. */
static size_t most_columns(uint64_t column_bytes) {
    return qn_min(qn_bit(34) / column_bytes, QN_FFT_BATCH_COLUMNS);
}

static quern_status run_batches(const struct qn_run *run) {
    const struct request *r = run->request;
    for (size_t first = 0, end = 0; first < r->count; first = end) {
        const size_t limit = qn_min(r->count, first + most_columns(r->to[first].bytes));
        while (end < limit && r->to[end].bytes == r->to[first].bytes &&
               r->from[end].bytes == r->from[first].bytes)
            end++;
        const unsigned log_size = log_words(&r->from[first]), log_output = log_words(&r->to[first]);
        /* As 2^31 = 1, dividing by the size is a shift the other way. */
        const uint64_t scale = r->inverse ? ((uint64_t)r->scale << (31 - log_size)) % QUERN_M31_P : r->scale;
        QN_TRY(qn_fft_launch(
            run, &(struct qn_fft_batch){.first = first,
                                        .count = end - first,
                                        .log_size = log_size,
                                        .log_parts = log_output - log_size,
                                        .log_domain = log_output + r->log_blowup +
                                                      (r->first_point != QUERN_CANONIC && log_output == 1),
                                        .scale = (uint32_t)scale,
                                        .inverse = r->inverse}));
    }
    return QUERN_OK;
}

static bool is_column(const quern_slice *slice) {
    return slice->bytes >= sizeof(uint32_t) && qn_popcount(slice->bytes) == 1;
}

static quern_status check_column(const struct request *r, size_t c) {
    const quern_slice *to = &r->to[c], *from = &r->from[c];
    QN_REQUIRE(is_column(to) && is_column(from) &&
                   (r->inverse ? to->bytes == from->bytes : to->bytes >= from->bytes),
               "column %zu has %" PRIu64 " bytes of input and %" PRIu64
               " of output; each must be a power of two of "
               "words, and the output %s",
               c, from->bytes, to->bytes, r->inverse ? "as long" : "no shorter");
    QN_REQUIRE(log_words(to) >= 1, "column %zu has one evaluation, and the smallest domain has two points",
               c);
    QN_REQUIRE((uint64_t)log_words(to) + r->log_blowup <= QUERN_CIRCLE_MAX_LOG_SIZE,
               "the domain of column %zu has more than 2^%d points", c, QUERN_CIRCLE_MAX_LOG_SIZE);
    QN_REQUIRE(r->first_point == QUERN_CANONIC || to->bytes == r->to[0].bytes,
               "column %zu has other evaluations than column 0, but a coset has one size", c);
    return QUERN_OK;
}

static quern_status transform(const struct request *r) {
    if (r->count == 0)
        return QUERN_OK;
    QN_REQUIRE(r->to && r->from, "a list of columns is NULL");
    QN_REQUIRE(r->scale < QUERN_M31_P, "the scale is not below p");
    unsigned log_domain = 0;
    for (size_t c = 0; c < r->count; c++) {
        QN_TRY(check_column(r, c));
        log_domain = (unsigned)qn_max(log_domain, log_words(&r->to[c]) + r->log_blowup);
    }
    struct qn_twiddles twiddles = {r->first_point, log_domain, r->inverse, {0}};
    const struct qn_work work = {
        .name = r->inverse ? "inverse FFT" : "FFT",
        .test = qn_circle_fft_known_answers,
        .operands = {{QN_WRITE, r->to, r->count, 0},
                     {QN_READ, r->from, r->count, 0},
                     {QN_READ, &twiddles.table, 1, 0}},
        .in_place = true,
        .run = run_batches,
        .request = r,
    };
    return qn_run_with_twiddles(&work, &twiddles);
}

quern_status quern_circle_evaluate(const quern_slice *evaluations, const quern_slice *coefficients,
                                   size_t count, uint32_t scale) {
    QN_OBSERVE_SLICE(count ? coefficients : NULL);
    return transform(&(struct request){evaluations, coefficients, count, 0, scale, false, QUERN_CANONIC});
}

quern_status quern_circle_interpolate(const quern_slice *coefficients, const quern_slice *evaluations,
                                      size_t count, unsigned log_blowup, uint32_t scale) {
    QN_OBSERVE_SLICE(count ? coefficients : NULL);
    return transform(
        &(struct request){coefficients, evaluations, count, log_blowup, scale, true, QUERN_CANONIC});
}

quern_status quern_circle_evaluate_on(const quern_slice *evaluations, const quern_slice *coefficients,
                                      size_t count, uint32_t first_point) {
    QN_OBSERVE_SLICE(count ? coefficients : NULL);
    return transform(&(struct request){evaluations, coefficients, count, 0, 1, false, first_point});
}

quern_status quern_circle_interpolate_on(const quern_slice *coefficients, const quern_slice *evaluations,
                                         size_t count, uint32_t first_point) {
    QN_OBSERVE_SLICE(count ? coefficients : NULL);
    return transform(&(struct request){coefficients, evaluations, count, 0, 1, true, first_point});
}
