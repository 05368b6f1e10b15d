/* Commits to traces, and opens the commitment. */
#include "workloads/openvm/commit/commit.h"

#include "workloads/openvm/params.h"

#include <stdlib.h>
#include <string.h>

enum { LOG_WORDS_AT_ONCE = 26 }; /* of the codewords that are encoded together: far more than fills a card */

/* The operands of both kinds of work. */
enum { TRACES, TREE, SCRATCH };

/* Offsets in the scratch memory. Hashing comes after encoding, and takes all before the codewords. */
struct plan {
    struct qn_code code;
    size_t columns; /* that are encoded together */
    uint64_t list, twiddles, messages, codewords, openings, bytes;
};

static struct plan plan_encoding(const quern_openvm_params *params, size_t width, size_t traces) {
    struct plan plan = {.code = qn_commit_code(params, width)};
    plan.columns =
        qn_min(width, qn_divide_up(sizeof(u32) << LOG_WORDS_AT_ONCE, qn_code_column_bytes(&plan.code)));
    plan.list = qn_take_scratch(&plan.bytes, qn_stack_list_bytes(params->l_skip, width, traces));
    plan.twiddles = qn_take_scratch(&plan.bytes, qn_code_twiddle_bytes(&plan.code));
    plan.messages = qn_take_scratch(&plan.bytes, plan.columns * sizeof(u32) << plan.code.log_message);
    return plan;
}

static struct plan plan_commitment(const quern_openvm_params *params, size_t width, size_t traces) {
    struct plan plan = plan_encoding(params, width, traces);
    plan.bytes = qn_max(plan.bytes, qn_code_hash_bytes(&plan.code));
    plan.codewords = qn_take_scratch(&plan.bytes, width * qn_code_column_bytes(&plan.code));
    return plan;
}

static struct plan plan_opening(const quern_openvm_params *params, size_t width, size_t traces,
                                size_t queries) {
    struct plan plan = plan_encoding(params, width, traces);
    plan.codewords = qn_take_scratch(&plan.bytes, plan.columns * qn_code_column_bytes(&plan.code));
    plan.openings = qn_take_scratch(&plan.bytes, queries * qn_code_opening_words(&plan.code) * sizeof(u32));
    return plan;
}

uint64_t qn_commit_tree_need(const quern_openvm_params *params) {
    const struct qn_code code = qn_commit_code(params, 0);
    return qn_buffer_need(qn_code_tree_bytes(&code));
}

uint64_t qn_commit_need(const quern_openvm_params *params, size_t width, size_t traces) {
    return qn_commit_tree_need(params) + qn_buffer_need(plan_commitment(params, width, traces).bytes);
}

uint64_t qn_commit_opening_need(const quern_openvm_params *params, size_t width, size_t traces) {
    return qn_buffer_need(plan_opening(params, width, traces, params->queries[0]).bytes);
}

struct request {
    const struct qn_stack *stack;
    struct plan plan;
    const struct qn_queries *queries; /* of an opening */
};

static struct qn_span in_scratch(const struct qn_run *run, uint64_t offset) {
    return qn_span_after(run->operands[SCRATCH].slab, offset);
}

static quern_status prepare_encoding(const struct qn_run *run, const struct request *request) {
    const struct plan *plan = &request->plan;
    QN_TRY(qn_stack_describe(run, request->stack, BB4_ONE, in_scratch(run, plan->list)));
    return qn_code_twiddles(run, &plan->code, in_scratch(run, plan->twiddles));
}

static size_t columns_from(const struct plan *plan, size_t first) {
    return qn_min(plan->columns, plan->code.width - first);
}

static quern_status encode(const struct qn_run *run, const struct request *request, size_t first,
                           struct qn_span codewords) {
    const struct plan *plan = &request->plan;
    const struct qn_span messages = in_scratch(run, plan->messages);
    const size_t count = columns_from(plan, first);
    QN_TRY(qn_stack_messages(run, request->stack, in_scratch(run, plan->list), first, count, messages));
    return qn_code_encode(run, &plan->code, in_scratch(run, plan->twiddles), messages, count,
                          request->queries, codewords);
}

static quern_status run_commitment(const struct qn_run *run) {
    const struct request *request = run->request;
    const struct qn_code *code = &request->plan.code;
    const struct qn_span codewords = in_scratch(run, request->plan.codewords);
    QN_TRY(prepare_encoding(run, request));
    for (size_t first = 0; first < code->width; first += request->plan.columns)
        QN_TRY(encode(run, request, first, qn_span_after(codewords, first * qn_code_column_bytes(code))));
    return qn_code_hash(run, code, codewords, in_scratch(run, 0), run->operands[TREE].slab, run->result);
}

static quern_status commit(quern_openvm_commitment *it) {
    QN_TRY(qn_stack_open(&it->stack, &it->params, &it->info.traces, 1));
    it->info.width = qn_stack_width(&it->stack);
    const struct request request = {
        &it->stack, plan_commitment(&it->params, it->info.width, it->stack.layout.count), NULL};
    struct qn_work work = {.name = "commitment",
                           .test = qn_whir_known_answers,
                           .operands = {[TRACES] = qn_stack_operand(&it->stack),
                                        [SCRATCH] = {QN_WORKSPACE, .scratch_bytes = request.plan.bytes}},
                           .run = run_commitment,
                           .request = &request,
                           .result = &it->info.root,
                           .result_bytes = sizeof it->info.root};
    QN_TRY(qn_check_slices(it->context, &work));
    QN_TRY(quern_buffer_create(it->context, qn_code_tree_bytes(&request.plan.code), &it->tree));
    const quern_slice tree = qn_whole(it->tree);
    work.operands[TREE] = (struct qn_operand){QN_WRITE, &tree, 1, 0};
    return qn_run_work(it->context, &work);
}

quern_status quern_openvm_commit(quern_context *context, const quern_openvm_params *params,
                                 const quern_stacked_commitment *traces,
                                 quern_openvm_commitment **commitment) {
    QN_OBSERVE(context);
    QN_REQUIRE(commitment, "the place for the commitment is NULL");
    *commitment = NULL;
    QN_REQUIRE(context && traces && (traces->traces || traces->count == 0),
               "the context or the traces are NULL");
    QN_REQUIRE(traces->count <= QUERN_STACKED_MAX_TRACES, "a commitment has at most %d traces",
               QUERN_STACKED_MAX_TRACES);
    QN_TRY(qn_check_params(params));
    quern_openvm_commitment *it = calloc(1, sizeof *it + traces->count * sizeof *it->traces);
    QN_ALLOCATED(it);
    it->context = context;
    it->params = *params;
    it->info.traces = (quern_stacked_commitment){it->traces, traces->count};
    for (size_t i = 0; i < traces->count; i++)
        it->traces[i] = traces->traces[i];
    QN_TRY_OR(commit(it), quern_openvm_commitment_destroy(it));
    *commitment = it;
    return QUERN_OK;
}

void quern_openvm_commitment_destroy(quern_openvm_commitment *commitment) {
    if (!commitment)
        return;
    quern_buffer_destroy(commitment->tree);
    qn_stack_close(&commitment->stack);
    free(commitment);
}

const quern_openvm_commitment_info *
quern_openvm_commitment_describe(const quern_openvm_commitment *commitment) {
    static const quern_openvm_commitment_info empty;
    return commitment ? &commitment->info : &empty;
}

quern_status qn_check_commitment(const quern_context *context, const quern_openvm_params *params,
                                 const quern_openvm_commitment *commitment) {
    QN_REQUIRE(commitment, "a commitment is NULL");
    QN_REQUIRE(commitment->context == context, "a commitment belongs to another context");
    const quern_openvm_params *own = &commitment->params;
    QN_REQUIRE(own->l_skip == params->l_skip && own->n_stack == params->n_stack &&
                   own->log_blowup == params->log_blowup && own->k_whir == params->k_whir,
               "a commitment was made with another l_skip, n_stack, log_blowup or k_whir");
    return QUERN_OK;
}

static quern_status run_opening(const struct qn_run *run) {
    const struct request *request = run->request;
    const struct plan *plan = &request->plan;
    const struct qn_code *code = &plan->code;
    const struct qn_span tree = run->operands[TREE].slab, openings = in_scratch(run, plan->openings),
                         codewords = in_scratch(run, plan->codewords);
    /* With no columns, a query still has its path. */
    QN_TRY(code->width ? prepare_encoding(run, request)
                       : qn_code_open(run, code, *request->queries, codewords, 0, 0, tree, openings));
    for (size_t first = 0; first < code->width; first += plan->columns) {
        QN_TRY(encode(run, request, first, codewords));
        QN_TRY(qn_code_open(run, code, *request->queries, codewords, first, columns_from(plan, first), tree,
                            openings));
    }
    return qn_run_download(run, run->result, openings,
                           request->queries->count * qn_code_opening_words(code) * sizeof(u32));
}

quern_status qn_commit_open(const quern_openvm_commitment *commitment, struct qn_queries queries,
                            uint32_t *openings) {
    const struct qn_stack *stack = &commitment->stack;
    const struct request request = {
        stack, plan_opening(&commitment->params, qn_stack_width(stack), stack->layout.count, queries.count),
        &queries};
    const quern_slice tree = qn_whole(commitment->tree);
    struct qn_work work = {.name = "opening of a commitment",
                           .test = qn_whir_known_answers,
                           .operands = {[TRACES] = qn_stack_operand(stack),
                                        [TREE] = {QN_READ, &tree, 1, 0},
                                        [SCRATCH] = {QN_WORKSPACE, .scratch_bytes = request.plan.bytes}},
                           .run = run_opening,
                           .request = &request,
                           .result_bytes =
                               queries.count * qn_code_opening_words(&request.plan.code) * sizeof *openings};
    work.result = openings;
    return qn_run_work(commitment->context, &work);
}
