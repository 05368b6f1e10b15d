/* Adds an AIR's weighted constraints to a sum. */
#include "algebra/air/air.h"
#include "algebra/lane_work.h"

#include <stdlib.h>

enum { SUM = QN_AIR_OWN, DOMAIN_TABLE };

struct request {
    const quern_kernel *kernel;
    struct qn_air_pass pass;
};

static quern_status run_program(const struct qn_run *run) {
    const struct request *request = run->request;
    return qn_air_pass_launch(run, request->kernel, &request->pass, qn_ext_offsets(&run->operands[SUM], 0),
                              NULL);
}

quern_status qn_air_rows(const quern_slice sum[4], const quern_slice *columns, size_t count,
                         unsigned *log_rows) {
    const uint64_t bytes = sum[0].bytes;
    for (int c = 0; c < 4; c++)
        QN_REQUIRE(sum[c].bytes == bytes && bytes >= 8 && qn_popcount(bytes) == 1,
                   "the coordinates of the sum must have one length, a power of two from 2");
    for (size_t c = 0; c < count; c++)
        QN_REQUIRE(columns[c].bytes >= bytes, "column %zu is shorter than the sum", c);
    *log_rows = qn_log2(bytes / sizeof(uint32_t));
    return QUERN_OK;
}

/* Checks the AIR, and gives the pass its program, which is to be freed whatever the status. */
static quern_status compile(const struct qn_small_field *field, const quern_air *air, size_t column_count,
                            struct qn_air_target target, struct qn_air_pass *pass) {
    size_t constraints;
    QN_TRY(qn_air_check_steps(field, air->steps, air->step_count, column_count, target.log_step >= 0,
                              &constraints));
    QN_REQUIRE(constraints == air->weight_count, "the AIR has %zu constraints and %zu weights", constraints,
               air->weight_count);
    QN_REQUIRE(air->weights || !constraints, "the weights of the AIR are NULL");
    for (size_t k = 0; k < constraints; k++)
        QN_REQUIRE(qn_ext_is_reduced(field, air->weights[k].c),
                   "weight %zu has a coordinate that is not below p", k);
    QN_TRY(qn_air_compile_whole(field, air->steps, air->step_count, air->steps, air->step_count, target,
                                &pass->program));
    pass->args.log_trace_size = air->log_trace_size;
    pass->args.weights = (uint32_t)pass->program.count;
    for (size_t k = 0; k < constraints; k++)
        qn_air_add_factors(field, &pass->program, air->weights[k].c);
    return QUERN_OK;
}

static uint64_t need_with(const struct qn_small_field *field, const quern_air *air, unsigned cells) {
    struct qn_air_pass pass = {0};
    const uint64_t need = compile(field, air, SIZE_MAX, (struct qn_air_target){0, cells}, &pass) == QUERN_OK
                              ? qn_air_pass_need(&pass)
                              : 0;
    free(pass.program.words);
    return need;
}

uint64_t qn_air_need(const struct qn_small_field *field, const quern_air *air) {
    return qn_max(need_with(field, air, QN_AIR_GPU_CELLS), need_with(field, air, QN_AIR_CPU_CELLS));
}

quern_status qn_air_accumulate(const struct qn_air_machine *machine, const quern_slice sum[4],
                               const quern_air *air, const quern_slice *columns, size_t count,
                               struct qn_air_domain domain) {
    quern_context *context;
    QN_TRY(qn_context_of(sum, &context));
    struct request request = {machine->kernel,
                              {.args = {.log_rows = domain.log_rows, .log_domain = domain.log_size}}};
    quern_slice table;
    struct qn_work work = {
        .name = "evaluation of constraints",
        .test = machine->test,
        .operands = {[SUM] = {QN_UPDATE, sum, 4, 0}, [DOMAIN_TABLE] = {QN_READ, &table, 1, 0}},
        .run = run_program,
        .request = &request};
    quern_status status =
        compile(machine->field, air, count, qn_air_target_for(context, domain), &request.pass);
    qn_air_pass_operands(&request.pass, columns, count, &work);
    if (status == QUERN_OK)
        status = machine->domain_table(sum, domain.log_size, &table);
    if (status == QUERN_OK)
        status = qn_run_work(context, &work);
    free(request.pass.program.words);
    return status;
}
