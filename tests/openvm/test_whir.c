/* Commitments, grinding and WHIR against OpenVM's reference prover, and on bad input. `quern check` verifies
 * the proofs of larger shapes. */
#include "support/bits.h"
#include "tests/support/openvm_cases.h"
#include "tests/support/testing.h"
#include "tests/support/whir_jobs.h"
#include "tests/support/words.h"
#include "workloads/openvm/commit/commit.h"
#include "workloads/openvm/field.h"

#include "kernels/lanes/reversed.h"

#include <math.h>

enum { MOST_PARTS = CASE_AIRS * CASE_PARTS };

/* A case's commitments in the order of its proof: the main one, and then each other part's. */
struct committed {
    quern_stacked_trace traces[MOST_PARTS];
    quern_openvm_commitment *commitments[MOST_PARTS];
    size_t trace_count, count;
};

static void add_trace(quern_context *context, struct committed *it, const struct case_air *air, size_t part) {
    quern_stacked_trace *trace = &it->traces[it->trace_count++];
    *trace = (quern_stacked_trace){.values.bytes = air->parts[part].count * sizeof(uint32_t),
                                   .log_height = air->log_height,
                                   .width = air->description.widths[part]};
    assert_ok(quern_buffer_create(context, trace->values.bytes, &trace->values.buffer));
    assert_ok(quern_buffer_write(trace->values.buffer, 0, air->parts[part].at, trace->values.bytes, NULL));
}

static void commit_last(quern_context *context, const struct openvm_case *job, struct committed *it,
                        size_t count, const quern_openvm_digest *root) {
    quern_openvm_commitment **made = &it->commitments[it->count++];
    assert_ok(quern_openvm_commit(context, &job->params,
                                  &(quern_stacked_commitment){it->traces + it->trace_count - count, count},
                                  made));
    assert_memory_equal(&quern_openvm_commitment_describe(*made)->root, root, sizeof *root);
}

static void commit_case(quern_context *context, const struct openvm_case *job, struct committed *it) {
    const struct case_air *sorted[CASE_AIRS];
    size_t count = 0;
    for (unsigned log_height = QUERN_OPENVM_MAX_LOG_CODEWORD; log_height-- > 0;)
        for (size_t i = 0; i < job->air_count; i++)
            if (!job->airs[i].is_absent && job->airs[i].log_height == log_height)
                sorted[count++] = &job->airs[i];
    for (size_t i = 0; i < count; i++)
        add_trace(context, it, sorted[i], sorted[i]->description.part_count - 1);
    commit_last(context, job, it, count, &job->root);
    for (size_t i = 0; i < count; i++) {
        for (size_t part = 0; part + 1 < sorted[i]->description.part_count; part++) {
            add_trace(context, it, sorted[i], part);
            commit_last(context, job, it, 1, &sorted[i]->roots[part]);
        }
    }
}

static void release(const struct committed *it) {
    for (size_t k = 0; k < it->count; k++)
        quern_openvm_commitment_destroy(it->commitments[k]);
    for (size_t k = 0; k < it->trace_count; k++)
        quern_buffer_destroy(it->traces[k].values.buffer);
}

static void roots_and_proofs_are_openvms(void **state) {
    for (size_t number = 0; number < OPENVM_CASES; number++) {
        const struct openvm_case *job = openvm_case(number);
        struct committed it = {0};
        size_t widths[MOST_PARTS], words = 0;
        commit_case(*state, job, &it);
        for (size_t k = 0; k < it.count; k++)
            widths[k] = quern_openvm_commitment_describe(it.commitments[k])->width;
        assert_ok(quern_openvm_whir_words(&job->params, widths, it.count, &words));
        assert_int_equal(words, job->whir.count);
        quern_sponge sponge = job->before_whir;
        uint32_t *proof = test_calloc(words, sizeof *proof);
        assert_ok(quern_openvm_whir(*state, &job->params,
                                    (const quern_openvm_commitment *const *)it.commitments, it.count,
                                    (const quern_babybear4 *)job->u.at, &sponge, proof, words));
        assert_memory_equal(proof, job->whir.at, words * sizeof *proof);
        test_free(proof);
        release(&it);
    }
}

enum { LOG_LONG = 21 }; /* the shortest message with a later upper pass, which an opening runs only in part */

static quern_status open_long_codewords(const struct qn_run *run) {
    const struct qn_code code = {LOG_LONG, LOG_LONG + 1, 2, 2};
    const u32 indices[] = {0, 777777, 777777, 5, (1 << (LOG_LONG - 1)) - 1}, *messages = run->request;
    const struct qn_span codewords = run->operands[1].slab, twiddles = run->operands[2].slab;
    QN_TRY(qn_code_twiddles(run, &code, twiddles));
    QN_TRY(qn_code_encode(run, &code, twiddles, run->operands[0].slab, code.width,
                          &(struct qn_queries){indices, QN_COUNT(indices)}, codewords));
    for (u32 k = 0; k < QN_COUNT(indices); k++) {
        const u32 column = k % 2, power = indices[k] + (k % 4 << (LOG_LONG - 1));
        u32 x = BB_OF(1), wanted = 0, got = 0;
        for (u32 rest = power, root = quern_babybear_root_of_unity(code.log_size); rest;
             rest /= 2, root = bb_mul(root, root))
            x = rest & 1 ? bb_mul(x, root) : x;
        for (size_t i = qn_bit(LOG_LONG); i-- > 0;)
            wanted = bb_add(bb_mul(wanted, x), messages[(column << LOG_LONG) + i]);
        const uint64_t place = (column << code.log_size) + reversed(power, code.log_size);
        QN_TRY(qn_run_download(run, &got, qn_span_after(codewords, place * sizeof got), sizeof got));
        assert_int_equal(got, wanted);
    }
    return QUERN_OK;
}

static void the_opened_rows_of_a_long_codeword_are_the_messages_values(void **state) {
    const size_t count = qn_bit(LOG_LONG + 1);
    u32 *words = test_malloc(count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = (u32)(i * i % BB_P);
    const quern_slice messages = slice_of_words(*state, words, count);
    assert_ok(
        qn_run_work(*state, &(struct qn_work){"encoding", qn_whir_known_answers,
                                              .operands = {{QN_READ, &messages, 1, 0},
                                                           {QN_SCRATCH, .scratch_bytes = 2 * messages.bytes},
                                                           {QN_SCRATCH, .scratch_bytes = messages.bytes / 2}},
                                              .run = open_long_codewords, words}));
    quern_buffer_destroy(messages.buffer);
    test_free(words);
}

static void witnesses_are_openvms(void **state) {
    for (size_t number = 0; number < OPENVM_CASES; number++) {
        const struct openvm_case *job = openvm_case(number);
        quern_sponge sponge = job->before_logup;
        uint32_t witness = 1;
        assert_ok(quern_openvm_grind(*state, &sponge, job->params.logup_bits, &witness));
        assert_int_equal(witness, job->logup.at[0]);
    }
}

static void no_lesser_witness_passes_wherever_it_falls(void **state) {
    for (unsigned bits = 1; bits <= 12; bits++) {
        const quern_sponge start = {.state = {[15] = bits}, .absorb_index = bits % 8};
        quern_sponge ground = start, tried;
        uint32_t witness = 0, number = 0, word = 0, sample = 0;
        do {
            tried = start, word = quern_babybear_from_integer(number++);
            assert_ok(quern_sponge_observe(&tried, &word, 1));
            assert_ok(quern_sponge_sample(&tried, &sample, 1));
        } while (quern_babybear_to_integer(sample) & qn_low_bits(bits));
        assert_ok(quern_openvm_grind(*state, &ground, bits, &witness));
        assert_int_equal(witness, word);
        assert_memory_equal(&ground, &tried, sizeof ground);
    }
}

/* OpenVM's rule: 100 bits, less the grinding, from queries that each miss a far word with this chance. */
static void standard_queries_are_the_fewest_for_100_bits(void **state) {
    (void)state;
    for (quern_openvm_layer layer = QUERN_OPENVM_APPLICATION; layer <= QUERN_OPENVM_INTERNAL; layer++) {
        quern_openvm_params params;
        assert_ok(quern_openvm_standard_params(layer, &params));
        assert_int_equal(params.rounds, qn_divide_up(params.l_skip + params.n_stack - 10, params.k_whir));
        for (unsigned round = 0; round < params.rounds; round++) {
            const double rate = exp2(-(double)(params.log_blowup + round * (params.k_whir - 1))),
                         miss = layer == QUERN_OPENVM_INTERNAL ? 1.25 * sqrt(rate) : (1 + rate) / 2;
            assert_int_equal(params.queries[round], (unsigned)ceil((100 - params.query_bits) / -log2(miss)));
        }
    }
    assert_refused(quern_openvm_standard_params(QUERN_OPENVM_INTERNAL, NULL), QUERN_INVALID, "NULL");
}

static void a_commitment_may_be_empty(void **state) {
    struct whir_job job = whir_job_of(6, 0);
    assert_ok(open_whir_job(&job, *state));
    assert_ok(commit_whir_job(&job));
    assert_int_equal(quern_openvm_commitment_describe(job.commitment)->width, 0);
    assert_ok(prove_whir_job(&job));
    assert_int_equal(quern_openvm_commitment_describe(NULL)->traces.count, 0);
    close_whir_job(&job);
}

static void bad_traces_and_parameters_are_refused(void **state) {
    struct whir_job job = whir_job_of(6, 2), bad;
    assert_ok(open_whir_job(&job, *state));
    bad = job, bad.trace.values.bytes -= 4;
    assert_refused(commit_whir_job(&bad), QUERN_INVALID, "bytes, not");
    assert_null(bad.commitment);
    bad = job, bad.trace.values.offset = 16;
    assert_refused(commit_whir_job(&bad), QUERN_INVALID, "do not lie within");
    bad = job, bad.trace.values.buffer = NULL;
    assert_refused(commit_whir_job(&bad), QUERN_INVALID, "no buffer");
    bad = job, bad.trace.log_height = 7;
    assert_refused(commit_whir_job(&bad), QUERN_INVALID, "allows only");
    bad = job, bad.params.l_skip = 10;
    assert_refused(commit_whir_job(&bad), QUERN_INVALID, "l_skip");
    bad = job, bad.params.log_blowup = 22;
    assert_refused(commit_whir_job(&bad), QUERN_INVALID, "at most 27");
    bad = job, bad.params.rounds = 4;
    assert_refused(commit_whir_job(&bad), QUERN_INVALID, "cannot fold");
    bad = job, bad.context = NULL;
    assert_refused(commit_whir_job(&bad), QUERN_INVALID, "NULL");
    close_whir_job(&job);
}

static void a_bad_opening_is_refused_and_leaves_the_sponge(void **state) {
    struct whir_job job = whir_job_of(6, 2), bad;
    quern_sponge sponge = {0};
    uint32_t word = 0;
    assert_ok(open_whir_job(&job, *state));
    assert_refused(prove_whir_job(&job), QUERN_INVALID, "commitment is NULL");
    assert_ok(commit_whir_job(&job));
    bad = job, bad.params.log_blowup++;
    assert_refused(prove_whir_job(&bad), QUERN_INVALID, "made with another");
    bad = job, bad.u[2].c[3] = QUERN_BABYBEAR_P;
    assert_refused(prove_whir_job(&bad), QUERN_INVALID, "not below");
    bad = job, bad.context = context_with((quern_options){.device = "cpu"});
    assert_refused(prove_whir_job(&bad), QUERN_INVALID, "another context");
    quern_context_destroy(bad.context);
    const quern_openvm_commitment *commitment = job.commitment;
    assert_refused(quern_openvm_whir(*state, &job.params, &commitment, 1, job.u, &sponge, &word, 1),
                   QUERN_INVALID, "words, not 1");
    assert_refused(quern_openvm_whir(*state, &job.params, &commitment, 0, job.u, &sponge, &word, 1),
                   QUERN_INVALID, "from 1 to");
    assert_refused(quern_openvm_grind(*state, &sponge, 31, &word), QUERN_INVALID, "at most 30");
    assert_memory_equal(&sponge, &(quern_sponge){0}, sizeof sponge);
    assert_refused(quern_openvm_grind(*state, &(quern_sponge){.absorb_index = 8}, 1, &word), QUERN_INVALID,
                   "no possible state");
    close_whir_job(&job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(witnesses_are_openvms),
        cmocka_unit_test(roots_and_proofs_are_openvms),
        cmocka_unit_test(the_opened_rows_of_a_long_codeword_are_the_messages_values),
        cmocka_unit_test(no_lesser_witness_passes_wherever_it_falls),
        cmocka_unit_test(standard_queries_are_the_fewest_for_100_bits),
        cmocka_unit_test(a_commitment_may_be_empty),
        cmocka_unit_test(bad_traces_and_parameters_are_refused),
        cmocka_unit_test(a_bad_opening_is_refused_and_leaves_the_sponge),
    };
    return cmocka_run_group_tests(tests, open_guarded_context, close_guarded_context);
}
