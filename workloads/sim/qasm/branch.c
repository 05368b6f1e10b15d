/* What happens to a branch at a question. */
#include "workloads/sim/qasm/branch.h"

#include "support/bits.h"
#include "support/random.h"

#include <math.h>

static uint64_t count_heads(struct qn_random *random, uint64_t coins) {
    uint64_t heads = qn_popcount(qn_random_next(random) & qn_low_bits(coins % 64));
    for (uint64_t i = 0; i < coins / 64; i++)
        heads += qn_popcount(qn_random_next(random));
    return heads;
}

/* How many of `count` uniform numbers lie below p. They are compared with p a binary digit at a time, all
 * together, so the draw is exact, and a rounding error in p almost never changes it. */
static uint64_t binomial(uint64_t seed, uint64_t count, double p) {
    struct qn_random random = qn_random_from(seed);
    uint64_t below = 0;
    while (count && p > 0) {
        const uint64_t zeros = count_heads(&random, count);
        const bool digit = p >= 0.5;
        below += digit ? zeros : 0;
        count = digit ? count - zeros : zeros;
        p = 2 * p - digit;
    }
    return below;
}

struct qasm_branch qn_branch_split(struct qasm_branch *branch, const double weights[2]) {
    uint64_t stream = branch->key;
    const uint64_t ones =
        binomial(qn_splitmix64(&stream), branch->shots, weights[1] / (weights[0] + weights[1]));
    struct qasm_branch parts[2];
    for (int outcome = 0; outcome < 2; outcome++) {
        const uint64_t shots = outcome ? ones : branch->shots - ones;
        parts[outcome] = (struct qasm_branch){
            shots, qn_splitmix64(&stream), {outcome, shots ? 1 / sqrt(weights[outcome]) : 0}};
    }
    const bool goes_on = !parts[0].shots || (parts[1].shots && parts[1].shots <= parts[0].shots);
    *branch = parts[goes_on];
    return parts[!goes_on];
}

quern_status qn_branch_take(struct qasm_machine *machine, struct qasm_turn turn) {
    const unsigned qubit = (unsigned)machine->shot.question;
    quern_complex projector[2] = {{0, 0}, {0, 0}};
    projector[turn.outcome].re = turn.scale;
    qn_machine_answer(machine, turn.outcome);
    return machine->batch ? qn_record_entries(machine, &qubit, 1, projector, true, QUERN_NO_CONTROLS)
                          : quern_sim_diagonal(machine->sim, &qubit, 1, projector, QUERN_NO_CONTROLS);
}
