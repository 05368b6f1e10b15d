/* The protocol of the fractional sumcheck, and the host's share of its sums.
 *
 * After Gruen, a round's polynomial is a known factor of eq times a quadratic. The sums give that at 0 and
 * its leading coefficient, and the claim gives the rest. A wrong sum then shows in the layer's last claim. */
#include "workloads/openvm/logup/tree.h"

#include "runtime/context.h"
#include "support/bits.h"
#include "workloads/openvm/sponge.h"

#include <string.h>

struct prover {
    struct qn_tree tree;
    struct fraction layers[2 << QN_MOST_HOST_LAYER]; /* layer j starts at 2^j */
    struct fraction rest[1 << QN_MOST_HOST_LAYER];   /* of the layer in hand, mixed */
    quern_sponge *sponge;
    quern_babybear4 *next;                                         /* in the proof */
    bb4 xi[FRACTION_MOST_VARIABLES], rho[FRACTION_MOST_VARIABLES]; /* the layer's point, and its challenges */
    bb4 lambda, claim, eq; /* the claim lacks eq of the variables that are bound */
};

static void send(struct prover *prover, bb4 value) {
    *prover->next = bb4_to_api(value);
    qn_sponge_observe(prover->sponge, prover->next++, 1);
}

static bb4 sample(struct prover *prover) {
    return bb4_from_api(qn_sponge_sample(prover->sponge));
}

static quern_status add_up(struct prover *prover, const struct qn_run *run, struct qn_span scratch,
                           const struct qn_leaves *leaves, bool *balances) {
    struct fraction *layers = prover->layers;
    QN_TRY(qn_tree_build(&prover->tree, run, scratch, leaves, prover->rest));
    const size_t count = qn_bit(prover->tree.host_layer);
    memcpy(layers + count, prover->rest, count * sizeof *layers);
    for (size_t k = count; --k > 0;)
        layers[k] = fraction_add(layers[2 * k], layers[2 * k + 1], false);
    *balances = bb4_are_equal(layers[1].p, BB4_ZERO);
    return QUERN_OK;
}

quern_status qn_fractions_balance(const struct qn_run *run, struct qn_span scratch,
                                  const struct qn_leaves *leaves, bool *balances) {
    struct prover prover;
    return add_up(&prover, run, scratch, leaves, balances);
}

static bb4 quadratic_at(const bb4 *coefficients, bb4 x) {
    return bb4_add(coefficients[0], bb4_mul(x, bb4_add(coefficients[1], bb4_mul(x, coefficients[2]))));
}

/* The variable's xi is a sample, and so not zero but for a chance of 2^-123. */
static void send_round(struct prover *prover, unsigned round, const bb4 sums[2]) {
    const bb4 xi = prover->xi[round], rise = bb4_mul(qn_bb4_inverse(xi), bb4_sub(prover->claim, sums[0]));
    const bb4 quadratic[3] = {sums[0], bb4_sub(rise, sums[1]), sums[1]};
    for (u32 k = 1; k <= 3; k++) {
        const bb4 x = bb4_from_base(BB_OF(k));
        send(prover, bb4_mul(bb4_mul(prover->eq, bb4_eq(xi, x)), quadratic_at(quadratic, x)));
    }
    const bb4 r = prover->rho[round] = sample(prover);
    prover->claim = quadratic_at(quadratic, r);
    prover->eq = bb4_mul(prover->eq, bb4_eq(xi, r));
}

/* The sum of eq over the numbers from `least` on. */
static bb4 eq_from(const bb4 *xi, unsigned count, uint64_t least) {
    bb4 sum = BB4_ONE;
    for (unsigned k = 0; k < count; k++)
        sum = least >> k & 1 ? bb4_mul(xi[k], sum) : bb4_line(sum, BB4_ONE, xi[k]);
    return least >> count ? BB4_ZERO : sum;
}

/* Runs the rounds before the host's, and gives it the rest. */
static quern_status device_rounds(struct prover *prover, unsigned layer) {
    const struct qn_tree *tree = &prover->tree;
    const struct fraction padding = {.q = tree->padding[layer]},
                          mixed = fraction_mix(padding, prover->lambda);
    const bb4 summand = fraction_summand(mixed, padding);
    QN_TRY(qn_tree_begin_layer(tree, layer, prover->xi));
    QN_TRY(qn_tree_start_round(tree, layer, 0, prover->lambda, prover->rho));
    for (unsigned round = 0; round < layer - QN_HOST_LAYER; round++) {
        const bb4 padded = eq_from(prover->xi + round + 1, layer - round - 2, tree->quads[layer - round]);
        bb4 sums[2];
        QN_TRY(qn_tree_read_sums(tree, round, sums));
        sums[0] = bb4_add(sums[0], bb4_mul(padded, summand));
        send_round(prover, round, sums);
        QN_TRY(qn_tree_start_round(tree, layer, round + 1, prover->lambda, prover->rho));
    }
    return qn_tree_read_rest(tree, layer, prover->rest);
}

static void host_round(struct prover *prover, unsigned layer, unsigned round) {
    const size_t quads = qn_bit(layer - round - 2);
    struct fraction *rest = prover->rest;
    bb4 terms[2][1 << (QN_MOST_HOST_LAYER - 2)];
    for (size_t k = 0; k < quads; k++) {
        terms[0][k] = fraction_summand(rest[4 * k], rest[4 * k + 1]);
        terms[1][k] = fraction_leading(rest + 4 * k);
    }
    for (size_t count = quads / 2, variable = round + 1; count; count /= 2, variable++)
        for (size_t k = 0; k < 2 * count; k++)
            terms[k % 2][k / 2] =
                bb4_line(terms[k % 2][k / 2 * 2], terms[k % 2][k / 2 * 2 + 1], prover->xi[variable]);
    send_round(prover, round, (bb4[]){terms[0][0], terms[1][0]});
    for (size_t k = 0; k < 2 * quads; k++)
        rest[k] = fraction_fold(rest[2 * k - k % 2], rest[2 * k - k % 2 + 2], prover->rho[round], false);
}

/* Turns a claim on the layer above at xi into one on this layer, at the next xi. */
static quern_status prove_layer(struct prover *prover, unsigned layer, struct fraction *claim) {
    const bool is_hosts = layer <= prover->tree.host_layer;
    struct fraction *rest = prover->rest;
    prover->lambda = layer > 1 ? sample(prover) : BB4_ZERO;
    prover->claim = fraction_mix(*claim, prover->lambda).p;
    prover->eq = BB4_ONE;
    for (size_t k = 0; is_hosts && k < qn_bit(layer); k++)
        rest[k] = fraction_mix(prover->layers[qn_bit(layer) + k], k % 2 ? BB4_ZERO : prover->lambda);
    QN_TRY(is_hosts ? QUERN_OK : device_rounds(prover, layer));
    for (unsigned round = is_hosts ? 0 : layer - QN_HOST_LAYER; round + 1 < layer; round++)
        host_round(prover, layer, round);
    if (!bb4_are_equal(fraction_summand(rest[0], rest[1]), prover->claim))
        return qn_fail(
            QUERN_MISMATCH,
            "layer %u of LogUp on %s contradicts the one before; a trace has a word that is not below "
            "p, or the device is at fault",
            layer, prover->tree.run->runner->facts.info.id);
    rest[0] = fraction_mix(rest[0], bb4_sub(BB4_ZERO, prover->lambda));
    for (size_t k = 0; k < 2; k++) {
        send(prover, rest[k].p);
        send(prover, rest[k].q);
    }
    prover->xi[0] = sample(prover);
    memcpy(prover->xi + 1, prover->rho, (layer - 1) * sizeof *prover->xi);
    *claim = fraction_fold(rest[0], rest[1], prover->xi[0], false);
    return QUERN_OK;
}

quern_status qn_fractions_prove(const struct qn_run *run, struct qn_span scratch,
                                const struct qn_leaves *leaves, quern_sponge *sponge, quern_babybear4 *proof,
                                quern_babybear4 *xi, bool *balances) {
    struct prover prover = {.sponge = sponge, .next = proof};
    QN_TRY(add_up(&prover, run, scratch, leaves, balances));
    if (!*balances)
        return QUERN_OK;
    struct fraction claim = prover.layers[1];
    send(&prover, claim.q);
    for (unsigned layer = 1; layer <= leaves->log_size; layer++)
        QN_TRY(prove_layer(&prover, layer, &claim));
    memcpy(xi, prover.xi, leaves->log_size * sizeof *xi);
    return QUERN_OK;
}
