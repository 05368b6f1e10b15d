/* The running product z, and the quotients by X^n - 1 of the three identities.
 *
 * A quotient of m * n coefficients comes from m cosets of the rows. On each X^n is a constant c, so the
 * numerator's values there interpolate to (c - 1) times the quotient modulo X^n - c; the Chinese remainder
 * theorem joins those. No transform is longer than n. */
#include "modules/fflonk_rows.h"
#include "workloads/fflonk/prover.h"

#include <inttypes.h>

static quern_status get_wires(struct qn_prover *prover, unsigned domain, quern_slice wires[3]) {
    for (unsigned k = 0; k < 3; k++)
        QN_TRY(qn_values(prover, QUERN_FFLONK_A + k, domain, &wires[k]));
    return QUERN_OK;
}

/* Adds qL a + qR b + qO c + qM a b + qC. */
static quern_status add_gates(struct qn_prover *prover, unsigned domain, quern_slice sums) {
    static const struct {
        unsigned first, count;
    } wires_of[QN_SELECTORS] = {{0, 1}, {1, 1}, {2, 1}, {0, 2}, {0, 0}};
    quern_slice wires[3];
    QN_TRY(get_wires(prover, domain, wires));
    for (unsigned q = 0; q < QN_SELECTORS; q++) {
        quern_slice inputs[3] = {{0}, wires[wires_of[q].first], wires[1]};
        QN_TRY(qn_values(prover, q, domain, &inputs[0]));
        QN_TRY(qn_rows_run(&qn_kernel_fflonk_rows_gate, (row_args){.option = wires_of[q].count}, QN_UPDATE,
                           sums, inputs, 1 + wires_of[q].count));
        qn_values_done(prover, q, domain);
    }
    for (unsigned k = 0; k < 3; k++)
        qn_values_done(prover, QUERN_FFLONK_A + k, domain);
    return QUERN_OK;
}

/* Divides by X^n - 1, in place, and leaves coefficients. `quotient` has the numerator's values on cosets 1 to
 * `count`, one after another, but for a term `low` of n coefficients, which may be NULL. */
static quern_status divide_by_vanishing(const quern_fflonk_key *key, quern_slice quotient, unsigned count,
                                        quern_buffer *low) {
    quern_fr constants[3];
    for (unsigned k = 0; k < count; k++) {
        const quern_slice block = qn_elements(quotient, k * key->n, key->n);
        QN_TRY(qn_to_coefficients(key, 1 + k, block, block));
        if (low)
            QN_TRY(quern_fr_add_scaled(block, 1, qn_whole(low), quern_fr_of(1)));
        constants[k] = quern_fr_pow(qn_shift_of(1 + k), key->n);
    }
    /* Column k is the Lagrange polynomial of constant k, in X^n, over that constant less 1. */
    row_args args = {.count = key->n, .option = count};
    for (unsigned k = 0; k < count; k++) {
        quern_fr column[3] = {quern_fr_of(1)}, denominator = quern_fr_sub(constants[k], quern_fr_of(1));
        for (unsigned other = 0; other < count; other++) {
            if (other == k)
                continue;
            for (unsigned j = 3; j-- > 0;)
                column[j] = quern_fr_sub(j ? column[j - 1] : quern_fr_of(0),
                                         quern_fr_mul(column[j], constants[other]));
            denominator = quern_fr_mul(denominator, quern_fr_sub(constants[k], constants[other]));
        }
        const quern_fr inverse = quern_fr_inverse(denominator);
        for (unsigned j = 0; j < count; j++)
            args.numbers[3 * j + k] = fr_from_api(quern_fr_mul(column[j], inverse));
    }
    return qn_rows_run(&qn_kernel_fflonk_rows_blend, args, QN_UPDATE, quotient, NULL, 0);
}

/* Makes PI, and leaves its values on the rows. */
static quern_status make_public_polynomial(struct qn_prover *prover, quern_slice values) {
    const quern_fflonk_key *key = prover->key;
    const quern_slice used = qn_elements(values, 0, key->vkey.publics);
    QN_TRY(quern_buffer_fill(values.buffer, values.offset, 0, values.bytes, NULL));
    QN_TRY(quern_buffer_write(used.buffer, used.offset, prover->publics, used.bytes, NULL));
    if (!key->dialect->public_is_added)
        QN_TRY(quern_fr_scale(used, used, qn_fr_neg(quern_fr_of(1))));
    QN_TRY(qn_vector_create(key, key->n, &prover->polynomials[QN_PI]));
    return qn_to_coefficients(key, QN_ROWS, qn_whole(prover->polynomials[QN_PI]), values);
}

/* Refuses a witness that breaks a gate. `sums` has PI's values on the rows. */
static quern_status check_gates(struct qn_prover *prover, quern_slice sums) {
    uint64_t row;
    QN_TRY(add_gates(prover, QN_ROWS, sums));
    QN_TRY(qn_find_large(&qn_bn254_fr, sums, u256_small(1), &row));
    QN_REQUIRE(row == prover->key->n, "the witness does not satisfy row %" PRIu64 " of the circuit", row);
    return QUERN_OK;
}

quern_status qn_make_t0(struct qn_prover *prover) {
    const quern_fflonk_key *key = prover->key;
    QN_TRY(qn_vector_create(key, 2 * key->n, &prover->polynomials[QN_T0]));
    const quern_slice t0 = qn_whole(prover->polynomials[QN_T0]);
    QN_TRY(make_public_polynomial(prover, qn_elements(t0, 0, key->n)));
    QN_TRY(check_gates(prover, qn_elements(t0, 0, key->n)));
    QN_TRY(quern_buffer_fill(t0.buffer, 0, 0, t0.bytes, NULL));
    for (unsigned k = 0; k < 2; k++)
        QN_TRY(add_gates(prover, 1 + k, qn_elements(t0, k * key->n, key->n)));
    QN_TRY(divide_by_vanishing(key, t0, 2, prover->polynomials[QN_PI]));
    qn_vector_drop(&prover->polynomials[QN_PI]);
    return QUERN_OK;
}

/* Multiplies the products by wire + beta * coset * label + gamma; wire 0 starts them. */
static quern_status multiply_by_factor(const struct qn_prover *prover, quern_slice products, unsigned k,
                                       quern_slice wire, quern_slice labels, uint64_t coset) {
    const quern_fr weight = quern_fr_mul(prover->protocol.beta, quern_fr_of(coset));
    const row_args args = {.numbers = {fr_from_api(weight), fr_from_api(prover->protocol.gamma)},
                           .option = k > 0};
    return qn_rows_run(&qn_kernel_fflonk_rows_factor, args, k > 0 ? QN_UPDATE : QN_WRITE, products,
                       (quern_slice[]){wire, labels}, 2);
}

/* The products over the wires of wire + beta * k * X + gamma, and of wire + beta * sigma + gamma. */
static quern_status make_fractions(struct qn_prover *prover, unsigned domain, quern_slice numerators,
                                   quern_slice denominators) {
    const quern_fflonk_key *key = prover->key;
    quern_slice wires[3], labels = denominators;
    QN_TRY(get_wires(prover, domain, wires));
    QN_TRY(
        (domain == QN_ROWS ? quern_fr_powers : qn_reversed_powers)(labels, qn_shift_of(domain), key->omega));
    for (unsigned k = 0; k < 3; k++)
        QN_TRY(multiply_by_factor(prover, numerators, k, wires[k], labels, key->dialect->cosets[k]));
    for (unsigned k = 0; k < 3; k++) {
        QN_TRY(qn_values(prover, QUERN_FFLONK_S1 + k, domain, &labels));
        QN_TRY(multiply_by_factor(prover, denominators, k, wires[k], labels, 1));
        qn_values_done(prover, QUERN_FFLONK_S1 + k, domain);
        qn_vector_drop(&prover->values[domain][QUERN_FFLONK_A + k]);
    }
    return QUERN_OK;
}

/* Blinds z, which gains X^n - 1 times a random quadratic. */
static quern_status blind_z(struct qn_prover *prover, quern_slice z) {
    const quern_slice top = qn_elements(z, prover->key->n, QN_COUNT(prover->blinding));
    QN_TRY(qn_draw_blinding(prover));
    QN_TRY(quern_buffer_write(top.buffer, top.offset, prover->blinding, top.bytes, NULL));
    return quern_fr_add_scaled(qn_elements(z, 0, prover->key->n), 1, top, qn_fr_neg(quern_fr_of(1)));
}

quern_status qn_make_z(struct qn_prover *prover) {
    const quern_fflonk_key *key = prover->key;
    QN_TRY(qn_vector_create(key, key->n + (key->dialect->blinded ? QN_COUNT(prover->blinding) : 0),
                            &prover->polynomials[QUERN_FFLONK_Z]));
    QN_TRY(qn_vector_create(key, key->n, &prover->work));
    const quern_slice z = qn_whole(prover->polynomials[QUERN_FFLONK_Z]), ratios = qn_elements(z, 0, key->n),
                      denominators = qn_whole(prover->work);
    quern_fr total;
    QN_TRY(make_fractions(prover, QN_ROWS, ratios, denominators));
    QN_TRY(quern_fr_invert(denominators, denominators));
    QN_TRY(quern_fr_multiply(ratios, ratios, denominators));
    qn_vector_drop(&prover->work);
    QN_TRY(quern_fr_running_product(ratios, &total, ratios));
    if (!qn_fr_equal(total, quern_fr_of(1)))
        return qn_fail(QUERN_MISMATCH,
                       "the permutation does not fit the wires: the key is damaged, or %s made an error",
                       key->context->facts.info.id);
    QN_TRY(qn_to_coefficients(key, QN_ROWS, ratios, ratios));
    return key->dialect->blinded ? blind_z(prover, z) : QUERN_OK;
}

/* Makes T1. (z - 1) L0 / (X^n - 1) is (z - 1) / (n (X - 1)), and z(1) is 1. */
static quern_status make_t1(struct qn_prover *prover) {
    const quern_slice z = qn_whole(prover->polynomials[QUERN_FFLONK_Z]);
    QN_TRY(quern_buffer_create(prover->key->context, z.bytes, &prover->polynomials[QN_T1]));
    const quern_slice t1 = qn_whole(prover->polynomials[QN_T1]);
    QN_TRY(quern_fr_divide(t1, NULL, z, quern_fr_of(1)));
    return quern_fr_scale(t1, t1, quern_fr_inverse(quern_fr_of(prover->key->n)));
}

quern_status qn_make_t1_and_t2(struct qn_prover *prover) {
    const quern_fflonk_key *key = prover->key;
    QN_TRY(qn_vector_create(key, 3 * key->n, &prover->polynomials[QN_T2]));
    QN_TRY(qn_vector_create(key, key->n, &prover->work));
    const quern_slice t2 = qn_whole(prover->polynomials[QN_T2]);
    for (unsigned k = 0; k < 3; k++) {
        const quern_slice numerators = qn_elements(t2, k * key->n, key->n);
        quern_slice inputs[2] = {qn_whole(prover->work)};
        QN_TRY(make_fractions(prover, 1 + k, numerators, inputs[0]));
        QN_TRY(qn_values(prover, QUERN_FFLONK_Z, 1 + k, &inputs[1]));
        QN_TRY(qn_rows_run(&qn_kernel_fflonk_rows_step, (row_args){0}, QN_UPDATE, numerators, inputs, 2));
        qn_vector_drop(&prover->values[1 + k][QUERN_FFLONK_Z]);
    }
    qn_vector_drop(&prover->work);
    QN_TRY(divide_by_vanishing(key, t2, 3, NULL));
    return make_t1(prover);
}
