/* LogUp's interaction trace, and its constraints. */
#include "algebra/lane_work.h"
#include "kernels/circle/logup_args.h"
#include "modules/circle_logup_constraints.h"
#include "modules/circle_logup_trace.h"
#include "workloads/circle/air.h"
#include "workloads/circle/checks.h"
#include "workloads/circle/known_answers.h"
#include "workloads/circle/logup_program.h"
#include "workloads/circle/twiddles.h"

#include <stdlib.h>

enum { WRITTEN = QN_AIR_OWN, WORKSPACE };       /* the operands of the trace */
enum { SUM = QN_AIR_OWN, TWIDDLES, COMMITTED }; /* and of the constraints */

enum { LOG_FAN = 4, MOST_LEVELS = QUERN_CIRCLE_MAX_LOG_SIZE / LOG_FAN + 1 };

struct request {
    struct qn_air_pass pass;
    size_t batches;
    const quern_qm31 *weights; /* these are for the constraints */
    qm31 mean;
    uint32_t row_above;
};

/* 2^-log, as 2^31 = 1. */
static uint32_t one_over(unsigned log) {
    return (uint32_t)1 << (31 - log) % 31;
}

static quern_status launch_pass(const struct qn_run *run, const quern_kernel *kernel, int interaction) {
    const struct request *request = run->request;
    struct logup_batch *batches = malloc(request->pass.extra_bytes);
    QN_ALLOCATED(batches);
    for (size_t k = 0; k < request->batches; k++)
        batches[k] = (struct logup_batch){.column = qn_ext_offsets(&run->operands[interaction], k),
                                          .weight = request->weights ? qm31_from_api(request->weights[k])
                                                                     : qm31_zero(),
                                          .mean = request->mean,
                                          .is_first = k == 0,
                                          .is_last = k + 1 == request->batches,
                                          .row_above = request->row_above};
    const quern_status status =
        qn_air_pass_launch(run, kernel, &request->pass, qn_ext_offsets(&run->operands[SUM], 0), batches);
    free(batches);
    return status;
}

struct scan {
    struct logup_level levels[MOST_LEVELS]; /* from the rows up; the first still lacks its children */
    unsigned count;
    uint64_t bytes; /* of the workspace */
};

static struct scan plan_scan(unsigned log_rows) {
    struct scan scan = {.bytes = sizeof(struct logup_outcome)};
    for (unsigned log_children = log_rows; log_children > 0; scan.count++) {
        const unsigned log_fan = (unsigned)qn_min(LOG_FAN, log_children), log_nodes = log_children - log_fan;
        struct logup_level *level = &scan.levels[scan.count];
        *level = (struct logup_level){.nodes = log_nodes ? scan.bytes / sizeof(uint32_t) : 0,
                                      .log_nodes = log_nodes,
                                      .log_fan = log_fan,
                                      .has_rows = scan.count == 0,
                                      .share = one_over(log_children)};
        for (uint64_t c = 0; c < 4 && scan.count > 0; c++)
            level->children.of[c] = (i64)((level[-1].nodes + (c << log_children)) * sizeof(uint32_t));
        scan.bytes += log_nodes ? sizeof(quern_qm31) << log_nodes : 0;
        log_children = log_nodes;
    }
    return scan;
}

static quern_status launch_level(const struct qn_run *run, const quern_kernel *kernel,
                                 const struct logup_level *level) {
    const uint32_t items = qn_group_items(run->runner, 256, 256);
    return qn_launch(run->runner, &(struct qn_launch){
                                      .kernel = kernel,
                                      .groups = 4 * (uint32_t)qn_divide_up(qn_bit(level->log_nodes), items),
                                      .items = items,
                                      .buffers = {run->operands[level->has_rows ? WRITTEN : WORKSPACE].slab,
                                                  run->operands[WORKSPACE].slab},
                                      .args = level,
                                      .args_bytes = sizeof *level});
}

static quern_status run_trace(const struct qn_run *run) {
    const struct request *request = run->request;
    const struct qn_span workspace = run->operands[WORKSPACE].slab;
    struct scan scan = plan_scan(request->pass.args.log_rows);
    scan.levels[0].children = qn_ext_offsets(&run->operands[WRITTEN], request->batches - 1);
    QN_TRY(qn_run_fill(run, workspace, 0, sizeof(struct logup_outcome)));
    QN_TRY(launch_pass(run, &qn_kernel_circle_logup_trace_columns, WRITTEN));
    for (unsigned k = 0; k < scan.count; k++)
        QN_TRY(launch_level(run, &qn_kernel_circle_logup_trace_sum_children, &scan.levels[k]));
    for (unsigned k = scan.count; k-- > 0;)
        QN_TRY(launch_level(run, &qn_kernel_circle_logup_trace_scan_children, &scan.levels[k]));
    struct logup_outcome *outcome = run->result;
    QN_TRY(qn_run_download(run, outcome, workspace, sizeof *outcome));
    outcome->zeros = outcome->zeros != 0; /* devices differ in their items */
    return QUERN_OK;
}

static quern_status write_trace(struct request *request, const quern_secure_column *interaction,
                                quern_qm31 *claimed_sum, const quern_logup *logup, const quern_slice *columns,
                                size_t count) {
    quern_context *context;
    QN_TRY(qn_context_of(interaction->coordinates, &context));
    QN_TRY(qn_logup_compile(logup, count, qn_air_target_for(context, (struct qn_air_domain){0}),
                            &request->pass));
    request->batches = qn_logup_batches(logup);
    request->pass.args.log_rows = logup->log_trace_size;
    const quern_slice *written = (const quern_slice *)interaction;
    const uint64_t bytes = sizeof(uint32_t) << logup->log_trace_size;
    for (size_t c = 0; c < count; c++)
        QN_REQUIRE(columns[c].bytes == bytes, "column %zu does not have the trace's length", c);
    for (size_t c = 0; c < 4 * request->batches; c++)
        QN_REQUIRE(written[c].bytes == bytes, "the column of batch %zu does not have the trace's length",
                   c / 4);
    struct logup_outcome outcome;
    struct qn_work work = {
        .name = "interaction trace",
        .test = qn_circle_logup_known_answers,
        .operands = {[WRITTEN] = {QN_WRITE, written, 4 * request->batches, 0},
                     [WORKSPACE] = {QN_SCRATCH, NULL, 0, plan_scan(logup->log_trace_size).bytes}},
        .run = run_trace,
        .request = request,
        .result = &outcome,
        .result_bytes = sizeof outcome};
    qn_air_pass_operands(&request->pass, columns, count, &work);
    QN_TRY(qn_run_work(context, &work));
    if (outcome.zeros)
        return qn_fail(QUERN_REJECTED, "a lookup's denominator is zero: draw other challenges");
    *claimed_sum = qm31_to_api(outcome.claimed_sum);
    return QUERN_OK;
}

quern_status quern_logup_trace(const quern_secure_column *interaction, quern_qm31 *claimed_sum,
                               const quern_logup *logup, const quern_slice *columns, size_t count) {
    QN_OBSERVE_SLICE(interaction ? interaction->coordinates : NULL);
    QN_REQUIRE(interaction && claimed_sum && logup && (columns || !count),
               "quern_logup_trace got a NULL argument");
    struct request request = {0};
    const quern_status status = write_trace(&request, interaction, claimed_sum, logup, columns, count);
    free(request.pass.program.words);
    return status;
}

static quern_status run_constraints(const struct qn_run *run) {
    return launch_pass(run, &qn_kernel_circle_logup_constraints_accumulate, COMMITTED);
}

static quern_status accumulate(struct request *request, const quern_secure_column *sum,
                               const quern_logup *logup, const quern_slice *committed,
                               const quern_slice *columns, size_t count, struct qn_air_domain domain) {
    quern_context *context;
    QN_TRY(qn_context_of(sum->coordinates, &context));
    QN_TRY(qn_logup_compile(logup, count, qn_air_target_for(context, domain), &request->pass));
    request->batches = qn_logup_batches(logup);
    for (size_t c = 0; c < 4 * request->batches; c++)
        QN_REQUIRE(committed[c].bytes >= sum->coordinates->bytes,
                   "the column of batch %zu is shorter than the sum", c / 4);
    for (size_t k = 0; k < request->batches; k++)
        QN_TRY(qn_check_qm31(request->weights[k], "a batch's weight"));
    quern_slice twiddles;
    struct qn_work work = {.name = "evaluation of lookups' constraints",
                           .test = qn_circle_logup_known_answers,
                           .operands = {[SUM] = {QN_UPDATE, sum->coordinates, 4, 0},
                                        [TWIDDLES] = {QN_READ, &twiddles, 1, 0},
                                        [COMMITTED] = {QN_READ, committed, 4 * request->batches, 0}},
                           .run = run_constraints,
                           .request = request};
    qn_air_pass_operands(&request->pass, columns, count, &work);
    QN_TRY(qn_circle_twiddles(sum->coordinates, domain.log_size, true, &twiddles));
    return qn_run_work(context, &work);
}

quern_status quern_logup_accumulate(const quern_secure_column *sum, const quern_logup *logup,
                                    const quern_secure_column *interaction, const quern_qm31 *weights,
                                    quern_qm31 claimed_sum, const quern_slice *columns, size_t count,
                                    unsigned log_blowup) {
    QN_OBSERVE_SLICE(sum ? sum->coordinates : NULL);
    QN_REQUIRE(sum && logup && interaction && weights && (columns || !count),
               "quern_logup_accumulate got a NULL argument");
    struct qn_air_domain domain = {0};
    QN_TRY(qn_circle_air_domain(sum, columns, count, logup->log_trace_size, log_blowup, &domain));
    QN_REQUIRE(domain.log_step >= 0, "lookups read the row above, so the sum must be longer than the trace");
    QN_TRY(qn_check_qm31(claimed_sum, "the claimed sum"));
    struct request request = {.pass.args = {.log_rows = domain.log_rows, .log_domain = domain.log_size},
                              .weights = weights,
                              .mean = qm31_scale(qm31_from_api(claimed_sum), one_over(logup->log_trace_size)),
                              .row_above = UINT32_MAX << domain.log_step};
    const quern_status status =
        accumulate(&request, sum, logup, (const quern_slice *)interaction, columns, count, domain);
    free(request.pass.program.words);
    return status;
}

static uint64_t need_with(const quern_logup *logup, unsigned cells) {
    struct qn_air_pass pass = {0};
    const uint64_t need =
        qn_logup_compile(logup, SIZE_MAX, (struct qn_air_target){0, cells}, &pass) == QUERN_OK
            ? qn_air_pass_need(&pass) + qn_buffer_need(plan_scan(logup->log_trace_size).bytes)
            : 0;
    free(pass.program.words);
    return need;
}

uint64_t quern_logup_need(const quern_logup *logup) {
    return logup ? qn_max(need_with(logup, QN_AIR_GPU_CELLS), need_with(logup, QN_AIR_CPU_CELLS)) : 0;
}
