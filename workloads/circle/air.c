/* The constraints of an AIR: the instance of algebra/air/ over M31, on a circle domain. */
#include "workloads/circle/air.h"

#include "modules/circle_air.h"
#include "workloads/circle/known_answers.h"
#include "workloads/circle/scalar.h"
#include "workloads/circle/twiddles.h"

static quern_status inverse_twiddles(const quern_slice *beside, unsigned log_size, quern_slice *table) {
    return qn_circle_twiddles(beside, log_size, true, table);
}

static const struct qn_air_machine machine = {&qn_m31_field, qn_circle_air_known_answers,
                                              &qn_kernel_circle_air_accumulate, inverse_twiddles};

quern_status qn_circle_air_domain(const quern_secure_column *sum, const quern_slice *columns, size_t count,
                                  unsigned log_trace_size, unsigned log_blowup,
                                  struct qn_air_domain *domain) {
    unsigned log_rows = 0;
    QN_TRY(qn_air_rows(sum->coordinates, columns, count, &log_rows));
    const uint64_t log_size = (uint64_t)log_rows + log_blowup;
    QN_REQUIRE(
        log_trace_size >= 1 && log_trace_size < log_size && log_size <= QUERN_CIRCLE_MAX_LOG_SIZE,
        "the domain must be larger than the trace, which has at least 2 rows, and have at most 2^%d points",
        QUERN_CIRCLE_MAX_LOG_SIZE);
    /* A row moves within its coset, which is half of the rows. */
    *domain = (struct qn_air_domain){(unsigned)log_size, log_rows, (int)log_rows - 1 - (int)log_trace_size};
    return QUERN_OK;
}

quern_status quern_air_accumulate(const quern_secure_column *sum, const quern_air *air,
                                  const quern_slice *columns, size_t count, unsigned log_blowup) {
    QN_OBSERVE_SLICE(sum ? sum->coordinates : NULL);
    QN_REQUIRE(sum && air && (columns || !count), "quern_air_accumulate got a NULL argument");
    struct qn_air_domain domain = {0};
    QN_TRY(qn_circle_air_domain(sum, columns, count, air->log_trace_size, log_blowup, &domain));
    return qn_air_accumulate(&machine, sum->coordinates, air, columns, count, domain);
}

uint64_t quern_air_need(const quern_air *air) {
    return air ? qn_air_need(&qn_m31_field, air) : 0;
}
