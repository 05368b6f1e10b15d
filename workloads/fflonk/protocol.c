/* The host's part of fflonk. With Z0 = X^8 - xi, Z1 = X^4 - xi and Z2 = (X^3 - xi)(X^3 - xi omega), a proof
 * opens each Ci at the roots of Zi, where it equals its remainder ri. */
#include "workloads/fflonk/protocol.h"

#include "algebra/bn254/host.h"
#include "quern/bn254/pairing.h"
#include "support/bits.h"
#include "support/error.h"

#define ONE quern_fr_of(1)

static quern_fr add(quern_fr a, quern_fr b) {
    return quern_fr_add(a, b);
}

static quern_fr sub(quern_fr a, quern_fr b) {
    return quern_fr_sub(a, b);
}

static quern_fr mul(quern_fr a, quern_fr b) {
    return quern_fr_mul(a, b);
}

static quern_fr over(quern_fr a, quern_fr b) {
    return quern_fr_mul(a, quern_fr_inverse(b));
}

unsigned qn_evaluation_at(quern_fflonk_dialect dialect, unsigned place) {
    const unsigned swapped = dialect == QUERN_FFLONK_SNARKJS ? QUERN_FFLONK_QO : QUERN_FFLONK_T1_NEXT;
    return place == swapped ? place + 1 : place == swapped + 1 ? swapped : place;
}

/* The generators of both dialects, to the power (r - 1) / 3, give this one. */
quern_fr qn_cube_root_of_unity(void) {
    return qn_fr_reduce((const uint64_t[4]){0x8B17EA66B99C90DD, 0x5BFC41088D8DAAA7, 0xB3C4D79D41A91758});
}

quern_fr qn_cube_root_of_omega(quern_fr omega, unsigned log_size) {
    return quern_fr_pow(omega, (qn_bit(log_size | 1) + 1) / 3);
}

quern_status qn_protocol_start(struct qn_protocol *protocol, const quern_fflonk_vkey *vkey,
                               const quern_fr *publics, const quern_fflonk_transcript *transcript) {
    *protocol = (struct qn_protocol){
        .vkey = vkey, .publics = publics, .transcript = {.dialect = vkey->dialect, .callers = transcript}};
    protocol->dialect = &qn_dialects[vkey->dialect];
    QN_REQUIRE(!transcript || vkey->dialect == QUERN_FFLONK_ZKSYNC,
               "only the ZKsync dialect takes a caller's transcript");
    QN_REQUIRE(!transcript ||
                   (transcript->absorb_scalar && transcript->absorb_point && transcript->challenge),
               "a transcript needs all three of its functions");
    protocol->omega = quern_fr_root_of_unity(protocol->dialect->generator, vkey->log_size);
    return QUERN_OK;
}

void qn_protocol_after_c1(struct qn_protocol *protocol, const quern_fflonk_proof *proof) {
    struct qn_transcript *transcript = &protocol->transcript;
    const bool key_is_first = protocol->vkey->dialect == QUERN_FFLONK_SNARKJS;
    if (key_is_first)
        qn_transcript_point(transcript, protocol->vkey->c0);
    for (uint32_t i = 0; i < protocol->vkey->publics; i++)
        qn_transcript_scalar(transcript, protocol->publics[i]);
    if (!key_is_first)
        qn_transcript_point(transcript, protocol->vkey->c0);
    qn_transcript_point(transcript, proof->c1);
    protocol->beta = qn_transcript_challenge(transcript);
    protocol->gamma = qn_transcript_challenge(transcript);
}

void qn_protocol_after_c2(struct qn_protocol *protocol, const quern_fflonk_proof *proof) {
    qn_transcript_point(&protocol->transcript, proof->c2);
    protocol->seed = qn_transcript_challenge(&protocol->transcript);
    protocol->xi = quern_fr_pow(protocol->seed, 24);
}

void qn_protocol_after_evaluations(struct qn_protocol *protocol, const quern_fflonk_proof *proof) {
    for (unsigned place = 0; place < QUERN_FFLONK_EVALUATIONS; place++)
        qn_transcript_scalar(&protocol->transcript,
                             proof->evaluations[qn_evaluation_at(protocol->vkey->dialect, place)]);
    protocol->alpha = qn_transcript_challenge(&protocol->transcript);
}

void qn_protocol_after_w(struct qn_protocol *protocol, const quern_fflonk_proof *proof) {
    qn_transcript_point(&protocol->transcript, proof->w);
    protocol->y = qn_transcript_challenge(&protocol->transcript);
    const uint64_t n = qn_bit(protocol->vkey->log_size);
    const quern_fr xi = protocol->xi, next = mul(xi, protocol->omega), cube = quern_fr_pow(protocol->y, 3);
    protocol->n = quern_fr_of(n);
    protocol->v = sub(quern_fr_pow(xi, n), ONE);
    protocol->gap = sub(xi, next);
    protocol->z[0] = sub(quern_fr_pow(protocol->y, 8), xi);
    protocol->z[1] = sub(quern_fr_pow(protocol->y, 4), xi);
    protocol->z[2] = mul(sub(cube, xi), sub(cube, next));
}

/* Zi'(h) (y - h) for the 18 opening points h, coset by coset. ZKsync takes Zi' at the coset's
 * base instead. */
static void opening_distances(const struct qn_protocol *protocol,
                              quern_fr distances[QUERN_FFLONK_MAX_HINTS]) {
    const quern_fr seed = protocol->seed, s8 = quern_fr_pow(seed, 8),
                   eighth = quern_fr_root_of_unity(protocol->dialect->generator, 3),
                   shift = qn_cube_root_of_omega(protocol->omega, protocol->vkey->log_size);
    const struct {
        unsigned size;
        quern_fr base, step, cofactor; /* the last is Zi's other factor, on this coset */
    } cosets[] = {{8, quern_fr_pow(seed, 3), eighth, ONE},
                  {4, quern_fr_pow(seed, 6), mul(eighth, eighth), ONE},
                  {3, s8, qn_cube_root_of_unity(), protocol->gap},
                  {3, mul(s8, shift), qn_cube_root_of_unity(), qn_fr_neg(protocol->gap)}};
    for (size_t c = 0; c < QN_COUNT(cosets); c++) {
        const quern_fr scale = mul(quern_fr_of(cosets[c].size), cosets[c].cofactor);
        quern_fr h = cosets[c].base;
        for (unsigned i = 0; i < cosets[c].size; i++, h = mul(h, cosets[c].step)) {
            const quern_fr at = protocol->vkey->dialect == QUERN_FFLONK_ZKSYNC ? cosets[c].base : h;
            *distances++ = mul(mul(scale, quern_fr_pow(at, cosets[c].size - 1)), sub(protocol->y, h));
        }
    }
}

void qn_protocol_hints(const struct qn_protocol *protocol, quern_fr hints[QUERN_FFLONK_MAX_HINTS]) {
    opening_distances(protocol, hints);
    if (protocol->vkey->dialect == QUERN_FFLONK_ZKSYNC) {
        for (unsigned i = 0; i < QUERN_FFLONK_MAX_HINTS; i++)
            hints[i] = quern_fr_inverse(hints[i]);
        return;
    }
    quern_fr product = mul(protocol->v, mul(protocol->z[1], protocol->z[2])), point = ONE;
    for (unsigned i = 0; i < QUERN_FFLONK_MAX_HINTS; i++)
        product = mul(product, hints[i]);
    for (uint32_t i = 0; i < qn_max(1, protocol->vkey->publics); i++, point = mul(point, protocol->omega))
        product = mul(product, mul(protocol->n, sub(protocol->xi, point)));
    memset(hints, 0, QUERN_FFLONK_MAX_HINTS * sizeof *hints);
    hints[0] = quern_fr_inverse(product);
}

/* snarkjs 0.6's product lacked the 18 factors y - h, which make Z0(y) Z1(y) Z2(y). */
quern_fr qn_protocol_older_hint(const struct qn_protocol *protocol, quern_fr inv) {
    return mul(mul(inv, protocol->z[0]), mul(protocol->z[1], protocol->z[2]));
}

/* PI(xi) / V(xi). The terms x_i omega^i / n (xi - omega^i) are summed as one fraction. */
static quern_fr public_part(const struct qn_protocol *protocol) {
    quern_fr top = {{0}}, bottom = ONE, point = ONE;
    for (uint32_t i = 0; i < protocol->vkey->publics; i++, point = mul(point, protocol->omega)) {
        const quern_fr distance = sub(protocol->xi, point);
        top = add(mul(top, distance), mul(mul(protocol->publics[i], point), bottom));
        bottom = mul(bottom, distance);
    }
    return over(protocol->dialect->public_is_added ? top : qn_fr_neg(top), mul(bottom, protocol->n));
}

/* T0, T1 and T2 at xi, as the evaluations imply them. */
static void quotients(const struct qn_protocol *protocol, const quern_fr *e, quern_fr t[3]) {
    quern_fr gate =
        add(mul(e[QUERN_FFLONK_QM], mul(e[QUERN_FFLONK_A], e[QUERN_FFLONK_B])), e[QUERN_FFLONK_QC]);
    quern_fr identity = e[QUERN_FFLONK_Z], permuted = e[QUERN_FFLONK_Z_NEXT];
    for (unsigned k = 0; k < 3; k++) {
        const quern_fr wire = e[QUERN_FFLONK_A + k], shifted = add(wire, protocol->gamma),
                       cell = mul(quern_fr_of(protocol->dialect->cosets[k]), protocol->xi);
        gate = add(gate, mul(e[QUERN_FFLONK_QL + k], wire));
        identity = mul(identity, add(shifted, mul(protocol->beta, cell)));
        permuted = mul(permuted, add(shifted, mul(protocol->beta, e[QUERN_FFLONK_S1 + k])));
    }
    t[0] = add(over(gate, protocol->v), public_part(protocol));
    t[1] = over(sub(e[QUERN_FFLONK_Z], ONE), mul(protocol->n, sub(protocol->xi, ONE)));
    t[2] = over(sub(identity, permuted), protocol->v);
}

/* Evaluates a polynomial by Horner's rule. */
static quern_fr value_at(quern_fr x, const quern_fr *coefficients, unsigned count) {
    quern_fr value = {{0}};
    while (count--)
        value = add(mul(value, x), coefficients[count]);
    return value;
}

/* ri(y). Modulo X^m - c, the combination of m polynomials has their values at c as its coefficients. */
static void remainders(const struct qn_protocol *protocol, const quern_fr *e, quern_fr r[3]) {
    const quern_fr y = protocol->y;
    const unsigned t1 = protocol->dialect->t1_place, t2 = 3 - t1;
    quern_fr t[3], at_xi[3] = {e[QUERN_FFLONK_Z]}, at_next[3] = {e[QUERN_FFLONK_Z_NEXT]};
    quotients(protocol, e, t);
    at_xi[t1] = t[1];
    at_xi[t2] = t[2];
    at_next[t1] = e[QUERN_FFLONK_T1_NEXT];
    at_next[t2] = e[QUERN_FFLONK_T2_NEXT];
    const quern_fr here = value_at(y, at_xi, 3), next = value_at(y, at_next, 3);
    r[0] = value_at(y, e, 8);
    r[1] = value_at(y, (const quern_fr[]){e[QUERN_FFLONK_A], e[QUERN_FFLONK_B], e[QUERN_FFLONK_C], t[0]}, 4);
    r[2] = add(here, mul(sub(here, next), over(sub(quern_fr_pow(y, 3), protocol->xi), protocol->gap)));
}

/* With fi = alpha^i Z0(y) / Zi(y): (tau - y) W' = the sum of fi (Ci - ri(y)), minus Z0(y) W. */
bool qn_protocol_accepts(const struct qn_protocol *protocol, const quern_fflonk_proof *proof) {
    const quern_fr *z = protocol->z;
    if (qn_fr_is_zero(mul(mul(protocol->v, protocol->gap), mul(z[0], mul(z[1], z[2])))))
        return false;
    quern_fr r[3];
    remainders(protocol, proof->evaluations, r);
    const quern_fr scaled = mul(protocol->alpha, z[0]), f1 = over(scaled, z[1]),
                   f2 = over(mul(protocol->alpha, scaled), z[2]),
                   constant = add(r[0], add(mul(f1, r[1]), mul(f2, r[2])));
    const quern_g1 points[] = {protocol->vkey->c0,   proof->c1, proof->c2,
                               quern_g1_generator(), proof->w,  proof->w_prime};
    const quern_fr factors[] = {ONE, f1, f2, qn_fr_neg(constant), qn_fr_neg(z[0]), protocol->y};
    const quern_g1 a[2] = {qn_g1_combine(points, factors, QN_COUNT(points)), qn_g1_neg(proof->w_prime)};
    return quern_pairing_check(a, (const quern_g2[2]){quern_g2_generator(), protocol->vkey->tau_g2}, 2);
}
