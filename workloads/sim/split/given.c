/* Records what a rank gives a shared simulator, and compares that with the other ranks'. */
#include "support/digest.h"
#include "workloads/sim/split/split.h"

#include <math.h>

/* Keeps a vast number from hiding the others, or overflowing the sum. */
static double compressed(double number) {
    return fabs(number) <= 1 ? number : copysign(1 + log(fabs(number)), number);
}

/* From 1 to 2 in size, and of either sign. */
static double weight_of(int32_t draw) {
    return draw * 0x1p-31 + copysign(1, draw);
}

void qn_fingerprint_add(struct qn_fingerprint *fingerprint, const quern_complex *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const uint64_t draw = qn_splitmix64(&fingerprint->weights);
        const double re = compressed(numbers[i].re), im = compressed(numbers[i].im);
        fingerprint->sum += re * weight_of((int32_t)draw) + im * weight_of((int32_t)(draw >> 32));
        fingerprint->size += fabs(re) + fabs(im);
    }
}

/* Allows each number some hundred rounding errors. */
static bool are_alike(const struct qn_fingerprint *a, const struct qn_fingerprint *b) {
    return a->weights == b->weights && fabs(a->sum - b->sum) <= 0x1p-44 * fmax(a->size, 1);
}

void qn_given_add_gate(const quern_sim *sim, enum qn_given_gate kind, const void *targets,
                       size_t target_bytes, quern_controls controls) {
    if (!sim->split)
        return;
    struct qn_given *given = &sim->split->given;
    const uint64_t words[] = {kind, target_bytes, controls.ones, controls.zeros};
    given->gates = qn_digest(given->gates, words, sizeof words);
    if (target_bytes)
        given->gates = qn_digest(given->gates, targets, target_bytes);
}

void qn_given_add_numbers(const quern_sim *sim, const quern_complex *numbers, size_t count) {
    if (sim->split)
        qn_fingerprint_add(&sim->split->given.entries, numbers, count);
}

void qn_given_clear(struct qn_given *given) {
    given->gates = 0;
    given->entries = (struct qn_fingerprint){0};
}

quern_status qn_given_compare(const quern_sim *sim, const struct qn_request *request) {
    const struct qn_given *given = &sim->split->given;
    const quern_team_input inputs[] = {
        {"the simulator that is used", &given->simulator, sizeof given->simulator},
        {"the gates, or their qubits", &given->gates, sizeof given->gates},
        {"the seed", given->seed, sizeof given->seed},
        request->inputs[0],
        request->inputs[1]};
    size_t count = QN_COUNT(inputs);
    while (!inputs[count - 1].name)
        count--;
    return quern_team_compare(sim->context, inputs, count);
}

quern_status qn_given_compare_numbers(const quern_sim *sim) {
    const struct qn_split_report *reports = sim->split->reports;
    for (unsigned rank = 1; rank < quern_team_describe(sim->context).size; rank++) {
        const bool gates_agree = are_alike(&reports[0].entries, &reports[rank].entries);
        QN_REQUIRE(gates_agree && are_alike(&reports[0].written, &reports[rank].written),
                   "rank %u differs from rank 0 in %s; give every rank the same", rank,
                   gates_agree ? "the amplitudes to write" : "the gates' angles or entries");
    }
    return QUERN_OK;
}
