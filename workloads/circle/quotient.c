/* Numerators, quotients and lifted sums. Each is a list of terms, of which a launch takes as many as its
 * table holds, going on from what the one before left. */
#include "quern/circle/quotient.h"

#include "algebra/lane_work.h"
#include "kernels/circle/quotient_args.h"
#include "modules/circle_quotient.h"
#include "workloads/circle/checks.h"
#include "workloads/circle/known_answers.h"
#include "workloads/circle/twiddles.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    NUMERATOR_TERMS = QK_MAX_TABLE_BYTES / sizeof(numerator_term) / 4 * 4,
    LIFTED_TERMS = QK_MAX_TABLE_BYTES / sizeof(lifted_term),
    CPU_TERMS_AT_ONCE = 16,
};

/* The coordinates of the numerators' columns, in one list, to be freed; or NULL. */
static quern_slice *list_slices(const quern_numerator *numerators, size_t count) {
    quern_slice *slices = calloc(4 * count + 1, sizeof *slices);
    for (size_t i = 0; slices && i < 4 * count; i++)
        slices[i] = numerators[i / 4].column.coordinates[i % 4];
    return slices;
}

/* The conjugate of a, less a. */
static qm31 conjugate_gap(quern_qm31 a) {
    return qm31_sub(qm31_conjugate(qm31_from_api(a)), qm31_from_api(a));
}

/* A column f has a sample's value v at the point z if it meets the line through (z.y, v) and its conjugate
 * there: if gap(z.y) (f - v) - gap(v) (y - z.y) vanishes. This gives the weighted sums of v and of gap(v). */
static void sum_samples(const quern_sample_batch *batch, qm31 *values, qm31 *gaps) {
    *values = *gaps = qm31_zero();
    for (size_t i = 0; i < batch->count; i++) {
        const quern_sample *sample = &batch->samples[i];
        const qm31 weight = qm31_from_api(sample->weight);
        *values = qm31_add(*values, qm31_mul(weight, qm31_from_api(sample->value)));
        *gaps = qm31_add(*gaps, qm31_mul(weight, conjugate_gap(sample->value)));
    }
}

struct numerator_request {
    const quern_sample_batch *batches;
    size_t count;
    uint32_t rows;
    quern_qm31 *linear_terms;
};

static quern_status launch_batch(const struct qn_run *run, size_t index) {
    const struct numerator_request *request = run->request;
    const quern_sample_batch *batch = &request->batches[index];
    const qm31 gap = conjugate_gap(batch->point.y);
    qm31 values, gaps;
    sum_samples(batch, &values, &gaps);
    request->linear_terms[index] = qm31_to_api(gaps);
    numerator_args args = {.out = qn_ext_offsets(&run->operands[0], index),
                           .start =
                               qm31_sub(qm31_mul(gaps, qm31_from_api(batch->point.y)), qm31_mul(gap, values)),
                           .rows = request->rows,
                           .terms_at_once = qn_lanes(run->runner) > 1 ? CPU_TERMS_AT_ONCE : NUMERATOR_TERMS};
    numerator_term table[NUMERATOR_TERMS];
    size_t done = 0;
    do {
        for (args.terms = 0; args.terms < NUMERATOR_TERMS && done < batch->count; args.terms++, done++)
            table[args.terms] = (numerator_term){run->operands[1].offsets[batch->samples[done].column],
                                                 qm31_mul(gap, qm31_from_api(batch->samples[done].weight))};
        for (; args.terms % 4; args.terms++)
            table[args.terms] = (numerator_term){table[args.terms - 1].column, qm31_zero()};
        struct qn_launch launch =
            qn_usual_launch(run, &qn_kernel_circle_quotient_numerator, args.rows, 4, &args, sizeof args);
        launch.table = table, launch.table_bytes = args.terms * sizeof *table;
        QN_TRY(qn_launch(run->runner, &launch));
        args.resume = true;
    } while (done < batch->count);
    return QUERN_OK;
}

static quern_status run_numerators(const struct qn_run *run) {
    for (size_t k = 0; k < ((const struct numerator_request *)run->request)->count; k++)
        QN_TRY(launch_batch(run, k));
    return QUERN_OK;
}

static quern_status check_sample_point(const quern_circle_point *point) {
    QN_TRY(qn_check_point(point));
    QN_REQUIRE(point->y.c[2] || point->y.c[3],
               "the y of a sample point lies in CM31, so no quotient belongs to it");
    return QUERN_OK;
}

static quern_status check_batch(const quern_sample_batch *batch, size_t column_count) {
    QN_TRY(check_sample_point(&batch->point));
    QN_REQUIRE(batch->samples || batch->count == 0, "the samples of a batch are NULL");
    for (size_t i = 0; i < batch->count; i++) {
        const quern_sample *sample = &batch->samples[i];
        QN_REQUIRE(sample->column < column_count, "a sample names column %zu, and there are only %zu",
                   sample->column, column_count);
        QN_TRY(qn_check_qm31(sample->value, "a sample's value"));
        QN_TRY(qn_check_qm31(sample->weight, "a sample's weight"));
    }
    return QUERN_OK;
}

static quern_status fill_numerators(const quern_slice *out, const quern_slice *columns, size_t column_count,
                                    struct numerator_request *request) {
    uint64_t rows = 0, column_rows = 0;
    QN_TRY(qn_rows_of(out, 4 * request->count, sizeof(uint32_t), "numerators", &rows));
    QN_TRY(qn_check_domain(rows, 0, "numerators"));
    if (column_count) {
        QN_TRY(qn_rows_of(columns, column_count, sizeof(uint32_t), "columns", &column_rows));
        QN_TRY(qn_check_domain(column_rows, qn_log2(rows), "columns"));
    }
    request->rows = (uint32_t)rows;
    return qn_run_on_slices(&(struct qn_work){
        .name = "sum of numerators",
        .test = qn_circle_quotient_known_answers,
        .operands = {{QN_WRITE, out, 4 * request->count, 0}, {QN_READ, columns, column_count, 0}},
        .run = run_numerators,
        .request = request});
}

quern_status quern_quotient_numerators(quern_numerator *numerators, const quern_sample_batch *batches,
                                       size_t batch_count, const quern_slice *columns, size_t column_count) {
    QN_OBSERVE_SLICE(column_count ? columns : NULL);
    if (batch_count == 0)
        return QUERN_OK;
    QN_REQUIRE(numerators && batches, "the numerators or their batches are NULL");
    for (size_t k = 0; k < batch_count; k++)
        QN_TRY(check_batch(&batches[k], column_count));
    quern_slice *out = list_slices(numerators, batch_count);
    struct numerator_request request = {batches, batch_count, 0, calloc(batch_count, sizeof(quern_qm31))};
    const quern_status status = out && request.linear_terms
                                    ? fill_numerators(out, columns, column_count, &request)
                                    : qn_fail_host_memory();
    for (size_t k = 0; k < batch_count && status == QUERN_OK; k++)
        numerators[k].point = batches[k].point, numerators[k].linear_term = request.linear_terms[k];
    free(out);
    free(request.linear_terms);
    return status;
}

struct lifted_request {
    const quern_slice *terms;          /* four for each */
    const quern_numerator *numerators; /* the same terms, if they are to be divided */
    size_t count;
    uint64_t rows, domain;
};

/* With z = r + su, the line through z and its conjugate is (r.x - x) s.y - (r.y - y) s.x. */
static void set_fraction(lifted_term *term, const quern_numerator *numerator) {
    const qm31 x = qm31_from_api(numerator->point.x), y = qm31_from_api(numerator->point.y);
    const cm31 of_one = cm31_sub(cm31_mul(qm31_low(x), qm31_high(y)), cm31_mul(qm31_low(y), qm31_high(x)));
    term->linear = qm31_from_api(numerator->linear_term);
    term->slopes = qm31_of_cm31(qm31_high(y), qm31_high(x));
    term->of_one[0] = of_one.re, term->of_one[1] = of_one.im;
}

/* Operands: out, the terms, and for quotients the twiddles. */
static quern_status run_lifted(const struct qn_run *run) {
    const struct lifted_request *request = run->request;
    lifted_term table[LIFTED_TERMS];
    lifted_args args = {
        .out = qn_ext_offsets(&run->operands[0], 0), .rows = request->rows, .domain = request->domain};
    for (size_t c = 0; c < 4 && request->domain && request->count == 0; c++)
        QN_TRY(qn_run_fill(run, qn_span_of(&run->operands[0], c, 0), 0, args.rows * sizeof(uint32_t)));
    for (size_t done = 0; done < request->count && args.rows > 0; args.resume = true) {
        for (args.terms = 0; args.terms < LIFTED_TERMS && done < request->count; args.terms++, done++) {
            table[args.terms] = (lifted_term){
                .column = qn_ext_offsets(&run->operands[1], done),
                .shift = qn_log2(args.rows * sizeof(uint32_t) / request->terms[4 * done].bytes)};
            if (request->numerators)
                set_fraction(&table[args.terms], &request->numerators[done]);
        }
        struct qn_launch launch = qn_usual_launch(run,
                                                  request->numerators ? &qn_kernel_circle_quotient_combine
                                                                      : &qn_kernel_circle_quotient_accumulate,
                                                  args.rows, 4, &args, sizeof args);
        launch.table = table, launch.table_bytes = args.terms * sizeof(lifted_term);
        QN_TRY(qn_launch(run->runner, &launch));
    }
    return QUERN_OK;
}

static quern_status check_lifted_terms(const struct lifted_request *request) {
    for (size_t k = 0; k < request->count; k++) {
        uint64_t rows = 0;
        QN_TRY(qn_rows_of(request->terms + 4 * k, 4, sizeof(uint32_t), "term", &rows));
        if (rows == request->rows)
            continue;
        QN_REQUIRE(rows < request->rows, "a term has %" PRIu64 " rows, and the sum only %" PRIu64, rows,
                   request->rows);
        QN_TRY(qn_check_domain(rows, 1, "lifted term"));
        QN_TRY(qn_check_domain(request->rows, 1, "sum of lifted terms"));
    }
    return QUERN_OK;
}

/* Quotients, for a request with a domain, or else a plain sum. */
static quern_status sum_lifted(const quern_secure_column *out, struct lifted_request request) {
    quern_slice twiddles = {0};
    QN_TRY(check_lifted_terms(&request));
    if (request.domain)
        QN_TRY(qn_circle_twiddles(out->coordinates, qn_log2(request.domain), false, &twiddles));
    return qn_run_on_slices(
        &(struct qn_work){.name = request.domain ? "sum of quotients" : "accumulation",
                          .test = qn_circle_quotient_known_answers,
                          .operands = {{request.domain ? QN_WRITE : QN_UPDATE, out->coordinates, 4, 0},
                                       {QN_READ, request.terms, 4 * request.count, 0},
                                       {QN_READ, &twiddles, request.domain ? 1 : 0, 0}},
                          .run = run_lifted,
                          .request = &request});
}

quern_status quern_quotient_combine(const quern_secure_column *out, const quern_numerator *numerators,
                                    size_t count, unsigned log_blowup) {
    QN_OBSERVE_SLICE(out ? out->coordinates : NULL);
    uint64_t rows = 0;
    QN_TRY(qn_secure_rows(out, "quotient", &rows));
    QN_TRY(qn_check_domain(rows, 1, "quotient"));
    QN_REQUIRE(log_blowup <= QUERN_CIRCLE_MAX_LOG_SIZE - qn_log2(rows),
               "%" PRIu64 " rows times 2^%u are more than any domain has", rows, log_blowup);
    QN_REQUIRE(numerators || count == 0, "the numerators are NULL");
    for (size_t k = 0; k < count; k++) {
        QN_TRY(check_sample_point(&numerators[k].point));
        QN_TRY(qn_check_qm31(numerators[k].linear_term, "a linear term"));
    }
    quern_slice *terms = list_slices(numerators, count);
    QN_ALLOCATED(terms);
    const quern_status status =
        sum_lifted(out, (struct lifted_request){terms, numerators, count, rows, rows << log_blowup});
    free(terms);
    return status;
}

quern_status quern_secure_accumulate(const quern_secure_column *sum, const quern_secure_column *terms,
                                     size_t count) {
    QN_OBSERVE_SLICE(sum ? sum->coordinates : NULL);
    uint64_t rows = 0;
    QN_TRY(qn_secure_rows(sum, "sum", &rows));
    QN_REQUIRE(terms || count == 0, "the terms are NULL");
    return sum_lifted(
        sum, (struct lifted_request){.terms = (const quern_slice *)terms, .count = count, .rows = rows});
}
