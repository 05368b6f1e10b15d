/* Hands the prover its polynomials, as coefficients or as values, from wherever memory lets them be. */
#include "workloads/fflonk/prover.h"

#include "algebra/blinding.h"

/* Starts a polynomial on its way to the device, if it is one of the key's. */
static quern_status request(struct qn_prover *prover, unsigned which) {
    prover->requested = which;
    return which < QN_KEY_POLYNOMIALS
               ? qn_feed_request(qn_key_feed(prover->key), qn_whole(prover->key->polynomials[which]))
               : QUERN_OK;
}

quern_status qn_coefficients(struct qn_prover *prover, unsigned which, unsigned then, quern_slice *slice) {
    if (which >= QN_KEY_POLYNOMIALS || prover->key->roomy) {
        *slice =
            qn_whole((which < QN_KEY_POLYNOMIALS ? prover->key->polynomials : prover->polynomials)[which]);
        return QUERN_OK;
    }
    if (prover->requested != which)
        QN_TRY(request(prover, which));
    QN_TRY(qn_feed_take(qn_key_feed(prover->key), slice));
    return request(prover, then);
}

void qn_stop_feeding(struct qn_prover *prover) {
    qn_feed_close(qn_key_feed(prover->key));
    prover->requested = QN_NO_POLYNOMIAL;
}

/* 5 generates Fr, so the n-th powers of these differ. */
quern_fr qn_shift_of(unsigned domain) {
    return quern_fr_pow(quern_fr_of(5), domain);
}

/* On a domain X^n is a constant, so the coefficients past n, which blinding gives z, fold into the first. */
static quern_status to_values(const quern_fflonk_key *key, unsigned domain, quern_slice values,
                              quern_slice polynomial) {
    const quern_fr shift = qn_shift_of(domain);
    if (polynomial.bytes > values.bytes) {
        const quern_slice top = qn_elements(polynomial, key->n, polynomial.bytes / sizeof shift - key->n);
        QN_TRY(quern_buffer_copy(values.buffer, values.offset, polynomial.buffer, polynomial.offset,
                                 values.bytes, NULL));
        QN_TRY(quern_fr_add_scaled(values, 1, top, quern_fr_pow(shift, key->n)));
        polynomial = values;
    }
    return quern_ntt_forward(key->domain, &values, &polynomial, 1, domain == QN_ROWS ? NULL : &shift,
                             domain == QN_ROWS ? QUERN_NTT_NATURAL : QUERN_NTT_REVERSED);
}

quern_status qn_to_coefficients(const quern_fflonk_key *key, unsigned domain, quern_slice polynomial,
                                quern_slice values) {
    const quern_fr shift = qn_shift_of(domain);
    return quern_ntt_inverse(key->domain, &polynomial, &values, 1, domain == QN_ROWS ? NULL : &shift,
                             domain == QN_ROWS ? QUERN_NTT_NATURAL : QUERN_NTT_REVERSED);
}

/* Where a polynomial's values on a domain are kept. */
static quern_buffer **values_of(struct qn_prover *prover, unsigned which, unsigned domain) {
    return which < QN_KEY_POLYNOMIALS ? &prover->key->values[domain][which] : &prover->values[domain][which];
}

/* The polynomial to fetch ahead. The prover goes round the selectors, and round the sigmas. */
static unsigned next_of_its_kind(unsigned which) {
    if (which == QUERN_FFLONK_QC)
        return QUERN_FFLONK_QL;
    return which == QUERN_FFLONK_S3 ? QUERN_FFLONK_S1 : which + 1;
}

quern_status qn_values(struct qn_prover *prover, unsigned which, unsigned domain, quern_slice *slice) {
    quern_buffer **values = values_of(prover, which, domain);
    if (!*values) {
        quern_slice polynomial;
        QN_TRY(qn_coefficients(prover, which, next_of_its_kind(which), &polynomial));
        QN_TRY(qn_vector_create(prover->key, prover->key->n, values));
        QN_TRY_OR(to_values(prover->key, domain, qn_whole(*values), polynomial), qn_vector_drop(values));
    }
    *slice = qn_whole(*values);
    return QUERN_OK;
}

void qn_values_done(struct qn_prover *prover, unsigned which, unsigned domain) {
    if (!prover->key->roomy)
        qn_vector_drop(values_of(prover, which, domain));
}

quern_status qn_draw_blinding(struct qn_prover *prover) {
    return qn_draw_blinders(&qn_bn254_fr, prover->blinding, QN_COUNT(prover->blinding));
}
