/* WHIR (Arnon, Chiesa, Fenzi and Yogev), as OpenVM runs it: one message, the batch of all stacked columns, is
 * folded and committed to again in each round.
 *
 * The rounds are one piece of work, which reads the traces alone. The sponge never observes an opening, so
 * the commitments are opened afterwards, one at a time, and only then are they encoded again. */
#include "workloads/openvm/whir/whir.h"

#include "workloads/openvm/commit/commit.h"
#include "workloads/openvm/params.h"
#include "workloads/openvm/poseidon2.h"
#include "workloads/openvm/sponge.h"
#include "workloads/openvm/whir/weight.h"

#include <stdlib.h>
#include <string.h>

enum { TRACES, SCRATCH }; /* the operands */
enum { ELEMENT = 4 };     /* words */

/* The message that a round starts with, and the code in which its queries fall. The first round's is never
 * built: it is the batch of the commitments'. */
static struct qn_code code_of(const quern_openvm_params *params, unsigned round) {
    struct qn_code code = qn_commit_code(params, ELEMENT);
    code.log_message -= round * params->k_whir;
    code.log_size -= round;
    return code;
}

/* The words of a round's proof before its openings. */
static size_t words_before_openings(const quern_openvm_params *params, unsigned round) {
    const size_t sent = round + 1 < params->rounds ? WHIR_DIGEST_WORDS + ELEMENT
                                                   : ELEMENT * qn_bit(code_of(params, round + 1).log_message);
    return (size_t)params->k_whir * (2 * ELEMENT + 1) + sent + 1;
}

/* Of a round after the first. */
static size_t opening_words(const quern_openvm_params *params, unsigned round) {
    const struct qn_code code = code_of(params, round);
    return params->queries[round] * qn_code_opening_words(&code);
}

/* A proof's words, but for the openings of the commitments. */
static size_t words_of_rounds(const quern_openvm_params *params) {
    size_t words = 1;
    for (unsigned round = 0; round < params->rounds; round++)
        words += words_before_openings(params, round) + (round ? opening_words(params, round) : 0);
    return words;
}

static size_t words_of_query(const quern_openvm_params *params, size_t width) {
    const struct qn_code code = qn_commit_code(params, width);
    return qn_code_opening_words(&code);
}

quern_status quern_openvm_whir_words(const quern_openvm_params *params, const size_t *widths, size_t count,
                                     size_t *words) {
    QN_TRY(qn_check_params(params));
    QN_REQUIRE(widths && words, "the widths or the place for the words are NULL");
    QN_REQUIRE(count >= 1 && count <= QUERN_STACKED_MAX_TRACES, "WHIR opens from 1 to %d commitments",
               QUERN_STACKED_MAX_TRACES);
    size_t total = words_of_rounds(params), columns = 0;
    for (size_t k = 0; k < count; columns += widths[k++]) {
        QN_REQUIRE(widths[k] <= QUERN_STACKED_MAX_COLUMNS - columns, "WHIR opens at most %d columns",
                   QUERN_STACKED_MAX_COLUMNS);
        total += params->queries[0] * words_of_query(params, widths[k]);
    }
    *words = total;
    return QUERN_OK;
}

/* Offsets in the scratch memory. Rounds take turns in each pair of places. `spare` serves one step at a time:
 * batching, grinding, hashing and opening. The first message is folded before the first codeword is made, so
 * they have one place. */
struct plan {
    uint64_t messages[3], codewords[2], trees[2], twiddles, terms, spare, bytes;
};

static struct plan plan_of(const quern_openvm_params *params, size_t width, size_t traces) {
    struct plan plan = {0};
    uint64_t spare = qn_max(qn_stack_list_bytes(params->l_skip, width, traces), QN_GRIND_BYTES);
    const struct qn_code first = code_of(params, 1);
    const uint64_t codeword = params->rounds > 1 ? ELEMENT * qn_code_column_bytes(&first) : 0;
    plan.messages[0] = plan.codewords[1] =
        qn_take_scratch(&plan.bytes, qn_max(sizeof(bb4) << code_of(params, 0).log_message, codeword));
    for (unsigned round = 1; round <= 2 && round <= params->rounds; round++)
        plan.messages[round] =
            qn_take_scratch(&plan.bytes, sizeof(bb4) << code_of(params, round).log_message);
    for (unsigned round = 1; round < params->rounds; round++) {
        const struct qn_code code = code_of(params, round);
        if (round == 1)
            plan.twiddles = qn_take_scratch(&plan.bytes, qn_code_twiddle_bytes(&code));
        if (round == 2)
            plan.codewords[0] = qn_take_scratch(&plan.bytes, ELEMENT * qn_code_column_bytes(&code));
        if (round <= 2)
            plan.trees[round % 2] = qn_take_scratch(&plan.bytes, qn_code_tree_bytes(&code));
        spare = qn_max(spare, qn_max(qn_code_hash_bytes(&code), opening_words(params, round) * sizeof(u32)));
    }
    plan.terms = qn_take_scratch(&plan.bytes, qn_weight_bytes(params));
    plan.spare = qn_take_scratch(&plan.bytes, spare);
    return plan;
}

uint64_t qn_whir_need(const quern_openvm_params *params, size_t width, size_t traces) {
    return qn_max(qn_buffer_need(plan_of(params, width, traces).bytes),
                  qn_commit_opening_need(params, width, traces));
}

struct request {
    const quern_openvm_params *params;
    const quern_babybear4 *u;
    const quern_sponge *sponge;
    struct qn_stack stack;
    struct plan plan;
};

struct result {
    quern_sponge sponge;
    uint32_t words[]; /* the first round's indices, and then the words of the rounds */
};

struct prover {
    const struct qn_run *run;
    const quern_openvm_params *params;
    const struct plan *plan;
    quern_sponge *sponge;
    struct qn_weight terms;
    uint32_t *next; /* word of the proof */
};

static struct qn_span in_scratch(const struct prover *p, uint64_t offset) {
    return qn_span_after(p->run->operands[SCRATCH].slab, offset);
}

static struct qn_span message_of(const struct prover *p, unsigned round) {
    return in_scratch(p, p->plan->messages[round ? 2 - round % 2 : 0]);
}

static quern_status send(struct prover *p, const void *words, size_t count) {
    memcpy(p->next, words, count * sizeof *p->next);
    p->next += count;
    return quern_sponge_observe(p->sponge, words, count) == QUERN_OK
               ? QUERN_OK
               : qn_fail(QUERN_INVALID, "a trace has a word that is not below BabyBear's p");
}

static bb4 sample(const struct prover *p) {
    return bb4_from_api(qn_sponge_sample(p->sponge));
}

static quern_status grind(struct prover *p, unsigned bits) {
    return qn_openvm_grind(p->run, in_scratch(p, p->plan->spare), p->sponge, bits, p->next++);
}

static quern_status batch(struct prover *p, const struct qn_stack *stack) {
    const struct qn_span list = in_scratch(p, p->plan->spare);
    QN_TRY(grind(p, p->params->batch_bits));
    QN_TRY(qn_stack_describe(p->run, stack, sample(p), list));
    return qn_stack_batch(p->run, stack, list, message_of(p, 0));
}

static quern_status sumcheck(struct prover *p, unsigned round) {
    QN_TRY(qn_weight_weigh(p->run, &p->terms, message_of(p, round)));
    for (unsigned step = 0; step < p->params->k_whir; step++) {
        quern_babybear4 values[2];
        qn_weight_polynomial(&p->terms, values);
        QN_TRY(send(p, values, QN_COUNT(values) * ELEMENT));
        QN_TRY(grind(p, p->params->fold_bits));
        qn_weight_fix(&p->terms, sample(p));
    }
    return qn_weight_fold(p->run, &p->terms, message_of(p, round), message_of(p, round + 1));
}

/* Commits to a round's message, and sends its value at a point z outside the domain. */
static quern_status commit(struct prover *p, unsigned round, bb4 *z) {
    const struct qn_code code = code_of(p->params, round);
    const struct qn_span twiddles = in_scratch(p, p->plan->twiddles),
                         codeword = in_scratch(p, p->plan->codewords[round % 2]);
    quern_openvm_digest root;
    bb4 value;
    if (round == 1)
        QN_TRY(qn_code_twiddles(p->run, &code, twiddles));
    QN_TRY(qn_code_encode(p->run, &code, twiddles, message_of(p, round), ELEMENT, NULL, codeword));
    QN_TRY(qn_code_hash(p->run, &code, codeword, in_scratch(p, p->plan->spare),
                        in_scratch(p, p->plan->trees[round % 2]), &root));
    QN_TRY(send(p, root.words, WHIR_DIGEST_WORDS));
    *z = sample(p);
    QN_TRY(qn_weight_evaluate(p->run, &p->terms, message_of(p, round), *z, &value));
    return send(p, value.c, ELEMENT);
}

static quern_status send_coefficients(struct prover *p) {
    const size_t count = qn_bit(p->terms.variables);
    u32 *words = malloc(ELEMENT * count * sizeof *words);
    QN_ALLOCATED(words);
    quern_status status =
        qn_run_download(p->run, words, message_of(p, p->params->rounds), count * sizeof(bb4));
    for (size_t k = 0; k < ELEMENT * count && status == QUERN_OK; k++)
        status = send(p, words + k % ELEMENT * count + k / ELEMENT, 1);
    free(words);
    return status;
}

static quern_status open_codeword(struct prover *p, unsigned round, struct qn_queries queries) {
    const struct qn_code code = code_of(p->params, round);
    const struct qn_span openings = in_scratch(p, p->plan->spare);
    const size_t words = opening_words(p->params, round);
    QN_TRY(qn_code_open(p->run, &code, queries, in_scratch(p, p->plan->codewords[round % 2]), 0, ELEMENT,
                        in_scratch(p, p->plan->trees[round % 2]), openings));
    p->next += words;
    return qn_run_download(p->run, p->next - words, openings, words * sizeof *p->next);
}

/* The next round's sum gains the message's values at z and at the queries, with the powers of gamma. */
static void add_claims(struct prover *p, bb4 gamma, bb4 z, unsigned bits, struct qn_queries queries) {
    const u32 root = quern_babybear_root_of_unity(bits);
    bb4 scale = gamma;
    qn_weight_add_outside(&p->terms, scale, z);
    for (size_t k = 0; k < queries.count; k++) {
        u32 point = BB_OF(1);
        for (u32 rest = queries.indices[k], power = root; rest; rest /= 2, power = bb_mul(power, power))
            point = rest & 1 ? bb_mul(point, power) : point;
        scale = bb4_mul(gamma, scale);
        qn_weight_add_inside(&p->terms, scale, point);
    }
}

static quern_status run_round(struct prover *p, unsigned round, uint32_t *indices) {
    const bool is_last = round + 1 == p->params->rounds;
    const unsigned bits = code_of(p->params, round).log_size - p->params->k_whir;
    const struct qn_queries queries = {indices, p->params->queries[round]};
    bb4 z = BB4_ZERO;
    QN_TRY(sumcheck(p, round));
    QN_TRY(is_last ? send_coefficients(p) : commit(p, round + 1, &z));
    QN_TRY(grind(p, p->params->query_bits));
    for (size_t k = 0; k < queries.count; k++)
        indices[k] = qn_sponge_sample_bits(p->sponge, bits);
    if (round > 0)
        QN_TRY(open_codeword(p, round, queries));
    const bb4 gamma = sample(p);
    if (!is_last)
        add_claims(p, gamma, z, bits, queries);
    return QUERN_OK;
}

static quern_status run_rounds(const struct qn_run *run) {
    const struct request *request = run->request;
    const quern_openvm_params *params = request->params;
    struct result *result = run->result;
    uint32_t indices[QN_MOST_QUERIES];
    result->sponge = *request->sponge;
    struct prover p = {run, params, &request->plan, &result->sponge,
                       .next = result->words + params->queries[0]};
    quern_status status = qn_weight_open(&p.terms, params, request->u, in_scratch(&p, p.plan->terms));
    if (status == QUERN_OK)
        status = batch(&p, &request->stack);
    for (unsigned round = 0; round < params->rounds && status == QUERN_OK; round++)
        status = run_round(&p, round, round ? indices : result->words);
    if (status != QUERN_OK)
        quern_context_wait(run->runner); /* an upload may still read the terms */
    qn_weight_close(&p.terms);
    return status;
}

/* Each query has `stride` words of the proof, in which the commitments take turns. */
static quern_status open_commitment(const quern_openvm_commitment *commitment, struct qn_queries queries,
                                    uint32_t *to, size_t stride) {
    const size_t words = words_of_query(&commitment->params, commitment->info.width);
    if (words == stride)
        return qn_commit_open(commitment, queries, to);
    uint32_t *openings = malloc((queries.count * words + 1) * sizeof *openings);
    QN_ALLOCATED(openings);
    const quern_status status = qn_commit_open(commitment, queries, openings);
    for (size_t k = 0; k < queries.count && status == QUERN_OK; k++)
        memcpy(to + k * stride, openings + k * words, words * sizeof *to);
    free(openings);
    return status;
}

/* `result` has room for the rounds, and the proof's length has been checked. */
static quern_status prove(quern_context *context, const struct request *request,
                          const quern_openvm_commitment *const *commitments, struct result *result,
                          uint32_t *proof, size_t words) {
    const quern_openvm_params *params = request->params;
    const struct qn_queries queries = {result->words, params->queries[0]};
    const size_t all = words_of_rounds(params), before = 1 + words_before_openings(params, 0);
    QN_TRY(qn_run_work(
        context,
        &(struct qn_work){.name = "WHIR proof",
                          .test = qn_whir_known_answers,
                          .operands = {[TRACES] = qn_stack_operand(&request->stack),
                                       [SCRATCH] = {QN_WORKSPACE, .scratch_bytes = request->plan.bytes}},
                          .run = run_rounds,
                          .request = request,
                          .result = result,
                          .result_bytes = sizeof *result + (queries.count + all) * sizeof *proof}));
    memcpy(proof, result->words + queries.count, before * sizeof *proof);
    memcpy(proof + words - (all - before), result->words + queries.count + before,
           (all - before) * sizeof *proof);
    for (size_t k = 0, at = before; queries.count && k < request->stack.layout.commitments; k++) {
        QN_TRY(open_commitment(commitments[k], queries, proof + at, (words - all) / queries.count));
        at += words_of_query(params, commitments[k]->info.width);
    }
    return QUERN_OK;
}

static quern_status stack_commitments(struct request *request,
                                      const quern_openvm_commitment *const *commitments, size_t count) {
    quern_stacked_commitment *lists = malloc(count * sizeof *lists);
    QN_ALLOCATED(lists);
    for (size_t k = 0; k < count; k++)
        lists[k] = commitments[k]->info.traces;
    const quern_status status = qn_stack_open(&request->stack, request->params, lists, count);
    free(lists);
    request->plan = plan_of(request->params, qn_stack_width(&request->stack), request->stack.layout.count);
    return status;
}

quern_status quern_openvm_whir(quern_context *context, const quern_openvm_params *params,
                               const quern_openvm_commitment *const *commitments, size_t count,
                               const quern_babybear4 *u, quern_sponge *sponge, uint32_t *proof,
                               size_t words) {
    QN_OBSERVE(context);
    QN_REQUIRE(context && commitments && u && proof, "the context, the commitments, u or the proof is NULL");
    QN_REQUIRE(count >= 1 && count <= QUERN_STACKED_MAX_TRACES, "WHIR opens from 1 to %d commitments",
               QUERN_STACKED_MAX_TRACES);
    QN_TRY(qn_check_params(params));
    QN_TRY(qn_sponge_check(sponge));
    QN_REQUIRE(qn_bb_are_reduced(u, ELEMENT * (1 + (size_t)params->n_stack)),
               "a word of u is not below BabyBear's p");
    size_t wanted = words_of_rounds(params);
    for (size_t k = 0; k < count; k++) {
        QN_TRY(qn_check_commitment(context, params, commitments[k]));
        wanted += params->queries[0] * words_of_query(params, commitments[k]->info.width);
    }
    QN_REQUIRE(words == wanted, "WHIR's proof has %zu words, not %zu", wanted, words);
    struct request request = {.params = params, .u = u, .sponge = sponge};
    struct result *result =
        calloc(1, sizeof *result + (params->queries[0] + words_of_rounds(params)) * sizeof *proof);
    QN_ALLOCATED(result);
    quern_status status = stack_commitments(&request, commitments, count);
    if (status == QUERN_OK)
        status = prove(context, &request, commitments, result, proof, words);
    if (status == QUERN_OK)
        *sponge = result->sponge;
    qn_stack_close(&request.stack);
    free(result);
    return status;
}
