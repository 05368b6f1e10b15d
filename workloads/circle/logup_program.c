/* A term is a weighted constraint of the AIR machine, and a fraction ends in a store. */
#include "workloads/circle/logup_program.h"

#include "kernels/circle/logup_args.h"
#include "workloads/circle/checks.h"

#include <stdlib.h>

struct builder {
    QN_LIST(quern_air_step) graph, outputs;
    QN_LIST(ext_words) weights;
    uint32_t one; /* the step of that constant */
};

static quern_status check_form(const quern_logup *logup, const quern_logup_form *form, size_t *size) {
    QN_REQUIRE(form->count < QUERN_AIR_MAX_STEPS - *size, "lookups have at most %d forms and terms",
               QUERN_AIR_MAX_STEPS);
    QN_REQUIRE(form->terms || !form->count, "the terms of a fraction are NULL");
    *size += form->count + 1;
    for (const quern_logup_term *term = form->terms; form->count && term < form->terms + form->count;
         term++) {
        QN_REQUIRE(term->step < logup->step_count && logup->steps[term->step].kind != QUERN_AIR_CONSTRAINT,
                   "a fraction uses step %u, which has no value", term->step);
        QN_TRY(qn_check_qm31(term->weight, "a term's weight"));
    }
    return qn_check_qm31(form->constant, "a fraction's constant");
}

static quern_status check_fractions(const quern_logup *logup) {
    QN_REQUIRE(logup->fractions && logup->fraction_count, "lookups need at least one fraction");
    QN_REQUIRE(logup->log_trace_size >= 1 && logup->log_trace_size <= QUERN_CIRCLE_MAX_LOG_SIZE,
               "a trace has from 2 to 2^%d rows", QUERN_CIRCLE_MAX_LOG_SIZE);
    for (size_t k = 0, size = 0; k < logup->fraction_count; k++) {
        const quern_logup_fraction *fraction = &logup->fractions[k];
        QN_REQUIRE(k ? fraction->batch - fraction[-1].batch <= 1 : fraction->batch == 0,
                   "fraction %zu is in batch %u, but batches must count up from 0", k, fraction->batch);
        QN_TRY(check_form(logup, &fraction->numerator, &size));
        QN_TRY(check_form(logup, &fraction->denominator, &size));
    }
    return QUERN_OK;
}

/* The machine's sum becomes the form, and its x the value of a step times a factor. */
static quern_status add_store(struct builder *b, const quern_logup_form *form, uint32_t step, uint32_t factor,
                              uint32_t effects) {
    for (size_t k = 0; k < form->count; k++) {
        const uint32_t *c = form->terms[k].weight.c;
        QN_TRY(QN_APPEND(b->outputs, ((quern_air_step){QUERN_AIR_CONSTRAINT, form->terms[k].step, 0})));
        QN_TRY(QN_APPEND(b->weights, qm31_of(2 * c[0], 2 * c[1], 2 * c[2], 2 * c[3])));
    }
    QN_TRY(QN_APPEND(b->outputs, ((quern_air_step){QN_AIR_STORE, step, effects})));
    QN_TRY(QN_APPEND(b->weights, qm31_from_api(form->constant)));
    return QN_APPEND(b->weights, qm31_from_base(2 * factor));
}

static quern_status add_fraction(struct builder *b, const quern_logup_fraction *fraction, bool starts_batch,
                                 bool ends_batch) {
    const quern_logup_form *numerator = &fraction->numerator, *denominator = &fraction->denominator;
    const uint32_t end = ends_batch ? LOGUP_ENDS_BATCH : 0;
    const quern_logup_term term =
        numerator->count ? *numerator->terms : (quern_logup_term){b->one, numerator->constant};
    const bool is_one_term =
        numerator->count == 0 || (numerator->count == 1 && qm31_is_zero(qm31_from_api(numerator->constant)));
    if (is_one_term && (term.weight.c[1] | term.weight.c[2] | term.weight.c[3]) == 0)
        return add_store(b, denominator, term.step, term.weight.c[0],
                         end |
                             (starts_batch ? LOGUP_SETS : LOGUP_SCALES_NUMERATOR | LOGUP_SCALES_DENOMINATOR));
    QN_TRY(starts_batch ? QUERN_OK : add_store(b, denominator, b->one, 0, LOGUP_SCALES_NUMERATOR));
    QN_TRY(add_store(b, numerator, b->one, 0, LOGUP_ADDS));
    return add_store(b, denominator, b->one, 0, end | LOGUP_SCALES_DENOMINATOR);
}

static quern_status build(struct builder *b, const quern_logup *logup, struct qn_air_target target,
                          struct qn_air_pass *pass) {
    QN_TRY(QN_RESERVE(b->graph, logup->step_count + 1));
    for (size_t s = 0; s < logup->step_count; s++)
        b->graph.at[b->graph.count++] = logup->steps[s];
    b->graph.at[b->graph.count++] = (quern_air_step){QUERN_AIR_CONSTANT, 1, 0};
    const quern_logup_fraction *first = logup->fractions, *last = first + logup->fraction_count - 1;
    for (const quern_logup_fraction *at = first; at <= last; at++)
        QN_TRY(add_fraction(b, at, at == first || at[-1].batch != at->batch,
                            at == last || at[1].batch != at->batch));
    struct qn_air_program *program = &pass->program;
    QN_TRY(qn_air_compile_whole(&qn_m31_field, b->graph.at, b->graph.count, b->outputs.at, b->outputs.count,
                                target, program));
    pass->args.log_trace_size = logup->log_trace_size;
    pass->args.weights = (uint32_t)program->count;
    pass->extra_bytes = qn_logup_batches(logup) * sizeof(struct logup_batch);
    for (size_t k = 0; k < b->weights.count; k++)
        program->words[program->count++].weight = b->weights.at[k];
    return QUERN_OK;
}

quern_status qn_logup_compile(const quern_logup *logup, size_t column_count, struct qn_air_target target,
                              struct qn_air_pass *pass) {
    size_t constraints;
    QN_TRY(
        qn_air_check_steps(&qn_m31_field, logup->steps, logup->step_count, column_count, true, &constraints));
    QN_TRY(check_fractions(logup));
    struct builder b = {.one = (uint32_t)logup->step_count};
    const quern_status status = build(&b, logup, target, pass);
    free(b.graph.at);
    free(b.outputs.at);
    free(b.weights.at);
    return status;
}
