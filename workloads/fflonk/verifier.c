/* The verifier: it checks the form of everything, then runs the protocol's rounds. */
#include "workloads/fflonk/verifier.h"

#include "formats/powers.h"
#include "formats/words.h"
#include "quern/bn254/pairing.h"
#include "runtime/observe.h"
#include "support/bits.h"
#include "support/error.h"
#include "workloads/fflonk/protocol.h"

quern_status qn_vkey_check(const quern_fflonk_vkey *vkey) {
    QN_TRY(qn_dialect_check(vkey->dialect, vkey->log_size));
    QN_REQUIRE(vkey->publics <= qn_bit(vkey->log_size) - qn_dialects[vkey->dialect].spare_rows,
               "the key's %u public signals do not fit its domain of 2^%u rows", vkey->publics,
               vkey->log_size);
    QN_REQUIRE(quern_g1_is_valid(vkey->c0), "the key's commitment C0 is not on the curve");
    QN_REQUIRE(quern_g2_is_valid(vkey->tau_g2),
               "the key's G2 point is off the curve or outside the subgroup");
    return qn_refuse_zero_tau(vkey->tau_g2);
}

static quern_status check_scalars(const quern_fr *scalars, size_t count, const char *what) {
    for (size_t i = 0; i < count; i++)
        if (!qn_fr_is_reduced(scalars[i]))
            return qn_fail(QUERN_REJECTED, "%s %zu is not below the order of BN254's groups", what, i);
    return QUERN_OK;
}

static quern_status check_point(quern_g1 point, const char *name) {
    return quern_g1_is_valid(point) ? QUERN_OK
                                    : qn_fail(QUERN_REJECTED, "the commitment %s is not on the curve", name);
}

/* Rejects a proof whose hints, the inverses that a contract is spared from computing, are wrong. snarkjs 0.6
 * had another hint. With several public signals it also computed that from an undefined root of unity, so
 * that no contract would take the proof. */
static quern_status check_hints(const struct qn_protocol *protocol, const quern_fflonk_proof *proof) {
    const bool is_snarkjs = protocol->vkey->dialect == QUERN_FFLONK_SNARKJS;
    quern_fr hints[QUERN_FFLONK_MAX_HINTS];
    qn_protocol_hints(protocol, hints);
    if (is_snarkjs && !qn_fr_equal(hints[0], proof->hints[0]))
        hints[0] = qn_protocol_older_hint(protocol, hints[0]);
    if (memcmp(hints, proof->hints, sizeof hints) == 0)
        return QUERN_OK;
    return qn_fail(QUERN_REJECTED, "the hint %s is wrong%s", is_snarkjs ? "inv" : "lagrange_basis_inverses",
                   is_snarkjs && protocol->vkey->publics > 1
                       ? ", as snarkjs 0.6 leaves it for several public signals; if that made it, prove again"
                       : "");
}

quern_status quern_fflonk_verify(const quern_fflonk_vkey *vkey, const quern_fr *publics, size_t public_count,
                                 const quern_fflonk_proof *proof, const quern_fflonk_transcript *transcript) {
    QN_OBSERVE(NULL);
    QN_REQUIRE(vkey && proof && (publics || !public_count), "quern_fflonk_verify got a NULL argument");
    struct qn_protocol protocol;
    QN_TRY(qn_vkey_check(vkey));
    QN_TRY(qn_protocol_start(&protocol, vkey, publics, transcript));
    if (public_count != vkey->publics)
        return qn_fail(QUERN_REJECTED, "the key takes %u public signals, not %zu", vkey->publics,
                       public_count);
    QN_TRY(check_scalars(publics, public_count, "public signal"));
    QN_TRY(check_scalars(proof->evaluations, QUERN_FFLONK_EVALUATIONS, "evaluation"));
    /* Every point of the curve is in G1. */
    QN_TRY(check_point(proof->c1, "C1"));
    QN_TRY(check_point(proof->c2, "C2"));
    QN_TRY(check_point(proof->w, "W1"));
    QN_TRY(check_point(proof->w_prime, "W2"));

    qn_protocol_after_c1(&protocol, proof);
    qn_protocol_after_c2(&protocol, proof);
    qn_protocol_after_evaluations(&protocol, proof);
    qn_protocol_after_w(&protocol, proof);
    if (!qn_protocol_accepts(&protocol, proof))
        return qn_fail(QUERN_REJECTED, "the pairing check fails for this key and these public signals");
    return check_hints(&protocol, proof);
}

quern_status quern_fflonk_proof_words(quern_fflonk_dialect dialect, const quern_fflonk_proof *proof,
                                      uint8_t words[QUERN_FFLONK_WORDS][32]) {
    QN_REQUIRE(proof && words, "quern_fflonk_proof_words got a NULL argument");
    const quern_g1 points[] = {proof->c1, proof->c2, proof->w, proof->w_prime};
    for (size_t i = 0; i < QN_COUNT(points); i++) {
        qn_word_of_fq(*words++, points[i].x);
        qn_word_of_fq(*words++, points[i].y);
    }
    for (unsigned place = 0; place < QUERN_FFLONK_EVALUATIONS; place++)
        qn_word_of_fr(*words++, proof->evaluations[qn_evaluation_at(dialect, place)]);
    quern_fr product = proof->hints[0];
    for (unsigned i = 1; dialect == QUERN_FFLONK_ZKSYNC && i < QUERN_FFLONK_MAX_HINTS; i++)
        product = quern_fr_mul(product, proof->hints[i]);
    qn_word_of_fr(*words, product);
    return QUERN_OK;
}

quern_status quern_fflonk_calldata(const quern_fflonk_vkey *vkey, const quern_fr *publics,
                                   size_t public_count, const quern_fflonk_proof *proof,
                                   uint8_t (*words)[32]) {
    QN_REQUIRE(words, "quern_fflonk_calldata got a NULL argument");
    QN_TRY(quern_fflonk_verify(vkey, publics, public_count, proof, NULL));
    for (size_t i = 0; i < public_count; i++)
        qn_word_of_fr(words[QUERN_FFLONK_WORDS + i], publics[i]);
    return quern_fflonk_proof_words(vkey->dialect, proof, words);
}
